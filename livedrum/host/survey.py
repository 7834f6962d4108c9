"""Prints the sound and MIDI devices as JSON. It runs in a process of its own, as drivers crash."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from livedrum.host import jack
from livedrum.host.jack import JackClient
from livedrum.host.serving import prefer_system_libraries


def survey() -> dict[str, Any]:
    prefer_system_libraries()
    import rtmidi

    from livedrum.host.ports import SYSTEM_API, SYSTEM_NAME
    from livedrum.host.pyo_driver import output_devices

    found: dict[str, Any] = {"libjack": jack.library() is not None, "midi_system": SYSTEM_NAME}
    if client := JackClient.open("livedrum-doctor"):
        found["jack"] = {
            "rate": client.rate,
            "block": client.block,
            "realtime": client.realtime,
            "speakers": client.ports(jack.AUDIO, jack.INPUT | jack.PHYSICAL),
            "sources": client.ports(jack.MIDI, jack.OUTPUT),
            "keyboards": client.ports(jack.MIDI, jack.OUTPUT | jack.PHYSICAL),
            "targets": client.ports(jack.MIDI, jack.INPUT),
        }
        client.close()
    found["sound"] = list(output_devices())
    with suppress(rtmidi.RtMidiError):
        found["sources"] = rtmidi.MidiIn(SYSTEM_API, "livedrum").get_ports()
        found["targets"] = rtmidi.MidiOut(SYSTEM_API, "livedrum").get_ports()
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        found["realtime"] = os.sched_getscheduler(0) == os.SCHED_FIFO
    return found


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        json.dump(survey(), answer)
    os._exit(0)
