"""The Play view: the banks, the music scrolling by, the direct controls and the mixer."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from livedrum._core.limbs import FAMILIES
from livedrum._core.messages import Lane
from livedrum.bytebeat.plugin import knob_labels
from livedrum.bytebeat.voice import KNOBS
from livedrum.panel import theme
from livedrum.panel.banks import Entries, Playing
from livedrum.panel.controls import Button
from livedrum.panel.desk import Desk
from livedrum.panel.fader import Fader
from livedrum.panel.meters import Channel, Scope
from livedrum.panel.piano import Piano
from livedrum.panel.roll import Roll
from livedrum.panel.sections import SectionRow
from livedrum.panel.song import song_row
from livedrum.panel.theme import card, column, heading, row

SIDE = 256
TIMES = {-1: "half", 0: "normal", 1: "double"}


def view(desk: Desk, piano: Piano) -> QWidget:
    session, made = desk.session, QWidget()
    drummers, formulas = (
        card(
            row(heading(bank.noun), None, *_steppers(desk, bank.noun, keys), gap=4),
            Playing(desk, bank, shade),
            (Entries(desk, bank, key, shade), 1),
            width=SIDE,
        )
        for bank, key, keys, shade in (
            (session.drummers, "Alt+D", ",.", theme.DRUMS),
            (session.formulas, "Alt+F", "[]", theme.BYTEBEAT),
        )
    )
    music = card(SectionRow(desk), (Roll(desk), 1), song_row(desk), gap=6)
    below = row(_feel(desk), (_kit(desk), 1), (_mixer(desk), 1), _knobs(desk))
    made.setLayout(column((row(drummers, (music, 1), formulas), 1), below))
    return made


def _steppers(desk: Desk, noun: str, keys: str) -> list[Button]:
    """Their keys are the window's, since they work in every view."""
    buttons = []
    for way, arrow, key in zip(("previous", "next"), "‹›", keys, strict=True):  # noqa: RUF001
        buttons.append(
            Button(
                desk,
                f"{way.title()} {noun}",
                "",
                f"{way}_{noun}",
                text=partial(str, arrow),
                height=20,
            )
        )
        buttons[-1].setToolTip(theme.tip(f"Picks the {way} {noun}", f"Key: {key}"))
    return buttons


def _feel(desk: Desk) -> QFrame:
    fader = partial(Fader, desk)
    return card(
        heading("Feel"),
        fader("Follow", "Shift+F", "drums.follow"),
        fader("Swing", "Shift+S", "drums.swing"),
        fader("Time", "Shift+T", "drums.time", words=lambda value: TIMES[round(value)]),
        fader("Fills", "Shift+C", "drums.fills"),
        fader("Dynamics", "Shift+D", "drums.dynamics"),
        fader("Looseness", "Shift+L", "drums.looseness"),
        fader("Stops after", "Shift+R", "drums.rest_bars", words=_bars),
        gap=3,
        width=SIDE,
    )


def _bars(count: float) -> str:
    return f"{count:g} bar{'s' * (count > 1)}" if count else "never"


def _kit(desk: Desk) -> QFrame:
    rows = []
    for number, family in enumerate(FAMILIES, 1):
        mute = Button(
            desk,
            f"Mute {family}",
            str(number),
            f"drums.{family}_mute",
            text=lambda: "Mute",
            height=22,
            shade=theme.DRUMS,
        )
        density = Fader(desk, family.title(), f"Alt+{number}", f"drums.{family}_density")
        rows.append(row((density, 1), mute, gap=3))
    return card(heading("Fewer or more hits"), *rows, gap=3)


def _mixer(desk: Desk) -> QFrame:
    switch = partial(Button, desk, height=20)
    return card(
        row(
            heading("Mixer"),
            None,
            switch("Kit sound", "8", "kit", shade=theme.DRUMS),
            switch("Keys sound", "9", "keys", shade=theme.PLAYER),
            gap=4,
        ),
        Channel(desk, Lane.DRUMS, "Shift+G", theme.DRUMS),
        Channel(desk, Lane.KEYS, "Shift+K", theme.PLAYER),
        Channel(desk, Lane.BYTEBEAT, "Shift+Y", theme.BYTEBEAT),
        Channel(desk, Lane.BAND, "Shift+B", theme.BAND),
        Channel(desk, Lane.MIX, "Shift+M", theme.TEXT),
        (Scope(desk), 1),
        gap=3,
    )


def _knobs(desk: Desk) -> QFrame:
    def title(place: int) -> str:
        item = desk.session.formulas.playing
        # What is in a bank has its recipe ready.
        labels = knob_labels(item.genome.recipe()) if item and item.genome else []
        return labels[place] if place < len(labels) and labels[place] else f"Knob {place + 1}"

    knobs = [
        Fader(
            desk,
            f"Knob {place + 1}",
            f"Alt+{key}",
            f"formula.knob{place + 1}",
            theme.BYTEBEAT,
            title=partial(title, place),
        )
        for place, key in zip(range(KNOBS), "QWER", strict=True)
    ]
    switch = partial(Button, desk, shade=theme.BYTEBEAT)
    return card(
        heading("Bend the formula"),
        *knobs,
        switch("Lock to the bars", "Alt+L", "formula.lock"),
        switch("Restart at each swap", "Alt+S", "formula.restart"),
        switch("Match loudness", "Alt+M", "formula.match"),
        gap=3,
        width=SIDE,
    )
