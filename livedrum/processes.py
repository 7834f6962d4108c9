"""Starts one of our modules as a process of its own."""

import os
import subprocess
import sys
from collections.abc import Mapping


def start(module: str, environment: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
    """With a pipe each way. It must end itself when its input closes, as that does if we die."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("LIVEDRUM_DEBUG") else subprocess.DEVNULL,
        env={**os.environ, **(environment or {})},
        start_new_session=True,  # Ctrl-C would end it, and be taken for a fault of its own
    )
