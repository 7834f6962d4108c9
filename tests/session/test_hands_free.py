from itertools import pairwise

import numpy as np
import pytest

from livedrum import Drummer, Formula, library
from tests.probe import record
from tests.rig import assert_whole_notes
from tests.servers import wait_for

BEAT = 7200  # at 400 BPM
BAR = 4 * BEAT
NEXT, DISLIKE, LIKE, UNDO, BREED = 43, 44, 45, 46, 47  # in the set lowest-octave


def press(frame, key, frames=2000):
    return [(frame, (0x90, key, 100)), (frame + frames, (0x80, key, 0))]


def test_five_generations_are_bred_from_midi_alone_and_the_drums_never_miss_a_tick(start, jackd):
    session = start("lowest-octave", driver="jack", bpm=400)
    bars, script = 27, []
    script += [m for beat in range(4 * bars) for m in press(1000 + beat * BEAT, 60 + beat % 5)]
    for generation in range(5):
        at = 1000 + (5 * generation + 1) * BAR + BEAT
        script += press(at, NEXT) + press(at + 2 * BAR, LIKE) + press(at + 2 * BAR + BEAT, BREED)
    take = record(bars * BAR / 48000, script, cues=[((bars - 1) * BAR, lambda: session.do("mute"))])

    lineage = session.nursery().run.lineage
    assert len(lineage) == 6
    for parents, children in pairwise(lineage):
        (liked,) = (each.name for each in parents.candidates if each.rating)
        assert {each.parents for each in children.candidates} == {(liked,)}
    frames = take.hits()[:, 0] - 1000
    assert not (frames % (BEAT // 4)).any()
    assert {*range(bars - 1)} <= {*(frames // BAR)}
    assert np.diff(frames).max() <= 2 * BEAT
    assert_whole_notes(take.midi["drums"])


@pytest.mark.parametrize(("focus", "kind"), [("breed_drums", Drummer), ("breed_bytebeat", Formula)])
def test_what_is_liked_and_kept_is_there_next_time(start, focus, kind):
    session = start("usual")
    session.do(focus)
    nursery = session.nursery()
    session.do("next_candidate")
    heard = wait_for(lambda: nursery.heard)
    session.do("like")
    session.do("keep")
    session.do("breed")
    session.do("undo")
    kept = nursery.bank.items[-1].name
    session.close()

    again = start("usual").nursery(nursery.kind)
    assert again.run.find(heard.name).rating == 10
    assert len(again.run.generations) == 2
    assert again.bank.items[-1].name == kept
    assert kept in library.names(library.DRUMMERS if kind is Drummer else library.FORMULAS)
    assert kind.load(kept).name == kept


def test_a_rating_goes_to_what_is_heard_and_not_to_what_waits_for_the_bar(start):
    session = start(bpm=20)
    session.do("next_candidate")
    nursery = session.nursery()
    heard = wait_for(lambda: nursery.heard)
    session.do("start")
    wait_for(lambda: session.status.now.running)
    session.do("next_candidate")
    session.do("like")
    assert [each for each in nursery.run.candidates if each.rating] == [heard]
