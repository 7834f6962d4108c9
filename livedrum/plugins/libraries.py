"""Opens system libraries that livedrum can do without, and never waits with the GIL held.

ctypes would hold it while a library is read from disk, by this thread or by any other.
"""

import ctypes
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from ctypes import CFUNCTYPE, c_char_p, c_int, c_void_p
from types import SimpleNamespace
from typing import Any

from livedrum.errors import LivedrumError

M_PERTURB = -6
_mallopt = None
if sys.platform != "win32":
    _system = ctypes.CDLL(None)
    _dlopen = CFUNCTYPE(c_void_p, c_char_p, c_int)(("dlopen", _system))
    _dlsym = CFUNCTYPE(c_void_p, c_void_p, c_char_p)(("dlsym", _system))
    _dlerror = CFUNCTYPE(c_char_p)(("dlerror", _system))
    _mallopt = getattr(_system, "mallopt", None)


def open_library(
    stem: str, version: int, prefix: str, signatures: Mapping[str, Sequence[Any]], missing: str
) -> Any:
    """Its functions, by name. A signature is the result's type, then the arguments'."""
    names = {
        "darwin": [
            f"{root}/lib/lib{stem}.{version}.dylib" for root in ("/opt/homebrew", "/usr/local")
        ],
        "win32": [f"lib{stem}-{version}.dll", f"{stem}.dll"],
    }.get(sys.platform, [f"lib{stem}.so.{version}"])
    for name in names:
        with suppress(OSError):
            handle = load(name)
            found = {key: _symbol(handle, prefix + key) for key in signatures}
            return SimpleNamespace(
                **{key: CFUNCTYPE(*signatures[key])(found[key]) for key in found}
            )
    raise LivedrumError(missing)


def load(name: str) -> int:
    """For good. Returns its handle."""
    if sys.platform == "win32":
        return ctypes.CDLL(name)._handle
    if not (handle := _dlopen(os.fsencode(name), os.RTLD_NOW)):
        raise OSError(os.fsdecode(_dlerror() or name))
    return int(handle)


def _symbol(handle: int, name: str) -> int:
    if sys.platform == "win32":
        address = ctypes.cast(getattr(ctypes.CDLL(name, handle=handle), name, None), c_void_p).value
    else:
        address = _dlsym(handle, name.encode())
    if not address:
        raise OSError(f"there is no function {name}")
    return int(address)


@contextmanager
def zeroed_memory() -> Iterator[None]:
    """Has glibc's malloc clear what it gives out, in a process with livedrum.pipes.ENVIRONMENT.

    Many plugins forget to set a filter's state, and get by only where memory is still unused.
    """
    if _mallopt:
        _mallopt(M_PERTURB, 0xFF)  # it fills with the opposite bits
    try:
        yield
    finally:
        if _mallopt:
            _mallopt(M_PERTURB, 0)
