"""Says in words why nothing can be heard."""

import time
from typing import TYPE_CHECKING

from livedrum.session.parameters import SILENT_DB

if TYPE_CHECKING:
    from livedrum.session.session import Session

NO_HITS_SECONDS = 3
ENDING_BARS = 2.5  # from the press to the last crash, at most
NO_KEYBOARD = "No keyboard found: plug one in, or connect one to livedrum's port `in`."


def why_silent(session: "Session") -> str:
    """Of the drums, and of the sound as a whole. Empty while they play."""
    status, value = session.status, session.parameters.value
    now, ready, clock = status.now, session.host.ready, session.set.clock
    if not ready:
        return "The sound is starting."
    if ready.system == "none":
        return "There is no sound device."
    if value("volume.mix") <= SILENT_DB:
        return "The mix is turned all the way down."
    if not now.running:
        if clock == "jack":
            return "Waiting for JACK's transport to roll."
        if clock == "midi" and session.set.sync != "tempo":
            return (
                "Waiting for Start from the DAW." if now.clock_heard else "No MIDI clock is coming."
            )
        if clock == "follow":
            return f"Count in with four notes: {now.counted} so far."
        if status.sources or session.band.song or status.midi_at > 0:
            return how_to_start(session)
        if not ready.midi:
            return "There is no MIDI system, so no keyboard can be heard."
        return NO_KEYBOARD
    if value("mute"):
        return "The drums are muted."
    if not (playing := session.drummers.playing) or playing.genome is None:
        return "No drummer is picked."
    if time.monotonic() - status.hit_at > NO_HITS_SECONDS and now.beat > now.beats_per_bar:
        if 0 <= status.hit_at - status.ending_at < ENDING_BARS * now.beats_per_bar * 60 / now.bpm:
            return "The song has ended. Pause and play again, or press Fill."
        return "The drummer is resting until you play."
    if not value("kit"):
        return "Our kit is off: the drums go only to the MIDI port."
    if value("volume.drums") <= SILENT_DB:
        return "The drums are turned all the way down."
    return "Only the drums are heard." if value("solo") else ""


def how_to_start(session: "Session") -> str:
    """Pads play the kit and start nothing, so a player who has only pads must be told which."""
    for binding in session.remote.bindings:
        if binding.action in ("start", "start_stop"):
            return f"Play a key, or press {binding}, to start."
    return "Play a note to start."
