"""MIDI learn: watches what the user presses or turns, and works out what kind of control it is."""

from itertools import pairwise

from msgspec.structs import replace

from livedrum.bindings import DOWN, KINDS, PAD_CHANNEL, Binding, Heard

SUSTAIN, MPE_TIMBRE = 64, 74
# Bank select, data entry and parameter numbers, which come with other things; and mode messages.
NEVER = {0, 32, 6, 38, 96, 97, 98, 99, 100, 101, *range(120, 128)}
SETTLED_SECONDS, PATIENCE_SECONDS = 0.25, 1.5
HELD_SECONDS = 6  # or else the release of a long hold would be learned as the next control


class Learner:
    """Fills in the control, channel and style of `wanted`.

    `turns` says that its action takes a range. The sustain pedal is taken only with `sustain`.
    """

    def __init__(self, wanted: Binding, turns: bool, sustain: bool = False) -> None:
        self.wanted, self._turns = wanted, turns
        self._never = NEVER if sustain else NEVER | {SUSTAIN}
        self.passed_over_sustain = False
        self._moves: list[Heard] = []
        self._expressive: set[int] = set()  # channels on which an MPE keyboard shapes a note
        self._result: Binding | None = None

    def hear(self, heard: Heard) -> None:
        if self._result:
            return
        first = self._moves[0] if self._moves else None
        if heard.kind == KINDS["note"]:
            if heard.channel != 1 and heard.channel != PAD_CHANNEL:
                shaped = first and (first.number, first.channel) == (MPE_TIMBRE, heard.channel)
                self._expressive.add(heard.channel)
                self._moves = [] if shaped else self._moves
            else:
                shaped = False
            if not heard.released and not self._turns:
                # An MPE keyboard sends each note on another channel.
                self._result = self._binding("note", heard, "button", anywhere=bool(shaped))
        elif heard.kind == KINDS["program"] and not self._turns:
            self._result = self._binding("program", heard, "button")
        elif heard.kind == KINDS["cc"] and heard.number in self._never:
            self.passed_over_sustain |= heard.number == SUSTAIN
        elif heard.kind == KINDS["cc"]:
            if heard.number == MPE_TIMBRE and heard.channel in self._expressive:
                return
            if not first or (heard.status, heard.number) == (first.status, first.number):
                self._moves.append(heard)

    def tick(self, seconds: float) -> Binding | None:
        """The binding, once the control has come to rest."""
        if self._moves and not self._result:
            values = [move.value for move in self._moves]
            both_ways = min(values) < DOWN <= max(values)
            whole = len(values) > 2 if self._turns else both_ways and is_back(values)
            patience = HELD_SECONDS if self.wanted.gesture == "hold" else PATIENCE_SECONDS
            if seconds - self._moves[-1].seconds >= (SETTLED_SECONDS if whole else patience):
                style = knob_style(values) if self._turns else button_style(values)
                self._result = self._binding("cc", self._moves[0], style)
        return self._result

    def _binding(self, kind: str, heard: Heard, style: str, anywhere: bool = False) -> Binding:
        channel = 0 if anywhere else heard.channel
        return replace(self.wanted, control=f"{kind} {heard.number}", channel=channel, style=style)


def is_switch(values: list[int]) -> bool:
    """A switch's first message is its press. A continuous pedal's is near where it rests."""
    return len({*values}) <= 2


def is_back(values: list[int]) -> bool:
    """Whether a pedal has been both pressed and let go."""
    return ((values[0] >= DOWN) == (values[-1] >= DOWN)) != is_switch(values)


def button_style(values: list[int]) -> str:
    """A pedal that is wired backwards rests high."""
    return "reversed" if (values[0] >= DOWN) != is_switch(values) else "button"


def knob_style(values: list[int]) -> str:
    """A knob with end stops never sends one value twice running. An encoder does little else."""
    if sum(a == b for a, b in pairwise(values)) * 3 < len(values) or 0 in values:
        return "knob"
    if all(56 <= value <= 72 for value in values):
        return "encoder 63"
    return "encoder 65" if any(64 < value < 96 for value in values) else "encoder 127"
