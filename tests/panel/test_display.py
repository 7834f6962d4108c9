import signal
import subprocess

import pytest

from tests.conftest import need
from tests.probe import LIVEDRUM
from tests.servers import wait_for

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def instead_of_the_panel():
    """The one line that the command says before its status."""
    with subprocess.Popen([LIVEDRUM, "--seconds", "60"], **PIPES) as process:
        line, status = process.stdout.readline(), process.stdout.readline()
        process.terminate()
        assert (process.communicate(timeout=20)[1], process.returncode) == ("", 0)
    assert "BPM" in status
    return line


def test_with_no_display_it_says_so_and_plays_on(jackd):
    assert "there is no display" in instead_of_the_panel()


def test_a_dead_display_is_named(jackd, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", dead := str(tmp_path / "no-socket"))
    assert f"{dead} would not open" in instead_of_the_panel()


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_a_system_library_that_will_not_load_is_named(
    jackd, display, monkeypatch, tmp_path, library
):
    (tmp_path / library).write_bytes(b"")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert library in instead_of_the_panel()


@pytest.mark.parametrize("ending", ["quit", "interrupt"])
def test_the_command_opens_the_window_and_ends_cleanly(
    display, jackd, monkeypatch, data_folder, ending
):
    need("xdotool")
    monkeypatch.setenv("DISPLAY", display)

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()

    with subprocess.Popen([LIVEDRUM, "--seconds", "60"], **PIPES) as process:
        try:
            window = wait_for(lambda: xdotool("search", "--onlyvisible", "--pid", str(process.pid)))
            xdotool("windowfocus", "--sync", window, "sleep", "0.2", "key", "a")
            wait_for(lambda: [*data_folder.glob("takes/*")])
            if ending == "quit":
                xdotool("key", "ctrl+q")
            else:
                process.send_signal(signal.SIGINT)
            out, errors = process.communicate(timeout=20)
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, "")
    assert out.startswith("What was played is in") and out.count("\n") == 1
