"""A JACK server of the tests' own."""

import os
import subprocess
import time
import zlib
from contextlib import contextmanager

RATE, BLOCK = 48000, 128


def wait_for(condition, seconds=20, what="a condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.01)
    return value


class Jackd:
    """A `patient` server waits for late clients, so that a busy machine loses no sample."""

    def __init__(self, patient=True, block=BLOCK, suffix=""):
        # JACK has room for eight names, and a server that was killed keeps its own.
        self.name = "livedrum-test-" + format(zlib.crc32(__file__.encode()), "x") + suffix
        patient = patient or "PYTEST_CURRENT_TEST" in os.environ  # a benchmark's too, in its test
        self._command = ["jackd", "-n", self.name, "-R", *(["-S"] * patient)]
        self._command += ["-d", "dummy", "-r", str(RATE), "-p", str(block)]
        self._process = None

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command, **quiet)
        check = ["jack_wait", "-s", self.name, "-c"]
        wait_for(
            lambda: subprocess.run(check, capture_output=True).stdout.strip() == b"running",
            what="jackd",
        )

    def stop(self, kill=False):
        if self._process:
            self._process.kill() if kill else self._process.terminate()
            try:
                self._process.wait(10)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
            self._process = None


@contextmanager
def running_jackd(**options):
    server, before = Jackd(**options), os.environ.get("JACK_DEFAULT_SERVER")
    os.environ["JACK_DEFAULT_SERVER"] = server.name
    try:
        server.start()
        yield server
    finally:
        server.stop()
        os.environ.pop("JACK_DEFAULT_SERVER")
        if before is not None:
            os.environ["JACK_DEFAULT_SERVER"] = before
