from contextlib import ExitStack

import pytest

from livedrum import Session


@pytest.fixture
def told():
    return []


@pytest.fixture
def start(told):
    """Opens sessions on the real host, which with no devices keeps time by the clock."""
    with ExitStack() as sessions:
        yield lambda *set, **options: sessions.enter_context(
            Session(*set, notify=told.append, **options)
        )
