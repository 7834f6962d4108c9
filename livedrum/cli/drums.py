"""`livedrum drums`: adds drums to a song, or writes a generation of drummers to choose from."""

import argparse
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from livedrum.cli.arguments import between, listed
from livedrum.cli.plugins import add_plugin_options
from livedrum.drums.audition import Audition, silence
from livedrum.drums.form import count_in, form_of, rebarred
from livedrum.drums.genome import Drummer, timing_of
from livedrum.drums.metre import find_metres, lagged_metres
from livedrum.drums.picking import Pick, kin, pick
from livedrum.drums.plugin import PARAMETERS
from livedrum.errors import LivedrumError
from livedrum.song import Song
from livedrum.timing import FASTEST, SLOWEST, metre_of

SUFFIXES = (".mid", ".midi", ".wav", ".png", ".json")
INPUTS_HELP = (
    "with commas between: low, middle, high, busy, 'channel N', 'track N', scaffold (all of the"
    " song's parts), song, phrase, bar, beat, 'pattern 1 1 2'"
)


def _metre(text: str) -> tuple[int, int]:
    try:
        return metre_of(text)
    except LivedrumError as error:  # argparse would put words of its own in its place
        raise argparse.ArgumentTypeError(error) from None


def _control(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return re.sub("[- ]", "_", name.strip().lower()), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like kick_density=0.5") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("song", nargs="?", metavar="SONG", help="a MIDI file; without one, the drummer plays alone")
    add(
        "-o",
        "--out",
        type=Path,
        required=True,
        help="a .mid, a .wav, a .png, or a .json to keep the drummer; for --candidates, a folder",
    )
    add("--drummer", help="a preset's name or a file (default: picked for the song)")
    add("--seed", type=int, default=0, help="for the fills, and for breeding (0)")
    add("--drums-only", action="store_true", help="leave the song out of the .mid or .wav")
    add("--count-in", action="store_true", help="a bar of clicks, added if the song has no room")
    add("--metre", type=_metre, help="in place of the song's")
    add("--downbeat", type=between(float, 1, 1e5), help="a beat that starts a bar, counting from 1")
    add("--bars", type=between(int, 1, 1024), default=8, help="to draw, or to play alone (8)")
    add("--bpm", type=between(float, SLOWEST, FASTEST), help="with no song (the drummer's)")
    add(
        "--control",
        type=_control,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=", ".join(parameter.name for parameter in PARAMETERS),
    )
    add_plugin_options(parser)
    add = parser.add_argument_group("breeding").add_argument
    add("--candidates", type=between(int, 1, 100), metavar="N", help="write a generation of N")
    add("--inputs", type=listed, help=INPUTS_HELP)
    add("--drums", type=listed, help="with commas between: names, or General MIDI notes")
    add(
        "--parent",
        action="append",
        default=[],
        help="breed from this drummer; give it again for more",
    )
    add("--lock", type=listed, default=[], help="drums that the children keep")
    add("--boldness", type=between(float, 0, 1), default=0.5, help="how far they stray (0.5)")


def run(args: argparse.Namespace) -> None:
    _check(args)
    chosen = args.drummer or next(iter(args.parent), None)
    drummer = Drummer.load(chosen) if chosen else None
    if args.song is None:
        drummer = drummer or Drummer.load("rock")
        song = silence(args.bars, args.metre or drummer.metre, args.bpm or drummer.bpm)
    elif not len((song := Song.load(args.song)).notes):
        raise LivedrumError(f"{args.song} has no notes to play along with")
    metres = _metres(song, drummer, args)
    picked = Pick(drummer, metres, "") if drummer else pick(song, metres)
    if args.candidates:
        from livedrum.cli.candidates import write_candidates

        starts = [picked.drummer] if drummer else kin(picked.drummer, timing_of(song)["bpm"])
        write_candidates(starts, Audition(song, args.seed, metres), args)
    else:
        _write(picked, song, args)
    if picked.reason:
        print(f"Picked {picked.reason}")


def _check(args: argparse.Namespace) -> None:
    if args.song and args.bpm:
        raise LivedrumError("--bpm is for playing with no song; a song keeps its own tempo")
    if (args.instruments or args.effects) and args.out.suffix.lower() != ".wav":
        raise LivedrumError("--instrument and --effect make sound, so -o must name a .wav")
    if args.candidates:
        if args.parent and (args.inputs or args.drums or args.drummer):
            raise LivedrumError(
                "children take their parent's inputs and drums; give --parent alone"
            )
        if args.lock and not args.parent:
            raise LivedrumError("--lock needs a --parent whose drums are to be kept")
    elif args.inputs or args.drums or args.parent or args.lock:
        raise LivedrumError("--inputs, --drums, --parent and --lock go with --candidates N")
    elif args.out.suffix.lower() not in SUFFIXES:
        raise LivedrumError(
            f"cannot write {args.out}: its name should end in {', '.join(SUFFIXES)}"
        )


def _metres(song: Song, drummer: Drummer | None, args: argparse.Namespace) -> NDArray[np.float64]:
    """A chosen drummer keeps to the file's bars, unless the file has none and they may not fit."""
    if args.metre or args.downbeat:
        metres = song.metres if args.metre else find_metres(song)
        return rebarred(metres, args.metre, (args.downbeat or 1) - 1)
    if drummer is None or (drummer.metre != (4, 4) and not song.states_metre):
        return find_metres(song)
    return song.metres if drummer.literal else lagged_metres(song)


def with_part(song: Song, picked: Pick, args: argparse.Namespace) -> Song:
    hits = picked.drummer.play(song, args.seed, picked.metres, **dict(args.control))
    if args.count_in:
        delay, clicks = count_in(form_of(song, picked.metres), picked.metres)
        hits["beat"] += delay
        song, hits = song.delayed(delay), np.concatenate([clicks, hits], dtype=hits.dtype)
    return song.with_drums(hits, args.drums_only)


def _write(picked: Pick, song: Song, args: argparse.Namespace) -> None:
    drummer, suffix = picked.drummer, args.out.suffix.lower()
    if suffix == ".json":
        drummer.save(args.out)
    elif suffix == ".png":
        from livedrum.drums.picture import draw

        trace = Audition(song, args.seed, picked.metres).trace(drummer, **dict(args.control))
        draw(drummer, trace, f"{song.name}, played by {drummer.name}", args.out, args.bars)
    elif suffix == ".wav":
        from livedrum.host.offline import render_song

        render_song(with_part(song, picked, args).score(), args.out, args.instruments, args.effects)
    else:
        with_part(song, picked, args).save(args.out)
