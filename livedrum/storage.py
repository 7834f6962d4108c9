"""Finds, reads and safely writes the files that livedrum ships and that users keep."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from livedrum.errors import LivedrumError

PathLike = str | os.PathLike[str]
T = TypeVar("T")

MAX_DOCUMENT_BYTES = 16 << 20


def data_folder() -> Path:
    """Where a user's own drummers, formulas and sets are kept."""
    if chosen := os.environ.get("LIVEDRUM_DATA"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("livedrum", appauthor=False)


def preset_folder() -> Path:
    spec = find_spec("livedrum.presets")
    assert spec and spec.origin
    return Path(spec.origin).parent


def named(kind: str) -> dict[str, Path]:
    """The presets in the folder `kind`, then the user's own, by lower-case name."""
    return {
        path.stem.lower(): path
        for root in (preset_folder(), data_folder())
        for path in sorted((root / kind).glob("*"))
        if path.suffix.lower() == ".json" and not path.name.startswith(".")
    }


def find(kind: str, noun: str, name_or_path: PathLike) -> Path:
    """The file that a user means by a preset's name, in any letter case, or by a path."""
    text, known = os.fspath(name_or_path), named(kind)
    if isinstance(name_or_path, str) and (key := text.strip().lower()) in known:
        return known[key]
    if os.path.exists(text) or Path(text).suffix or os.sep in text:
        return Path(text)
    raise LivedrumError(f"no {noun} is named {text!r}; there are: {', '.join(known)}")


def read_bytes(path: PathLike, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            data = b"".join(islice(iter(partial(file.read, 1 << 20), b""), (limit >> 20) + 1))
    except OSError as error:
        raise LivedrumError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise LivedrumError(f"{path} is over the limit of {limit / 2**20:g} MiB")
    return data


def read_document(path: PathLike, kind: str, shape: type[T], version: int = 1) -> T:
    """Reads a JSON file of the format "livedrum `kind`". A fault names the file and the field."""
    data = read_bytes(path, MAX_DOCUMENT_BYTES)
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise LivedrumError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(fields, dict) or str(fields.pop("format", "")).lower() != f"livedrum {kind}":
        raise LivedrumError(f'{path} is not a {kind}: its "format" should be "livedrum {kind}"')
    if (found := fields.pop("version", None)) != version:
        raise LivedrumError(f'{path} has "version" {found!r}; this livedrum reads {version}')
    try:
        return msgspec.convert(fields, shape, str_keys=True)
    except (msgspec.ValidationError, RecursionError) as error:
        raise LivedrumError(f"{path}: {error}") from None


def write_document(path: PathLike, kind: str, value: Any, version: int = 1) -> None:
    fields = {"format": f"livedrum {kind}", "version": version, **msgspec.to_builtins(value)}
    with replacing(path) as draft:
        draft.write_text(_readable(fields) + "\n", "utf-8")


def _readable(value: Any, indent: str = "") -> str:
    """JSON with a line for each field, but for values short enough to keep on one."""
    flat, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(flat) + len(indent) <= 88:
        return flat
    if isinstance(value, dict):
        lines = [f"{inner}{_readable(str(k))}: {_readable(v, inner)}" for k, v in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and not isinstance(value[0], int | float):
        return "[\n" + ",\n".join(inner + _readable(v, inner) for v in value) + f"\n{indent}]"
    return flat


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a draft with the same suffix, which becomes `path` only once it is whole."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.stem[:100]}.{os.urandom(4).hex()}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise LivedrumError(f"cannot write {path}: it is not a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        try:
            yield draft
            with open(draft, "r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LivedrumError(f"cannot write {path}: {error.strerror or error}") from None
