"""Asks node what a formula's samples are, and compares ours."""

import base64
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livedrum import Formula, LivedrumError


class Case(NamedTuple):
    code: str
    mode: str = "bytebeat"
    start: int = 0
    count: int = 1024
    rate: float = 8000


def ask_node(command, cases):
    lines = "".join(json.dumps(case._asdict()) + "\n" for case in cases)
    script = Path(__file__).with_suffix(".js")
    done = subprocess.run(["node", script, command], input=lines.encode(), capture_output=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(rows) == len(cases), done.stderr
    return rows


def v8_samples(cases):
    """None for a song that V8 refuses."""
    return [
        None
        if "error" in row
        else np.frombuffer(base64.b64decode(row["bytes"]), np.uint8).reshape(
            (-1, 2) if row["channels"] == 2 else -1
        )
        for row in ask_node("bytes", cases)
    ]


def machine_faults(cases):
    """The cases on which the block machine and V8 disagree, and how many the machine ran."""
    faults, ran = [], 0
    for case, expected in zip(cases, v8_samples(cases), strict=True):
        try:
            formula = Formula(case.code, case.mode, case.rate)
        except LivedrumError as error:
            # A song that throws on every sample is refused too.
            if expected is not None and (expected != 128).any():
                faults.append((case, str(error)))
            continue
        if formula.on_machine:
            ran += 1
            if not np.array_equal(formula.samples(case.start, case.count), expected):
                faults.append((case, "V8 refuses it" if expected is None else "other samples"))
    return faults, ran
