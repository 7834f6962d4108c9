"""Turns what a user has typed, or a set has stored, into a plugin and its lane."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from msgspec.msgpack import encode
from msgspec.structs import replace

from livedrum.errors import LivedrumError
from livedrum.plugins import catalogue, folders, soundfonts
from livedrum.plugins.description import Control, Description, Listing
from livedrum.plugins.settings import Role, Setting, lane_for

Choice = tuple[Setting, Description]
MOST_NAMED = 6
URI = re.compile(r"(https?|urn):")


def choose(
    instruments: Iterable[str] = (), effects: Iterable[str] = (), keys: str = "keys"
) -> list[Choice]:
    """Each is written [LANE=]PLUGIN[,CONTROL=VALUE]...

    An instrument that is given no lane takes those that suit it and that no other has taken. What
    is meant for the keys goes to the lane `keys`.
    """
    requests = [_request("instrument", text) for text in instruments]
    taken: dict[str, Choice] = {}
    for lane, found, changes in sorted(requests, key=lambda r: (not r[0], len(r[1].lanes))):
        lanes = [keys if each == "keys" else each for each in ([lane] if lane else found.lanes)]
        if not (free := [each for each in lanes if each not in taken]):
            lane = lanes[0]
            raise LivedrumError(
                f"{taken[lane][0].title} and {found.listing.title} cannot both play the {lane}: "
                "give one another lane, as in drums=NAME, keys=NAME or band=NAME"
            )
        taken |= {each: _choice("instrument", each, found, changes) for each in free}
    chosen = list(taken.values())
    for lane, found, changes in (_request("effect", text) for text in effects):
        chosen.append(_choice("effect", keys if lane == "keys" else lane or "mix", found, changes))
    return chosen


def is_path(text: str) -> bool:
    looks_it = re.match(r"[.~]{0,2}[/\\]|[A-Z]:\\|[^:]*[/\\]$", text)
    return bool(looks_it) or os.path.exists(text) or text.lower().endswith(soundfonts.SUFFIXES)


def matching(text: str) -> list[Listing]:
    """The installed plugins with that URI, or else that title, or else those words."""
    listings, wanted = catalogue.installed(), text.strip().casefold()
    found = [each for each in listings if each.source == text]
    found = found or [each for each in listings if each.source.casefold() == wanted]
    if found or URI.match(wanted):
        return found
    found = [each for each in listings if each.title.casefold() == wanted]
    for fields in (("title",), ("title", "source", "category")):
        found = found or [each for each in listings if _has_words(each, fields, wanted)]
    return found


def find(role: Role | None, text: str, lane: str = "", beside: Path = Path()) -> Description:
    """By a path, a URI or a part of a title."""
    if not text.strip():
        raise LivedrumError("a plugin's name is empty")
    path = os.path.abspath(beside / os.path.expanduser(text))
    is_font = path.lower().endswith(soundfonts.SUFFIXES)
    if role == "effect" and is_font:
        raise LivedrumError(f"{text} is an instrument, not an effect")
    if is_font or (role != "effect" and os.path.isfile(path)):
        return _sendable(soundfonts.describe(path, lane))
    if role != "effect" and os.path.isdir(path):
        return _sendable(folders.describe(path))
    if role != "effect" and is_path(text):
        raise LivedrumError(f"there is no file or folder {text}")
    listing = _the_one(text.strip(), role)
    description = catalogue.describe(listing)
    if role == "instrument" and not any("midi" in port.carries for port in description.ports):
        raise LivedrumError(f"{listing.title} is not an instrument: it takes no notes")
    if role == "instrument" and listing.kind in ("midi", "analyser"):
        raise LivedrumError(f"{listing.title} is not an instrument: it makes no sound")
    has_input = any(port.kind == "audio" and port.is_input for port in description.ports)
    if role == "effect" and listing.kind == "instrument" and not has_input:
        raise LivedrumError(f"{listing.title} is an instrument, not an effect")
    return description


def remark(description: Description) -> str:
    """What its user should know at once, if anything."""
    if description.listing.kind in ("midi", "analyser"):
        return f"{description.listing.title} has no sound outputs, so the sound passes unchanged."
    return ""


def with_preset(setting: Setting, description: Description, title: str) -> Setting:
    if description.format != "lv2":
        raise LivedrumError(f"{description.listing.title} has no presets")
    title, values, state = catalogue.preset(description.listing, title)
    return replace(setting, preset=title, values=values, state=state, files={})


def with_file(setting: Setting, description: Description, key: str, path: str) -> Setting:
    if key not in description.files:
        raise LivedrumError(f"{description.listing.title} takes no file named {key!r}")
    if not os.path.isfile(path := os.path.expanduser(path)):
        raise LivedrumError(f"there is no file {path}")
    return replace(setting, files=setting.files | {key: os.path.abspath(path)})


def short(key: str) -> str:
    """A control's or a file's key as it is typed."""
    return re.split(r"[#/:]", key)[-1].lower()


def _sendable(description: Description) -> Description:
    try:
        encode(description)
    except UnicodeEncodeError as error:
        raise LivedrumError(f"the name {error.object!a} is not valid UTF-8: rename it") from None
    return description


def _request(role: Role, text: str) -> tuple[str, Description, list[tuple[str, str]]]:
    lane, said, rest = text.partition("=")
    if os.path.exists(text) or not said or not re.fullmatch(r"\s*[A-Za-z]+\s*", lane):
        lane, rest = "", text
    name, *pairs = [rest] if os.path.exists(rest) else re.split(r",(?=[^,=]+=)", rest)
    changes = [(key.strip(), value) for key, _, value in (pair.partition("=") for pair in pairs)]
    return lane and lane_for(role, lane), find(role, name), changes


def _choice(role: Role, lane: str, found: Description, changes: list[tuple[str, str]]) -> Choice:
    listing = found.listing
    if found.format == "soundfont":
        found = soundfonts.describe(listing.source, lane)
    setting = replace(Setting(lane, **{role: listing.source}), title=listing.title)  # type: ignore[arg-type]
    controls = {its.title.lower(): its for its in found.controls}
    controls |= {short(its.key): its for its in found.controls}
    files = {short(key): key for key in found.files}
    for key, value in sorted(changes, key=lambda change: change[0].lower() != "preset"):
        if key.lower() in controls:
            control = controls[key.lower()]
            setting = replace(
                setting, values=setting.values | {control.key: _value(control, value)}
            )
        elif key.lower() in files:
            setting = with_file(setting, found, files[key.lower()], value)
        elif key.lower() == "preset":
            setting = with_preset(setting, found, value)
        elif not (key.lower() == "sound" and lane == "band"):
            raise LivedrumError(
                f"{listing.title} has no control {key!r}; `livedrum plugins NAME` lists them"
            )
    return setting, found


def _value(control: Control, text: str) -> float:
    with suppress(ValueError):
        if control.low <= float(text) <= control.high:
            return control.nearest(float(text))
    words = {"on": 1.0, "off": 0.0} if control.style == "switch" else {}
    words |= {label.casefold(): value for value, label in control.choices}
    wanted = text.strip().casefold()
    for label in sorted(words, key=lambda label: label != wanted):
        if re.search(r"[^\W\d]", wanted) and wanted in label:
            return words[label]
    raise LivedrumError(
        f"{control.title} is from {control.low:g} to {control.high:g}, not {text!r}"
    )


def _the_one(text: str, role: Role | None) -> Listing:
    found = matching(text)
    if not found and URI.match(text):
        raise LivedrumError(f"{text} is not installed")
    found = [each for each in found if each.kind == role] or found
    if not found:
        near = get_close_matches(text.title(), [each.title for each in catalogue.installed()], 1)
        hint = f"did you mean {near[0]!r}?" if near else "`livedrum plugins` lists them"
        raise LivedrumError(f"no installed plugin matches {text!r}; {hint}")
    return _plainest(text, found)


def _has_words(listing: Listing, fields: tuple[str, ...], wanted: str) -> bool:
    whole = " ".join(getattr(listing, field) for field in fields).casefold()
    return all(word in whole for word in wanted.split())


def _plainest(text: str, found: list[Listing]) -> Listing:
    """The only one, or the one of which the others are versions: "Kit" beside "Kit Multi"."""
    first, *others = sorted(found, key=lambda each: len(each.title))
    if all(each.title.startswith(f"{first.title} ") for each in others):
        return first
    alike = len({each.title for each in found}) < len(found)
    names = [each.source if alike else each.title for each in found]
    more = f", and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    raise LivedrumError(f"{text!r} could be any of: {', '.join(names[:MOST_NAMED])}{more}")
