"""Plugins on a real JACK server at 128 frames.

python -m benchmarks.plugin_live dropouts [SECONDS]    with a kit and a reverb, and without
python -m benchmarks.plugin_live loading               dropouts while plugins come and go
python -m benchmarks.plugin_live frames                is each note of that kit on its frame?
python -m benchmarks.plugin_live recovery              the silence after a crash or a hang
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from livedrum import Session
from livedrum.plugins.catalogue import folders
from tests.plugins import shims
from tests.probe import playing, record
from tests.rig import RATE, bass_line
from tests.servers import running_jackd, wait_for

KIT, REVERB = "Black Pearl Drumkit", "Dragonfly Hall Reverb"
BOTH = {"instruments": [KIT], "effects": [REVERB]}
DRIVERS = ("jack", "pyo")


def started(driver, **options):
    session = Session(driver=driver, drummers=["funk"], **options)
    session.do("start")
    time.sleep(0.5)
    return session


def dropouts(seconds="10"):
    with running_jackd(patient=False):
        for driver in DRIVERS:
            for options in ({}, BOTH):
                with started(driver, **options) as session:
                    before = session.status.dropouts
                    for beat in range(2 * int(seconds)):
                        session.send_midi(0x90, 40 + beat % 7, 100)
                        time.sleep(0.5)
                    assert all(hosted.playing for hosted in session.chains.all)
                    lost, load = session.status.dropouts - before, session.status.now.load
                print(
                    f"{driver:5}{len(session.chains.all)} plugins: {lost} dropouts, {load:.1%} load"
                )


def loading():
    with running_jackd(patient=False):
        for driver in DRIVERS:
            with started(driver) as session:
                idle = session.status.dropouts
                time.sleep(8)
                before, began = session.status.dropouts, time.monotonic()
                chains = session.chains
                for instrument in (KIT, "/usr/share/sounds/sf2/TimGM6mb.sf2") * 15:
                    time.sleep(0.1)
                    added = [
                        chains.add_effect(n) for n in (REVERB, "LSP Multiband Compressor Stereo x8")
                    ]
                    chains.use_instrument(instrument)
                    wait_for(lambda chains=chains: all(hosted.playing for hosted in chains.all))
                    for hosted in chains.all:
                        chains.remove(hosted)
                    assert not any(hosted.problem.endswith("crashed") for hosted in added)
                lost, seconds = session.status.dropouts - before, time.monotonic() - began
            print(f"{driver:5}{lost} in {seconds:.1f} s of loading; {before - idle} in 8 s idle")


def frames():
    """The live sound beside the plugin's own, when it is given the port's notes on their frames.

    The kit itself starts a note at its next multiple of 64 frames, so each phase of that is tried.
    """
    with (
        running_jackd(),
        playing(
            "--driver", "jack", "--no-keys", "--instrument", KIT, "--effect", REVERB, "--bpm", 113
        ),
    ):
        take = record(8, bass_line(14, 4321, RATE * 60 / 113), sound=("out_drums_1",))
    live = take.sound["out_drums_1"]

    def difference(shift, late=0):
        rig = shims.Stage(sounds=False)
        rig.host(KIT)
        script = [(at + shift + late, data) for at, data in take.midi["drums"]]
        sound = rig.play(len(live) + shift, script).sound[0, shift:]
        rig.rack.close()
        return np.abs(sound - live).max()

    error, shift = min((difference(shift), shift) for shift in range(64))
    print(f"{len(take.hits())} hits; peak {np.abs(live).max():.2f}; largest difference {error:.1e}")
    print(
        f"with the notes a frame late {difference(shift, 1):.1e}, early {difference(shift, -1):.1e}"
    )


def recovery():
    """The kit and the reverb play on, and must load again too."""
    folder = shims.build(Path(os.environ["LIVEDRUM_DATA"]))
    os.environ["LV2_PATH"] = os.pathsep.join(map(str, (folder, *folders())))
    with running_jackd(patient=False):
        for driver in DRIVERS:
            with started(driver, formulas=["sin(t/4)*100+128"], **BOTH) as session:
                for fault in ("crash", "worker crash", "hang"):
                    guilty = session.chains.add_effect("urn:shim:gain")
                    wait_for(lambda guilty=guilty: guilty.playing)
                    pid, began = session.host.pid, time.monotonic()
                    session.do(f"{guilty.switch}.fault", shims.FAULTS.index(fault))
                    wait_for(lambda pid=pid: session.host.pid != pid)
                    session.status.scope = np.zeros((1, 2), np.float32)
                    wait_for(lambda: np.abs(session.status.scope).max() > 0.01)
                    print(f"{driver:5}{fault:13}{time.monotonic() - began:.2f} s: {guilty.problem}")
                    session.chains.remove(guilty)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LIVEDRUM_DATA"]:
        {each.__name__: each for each in (dropouts, loading, frames, recovery)}[sys.argv[1]](
            *sys.argv[2:]
        )
