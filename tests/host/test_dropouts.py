"""The JACK callbacks against a stand-in for libjack, whose cycles can be made late at will."""

import ctypes
from ctypes import CFUNCTYPE, c_int, c_size_t, c_uint32, c_void_p
from random import Random

import numpy as np
import pytest

from livedrum._core.jack import FUNCTIONS, Callbacks
from livedrum._core.messages import MESSAGE, Order
from livedrum._core.ring import Ring
from livedrum._core.wallclock import WallClock
from tests.rig import RATE, Rig, assert_whole_notes

BLOCK, DRUMS, CLOCK = 128, 1, 2


def drumming():
    rig = Rig(["funk"], bpm=300, sounds=False)
    rig.order(Order.START)
    return rig


class Server:
    def __init__(self, room=100):
        self.time = self.origin = 2**32 - 50 * BLOCK  # its count is about to wrap
        self.buffers, self.heard, self.room = {DRUMS: [], CLOCK: []}, [], room
        self.stalls = 0  # cycles that pass in the middle of the next callback
        self.rig, self._sound = drumming(), np.zeros(BLOCK, np.float32)
        self._functions = {
            "port_get_buffer": CFUNCTYPE(c_void_p, c_void_p, c_uint32)(self._buffer),
            "midi_clear_buffer": CFUNCTYPE(None, c_void_p)(lambda its: self.buffers[its].clear()),
            "midi_event_write": CFUNCTYPE(c_int, c_void_p, c_uint32, c_void_p, c_size_t)(self._put),
            "last_frame_time": CFUNCTYPE(c_uint32, c_void_p)(lambda _: self.time % 2**32),
        }
        table = [ctypes.cast(self._functions.get(name), c_void_p).value or 0 for name in FUNCTIONS]
        self._callbacks = its = Callbacks(0, table)
        self.copies = Ring(MESSAGE, 4096)
        its.route(its.midi_output(DRUMS), its.midi_output(CLOCK), self.copies)
        its.attach(self.rig.engine, WallClock(RATE), [self._sound.ctypes.data] * 8, [])

    def _buffer(self, port, _frames):
        self.time, self.stalls = self.time + BLOCK * self.stalls, 0
        return port

    def _put(self, port, offset, data, size):
        if len(self.buffers[port]) == self.room:
            return 1
        self.buffers[port].append((offset, ctypes.string_at(data, size)))
        return 0

    def call(self):
        process, _, _, argument = self._callbacks.addresses
        CFUNCTYPE(c_int, c_uint32, c_void_p)(process)(BLOCK, argument)

    def read(self):
        self.heard += [(self.time - self.origin + at, data) for at, data in self.buffers[DRUMS]]

    def run(self, cycles=1):
        for _ in range(cycles):
            self.call()
            self.read()
            self.time += BLOCK


def assert_all_heard_once(server):
    server.rig.order(Order.STOP)
    stopped = server.rig.engine.frame
    server.run(40)
    meant = drumming().play(stopped)
    meant.order(Order.STOP)
    meant = meant.play(stopped + RATE).port()
    assert [data for _, data in server.heard] == [data for _, data in meant]
    assert_whole_notes(server.heard)
    return np.subtract([at for at, _ in server.heard], [at for at, _ in meant])


@pytest.mark.parametrize("reads", [1, 2])
@pytest.mark.parametrize("stall", ["before the callback", "inside it"])
def test_a_late_cycle_neither_loses_a_message_nor_repeats_one(stall, reads):
    server, chance = Server(), Random(1)
    for _ in range(300):
        server.run(chance.randint(1, 6))
        if stall == "inside it":
            server.stalls = chance.randint(1, 3)
        else:
            server.time += BLOCK * chance.randint(1, 3)
        server.call()
        if reads == 2:
            server.read()
        server.run()
    server.run()
    late = assert_all_heard_once(server)
    assert late.min() == 0 and 0 < late.max() <= 4 * BLOCK


def test_midi_still_leaves_when_every_cycle_is_late():
    server = Server()
    for _ in range(500):
        server.time += BLOCK * bool(server.rig.engine.frame)
        server.run()
    assert len(server.heard) > 20
    assert_all_heard_once(server)


def test_messages_that_wait_are_not_stranded_when_the_servers_time_jumps_back():
    server = Server(room=0)
    server.run(100)
    server.time, server.origin, server.room = server.time - 10**6, server.origin - 10**6, 100
    server.run(100)
    assert_all_heard_once(server)


def test_what_a_full_port_refuses_goes_in_the_next_cycle():
    server = Server(room=1)
    server.run(1000)
    assert assert_all_heard_once(server).max() > 0


def test_ports_outside_jack_get_every_message_too_by_the_engines_frames():
    server = Server()
    server.run(1000)
    meant = drumming().play(1000 * BLOCK, block=BLOCK).messages
    assert len(meant) > 100 and server.copies.drain().tolist() == meant.tolist()
