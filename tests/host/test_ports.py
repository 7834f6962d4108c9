"""Devices that come and go, on a stand-in for the system's MIDI."""

import subprocess
import sys

import pytest
import rtmidi

from livedrum._core.messages import Port
from livedrum.host.ports import Ports
from livedrum.host.protocol import Devices


@pytest.fixture
def system(monkeypatch):
    class Client:
        names, held, made, virtual = (), (), [], True

        def __init__(self, *_):
            self.joined = None
            Client.made.append(self)

        def ignore_types(self, **_):
            pass

        def get_ports(self):
            return [*Client.names]

        def get_message(self):
            return None

        def open_virtual_port(self, name):
            if not Client.virtual:
                raise NotImplementedError

        def open_port(self, number, name):
            assert self.joined is None
            if Client.names[number] in Client.held:
                raise rtmidi.SystemError("busy")
            self.joined = Client.names[number]
            return self

        def close_port(self):
            self.joined = None

    for kind in ("MidiIn", "MidiOut"):
        monkeypatch.setattr(rtmidi, kind, type(kind, (Client,), {}))
    return Client


def opened(**devices):
    ports = Ports(Devices(**devices), (told := []).append)
    ports.open_system()
    ports.refresh()
    return ports, told


def test_a_thousand_polls_and_replugs_open_no_more_clients(system):
    system.names = ["Keys:Keys MIDI 1 20:0"]
    ports, told = opened(notes_from="Keys:Keys MIDI 1 20:0")
    clients = len(system.made)
    for number in range(1000):
        system.names = [f"Keys:Keys MIDI 1 {24 + number}:0"] * (number % 2)
        ports.refresh()
        assert ports.sources == system.names
    assert (len(system.made), told) == (clients, [])


def test_with_no_virtual_ports_one_line_names_loopmidi(system):
    system.virtual, system.names = False, ["Keys 0", "beats 1"]
    ports, (line,) = opened()
    assert "loopMIDI" in line
    assert "Keys 0" in ports.sources
    ports, told = opened(drums_to="beats")
    assert ([*ports.outputs], told) == ([(Port.DRUMS_PORT, "beats 1")], [])


def test_a_device_that_another_program_holds_is_named_once(system):
    system.names, system.held = ["Keys 0", "Pads 1"], {"Keys 0"}
    ports, told = opened()
    for _ in range(5):
        ports.refresh()
    assert told == ["Cannot open Keys: another program may be holding it."]
    assert ports.sources == ["Pads 1"]


@pytest.mark.parametrize(
    ("device", "others", "block"),
    [("default", ["dmix"], 1024), ("default", ["dmix", "pipewire"], 128), ("hw:0", ["dmix"], 128)],
)
def test_only_alsas_own_mixer_gets_a_longer_block(device, others, block):
    script = f"from livedrum.host.pyo_driver import *; print(block_for({device!r}, {others}, 128))"
    assert int(subprocess.check_output([sys.executable, "-c", script]).split()[-1]) == block
