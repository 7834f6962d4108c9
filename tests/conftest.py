import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.servers import running_jackd

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def need(program):
    """A missing program skips a test at home, and fails it in CI."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own files."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("LIVEDRUM_DATA", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_devices(monkeypatch):
    """And from their screen, their speakers and their JACK server."""
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "livedrum-test-none")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(Path(__file__).with_name("no-sound-card.conf")))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def jackd(no_devices):
    need("jackd")
    with running_jackd() as server:
        yield server


@pytest.fixture
def command():
    """Runs the installed command."""

    def run(*words, **options):
        program = Path(sys.executable).with_name("livedrum")
        return subprocess.run(
            [program, *map(str, words)], capture_output=True, text=True, timeout=120, **options
        )

    return run
