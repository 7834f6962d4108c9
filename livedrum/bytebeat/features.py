"""The 14 published features of a formula: ten of its sound, and four of its tree."""

import zlib
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livedrum.bytebeat.anatomy import depth, nodes
from livedrum.bytebeat.formula import Formula
from livedrum.bytebeat.spectra import SEGMENT_SECONDS, spectrogram
from livedrum.bytebeat.syntax import Node, Unsupported
from livedrum.bytebeat.variation import PUBLISHED_OPERATORS
from livedrum.errors import LivedrumError

MAX_SAMPLES = 1 << 24
HIGUCHI_STEPS = 10
ROLLOFF = 0.85
FAINTEST_DECIBELS = -50  # of a bin that counts towards the centroid, beside the strongest
MFCC_BINS = 64
MFCC_RANGE = 128  # either side of 0, in decibels; what lies beyond counts in the last bin

FEATURES = {
    "FD": "fractal dimension",
    "SIE": "entropy of the samples, nats",
    "CR": "compressed size over size",
    "SC": "spectral centroid, Hz",
    "SCstd": "its spread, Hz",
    "SFm": "spectral flux",
    "SFstd": "its spread",
    "SR": "spectral roll-off, Hz",
    "SRstd": "its spread, Hz",
    "MFCCe": "entropy of the MFCCs, nats",
    "MTD": "depth of the tree",
    "NTN": "nodes in the tree",
    "OpPDF": "share of each operator",
    "OpE": "entropy of the operators, nats",
}


def features(formula: Formula, seconds: float = 30) -> dict[str, Any]:
    """Those of the tree are None for a song that is more than one expression."""
    count = round(seconds * formula.rate)
    if count > MAX_SAMPLES:
        most = MAX_SAMPLES / formula.rate
        raise LivedrumError(f"at this rate, features cover at most {most:.3g} seconds")
    found: dict[str, Any] = dict.fromkeys(FEATURES)
    found |= sound_features(formula.samples(0, count), formula.rate)
    try:
        return found | tree_features(formula.tree)
    except Unsupported:
        return found


def sound_features(samples: NDArray[Any], rate: float) -> dict[str, float]:
    """Of 8-bit samples. Stereo is mixed down."""
    q = samples if samples.ndim == 1 else (samples.sum(axis=1) // 2).astype(np.uint8)
    spectra = spectrogram(samples, rate)
    if len(spectra.seconds) < 2 or len(q) <= 2 * HIGUCHI_STEPS:
        raise LivedrumError(f"features need over {2 * SEGMENT_SECONDS} seconds, and 20 samples")
    # A silent segment has no centroid, roll-off or tone colour.
    sounding = spectra.magnitudes.max(axis=1) > 1e-5
    heard = spectra.magnitudes[sounding]
    # Rounding to 8 bits leaves a little in every bin, which would pull a pure tone's centroid up.
    partials = heard * (heard > heard.max(axis=1, keepdims=True) * 10 ** (FAINTEST_DECIBELS / 20))
    centroids = partials @ spectra.hertz.astype(np.float32) / partials.sum(axis=1)
    energy = np.cumsum(np.square(heard), axis=1)
    rolloffs = spectra.hertz[(energy < ROLLOFF * energy[:, -1:]).sum(axis=1)]
    flux = np.linalg.norm(np.diff(spectra.magnitudes, axis=0), axis=1)
    # The bins are centred on 0, where a flat spectrum's coefficients lie.
    colours = np.rint(spectra.mfccs[sounding, 1:] * (MFCC_BINS / 2 / MFCC_RANGE)) + MFCC_BINS / 2
    return {
        "FD": _fractal_dimension(q),
        "SIE": _entropy(np.bincount(q)),
        "CR": len(zlib.compress(q.tobytes())) / len(q),
        **_mean_and_spread("SC", "SCstd", centroids),
        **_mean_and_spread("SFm", "SFstd", flux),
        **_mean_and_spread("SR", "SRstd", rolloffs),
        "MFCCe": _entropy(np.bincount(colours.clip(0, MFCC_BINS).astype(int).ravel())),
    }


def tree_features(tree: Node) -> dict[str, Any]:
    """OpPDF lists the nine published operators, and any others that the formula uses."""
    parts = list(nodes(tree))
    counts = Counter(dict.fromkeys(PUBLISHED_OPERATORS, 0))
    counts.update(filter(None, map(_operator, parts)))
    return {
        "MTD": depth(tree),
        "NTN": len(parts),
        "OpPDF": {sign: count / max(counts.total(), 1) for sign, count in counts.items()},
        "OpE": _entropy(list(counts.values())),
    }


def _operator(node: Node) -> str | None:
    if node.kind in ("unary", "binary"):
        return str(node.value)
    return {"conditional": "?:", "index": "[]", "call": "()"}.get(node.kind)


def _mean_and_spread(mean: str, spread: str, values: NDArray[Any]) -> dict[str, float]:
    values = values.astype(float) if len(values) else np.zeros(1)
    return {mean: float(values.mean()), spread: float(values.std())}


def _entropy(counts: ArrayLike) -> float:
    shares = np.extract(counts, counts) / max(np.sum(counts), 1)
    return float(np.sum(shares * np.log(1 / shares)))


def _fractal_dimension(q: NDArray[Any]) -> float:
    """Higuchi's: how fast the curve's length falls as it is measured in longer steps."""
    curve, steps = q.astype(np.int16), np.arange(1, HIGUCHI_STEPS + 1)
    rises = np.array([np.abs(curve[k:] - curve[:-k]).sum() / (len(q) - k) for k in steps])
    # A step that is a whole period sees no curve at all.
    steps, rises = steps[rises > 0], rises[rises > 0]
    if len(steps) < 2:
        return 1.0
    return float(-np.polyfit(np.log(steps), np.log(rises / steps**2), 1)[0])
