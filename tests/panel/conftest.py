import pytest

from livedrum import Session
from livedrum.demo import demo_song
from tests.conftest import need
from tests.panel.user import User, running_xvfb


@pytest.fixture(scope="session")
def display():
    need("Xvfb")
    with running_xvfb() as name:
        yield name


@pytest.fixture
def user(display, jackd):
    """At 400 BPM, so that a bar line is never far."""
    with Session("usual", driver="jack", bpm=400) as session:
        user = User(session)
        yield user
        user.window.close()
        user.window.deleteLater()
        assert session.status.ready.system == "jack"
        assert not [text for text in user.notices if "fault in livedrum" in text]


@pytest.fixture
def song_file(tmp_path):
    demo_song().save(path := tmp_path / "band.mid")
    return path
