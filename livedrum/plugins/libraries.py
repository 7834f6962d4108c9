"""Opens a system library that livedrum can do without."""

import ctypes
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from livedrum.errors import LivedrumError


def open_library(
    stem: str, version: int, prefix: str, signatures: Mapping[str, Sequence[Any]], missing: str
) -> Any:
    """Its functions let go of the GIL. A signature is the result's type, then the arguments'."""
    names = {
        "darwin": [
            f"{root}/lib/lib{stem}.{version}.dylib" for root in ("/opt/homebrew", "/usr/local")
        ],
        "win32": [f"lib{stem}-{version}.dll", f"{stem}.dll"],
    }.get(sys.platform, [f"lib{stem}.so.{version}"])
    for name in names:
        with suppress(OSError, AttributeError):
            library = load(name)
            for function, (result, *arguments) in signatures.items():
                entry = getattr(library, prefix + function)
                entry.restype, entry.argtypes = result, arguments
                setattr(library, function, entry)
            return library
    raise LivedrumError(missing)


def load(name: str) -> ctypes.CDLL:
    """For good. ctypes alone would hold the GIL while all that it needs is read from disk."""
    if sys.platform != "win32":
        ctypes.CDLL(None).dlopen(os.fsencode(name), os.RTLD_NOW)
    return ctypes.CDLL(name)
