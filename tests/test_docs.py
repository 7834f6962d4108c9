"""Runs the manual's examples, and follows its links."""

import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from livedrum import Drummer, Formula
from livedrum.demo import demo_song
from livedrum.drummap import DrumMap
from livedrum.session.actions import ACTIONS
from livedrum.session.sets import Set

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
READERS = {"set": Set, "drum map": DrumMap, "drummer": Drummer, "formula": Formula}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture
def run(tmp_path):
    """In a folder that holds a song with drums."""
    song = demo_song()
    song.with_drums(Drummer.load("funk").play(song)).save(tmp_path / "song.mid")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(*words):
        env = os.environ | {"PATH": path}
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{words}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        assert "fault in livedrum" not in done.stdout

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_shell_and_python_examples_run(page, run):
    for block in blocks(page, "sh"):
        run("bash", "-e", "-c", block)
    if script := blocks(page, "python"):
        run(sys.executable, "-c", "\n".join(script))


@pages_with("console")
def test_the_live_commands_start(page, run, jackd):
    """test_benchmarks.py runs the benchmarks, and .ci/run the scripts that build."""
    for line in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M):
        program, *words = shlex.split(line, comments=True)
        if program == "scripts/livedrum":
            program = "livedrum"  # which the script runs, once it has made this environment
        if program == "livedrum":
            live = not words or words[0] == "play" or words[0].startswith("-")
            run(program, *words, *(["--seconds", "0.1"] if live else []))
        elif program == "python":
            assert words[0] == "-m" and find_spec(words[1])
        else:
            assert os.access(ROOT / program, os.X_OK), line


@pages_with("json")
def test_the_example_files_open(page, tmp_path):
    for block in blocks(page, "json"):
        if kind := re.search(r'"format": "livedrum (.*?)"', block):
            (path := tmp_path / "example.json").write_text(block)
            assert READERS[kind[1]].load(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_named_tests_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    for file, test in re.findall(r"`([\w/]+\.py)::(\w+)`", text):
        assert f"def {test}(" in (ROOT / "tests" / file).read_text("utf-8")


def test_every_action_is_in_the_manual():
    manual = (ROOT / "docs" / "jamming.md").read_text("utf-8")
    assert [action for action in ACTIONS if f"`{action}`" not in manual] == []
