"""What a tour does to the disk, to the processes and to the controls."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
import soundfile
from msgspec.structs import replace

from livedrum import Drummer, Formula, LivedrumError, Song, storage
from livedrum._core.messages import REPORT, Lane, News
from livedrum.bindings import Binding
from livedrum.session import desk, take
from livedrum.session.banks import Item
from livedrum.session.sets import Set, SetFile
from livedrum.session.take import Take, recover_takes, save_take
from tests.servers import wait_for


@pytest.fixture
def small_disk(data_folder):
    """The data folder as a file system of 1 MiB. Mounting one takes root."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", data_folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a file system")
    yield data_folder
    subprocess.run(["umount", "--lazy", data_folder], check=True)


def fill_up(folder):
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as filler:
        for _ in range(1000):
            filler.write(bytes(4096))


def lap(*beats):
    rows = [(0, 0, 0, News.STARTED, 0, 3, 4), (0, 0, 90, News.NEW_TEMPO, 0, 3, 4)]
    return np.array(rows + [(0, beat, 36, News.HIT, 0x99, 36, 100) for beat in beats], REPORT)


def ratings(session):
    return [each.rating for each in session.nursery().run.candidates[:2]]


def test_a_full_disk_is_told_once_and_all_is_saved_when_there_is_room(small_disk, start, told):
    Set(parameters={"volume.keys": -3}).save(small_disk / "sets" / "usual.json")
    session = start("usual")
    session.nursery().run.rate("1.1", 7)
    told.clear()
    fill_up(small_disk)
    session.do("start")
    session.do("volume.keys", -9)
    for rating in (8, 9):
        session.nursery().run.rate("1.2", rating)
    with pytest.raises(LivedrumError, match="No space left"):
        session.do("keep")
    session.record()
    wait_for(lambda: session.status.now.beat > 3 and not session.recorder.recording)
    assert len(told) == 3  # of the breeding, of the set and the take, and of the recording
    assert all("No space left" in line for line in told)
    assert Set.load("usual").parameters == {"volume.keys": -3}
    assert not [*small_disk.rglob(".*draft*")]
    (small_disk / "filler").unlink()
    session.close()
    assert len(told) == 3
    assert Song.load(session.last_take).drums["beat"].min() == 0
    assert Set.load("usual").parameters == {"volume.keys": -9}
    assert ratings(start("usual")) == [7, 9]


def test_a_recording_that_fills_the_disk_keeps_its_beginning(small_disk, start, told):
    (small_disk / "filler").write_bytes(bytes(900_000))
    session = start()
    path = session.record()
    wait_for(lambda: not session.recorder.recording)
    assert len(soundfile.read(path)[0]) > 30_000


def test_a_read_only_folder_plays_breeds_and_is_left_as_it_was(small_disk, start, told):
    with start("usual") as session:
        session.nursery().run.rate("1.1", 7)
        session.do("volume.keys", -3)
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    told.clear()
    with start("usual") as session:
        assert (session.parameters.value("volume.keys"), ratings(session)) == (-3, [7, None])
        session.do("start")
        session.do("volume.keys", -9)
        for action in ("breed", "like", "breed"):
            session.do(action)
        wait_for(lambda: session.status.now.beat > 2)
    assert all("Read-only" in line for line in told[1:])
    assert len(told[1:]) == 3  # of the breeding, of the set, and at the end of the take


def test_kill_9_in_a_save_leaves_the_old_file_and_the_next_save_clears_the_draft(tmp_path):
    Set(bpm=90).save(path := tmp_path / "mine.json")
    save = "import os, sys\nfrom livedrum import storage\nwith storage.replacing(sys.argv[1]) as d:"
    killed = subprocess.run(
        [sys.executable, "-c", f"{save} d.write_text('{{'); os.kill(os.getpid(), 9)", path],
        timeout=60,
    )
    assert (killed.returncode, len(os.listdir(tmp_path))) == (-9, 2)
    assert Set.load(path).bpm == 90
    with storage.replacing(tmp_path / "slow.wav"):  # a living writer's draft stays
        subprocess.run([sys.executable, "-c", f"{save} pass", path], timeout=60, check=True)
    assert sorted(os.listdir(tmp_path)) == ["mine.json", "slow.wav"]


def test_two_copies_keep_their_own_sets_ratings_and_takes(data_folder, start, told):
    copies = start("usual"), start("usual")
    for session in copies:
        session.nursery()
        session.do("start")
    for number, session in enumerate(copies):
        session.nursery().run.rate(f"1.{number + 1}", 10)
        session.do("volume.keys", -1 - number)
        wait_for(lambda session=session: session.status.now.beat > 0.5)
    for session in copies:
        session.close()
    sets = [Set.load(name).parameters["volume.keys"] for name in ("usual", "usual-2")]
    assert sorted(sets) == [-2, -1]
    assert len({session.last_take for session in copies} & {*data_folder.rglob("*.mid")}) == 2
    assert sum("Another livedrum" in line for line in told) == 1
    assert [ratings(start("usual")) for _ in copies] == [[10, None], [None, 10]]


def test_saves_at_the_same_moment_never_share_a_name(data_folder):
    song, files = take.song_of(lap(0, 1)), [SetFile("usual") for _ in range(8)]
    together = threading.Barrier(len(files))

    def save(number):
        together.wait(20)
        save_take(song)
        files[number].write(Set(seed=number))

    threads = [threading.Thread(target=save, args=[n]) for n in range(len(files))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(30)
    assert len(os.listdir(data_folder / "takes")) == len(files)
    assert [Set.load(file.path).seed for file in files] == [*range(len(files))]


def test_a_journal_that_a_power_cut_has_damaged_gives_what_is_whole(data_folder, told):
    (data_folder / "takes").mkdir()
    rubbish = bytes(4096) + np.random.default_rng(1).bytes(100_005)
    (data_folder / "takes" / "cut.journal1").write_bytes(lap(0, 1).tobytes() + rubbish)
    recover_takes(told.append)
    assert Song.load(*(data_folder / "takes").iterdir()).drums["beat"].tolist() == [0, 1]
    assert len(told) == 1


def test_a_long_take_goes_on_in_new_files_and_outlives_its_journal(data_folder, monkeypatch, told):
    monkeypatch.setattr(take, "PART_REPORTS", 4)
    kept = Take(told.append, keep=True)
    for reports in (lap(0, 1), lap(2)[2:], lap(3)[2:], lap(4)[2:], lap(5)[2:]):
        if reports["beat"][0] == 5:
            next(data_folder.rglob("*.journal1")).unlink()
        kept.add(reports)
        kept.flush()
    kept.close()
    songs = [Song.load(path) for path in (data_folder / "takes").iterdir()]
    assert sorted(song.drums["beat"].tolist() for song in songs) == [[0, 1], [2, 3], [5]]
    assert {(round(song.tempos[0, 1]), song.metres[0, 1]) for song in songs} == {(90, 3)}


def test_a_hung_host_is_replaced_and_told_once_and_a_panic_meanwhile_holds(start, told):
    session = start(formulas=["t"])
    session.do("start")
    wait_for(lambda: session.status.now.beat > 0.5)
    told.clear()
    (old := psutil.Process(session.host.pid)).suspend()
    time.sleep(0.5)
    session.do("panic")
    wait_for(lambda: not session.status.now.running)
    assert session.formulas.playing is None
    assert not old.is_running()
    assert told == ["The sound stalled, so it was started again."]


def test_a_killed_worker_and_then_a_killed_host_leave_no_process(start, told):
    session = start(formulas=[Formula("return t => Math.sin(t * 2000)", "funcbeat")])
    host = psutil.Process(session.host.pid)
    (worker,) = wait_for(host.children)
    wait_for(lambda: session.status.now.peaks[Lane.BYTEBEAT] > 0.01)
    told.clear()
    worker.kill()
    workers = wait_for(lambda: [each for each in host.children() if each != worker])
    wait_for(lambda: told)
    host.kill()
    wait_for(lambda: session.host.pid != host.pid and session.host.ready)
    workers += wait_for(psutil.Process(session.host.pid).children)
    session.close()
    wait_for(lambda: not any(map(lives, workers)))
    assert len(told) == 2


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_most_bindings_all_reach_the_engine(start, told):
    controls = [f"{kind} {n}" for kind in ("note", "cc", "program") for n in range(128)]
    session = start(bindings=[Binding(control, "mute") for control in controls])
    session.remote.use(())
    session.remote.use(session.set.bindings)
    session.send_midi(0xCF, 127)
    wait_for(lambda: session.parameters.value("mute"))
    assert len(told) == 1  # of the missing devices


def test_a_fill_or_a_fader_does_not_wait_for_a_slow_action(start):
    session = start(bindings=[Binding("note 1", "breed"), Binding("note 2", "mute")])
    with session.lock:
        session.send_midi(0x90, 1, 100)
        session.send_midi(0x90, 2, 100)
        wait_for(lambda: session.parameters.value("mute"))


def test_a_flood_of_slow_actions_is_dropped_and_told_once(start, told, monkeypatch):
    monkeypatch.setattr(desk, "STALE_SECONDS", 0.3)
    session = start(bindings=[Binding("note 1", "breed"), Binding("note 2", "drummer", "funk")])
    for _ in range(2000):
        session.send_midi(0x90, 1, 100)
    wait_for(lambda: len(told) == 2)
    time.sleep(0.5)
    session.send_midi(0x90, 2, 100)
    wait_for(lambda: session.drummers.playing.name == "funk")
    assert "faster" in told[1]
    assert len(session.nursery().run.generations) < 200


def test_what_the_host_cannot_take_stops_nothing(start):
    name = os.fsdecode(b"caf\xe9")
    session = start()
    pid = session.host.pid
    session.send_midi()
    session.drummers.add(Item(name, replace(Drummer.load("jig"), name=name)))
    session.do("drummer", name)
    wait_for(lambda: session.drummers.playing.name == name)
    assert session.host.pid == pid
