"""The starting points of breeding: a style or the published system, with any inputs and drums."""

from collections.abc import Iterable

from msgspec.structs import replace

from livedrum._core.cppn import MOST_LINKS
from livedrum._core.limbs import family
from livedrum.drums.genome import Drummer, Link, Voice
from livedrum.drums.grooves import plain_groove
from livedrum.drums.inputs import input_name
from livedrum.drums.judging import role
from livedrum.drums.names import drum_name, note_of
from livedrum.errors import LivedrumError
from livedrum.song import DRUM_CHANNEL, Song

AUDIBLE = 0.1  # the level under which the published drummer rests
PATTERN_WEIGHT = 0.3  # enough for a conductor of the user's to bring in a groove's optional strokes


def scaffold_of(song: Song) -> list[str]:
    """The song's parts as inputs: its channels, or its tracks if they share one channel."""
    channels = [channel for channel in song.channels if channel != DRUM_CHANNEL]
    tracks = [track for track in song.tracks if DRUM_CHANNEL not in track.channels]
    if len(channels) == 1 < len(tracks):
        return [f"track {track.number + 1}" for track in tracks]
    return [f"channel {channel + 1}" for channel in channels]


def inputs_for(song: Song, names: Iterable[str]) -> list[str]:
    """With "scaffold" spelled out, and each channel and track checked against the song."""
    parts = [f"channel {channel + 1}" for channel in song.channels]
    parts += [f"track {track.number + 1}" for track in song.tracks]
    inputs = []
    for name in names:
        inputs += scaffold_of(song) if name.strip().lower() == "scaffold" else [input_name(name)]
    for name in inputs:
        if name.startswith(("channel", "track")) and name not in parts:
            raise LivedrumError(
                f"{song.name} has no notes on {name}; it has {', '.join(parts[:40])}"
            )
    return inputs


def literal_voice(drum: str, threshold: float = AUDIBLE) -> Voice:
    """One whose level is its volume."""
    return Voice(drum, threshold=threshold, velocities=(max(1, round(127 * threshold)), 127))


def starting_point(
    style: Drummer, inputs: Iterable[str] | None = None, drums: Iterable[str | int] | None = None
) -> Drummer:
    """The style with other inputs or drums. It keeps the links whose two ends remain."""
    heard = style.inputs if inputs is None else _once(["bias", *map(input_name, inputs)])
    played = style.drums if drums is None else _once(map(drum_name, drums))
    if not played:
        raise LivedrumError("a drummer needs at least one drum")
    if len(heard) * len(played) > MOST_LINKS - 2:
        raise LivedrumError(f"inputs times drums is over the limit of {MOST_LINKS - 2}")
    voices = tuple(_voice(style, drum, played) for drum in played)
    nodes = {*heard, *played, *(node.marking for node in style.hidden)}
    nodes |= {name for voice in voices for name in voice.rows}
    links = [link for link in style.links if link.source in nodes and link.target in nodes]
    for voice in voices:
        if voice.groove and voice.drum not in style.drums:
            links.append(Link(f"{voice.drum} groove", voice.drum, 1))
        for name in heard:
            if name.startswith("pattern") and name not in style.inputs and not style.literal:
                links.append(Link(name, voice.drum, PATTERN_WEIGHT))
    start = replace(style, inputs=heard, voices=voices, links=tuple(links))
    if drums is None or style.literal:
        return start
    fill = [drum for drum in played if family(note_of(drum)) in ("snare", "toms")]
    fill.sort(key=lambda drum: (family(note_of(drum)), -note_of(drum)))
    crash = next((drum for drum in played if family(note_of(drum)) == "crash"), None)
    return replace(start, fill=tuple(fill[:8]), crash=crash)


def _voice(style: Drummer, drum: str, played: tuple[str, ...]) -> Voice:
    if drum in style.drums:
        return style.voices[style.drums.index(drum)]
    if style.literal:
        return literal_voice(drum)
    # A ride takes over the part of a hat that is left out, a clap that of a snare, and so on.
    for voice in style.voices:
        if voice.drum not in played and role(voice.note) == role(note_of(drum)):
            return replace(voice, drum=drum)
    return Voice(drum, plain_groove(note_of(drum), style))


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
