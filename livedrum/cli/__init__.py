"""The `livedrum` command: finds the subcommand, and turns bad input into one line."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from livedrum.cli.arguments import Parser
from livedrum.errors import LivedrumError

# Each is a module here with `add_arguments(parser)` and `run(args)`. Only the chosen one loads.
COMMANDS = {
    "play": "the live instrument (the default)",
    "demo": "play a song of our own into the live instrument, and keep a recording",
    "drums": "add drums to a MIDI file",
    "learn": "make a drummer from a few bars of drums",
    "match": "evolve a drummer towards a target part",
    "bytebeat": "render a formula to a WAV file",
    "breed": "print children of formulas",
    "features": "measure a formula",
    "presets": "list drummers, formulas and sets",
    "plugins": "list the installed plugins",
    "doctor": "check the sound and MIDI devices, and say what to fix",
}


def main(argv: Sequence[str] | None = None) -> int:
    # No matrix here is large enough to pay for starting a thread on each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except LivedrumError as error:
        print("livedrum:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def dispatch(words: list[str]) -> None:
    first = words[0] if words else ""
    if first in ("-h", "--help"):
        print("usage: livedrum [COMMAND] [OPTIONS]    (livedrum COMMAND --help lists them)\n")
        print(*(f"  {name:10}{summary}" for name, summary in COMMANDS.items()), sep="\n")
        return
    if first == "--version":
        from importlib.metadata import version

        print("livedrum", version("livedrum"))
        return
    name = words.pop(0) if first and not first.startswith("-") else "play"
    if name not in COMMANDS:
        raise LivedrumError(f"there is no command {name!r}; there are: {', '.join(COMMANDS)}")
    command = import_module(f"livedrum.cli.{name}")
    parser = Parser(prog=f"livedrum {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    command.run(parser.parse_args(words))
