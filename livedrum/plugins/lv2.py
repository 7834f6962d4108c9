"""Loads an LV2 plugin with the features that it may ask for, and saves and restores its state."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, addressof, c_char_p, c_float, c_int32, c_uint32, c_void_p
from typing import Any

from livedrum._core import urids
from livedrum._core.atoms import Room
from livedrum._core.instance import Instance
from livedrum._core.lv2 import FIXED_FRAMES, LONGEST_BLOCK, Lv2
from livedrum.errors import LivedrumError
from livedrum.plugins.buffers import Buffers
from livedrum.plugins.libraries import load, zeroed_memory
from livedrum.plugins.lilv import World, uri
from livedrum.plugins.settings import Ticketed
from livedrum.plugins.states import text_of

PLAIN_AND_PORTABLE = 3
TURN_SECONDS = 3
_turn = threading.Lock()


class Feature(Structure):
    _fields_ = (("uri", c_char_p), ("data", c_void_p))


class Option(Structure):
    _fields_ = (
        *((name, c_uint32) for name in ("context", "subject", "key", "size", "type")),
        ("value", c_void_p),
    )


class Features:
    """For one copy of a plugin, which may keep pointers into them."""

    def __init__(self, instance: Instance, rate: float, fixed: bool) -> None:
        self.log = urids.Log()
        longest = FIXED_FRAMES if fixed else LONGEST_BLOCK
        self._values: dict[str, Any] = {
            "parameters:sampleRate": c_float(rate),
            "buf-size:minBlockLength": c_int32(longest if fixed else 1),
            "buf-size:maxBlockLength": c_int32(longest),
            "buf-size:nominalBlockLength": c_int32(longest),  # some size their buffers by this
            "buf-size:sequenceSize": c_int32(Room.SEQUENCE_BYTES),
        }
        self._options = (Option * (len(self._values) + 1))()
        for n, (name, value) in enumerate(self._values.items()):
            kind = uri("atom:Float" if isinstance(value, c_float) else "atom:Int")
            key = urids.number_of(uri(name))
            self._options[n] = Option(0, 0, key, 4, urids.number_of(kind), addressof(value))
        data = {
            "urid:map": urids.MAP,
            "urid:unmap": urids.UNMAP,
            "log:log": self.log.address,
            "worker:schedule": instance.schedule_address,
            "options:options": addressof(self._options),
        }
        promises = ["buf-size:boundedBlockLength", "state:loadDefaultState", "lv2:isLive"]
        promises += [f"buf-size:{n}BlockLength" for n in ("fixed", "powerOf2", "coarse") if fixed]
        self._features = [
            Feature(uri(name).encode(), data.get(name)) for name in (*data, *promises)
        ]
        self.array = (c_void_p * (len(self._features) + 1))(*map(addressof, self._features))


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Plugins share libraries, such as FFTW, that cannot start twice at once. But one may hang."""
    taken = _turn.acquire(timeout=TURN_SECONDS)
    try:
        with zeroed_memory():
            yield
    finally:
        if taken:
            _turn.release()


class Lv2Plugin(Lv2):
    """An error's message completes a sentence that starts with the plugin's title."""

    def __init__(self, guest: Ticketed, buffers: Buffers, rate: float, offline: bool) -> None:
        description, setting = guest.description, guest.setting
        self._buffers = buffers
        super().__init__(rate, guest.ticket, setting.role == "effect", buffers.controls)
        self._world = World(description.listing.bundle)
        self._source = description.listing.source
        self._plugin = self._world.plugin(self._source)
        self._world.lilv.plugin_get_num_ports(self._plugin)  # reads its data, before our turn
        self._copies: list[tuple[Instance, Features, int]] = []
        for addresses in buffers.addresses:
            self._start_copy(addresses, setting.state)
        self.wire([instance for instance, _, _ in self._copies], buffers, offline)
        self.settle()
        for key, path in setting.files.items():
            self.send_path(urids.number_of(key), os.fsencode(path))
            self.settle()

    def state(self) -> str:
        instance, features, address = self._copies[0]
        if not instance.offers(uri("state:interface").encode()):
            return ""
        nothing = [None] * 6  # no folders, so that files keep their paths; no values of controls
        state = self._world.lilv.state_new_from_instance(
            self._plugin, address, urids.MAP, *nothing, PLAIN_AND_PORTABLE, features.array
        )
        return text_of(self._world, state)

    def refresh(self) -> None:
        with one_at_a_time():
            for instance, _, _ in self._copies:
                instance.deactivate()
                instance.activate()
        super().refresh()

    def close(self) -> None:
        copies, self._copies = self._copies, []
        with one_at_a_time():
            for instance, _, address in copies:
                instance.deactivate()
                self._world.lilv.instance_free(address)
        if copies:
            self._world.close()

    def _start_copy(self, addresses: list[int], saved: str) -> None:
        world, lilv, instance = self._world, self._world.lilv, Instance()
        features = Features(instance, self.rate, self._buffers.fixed)
        states = [lilv.state_new_from_world(world.address, urids.MAP, world.node(self._source))]
        if saved:
            states.append(lilv.state_new_from_string(world.address, urids.MAP, saved.encode()))
            if not states[-1]:
                raise LivedrumError("has a saved state that cannot be read")
        with one_at_a_time():
            binary = world.text(lilv.plugin_get_library_uri(self._plugin))
            _stay_loaded(world.taken(lilv.file_uri_parse(binary.encode(), None)))
            address = lilv.plugin_instantiate(self._plugin, self.rate, features.array)
            if not address:
                said = features.log.error.rstrip(".")
                raise LivedrumError(f"would not start: {said}" if said else "would not start")
            instance.attach(address, addresses)
            for state in filter(None, states):
                if lilv.state_get_num_properties(state):
                    lilv.state_restore(state, address, None, None, 0, features.array)
                lilv.state_free(state)
            instance.activate()
        self._copies.append((instance, features, address))


def _stay_loaded(path: str) -> None:
    """A library that is unloaded can leave threads and handlers behind, which then crash."""
    try:
        load(path)
    except OSError as error:
        raise LivedrumError(f"cannot be loaded: {error}") from None
