"""Prints the features of a library's classic songs and of the presets, beside the published ones.

python -m benchmarks.classics LIBRARY.jsonl.gz    JSON lines of {code, mode, rate, classic}
"""

import gzip
import json
import sys
import time
from pathlib import Path

import numpy as np

from livedrum import Formula, features, storage
from livedrum.bytebeat.features import FEATURES

# Means of the first generation and the last.
PUBLISHED = {
    "FD": "1.345 | 1.635",
    "SIE": "3.628 | 2.581",
    "CR": "0.030 | 0.020",
    "SC": "1083 | 998",
    "SCstd": "261 | 352",
    "SFm": "1.85 | 0.51",
    "SFstd": "1.105 | 0.427",
    "SR": "2004 | 1894",
    "SRstd": "476 | 659",
    "MFCCe": "3.012 | 3.036",
}


def column(formulas):
    began = time.perf_counter()
    rows = [features(formula) for formula in formulas]
    print(f"{len(rows)} formulas, {(time.perf_counter() - began) / len(rows) * 1e3:.0f} ms each")
    cells = {}
    for name in FEATURES.keys() - {"OpPDF"}:
        values = [row[name] for row in rows]
        digits = 0 if np.mean(values) > 100 else 1 if np.mean(values) > 6 else 3
        cells[name] = f"{np.mean(values):.{digits}f} ± {np.std(values):.{digits}f}"
    signs = {sign for row in rows for sign in row["OpPDF"]}
    shares = {sign: np.mean([row["OpPDF"].get(sign, 0) for row in rows]) for sign in signs}
    commonest = sorted(signs, key=shares.get, reverse=True)[:3]
    return cells | {"OpPDF": ", ".join(f"`{sign}` {shares[sign]:.0%}" for sign in commonest)}


if __name__ == "__main__":
    songs = map(json.loads, gzip.decompress(Path(sys.argv[1]).read_bytes()).splitlines())
    # The published formulas ran at 8000 Hz, and the spectral features scale with the rate.
    classics = column(
        Formula(s["code"], s["mode"]) for s in songs if s["classic"] and s["rate"] == 8000
    )
    presets = column(map(Formula.load, storage.preset_folder().glob("bytebeat/*.json")))
    for name in FEATURES:
        print(f"| {name} | {PUBLISHED.get(name, ' | ')} | {classics[name]} | {presets[name]} |")
