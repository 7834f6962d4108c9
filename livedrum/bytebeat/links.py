"""Reads the share links of dollchan and html5bytebeat, and writes dollchan's, all offline."""

import base64
import json
import lzma
import math
import re
import struct
import zlib
from typing import Any, NamedTuple
from urllib.parse import unquote

from livedrum.errors import LivedrumError

MAX_UNPACKED_BYTES = 4 << 20
PLAYER = "https://dollchan.net/bytebeat/"

_DOLLCHAN_MODES = ("bytebeat", "signed", "floatbeat", "funcbeat")
_HTML5_MODES = {"0": "bytebeat", "1": "floatbeat", "2": "signed"}
_HTML5_REFUSED = {"1": "postfix", "2": "glitch"}
# An address with or without its scheme, or the part from "#" on. No formula starts like this.
_LINK = re.compile(r"\s*<?(https?://|[\w.-]+\.[a-z]+/[\w./-]*#|#(4|v3b64|\w+=))", re.IGNORECASE)


class Link(NamedTuple):
    code: str
    mode: str = "bytebeat"
    rate: float = 8000


def is_link(text: str) -> bool:
    return bool(_LINK.match(text))


def read_link(url: str) -> Link:
    # Mail and chat programs wrap long links, escape them and put them in brackets.
    fragment = "".join(unquote(url.partition("#")[2]).split()).rstrip(">).,\"'")
    try:
        if fragment.startswith("4"):
            link = _dollchan(_from_base64(fragment[1:]))
        elif fragment.startswith("v3b64"):
            link = _older_dollchan(_inflate(_from_base64(fragment[5:])))
        elif re.search("(^|&)bb=", fragment):
            link = _html5(dict(field.partition("=")[::2] for field in fragment.split("&")))
        else:
            raise LivedrumError("the link holds no song: after # it should have 4, v3b64 or bb=")
    except LivedrumError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise _damaged() from None
    if not 0 < link.rate < math.inf:
        raise LivedrumError(f"the link's rate, {link.rate:g}, is not a positive number")
    return link._replace(rate=int(link.rate) if link.rate % 1 == 0 else link.rate)


def write_link(code: str, mode: str = "bytebeat", rate: float = 8000) -> str:
    data = struct.pack("<Bf", _DOLLCHAN_MODES.index(mode), rate)
    data += zlib.compress(code.encode(errors="replace"), 9, wbits=-15)
    return f"{PLAYER}#4{base64.b64encode(data).decode().rstrip('=')}"


def _dollchan(data: bytes) -> Link:
    code = _inflate(data[5:])
    return Link(code, _DOLLCHAN_MODES[data[0]], struct.unpack_from("<f", data, 1)[0])


def _older_dollchan(text: str) -> Link:
    if not text.startswith("{"):
        return Link(text)
    song = json.loads(text)
    code = song.get("formula") or song["code"]
    mode = str(song.get("mode") or "bytebeat").lower().replace("signed bytebeat", "signed")
    if not isinstance(code, str):
        raise _damaged()
    if mode not in _DOLLCHAN_MODES:
        raise LivedrumError(f"the link's mode, {mode[:40]!r}, is not one that livedrum plays")
    return Link(code, mode, float(song.get("sampleRate") or 8000))


def _html5(fields: dict[str, str]) -> Link:
    syntax = fields.get("e", "0")
    if syntax in _HTML5_REFUSED:
        raise LivedrumError(
            f"the link is in {_HTML5_REFUSED[syntax]} syntax; livedrum reads infix and function"
        )
    unpacker = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=256 << 20)
    code = _unpack(unpacker, bytes.fromhex(fields["bb"]))
    mode, rate = _HTML5_MODES[fields.get("t", "0")], float(fields.get("s", 8000))
    if syntax != "3":
        return Link(code, mode, rate)
    if mode == "floatbeat" and re.search(r"=>|\bfunction\b", code):
        return Link(code, "funcbeat", rate)
    # Unlike a funcbeat, such a body may return bytes, and the sample instead of a function.
    level = {"bytebeat": "(v&255)/127.5-1", "signed": "(v+128&255)/127.5-1", "floatbeat": "v"}[mode]
    wrapped = (
        f"const body=function(t){{\n{code}\n}},made=body(0),song=typeof made=='function'?made:body;"
        f"\nconst level=v=>Array.isArray(v)?v.map(level):{level};\nreturn t=>level(song(t));"
    )
    return Link(wrapped, "funcbeat", rate)


def _from_base64(text: str) -> bytes:
    text = text.rstrip("=")
    return base64.b64decode(text + "=" * (-len(text) % 4), "-_", validate=True)


def _inflate(data: bytes) -> str:
    return _unpack(zlib.decompressobj(wbits=-15), data)


def _unpack(unpacker: Any, data: bytes) -> str:
    try:
        code: bytes = unpacker.decompress(data, MAX_UNPACKED_BYTES + 1)
    except (zlib.error, lzma.LZMAError):
        raise _damaged() from None
    if len(code) > MAX_UNPACKED_BYTES:
        raise LivedrumError(f"the link unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
    if not unpacker.eof:
        raise _damaged()
    return code.decode()


def _damaged() -> LivedrumError:
    return LivedrumError("the link is damaged or cut short")
