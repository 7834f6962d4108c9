"""The live instrument, as Python, the command line, the panel and MIDI bindings all drive it."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from livedrum._core.messages import REPORT, Clock, Order, Slots, When
from livedrum.bindings import Heard, Undo
from livedrum.bytebeat.formula import Formula
from livedrum.drummap import DrumMap
from livedrum.drums.genome import Drummer
from livedrum.errors import LivedrumError
from livedrum.host import protocol
from livedrum.host.client import Host
from livedrum.host.protocol import Do, Load, Midi
from livedrum.host.rack import KEYS, KIT
from livedrum.locks import taking_turns
from livedrum.plugins.choosing import choose
from livedrum.session.actions import ACTIONS, URGENT, Request, Value
from livedrum.session.band import Band
from livedrum.session.banks import Bank, Item
from livedrum.session.chains import Chains
from livedrum.session.keeper import Keeper
from livedrum.session.notices import Notices
from livedrum.session.nursery import Nursery
from livedrum.session.parameters import Parameters, Saved, add_usual
from livedrum.session.recorder import Recorder
from livedrum.session.remote import Remote
from livedrum.session.repertoire import Repertoire
from livedrum.session.sections import Sections
from livedrum.session.sets import Set, SetFile, with_options
from livedrum.session.silence import why_silent
from livedrum.session.status import Status
from livedrum.session.take import new_take_path, recover_takes, save_take
from livedrum.song import Song
from livedrum.storage import MAX_DOCUMENT_BYTES, PathLike, read_bytes
from livedrum.timing import metre_of


class Session:
    """Starts the instrument, and returns once it sounds. Close it, or use it in a `with`.

    `set` is a set's name or file, to which changes are saved. `options` are fields of a Set or of
    its Devices, and hold for this session alone. `notify` gets each line meant for the user, on
    any thread. Hold `lock` while changing the session's parts from a thread of your own.
    """

    def __init__(
        self,
        set: PathLike | None = None,
        *,
        notify: Callable[[str], None] = lambda text: None,
        **options: Any,
    ) -> None:
        self.lock = threading.RLock()
        self._quick = threading.RLock()  # never held for long
        self.status = Status()
        self.focus = "drummer"  # what the breeding actions work on
        self.taps: list[float] = []
        self.recorder: Recorder | None = None
        self.last_take: Path | None = None  # where closing saved it
        self._notices = notices = Notices(self.status.notices, notify)
        self.tell, self.complain, self.surviving = notices.tell, notices.complain, notices.surviving
        file, stored = self._open(set)
        self.set = with_options(stored, options)
        self._folder = file.source.parent if file else Path()
        with ExitStack() as parts:
            self.keeper = Keeper(file, stored, self.tell)
            parts.callback(self._close_take)
            parts.callback(self.keeper.close)
            parts.callback(self.stop_recording)
            self.host = Host(self.set.devices, self._listen, bool({"driver", "clock"} & {*options}))
            parts.callback(self.host.close)
            self.parameters = Parameters()
            self.band = Band(self.host, self.status)
            self.sections: Sections = Sections(self)
            self.repertoire: Repertoire = Repertoire(self, self._folder)
            parts.callback(self.repertoire.close)
            self.chains: Chains = Chains(self, self._folder)
            parts.callback(self.chains.capture)
            self.remote = Remote(self, notices)
            parts.callback(self.remote.close)
            self._set_up(options)
            self.host.begin()
            self._parts = parts.pop_all()
        with self.surviving():
            recover_takes(self.tell)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends every note, and saves the set and the take."""
        self._parts.close()

    @property
    def drummers(self) -> Bank[Drummer]:
        return self.repertoire.drummers

    @property
    def formulas(self) -> Bank[Formula]:
        return self.repertoire.formulas

    def do(self, action: str, value: Value = None, heard: Heard | None = None) -> Undo | None:
        """One of ACTIONS, or a parameter, which with no value is switched on or off.

        Returns a way to take it back, if there is one.
        """
        with self._quick if self.is_urgent(action) else self.lock:
            self.check_action(action)
            if action in ACTIONS:
                undo = ACTIONS[action].run(Request(self, value, heard))
                return undo if callable(undo) else None
            parameter, before = self.parameters[action], self.parameters.value(action)
            if value is None:
                other = parameter.high if parameter.default < parameter.high else parameter.low
                value = other if before == parameter.default else parameter.default
            self._remember_parameter(action, self.parameters.set(action, value))
            return lambda: self.do(action, before)

    def is_urgent(self, action: str) -> bool:
        """Whether `do` does it at once, even while a slow action such as breeding has the lock."""
        return action in URGENT or (action in self.parameters and not action.startswith("plugin."))

    def check_action(self, action: str) -> None:
        if action not in ACTIONS and action not in self.parameters:
            near = get_close_matches(action, [*ACTIONS, *self.parameters], 1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise LivedrumError(f"there is no action {action!r}{hint}")

    def send_midi(self, *data: int) -> None:
        """As if it had come in at the port `in`."""
        self.host.send(Midi(bytes(data)))

    def play_song(self, song: Song | PathLike | None, start: bool = True) -> None:
        """Has a song, without its drums, play as the band; None takes it away."""
        loaded = song if song is None or isinstance(song, Song) else Song.load(song)
        with self.lock:
            self.band.load(loaded, self.set.bpm)
            self.drummers.reload()
            if loaded and start:
                self.do("start")

    def open(self, path: PathLike) -> None:
        """Plays a drummer's or a formula's file, or else a song."""
        suffix = Path(path).suffix.lower()
        if (
            suffix == ".json"
            and b"livedrum drummer" in read_bytes(path, MAX_DOCUMENT_BYTES).lower()
        ):
            self.do("drummer", str(path))
        elif suffix in (".json", ".js", ".txt"):
            self.edit_formula(Formula.load(Path(path)))
        else:
            self.play_song(path)

    def loop(self, bars: tuple[int, int] | None) -> None:
        """Repeats the song from one bar to another, both counted from 1 and included."""
        with self.lock:
            looped = bool(self.band.loop)
            self.band.set_loop(bars)
            if looped != bool(bars):
                self.drummers.reload()

    def nursery(self, kind: str | None = None) -> Nursery[Any]:
        """The breeding of "drummer"s or of "formula"s."""
        with self.lock:
            return self.repertoire.nursery(kind or self.focus)

    def edit_formula(self, formula: Formula | str) -> None:
        """Plays it from the next beat. A slip raises an error, and the old formula plays on."""
        new = formula if isinstance(formula, Formula) else self.repertoire.edited(formula)
        new.recipe()  # which can take seconds, and is remembered
        with self.lock:
            self.formulas.audition(Item(new.name or new.text, new), When.ON_BEAT)

    def record(self, path: PathLike | None = None) -> Path:
        """Starts to record the mix as a WAV file."""
        self.stop_recording()
        rate = self.status.ready.rate if self.status.ready else 48000
        with taking_turns():
            self.recorder = Recorder(Path(path) if path else new_take_path(".wav"), rate, self.tell)
        return self.recorder.path

    def stop_recording(self) -> Path | None:
        recorder, self.recorder = self.recorder, None
        if recorder:
            recorder.close()
        return recorder.path if recorder else None

    def save_take(self, path: PathLike | None = None) -> Path:
        """Saves all that has been played and answered as a MIDI file."""
        if not len((song := self.keeper.take.song()).notes):
            raise LivedrumError("nothing has been played yet")
        return save_take(song, path)

    def why_silent(self) -> str:
        return why_silent(self)

    def configure(self, **fields: Any) -> None:
        """Changes fields of the set other than its banks and bindings, and saves them."""
        with self.lock:
            before, new = self.set, with_options(self.set, fields)
            self._send_settings(new, before)
            self.set = new
            self.keeper.change(lambda stored: with_options(stored, fields))
            if new.devices != before.devices:
                self.host.use(new.devices)

    def remember(self, **fields: Any) -> None:
        """Saves fields of the set."""
        with self._quick:
            self.keeper.change(lambda stored: replace(stored, **fields))

    def remember_for_piece(self, **fields: Any) -> None:
        """Likewise, unless it is the usual set, which starts each time without them."""
        if not (self.keeper.file and self.keeper.file.usual):
            self.remember(**fields)

    def apply_parameters(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            with self.surviving():
                self.check_action(name)
                if name in self.parameters:
                    self.parameters.set(name, value)

    def _open(self, name: PathLike | None) -> tuple[SetFile | None, Set]:
        if name is None:
            return None, Set()
        file = SetFile(name)
        try:
            return file, file.read()
        except LivedrumError as error:
            if not file.usual:
                raise
            self.tell(f"{error}. Starting without it.")
            file.step_aside()
            return file, Set()

    def _set_up(self, options: dict[str, Any]) -> None:
        for slot, recipe in (
            (Slots.KIT_SLOT, KIT),
            (Slots.KEYS_SLOT, KEYS),
            (Slots.BAND_SLOT, KEYS),
        ):
            self.host.send(Load(slot, 0, recipe))
            self.host.send(Do(Order.PICK, slot, 0))
        add_usual(self)
        self._send_settings(self.set, None)
        self.repertoire.fill(options)
        chosen = choose(options.get("instruments", ()), options.get("effects", ()))
        self.chains.fill(self.set.plugins, chosen)
        self.apply_parameters(self.set.parameters)
        for name, value in options.get("parameters", {}).items():
            self.check_action(name)
            self.parameters.set(name, value)
        self.remote.use(self.set.bindings)
        for binding in self.set.bindings:
            with self.surviving():
                self.check_action(binding.action)

    def _send_settings(self, new: Set, old: Set | None) -> None:
        send = self.host.send
        drum_map = DrumMap.load(self.repertoire.beside_set(new.drum_map))
        for drum, note in enumerate(drum_map.table()):
            send(Do(Order.DRUM_NOTE, drum, note))
        send(Do(Order.DRUM_CHANNEL_OUT, (new.drum_channel or drum_map.channel) - 1))
        send(Do(Order.PROGRAM_CHANNEL, (new.program_channel or 0) - 1))
        if not old or (new.clock, new.sync) != (old.clock, old.sync):
            clock = Clock[new.clock.upper()]
            send(Do(Order.CLOCK_SOURCE, clock, new.sync != "transport", new.sync != "tempo"))
        if new.bpm and (not old or new.bpm != old.bpm):
            self.parameters.set("tempo", new.bpm)
        if new.metre and (not old or new.metre != old.metre):
            send(Do(Order.METRE, *metre_of(new.metre)))

    def _remember_parameter(self, name: str, value: float) -> None:
        if name == "tempo":
            self.remember_for_piece(bpm=value)
        elif (saved := self.parameters.saved(name)) is not Saved.NEVER:
            values = self.keeper.stored.parameters | {name: value}
            if value == self.parameters[name].default:
                del values[name]
            (self.remember if saved is Saved.ALWAYS else self.remember_for_piece)(parameters=values)

    def _listen(self, message: protocol.Up) -> None:
        """On the host's thread, which must never wait for the lock."""
        with self.surviving():
            match message:
                case protocol.Status():
                    reports = np.frombuffer(message.reports, REPORT)
                    lost = self.status.now.lost
                    self.status.update(message, reports)
                    self.keeper.take.add(reports)
                    if recorder := self.recorder:
                        recorder.add(message.sound)
                    if ready := self.status.ready:
                        self.remote.hear(reports, self.status.now.frame, ready.rate)
                    if self.status.now.lost > lost:
                        self._notices.lasting("MIDI came too fast, and some was dropped.")
                case protocol.Ready():
                    self._notices.greet(message, self.status.ready)
                    self.status.ready = message
                    if self.recorder and self.recorder.rate != message.rate:
                        self.tell(f"The sample rate has changed: recording to {self.record()}.")
                case protocol.Wiring():
                    self.status.sources, self.status.offered = message.sources, message.offered
                case protocol.Notice():
                    self.complain(message.text)
                case protocol.Loaded() | protocol.LeftOut() | protocol.Captured():
                    self.chains.hear(message)

    def _close_take(self) -> None:
        with self.surviving():
            self.last_take = self.keeper.take.close()
