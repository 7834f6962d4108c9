"""Finds, reads and safely writes the files that livedrum ships and that users keep."""

import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial, reduce
from importlib.util import find_spec
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from livedrum.errors import LivedrumError

PathLike = str | os.PathLike[str]
T = TypeVar("T")

MAX_DOCUMENT_BYTES = 16 << 20
TYPED_BYTES = 4 << 20  # a larger document is a program's, and is not worth a second reading
_DRAFT = re.compile(
    r"\..*\.draft-([0-9]{1,9})-[0-9a-f]{8}(\.[^.]*)?"
)  # with its writer's process id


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
        for path in listing(root / kind)
        if path.suffix.lower() == ".json" and not path.name.startswith(".") and os.path.isfile(path)
    }


def listing(folder: Path) -> list[Path]:
    """Empty if the folder is missing or cannot be read."""
    with suppress(OSError, ValueError):
        return sorted(folder.iterdir())
    return []


def find(kind: str, noun: str, name_or_path: PathLike) -> Path:
    """The file that a user means by a preset's name, in any letter case, or by a path."""
    text, known = os.fspath(name_or_path), named(kind)
    if isinstance(name_or_path, str) and (key := text.strip().lower()) in known:
        return known[key]
    if os.path.exists(text) or Path(text).suffix or os.sep in text:
        return Path(text)
    raise LivedrumError(f"no {noun} is named {text!r}; there are: {', '.join(known)}")


def numbered(stem: str, separator: str = "-") -> Iterator[str]:
    """Names to try in turn until one is free: the stem itself, then with 2, 3 and so on."""
    yield stem
    yield from (f"{stem}{separator}{number}" for number in count(2))


def read_bytes(path: PathLike, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            data = b"".join(islice(iter(partial(file.read, 1 << 20), b""), (limit >> 20) + 1))
    except (OSError, ValueError) as error:
        raise LivedrumError(f"cannot read {path}: {_cause(error)}") from None
    if len(data) > limit:
        raise LivedrumError(f"{path} is over the limit of {limit / 2**20:g} MiB")
    return data


def read_document(path: PathLike, kind: str, shape: type[T], version: int = 1) -> T:
    """Reads a JSON file of the format "livedrum `kind`". A fault names the file and the field."""
    data = read_bytes(path, MAX_DOCUMENT_BYTES)
    try:
        fields = json.loads(data, object_pairs_hook=_fields)
    except RecursionError:
        raise LivedrumError(f"{path} has too many brackets inside one another") from None
    except ValueError as error:
        raise LivedrumError(f"{path} is not valid JSON: {error}") from None
    fields = {key.lower(): its for key, its in fields.items()} if isinstance(fields, dict) else {}
    if str(fields.pop("format", "")).strip().lower() != f"livedrum {kind}":
        raise LivedrumError(f'{path} is not a {kind}: its "format" should be "livedrum {kind}"')
    if (found := fields.pop("version", None)) != version:
        raise LivedrumError(f'{path} has "version" {found!r}; this livedrum reads {version}')
    try:
        if len(data) <= TYPED_BYTES:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(fields, shape, str_keys=True)
            fields = _in_lower_case(fields, shape)
        return msgspec.convert(fields, shape, str_keys=True)
    except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
        raise LivedrumError(f"{path}: {error}") from None


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        twin = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise LivedrumError(f"{twin!r} is given twice")
    return fields


def _in_lower_case(fields: dict[str, Any], shape: type) -> Any:
    """The names of fields and of fixed choices. Other keys, such as a plugin's, keep their case."""
    from msgspec import inspect

    def lower(value: Any, kind: inspect.Type | None) -> Any:
        match value, kind:
            case dict(), inspect.StructType(fields=known):
                kinds = {field.encode_name: field.type for field in known}
                pairs = [(k.lower(), lower(v, kinds.get(k.lower()))) for k, v in value.items()]
                return _fields(pairs)
            case list(), inspect.CollectionType(item_type=each):
                return [lower(item, each) for item in value]
            case str(), inspect.LiteralType():
                return value.strip().lower()
            case _, inspect.UnionType(types=choices):
                return reduce(lower, choices, value)
        return value

    return lower(fields, inspect.type_info(shape))


def write_document(path: PathLike, kind: str, value: Any, version: int = 1) -> None:
    fields = {"format": f"livedrum {kind}", "version": version, **msgspec.to_builtins(value)}
    # Half a character, as in a file name that is not UTF-8, becomes JSON's escape for it.
    data = (_readable(fields) + "\n").encode(errors="backslashreplace")
    if len(data) > MAX_DOCUMENT_BYTES:  # it could not be read back
        raise LivedrumError(f"{path} would be over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
    with replacing(path) as draft:
        draft.write_bytes(data)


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
    try:
        target = Path(os.path.realpath(path))
    except ValueError as error:
        raise LivedrumError(f"cannot write {path}: {error}") from None
    try:
        if target.exists() and not target.is_file():
            raise LivedrumError(f"cannot write {path}: it is not a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_drafts_once(target.parent)
        mark = f"draft-{os.getpid()}-{os.urandom(4).hex()}"
        draft = target.with_name(f".{target.stem[:40]}.{mark}{target.suffix}")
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
        raise LivedrumError(f"cannot write {path}: {_cause(error)}") from None


def clear_drafts(folder: Path) -> None:
    """Those whose writer was killed."""
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder)
    for draft in filter(None, map(_DRAFT.fullmatch, names)):
        from psutil import pid_exists

        with suppress(OSError):
            if not pid_exists(int(draft[1])):
                os.unlink(folder / draft[0])


_clear_drafts_once = cache(clear_drafts)  # so that a save costs the same however full the folder


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error
