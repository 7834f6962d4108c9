"""`livedrum doctor`: what was found, a test tone, and what to fix."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from livedrum import storage
from livedrum.cli.terminal import printable
from livedrum.errors import LivedrumError
from livedrum.host.link import HOST_ENVIRONMENT
from livedrum.host.names import NOT_A_KEYBOARD
from livedrum.plugins import fluidsynth, lilv

SURVEY_SECONDS = 20
TONE, TONE_SECONDS = "sin(t*2*PI*440/48000)", 1.2
LONG_BLOCK_SECONDS = 0.006

Found = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--driver", type=str.lower, choices=("pyo", "jack"), default="pyo", help="for the tone"
    )
    parser.add_argument("--device", default="", metavar="NAME", help="for the tone")
    parser.add_argument("--no-tone", action="store_true")


def run(args: argparse.Namespace) -> None:
    found = survey()
    for label, text in findings(found):
        print(printable(f"{label:14}{text}"), flush=True)
    if not args.no_tone:
        print(printable(f"{'Test tone':14}{play_tone(args.driver, args.device)}"))
    steps = list(advice(found))
    print("\nWhat to do:" if steps else "\nNothing to fix.")
    for step in steps:
        print(f"- {step}")


def survey() -> Found:
    words = [sys.executable, "-P", "-m", "livedrum.host.survey"]
    try:
        done = subprocess.run(
            words, capture_output=True, timeout=SURVEY_SECONDS, env=os.environ | HOST_ENVIRONMENT
        )
    except subprocess.TimeoutExpired:
        raise LivedrumError("a sound driver hangs: restart the sound server") from None
    if not done.stdout:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise LivedrumError(
            f"the sound and MIDI libraries would not load: {last or 'they crashed'}"
        )
    found: Found = json.loads(done.stdout)
    return found


def keyboards(found: Found) -> list[str]:
    sources = found.get("sources", []) + found.get("jack", {}).get("keyboards", [])
    return [name for name in sources if not NOT_A_KEYBOARD.search(name)]


def on_pipewire() -> bool:
    return Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pipewire-0").exists()


def findings(found: Found) -> Iterator[tuple[str, str]]:
    def listed(names: list[str]) -> str:
        return ", ".join(names) or "none"

    server = found.get("jack", {})
    yield "Sound devices", listed(found["sound"])
    if server:
        speakers = listed(server["speakers"])
        yield "JACK", f"running at {server['rate']} Hz, {server['block']} frames, into {speakers}"
    else:
        yield "JACK", "not running" if found["libjack"] else "not installed"
    if on_pipewire():
        yield "PipeWire", "running"
    systems = [found["midi_system"]] * ("sources" in found) + ["JACK"] * bool(server)
    yield "MIDI systems", listed(systems)
    yield "Keyboards", listed(keyboards(found))
    yield "MIDI sources", listed(found.get("sources", []) + server.get("sources", []))
    yield "MIDI targets", listed(found.get("targets", []) + server.get("targets", []))
    yield "Plugins", "; ".join(map(plugin_support, ("LV2", "SoundFonts"), (lilv, fluidsynth)))
    yield "Your files", str(storage.data_folder())


def plugin_support(kind: str, module: ModuleType) -> str:
    try:
        module.library()
    except LivedrumError as error:
        return str(error)
    return f"{kind} can be hosted"


def play_tone(driver: str, device: str) -> str:
    from livedrum.bytebeat.formula import Formula
    from livedrum.session.session import Session

    tone, notices = Formula(TONE, "floatbeat", 48000), list[str]()
    with Session(
        notify=notices.append, drummers="none", formulas=tone, driver=driver, sound=device
    ) as session:
        time.sleep(TONE_SECONDS)
        ready, dropouts = session.status.ready, session.status.dropouts
    if not ready or ready.system == "none":
        return f"not played. {notices[0] if notices else ''}"
    played = f"played 440 Hz through {ready.sound}, at {ready.rate} Hz and {ready.block} frames"
    return played + (f", with {dropouts} dropouts" if dropouts else "")


def advice(found: Found) -> Iterator[str]:
    server = found.get("jack")
    if not server and not found["sound"]:
        yield "There is no sound device. Plug one in, or close the program that holds it."
        if on_pipewire():
            yield "Install pipewire-alsa, so that PipeWire is the default sound device."
    if "sources" not in found and not server:
        load = " Load ALSA's with `sudo modprobe snd-seq`, or start JACK." * (
            sys.platform == "linux"
        )
        yield f"There is no MIDI system.{load}"
    elif not keyboards(found):
        yield "No keyboard was found. Plug one in, or name a source with --notes-from."
    if server:
        yield "JACK is running: use --driver jack for hits that are exact to the frame."
        if not server["speakers"]:
            yield "JACK has no physical outputs: name the ports to play into with --device."
        if server["block"] > LONG_BLOCK_SECONDS * server["rate"]:
            yield f"JACK's {server['block']} frames will feel late: try 128."
        if not server["realtime"]:
            yield "JACK is not in real-time mode, and will drop out: start it with -R."
    elif on_pipewire():
        install = "" if shutil.which("pw-jack") else "install pipewire-jack and "
        yield f"For exact timing, {install}run `pw-jack livedrum --driver jack`."
    if found.get("realtime") is False:
        yield "Real-time priority is not allowed: join the group `audio`, and log in again."
    if sys.platform == "win32":
        yield "To reach a DAW, make a port in loopMIDI and name it with --drums-to."
    try:
        storage.data_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=storage.data_folder()).close()
    except OSError as error:
        yield f"Nothing can be saved ({error.strerror}): set LIVEDRUM_DATA to another folder."
