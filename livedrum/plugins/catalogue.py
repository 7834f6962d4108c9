"""The LV2 plugins that are installed. Each bundle is read once, in a process of its own."""

import os
import sys
import sysconfig
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from livedrum import storage
from livedrum.errors import LivedrumError
from livedrum.plugins import reading
from livedrum.plugins.description import Description, Listing, Preset
from livedrum.plugins.errands import Died, apart
from livedrum.plugins.lilv import library

T = TypeVar("T")
EDITION = 1  # of what is read from a bundle: a new one makes the cache stale
_scanning = threading.Lock()


class Bundle(Struct, frozen=True):
    stamp: int
    listings: list[Listing]
    presets: list[Preset]


def folders() -> list[Path]:
    if sys.platform == "darwin":
        usual = ["~/Library/Audio/Plug-Ins/LV2", "~/.lv2", "/Library/Audio/Plug-Ins/LV2"]
        usual += ["/opt/homebrew/lib/lv2", "/usr/local/lib/lv2"]
    elif sys.platform == "win32":
        usual = [r"%APPDATA%\LV2", r"%COMMONPROGRAMFILES%\LV2"]
    else:
        libraries = ("lib", "lib64", f"lib/{sysconfig.get_config_var('MULTIARCH')}")
        usual = [
            "~/.lv2",
            *(f"{root}/{n}/lv2" for root in ("/usr/local", "/usr") for n in libraries),
        ]
    given = os.environ.get("LV2_PATH")
    names = filter(None, given.split(os.pathsep)) if given else usual
    return list(dict.fromkeys(Path(os.path.expandvars(n)).expanduser().resolve() for n in names))


def installed() -> list[Listing]:
    """By title. Of two with one URI, it has the one in the earlier folder."""
    found: dict[str, Listing] = {}
    for bundle in _bundles():
        for listing in bundle.listings:
            found.setdefault(listing.source, listing)
    return sorted(found.values(), key=lambda listing: listing.title.casefold())


def describe(listing: Listing) -> Description:
    if listing.problem:
        raise LivedrumError(f"{listing.title} {listing.problem}")
    name, stamp = f"{zlib.crc32(listing.source.encode()):08x}", _stamp(Path(listing.bundle))
    known = _recall(name, tuple[int, Description])
    if not known or known[0] != stamp or known[1].listing != listing:
        known = stamp, _ask(reading.describe, listing)
        _keep(name, known)
    return replace(known[1], presets=list(_presets(listing)))


def preset(listing: Listing, title: str) -> tuple[str, dict[str, float], str]:
    """Its exact title, its controls' values and its state."""
    known = _presets(listing)
    wanted = title.strip().casefold()
    found = [each for each in known if each.casefold() == wanted]
    found = found or [each for each in known if wanted in each.casefold()]
    if len(found) != 1:
        others = f"; it has: {', '.join(found or known)}" if known else ""
        raise LivedrumError(f"{listing.title} has no one preset named {title!r}{others}")
    values, state = _ask(reading.read_preset, listing, preset=known[found[0]])
    return found[0], values, state


def _presets(listing: Listing) -> dict[str, Preset]:
    found = [p for bundle in _bundles() for p in bundle.presets if p.plugin == listing.source]
    return {each.title: each for each in sorted(found, key=lambda each: each.title.casefold())}


def _ask(task: Callable[..., Iterator[T]], listing: Listing, **others: Any) -> T:
    try:
        answers: list[T] = list(apart(task, listing=listing, **others))
    except Died:
        raise LivedrumError(f"{listing.title} has data that cannot be read") from None
    return answers[0]


def _bundles() -> list[Bundle]:
    library()
    stamps = {
        str(manifest.parent): _stamp(manifest.parent)
        for folder in folders()
        for manifest in sorted(folder.glob("*/manifest.ttl"))
    }
    with _scanning:
        known = _recall("bundles", dict[str, Bundle]) or {}
        fresh = {path: its for path, its in known.items() if stamps.get(path) == its.stamp}
        waiting = [path for path in stamps if path not in fresh]
        unsure = set()  # a busy computer can make a sound bundle look like a hang
        while waiting:
            try:
                for listings, presets in apart(reading.scan, bundles=waiting):
                    path = waiting.pop(0)
                    fresh[path] = Bundle(stamps[path], listings, presets)
            except Died as death:
                path = waiting.pop(0)
                problem = "has data that cannot be read"
                broken = Listing(path, Path(path).name, "effect", bundle=path, problem=problem)
                fresh[path] = Bundle(stamps[path], [broken], [])
                unsure |= {path} if death.hung else set()
        if fresh != known:
            _keep("bundles", {path: its for path, its in fresh.items() if path not in unsure})
    return [fresh[path] for path in stamps]


def _stamp(bundle: Path) -> int:
    """Changes whenever one of the bundle's files does."""
    marks: list[object] = []
    with suppress(OSError):
        for entry in os.scandir(bundle):
            with suppress(OSError):
                marks.append((entry.name, entry.stat().st_mtime_ns, entry.stat().st_size))
    return zlib.crc32(ascii([EDITION, *sorted(marks, key=ascii)]).encode())


def _recall(name: str, shape: type[T]) -> T | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(_cache(name).read_bytes(), type=shape)
    return None


def _keep(name: str, value: object) -> None:
    with suppress(LivedrumError), storage.replacing(_cache(name)) as draft:
        draft.write_bytes(msgspec.msgpack.encode(value))


def _cache(name: str) -> Path:
    return storage.data_folder() / "cache" / f"lv2-{name}"
