"""The list of MIDI bindings, and MIDI learn for any action at all."""

from functools import partial

from PySide6.QtWidgets import QFrame

from livedrum.bindings import GESTURES, Binding
from livedrum.panel import theme
from livedrum.panel.controls import Button, Choice
from livedrum.panel.desk import Desk
from livedrum.panel.listing import Entry, Listing
from livedrum.panel.theme import card, heading, row
from livedrum.session.actions import ACTIONS
from livedrum.session.sets import Set

# These are learned where their values are: on a bank's entry, a section or a candidate.
WITH_VALUES = ("metre", "drummer", "formula", "section", "candidate", "rate", "jump")
SHIPPED = {"lowest-octave": "61 or 49 keys", "lowest-octave-88": "88 keys"}


def bindings_card(desk: Desk) -> QFrame:
    remote = desk.session.remote
    listing = Listing(desk, "Bindings", "Shift+B", "Select one, to remove it", theme.LEARN)
    listing.empty = "None yet. Right-click any control to learn one."
    shown: list[Binding] = []

    def fill(bindings: tuple[Binding, ...]) -> None:
        shown[:] = bindings
        listing.show_entries(
            [Entry(deed_of(each), str(each), desk.help(each.action)) for each in shown]
        )

    def remove() -> None:
        place = listing.cursor_at if listing.hasFocus() else listing.lit
        if 0 <= place < len(shown):
            desk.change(partial(remote.unbind, shown[place]))
        else:
            desk.session.tell("Select a binding first.")

    def adopt(name: str) -> None:
        for binding in Set.load(name).bindings:
            remote.bind(binding)

    desk.follow(listing, lambda: remote.bindings, fill)
    actions = {name: name.replace("_", " ") for name in ACTIONS if name not in WITH_VALUES}
    choice = partial(Choice, desk)
    return card(
        row(
            heading("Bindings"),
            None,
            Button(desk, "Remove", "Delete", remove, "Removes the selected binding", height=22),
        ),
        (listing, 1),
        choice(
            "Learn an action",
            "Shift+A",
            "Binds the next key, pad or pedal to it",
            lambda: actions,
            str,
            desk.learn,
        ),
        row(
            choice(
                "Gesture",
                "Shift+G",
                "What MIDI learn binds: one pedal can do three jobs",
                GESTURES,
                lambda: desk.gesture,
                partial(setattr, desk, "gesture"),
            ),
            Button(
                desk,
                "May take sustain",
                "Shift+U",
                lambda: setattr(desk, "sustain", not desk.sustain),
                "Lets MIDI learn take the sustain pedal, which it otherwise leaves to the keys",
                lit=lambda: desk.sustain,
                shade=theme.LEARN,
            ),
            gap=4,
        ),
        choice(
            "Bind the lowest octave",
            "Shift+K",
            "Adds ready-made bindings for a keyboard's lowest keys",
            lambda: SHIPPED,
            str,
            lambda name: desk.change(partial(adopt, name)),
        ),
    )


def deed_of(binding: Binding) -> str:
    value = f"{binding.value:g}" if isinstance(binding.value, float) else binding.value
    return f"{binding.action.replace('_', ' ')} {'' if value is None else value}".strip()
