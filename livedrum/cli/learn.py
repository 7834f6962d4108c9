"""`livedrum learn`: makes a drummer from the bars of a song that have drums."""

import argparse

from livedrum.cli.arguments import drummer_file
from livedrum.drums.learning import learn
from livedrum.song import Song


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("song", metavar="SONG", help="a MIDI file with drums on channel 10")
    parser.add_argument("-o", "--out", type=drummer_file, required=True, help="a .json drummer")


def run(args: argparse.Namespace) -> None:
    drummer = learn(Song.load(args.song), args.out.stem)
    drummer.save(args.out)
    metre = "{}/{}".format(*drummer.metre)
    print(f"Learned {', '.join(drummer.drums)} in {metre} at {drummer.bpm:g} BPM: {args.out}")
