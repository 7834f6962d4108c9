import subprocess
import sys

import numpy as np

from livedrum.wav import writing_wav

# The errand has more to send than its pipe holds, so it is still at work when the signal comes.
INTERRUPTED = """
import os, signal, sys
from livedrum.plugins.errands import apart
from livedrum.plugins.samples import read

signal.signal(signal.SIGINT, lambda *_: None)
pieces = apart(read, paths=sys.argv[1:], rate=48000)
next(pieces)
os.killpg(0, signal.SIGINT)
print(1 + len(list(pieces)))
"""


def test_ctrl_c_at_the_terminal_is_not_taken_for_a_crash_of_the_errand(tmp_path):
    with writing_wav(tmp_path / "crash.wav", 48000) as append:
        append(np.zeros((8 << 15, 2), np.float32))
    words = [sys.executable, "-c", INTERRUPTED, tmp_path / "crash.wav"]
    assert subprocess.check_output(words, start_new_session=True, timeout=60).strip() == b"8"
