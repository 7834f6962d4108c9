import os
from pathlib import Path

import pytest

from livedrum import LivedrumError
from livedrum.plugins import fluidsynth, lilv
from tests.conftest import need
from tests.plugins import shims as shims_source

SYSTEM = Path("/usr/lib/lv2")


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(str(what))


def opened(library):
    try:
        library()
    except LivedrumError as error:
        lacking(error)


def present(path):
    return Path(path) if os.path.exists(path) else lacking(f"{path} is not installed")


@pytest.fixture(scope="session")
def built_shims(tmp_path_factory):
    need("cc")
    opened(lilv.library)
    present("/usr/include/lv2/core/lv2.h")
    return shims_source.build(tmp_path_factory.mktemp("lv2 é"))


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def shims(built_shims, cache, data_folder, monkeypatch):
    """They are the only LV2 plugins to be found. What is read of them is shared between tests."""
    monkeypatch.setenv("LV2_PATH", str(built_shims))
    (data_folder / "cache").symlink_to(cache)
    return built_shims


@pytest.fixture
def debian(tmp_path, monkeypatch):
    """A drum kit and a reverb that other people wrote."""
    opened(lilv.library)
    (folder := tmp_path / "lv2").mkdir()
    for name in ("avldrums.lv2", "DragonflyHallReverb.lv2"):
        (folder / name).symlink_to(present(SYSTEM / name))
    monkeypatch.setenv("LV2_PATH", str(folder))


@pytest.fixture
def font():
    opened(fluidsynth.library)
    return present("/usr/share/sounds/sf2/TimGM6mb.sf2")


@pytest.fixture
def stage():
    made = []
    yield lambda **options: made.append(shims_source.Stage(**options)) or made[-1]
    for each in made:
        each.rack.close()
