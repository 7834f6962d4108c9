"""The Setup view: the clock, the devices, where the drums go, the bindings, and past notices."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from livedrum import library
from livedrum.host.names import plain
from livedrum.panel import theme
from livedrum.panel.bindings import bindings_card
from livedrum.panel.controls import Button, Choice, Words
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.panel.listing import Entry, Listing
from livedrum.panel.piano import Piano
from livedrum.panel.theme import card, column, heading, row

CLOCKS = {
    "internal": "our own",
    "midi": "MIDI clock",
    "jack": "JACK transport",
    "follow": "your playing",
}
SYNCS = {"both": "tempo and transport", "tempo": "tempo", "transport": "transport"}
BLOCKS = (32, 64, 128, 256, 512, 1024)
CHANNELS = (None, *range(1, 17))


def view(desk: Desk, piano: Piano) -> QWidget:
    made = QWidget()
    settings = row((column(_clock(desk), (_drums_out(desk), 1)), 1), (_devices(desk), 1))
    made.setLayout(row((column(settings, (_notices(desk), 1)), 3), (bindings_card(desk), 2)))
    return made


def _field(
    desk: Desk,
    name: str,
    key: str,
    field: str,
    help: str,
    among: Any,
    words: Callable[[Any], str] = str,
) -> Choice:
    """One of the set's, or of its devices'."""

    def read() -> object:
        chosen = desk.session.set
        return getattr(chosen if hasattr(chosen, field) else chosen.devices, field)

    return Choice(desk, name, key, help, among, read, partial(desk.configure, field), words)


def _clock(desk: Desk) -> QFrame:
    session = desk.session
    return card(
        heading("Clock"),
        _field(
            desk, "Follow", "Shift+C", "clock", "What keeps the time", CLOCKS, CLOCKS.__getitem__
        ),
        _field(
            desk,
            "From MIDI take",
            "Shift+Y",
            "sync",
            "What to take from a MIDI clock",
            SYNCS,
            SYNCS.__getitem__,
        ),
        Fader(desk, "Offset", "Shift+O", "offset", theme.PLAYER, words="{:.0f} ms".format, step=1),
        row(
            Button(desk, "Tempo lock", "Shift+L", "tempo_lock", shade=theme.PLAYER),
            Button(
                desk,
                "Count in",
                "Shift+I",
                lambda: desk.configure("count_in", not session.set.count_in),
                "Start gives a bar of clicks first",
                lit=lambda: session.set.count_in,
                shade=theme.PLAYER,
            ),
            gap=4,
        ),
    )


def _drums_out(desk: Desk) -> QFrame:
    def maps() -> dict[str, str]:
        return {name: name for name in library.names(library.MAPS)}

    field = partial(_field, desk)
    return card(
        heading("MIDI"),
        field("Drum map", "Shift+M", "drum_map", "The notes on which the drums go out", maps),
        field(
            "Drum channel",
            "Shift+H",
            "drum_channel",
            "The channel on which they go out",
            CHANNELS,
            lambda n: str(n or "the map's"),
        ),
        field(
            "Program Change on",
            "Shift+P",
            "program_channel",
            "The channel that picks drummers; 16 picks formulas",
            CHANNELS[:-1],
            lambda n: str(n or "any"),
        ),
        None,
    )


def _devices(desk: Desk) -> QFrame:
    session, field = desk.session, partial(_field, desk)

    def device(name: str, key: str, its: str, kind: str, unset: str, help: str) -> Choice:
        def among() -> dict[str, str]:
            found = [*session.status.offered.get(kind, []), getattr(session.set.devices, its)]
            return {each: each or unset for each in ("", *map(plain, found))}

        return field(
            name,
            key,
            its,
            f"{help}. A change breaks the sound for a moment.",
            among,
            lambda v: v or unset,
        )

    def summary() -> tuple[str, str]:
        ready = session.host.ready
        return (
            f"{ready.sound}, {ready.rate} Hz, {ready.block} frames" if ready else "Starting…",
            theme.DIM,
        )

    every = "every keyboard"
    return card(
        heading("Devices"),
        field(
            "Driver",
            "Shift+D",
            "driver",
            "pyo runs anywhere; jack is exact to the frame",
            ("pyo", "jack"),
        ),
        device("Sound", "Shift+S", "sound", "sound", "the default", "Where the sound goes"),
        field("Block", "Shift+F", "block", "Frames in a block, unless JACK decides", BLOCKS),
        device("Notes from", "Alt+1", "notes_from", "sources", every, "What the drummer hears"),
        device("Control from", "Alt+2", "control_from", "sources", every, "What bindings hear"),
        device("Clock from", "Alt+3", "clock_from", "sources", every, "Whose clock to follow"),
        device("Drums to", "Alt+4", "drums_to", "targets", "our port only", "Where the drums go"),
        device("Clock to", "Alt+5", "clock_to", "targets", "our port only", "Where our clock goes"),
        None,
        Words(desk, summary, theme.SMALL),
    )


def _notices(desk: Desk) -> QFrame:
    notices = desk.session.status.notices
    listing = Listing(
        desk, "Notices", "Shift+T", "What livedrum has said, the latest first", theme.DRUMS
    )
    listing.empty = "Nothing so far"
    desk.follow(
        listing,
        lambda: [*notices],
        lambda said: listing.show_entries([Entry(text) for _, text in said[::-1]]),
    )
    return card(heading("Notices"), (listing, 1))
