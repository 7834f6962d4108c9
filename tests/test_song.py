import struct

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livedrum import LivedrumError, Song
from livedrum._core.plugin import EVENT
from livedrum.midifile import MidiFile
from livedrum.song import DRUMMER

END = "00 FF 2F 00"
TUNE = "00 90 3C 64  60 80 3C 40  00 90 3E 50  60 80 3E 40"
TUNE_NOTES = [(0, 1, 60, 100), (1, 1, 62, 80)]


def chunk(name, body):
    return name + struct.pack(">I", len(body)) + body


def midi(*tracks, kind=1, division=96, count=None, end=END):
    header = chunk(b"MThd", struct.pack(">HHH", kind, count or len(tracks), division))
    return header + b"".join(chunk(b"MTrk", bytes.fromhex(track + end)) for track in tracks)


def parse(data):
    return Song(MidiFile.parse(data))


def notes(rows):
    return rows[["beat", "length", "pitch", "velocity"]].tolist()


def events(*rows):
    """Each row is (beat, status, data1, data2)."""
    return np.array([(beat, 0, 0, 0, *message) for beat, *message in rows], EVENT)


def timed(track):
    ticks = np.cumsum([message.time for message in track]).tolist()
    return [(tick, m.copy(time=0)) for tick, m in zip(ticks, track, strict=True)]


@pytest.fixture
def saved(tmp_path):
    """Saves a song, and opens the file with mido."""

    def save(song):
        song.save(tmp_path / "out.mid")
        return mido.MidiFile(tmp_path / "out.mid")

    return save


ODD_FILES = {
    "type 0": midi(TUNE, kind=0),
    "rmi": chunk(b"RIFF", b"RMID" + chunk(b"data", midi(TUNE)) + b"LIST\4\0\0\0INFO"),
    "MacBinary": bytes(128) + midi(TUNE),
    "lyrics that are not UTF-8": midi("00 FF 05 02 E9 FF  00 FF 03 01 E9" + TUNE),
    "bad key": midi("00 FF 59 02 08 00" + TUNE),
    "tempo of 0": midi("00 FF 51 03 00 00 00" + TUNE),
    "metre of 0": midi("00 FF 58 04 00 02 18 08" + TUNE),
    "short metas": midi("00 FF 51 01 07  00 FF 00 01 01  00 FF 20 00  00 FF 54 01 00" + TUNE),
    "value over 127": midi("00 B0 07 C8" + TUNE),
    "clock and undefined messages": midi("00 F8  00 F1 7F  00 F2 01 02  00 F4  00 F3 01" + TUNE),
    "escaped clock": midi("00 F7 01 F8" + TUNE),
    "running status": midi("00 90 3C 64  60 3C 00  00 FF 01 00  00 3E 50  00 F0 01 F7  60 3E 00"),
    "unknown chunk": midi(TUNE)[:14] + chunk(b"Junk", b"MTrk, but not") + midi(TUNE)[14:],
    "no end": midi(TUNE, end=""),
    "half an end": midi(TUNE)[:-1],
    "early end": midi(END + TUNE),
    "padding in the track": midi(TUNE, end=END + "00 00 00 00 00 00"),
    "padding after the file": midi(TUNE) + b"\x1a" * 77,
    "too many tracks stated": midi(TUNE, count=2),
    "too few tracks stated": midi("", TUNE, count=1),
    "track length of 0": midi(TUNE)[:18] + bytes(4) + midi(TUNE)[22:],
    "track length too long": midi("", TUNE)[:18] + b"\0\0\0\x09" + midi("", TUNE)[22:],
    "a text years later": midi(TUNE + "FF FF FF 7F FF 01 00" * 3),
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file_loses_no_note_and_is_saved_as_a_plain_one(name, tmp_path, saved):
    (tmp_path / "in.mid").write_bytes(ODD_FILES[name])
    song = Song.load(tmp_path / "in.mid")
    assert notes(song.notes) == TUNE_NOTES
    assert (song.end_beat, song.seconds, len(song.tracks)) == (4, 2, 1)
    played = [m for track in saved(song).tracks for m in track if m.type == "note_on"]
    assert [message.note for message in played if message.velocity] == [60, 62]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"ID3 and the rest of an MP3", "not a MIDI file"),
        (midi(TUNE)[:14], "no tracks"),
        (midi(TUNE, division=0), "resolution"),
        (midi("00 3C 64"), "byte 23 has no status"),
        (midi("FF FF FF FF FF 90 3C 64"), "never ends"),
        (midi("00 90 3C 64  FF FF FF 7F 80 3C 40", division=1), "12 hours"),
        (midi("00 FF 51 03 FF FF FF  00 90 3C 64  BF FF 7F 80 3C 40"), "12 hours"),
        (midi(*[""] * 5000), "4,096 tracks"),
        (midi("00 C0 00" + "00 00" * 2_000_000), "2,000,000 messages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(data, cause, tmp_path):
    (tmp_path / "in.mid").write_bytes(data)
    with pytest.raises(LivedrumError, match=f"in.mid.*{cause}"):
        Song.load(tmp_path / "in.mid")


def test_a_velocity_over_127_is_full():
    assert notes(parse(midi("00 90 3C C8  60 80 3C 00")).notes) == [(0, 1, 60, 127)]


@pytest.mark.parametrize(
    ("track", "lengths"),
    [
        ("00 90 3C 64  60 3C 64  00 3C 00  60 3C 00", [1, 1]),  # an on just before the off
        ("00 90 3C 64  60 3C 64  30 3C 00  60 3C 00", [1.5, 1.5]),  # legato
        ("00 90 3C 64  60 3C 64  30 3C 00  30 3C 64  30 3C 00", [1.5, 0.5, 0.5]),  # a lost off
        ("00 90 3C 00  00 3C 64  30 3C 00  30 3C 00", [0.5]),  # offs to spare
        ("00 90 3C 64  60 3E 64  60 3E 00", [2, 1]),  # never released
        ("00 90 3C 64  00 3C 00", [1 / 96]),
    ],
)
def test_each_note_finds_its_own_off(track, lengths):
    assert parse(midi(track)).notes["length"].tolist() == lengths


def test_type_2_tracks_play_in_turn(saved):
    song = parse(midi(TUNE, "00 FF 51 03 0F 42 40" + TUNE, kind=2))
    assert song.notes["beat"].tolist() == [0, 1, 2, 3]
    assert song.tempos.tolist() == [[0, 120], [2, 60]]
    assert (saved(song).type, saved(song).length) == (1, 3)


@pytest.mark.parametrize(("division", "seconds"), [(0xE728, 0.096), (0xE304, 96 / 4 / 29.97)])
def test_smpte_time_keeps_its_seconds_whatever_the_tempo(division, seconds, saved):
    song = parse(midi("00 FF 51 03 09 27 C0" + TUNE, division=division))
    assert song.seconds_at(song.notes["beat"]) == pytest.approx([0, seconds], abs=5e-4)
    assert saved(song).length == pytest.approx(2 * seconds, abs=5e-4)


def test_a_resolution_too_coarse_for_drums_is_refined():
    song = parse(midi("00 90 3C 64  04 3C 00", division=1)).with_drums(events((0.25, 0x99, 42, 9)))
    assert (song.band["length"][0], song.drums["beat"][0]) == (4, 0.25)


def test_bars_follow_the_metres_and_end_with_the_last_note():
    metres = "00 FF 58 04 03 02 18 08  83 00 FF 58 04 06 03 24 08"
    song = parse(midi(metres, "00 90 3C 64  87 48 3C 00  8F 00 B0 07 00"))
    assert song.metres.tolist() == [[0, 3, 4], [4, 6, 8]]
    assert song.bar_lines.tolist() == [0, 3, 4, 7, 10]
    assert song.states_metre and not parse(midi(TUNE)).states_metre
    assert song.score(metres=[(0, 4, 4)]).end_beat == 12
    assert song.events()["beat"].tolist() == [0, 10, 10]


def test_a_song_with_no_notes_has_no_bars(saved):
    song = parse(midi(""))
    assert (song.end_beat, song.score().end_beat, song.tracks) == (0, 0, ())
    assert len(saved(song.with_drums(events())).tracks) == 2


def test_events_carry_lengths_and_tracks_with_or_without_the_drums():
    song = parse(midi("", "00 C0 05" + TUNE + "00 E0 00 50", "83 00 99 24 7F  30 24 00"))
    assert song.events(drums=False)[["beat", "length", "track", "status"]].tolist() == [
        (0, 0, 1, 0xC0),
        (0, 1, 1, 0x90),
        (1, 0, 1, 0x80),
        (1, 1, 1, 0x90),
        (2, 0, 1, 0x80),
        (2, 0, 1, 0xE0),
    ]
    assert song.events()["status"][-2:].tolist() == [0x99, 0x89]
    assert (song.score(drums=False).end_beat, song.score().end_beat) == (4, 8)
    assert song.channels == (0, 9)


CONDUCTOR = "00 FF 58 04 03 02 18 08  00 FF 51 03 09 27 C0  60 FF 51 03 07 A1 20  00 FF 06 01 41"
BASS = "00 FF 03 04 42 61 73 73  00 F0 03 7E 7F F7  83 00 B0 07 50" + TUNE
KICK = "00 FF 03 04 4B 69 63 6B  00 B9 07 00  00 99 24 7F  30 24 00"


def test_new_drums_take_the_place_of_the_old_and_all_else_is_kept(tmp_path, saved):
    (tmp_path / "in.mid").write_bytes(midi(CONDUCTOR, KICK, BASS, KICK, TUNE, division=120))
    before = mido.MidiFile(tmp_path / "in.mid")
    song = Song.load(tmp_path / "in.mid").with_drums(events((4, 0x99, 38, 90)))
    after = saved(song)
    assert after.ticks_per_beat == 120
    assert [after.tracks[n] for n in (0, 2, 3)] == [before.tracks[n] for n in (0, 2, 4)]
    assert timed(after.tracks[1])[1:-1] == [
        (480, mido.Message("note_on", channel=9, note=38, velocity=90)),
        (495, mido.Message("note_off", channel=9, note=38, velocity=0)),
    ]
    assert song.tracks == ((1, "Drums", (9,)), (2, "Bass", (0,)), (3, "", (0,)))
    assert saved(song.with_drums(song.events()[song.events()["status"] == 0x99])).tracks == (
        after.tracks
    )


def test_a_type_0_song_gains_a_drum_track(saved):
    song = parse(midi(TUNE + "00 99 24 7F  30 24 00", kind=0)).with_drums(events((0, 0x99, 38, 9)))
    assert (saved(song).type, len(saved(song).tracks)) == (1, 2)
    assert (notes(song.band), song.drums["pitch"].tolist()) == (TUNE_NOTES, [38])


def test_a_delayed_song_is_set_up_at_once_and_plays_later(saved):
    song = parse(midi(CONDUCTOR, TUNE + "00 B0 07 50", "00 90 30 40  00 C0 05  60 80 30 00"))
    later = song.delayed(3)
    assert later.notes["beat"].tolist() == [3, 3, 4]
    assert (later.tempos.tolist(), later.metres.tolist()) == ([[0, 100], [4, 120]], [[0, 3, 4]])
    assert [tick for tick, _ in timed(saved(later).tracks[2])] == [0, 288, 384, 384]


def test_the_drums_alone_still_line_up(saved):
    song = parse(midi(CONDUCTOR, BASS))
    alone = song.with_drums(events((4, 0x99, 38, 90)), alone=True)
    assert notes(alone.notes) == [(4, 0.125, 38, 90)]
    assert timed(saved(alone).tracks[0])[:-1] == timed(saved(song).tracks[0])[:-1]


@given(st.lists(st.tuples(st.floats(-0.1, 1), st.integers(36, 38), st.integers(1, 127))))
def test_every_hit_ends_before_the_same_drums_next(hits):
    song = parse(midi(TUNE)).with_drums(events(*[(b, 0x99, d, v) for b, d, v in hits]))
    loudest = {}
    for beat, drum, velocity in sorted(hits, key=lambda hit: hit[2]):
        loudest[round(max(beat, 0) * 96), drum] = velocity
    assert {(round(b * 96), d): v for b, _, d, v in notes(song.drums)} == loudest
    written = song._file.messages
    for drum in {drum for _, drum, _ in hits}:
        statuses = written["status"][written["data1"] == drum].tolist()
        assert statuses == [0x99, 0x89] * (len(statuses) // 2)


def test_a_take_is_saved_with_a_track_for_the_player_and_one_for_the_drums(saved):
    played = events(
        (1, 0x80, 60, 0),
        (-0.02, 0x90, 60, 100),
        (0.5, 0xB0, 64, 127),
        (2, 0x91, 64, 70),
        (2, 0x91, 67, 70),
        (0, 0x99, 36, 110),
        (1, 0xF8, 0, 0),
    )
    played["length"][4] = 0.5
    song = Song.from_events(played, [(0, 100), (3, 50)], [(0, 6, 8)])
    assert notes(song.band) == [(0, 1, 60, 100), (2, 1, 64, 70), (2, 0.5, 67, 70)]
    assert (song.tempos.tolist(), song.metres.tolist()) == ([[0, 100], [3, 50]], [[0, 6, 8]])
    file = saved(song)
    assert [track.name for track in file.tracks] == ["Take", "Player", "Drums"]
    assert [message.type for message in file.tracks[1]].count("note_off") == 3
    assert Song.from_events(events()).end_beat == 0


def test_mapped_drums_keep_their_own_track_on_the_players_channel():
    played = events((0, 0x92, 60, 100), (1, 0x82, 60, 0), (0, 0x92, 24, 110))
    played["track"][2] = DRUMMER
    song = Song.from_events(played, drum_channel=2)
    assert song.tracks == ((1, "Player", (2,)), (2, "Drums", (2,)))
    assert song.notes[["pitch", "track"]].tolist() == [(60, 1), (24, 2)]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(8, 400), st.integers(0, 255)), max_size=4), st.integers(0, 9))
def test_a_damaged_file_is_refused_or_saved_as_one_that_mido_reads(tmp_path_factory, flips, cut):
    data = bytearray(midi(CONDUCTOR, KICK, BASS))
    for at, byte in flips:
        data[at % len(data)] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.mid"
    path.write_bytes(data[: len(data) - cut])
    try:
        song = Song.load(path)
    except LivedrumError:
        return
    song.score()
    path.write_bytes(song.with_drums(events())._file.to_bytes())
    played = [m for track in mido.MidiFile(path).tracks for m in track if m.type == "note_on"]
    assert sum(message.velocity > 0 for message in played) == len(song.band)
