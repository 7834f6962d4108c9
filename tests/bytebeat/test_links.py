import base64
import json
import lzma
import struct
import zlib
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livedrum import LivedrumError
from livedrum.bytebeat.links import is_link, read_link, write_link

CODE = "t*(t>>9&5) // ドレミ"


def packed(text, header=b""):
    return base64.b64encode(header + zlib.compress(text.encode(), wbits=-15)).decode()


def html5(code, fields=""):
    data = lzma.compress(code.encode(), lzma.FORMAT_ALONE, preset=0)
    return f"https://greggman.com/html5bytebeat.html#{fields}bb={data.hex()}"


@given(st.text(), st.sampled_from(["bytebeat", "signed", "floatbeat", "funcbeat"]))
def test_a_written_link_opens_as_the_same_song(code, mode):
    assert read_link(write_link(code, mode, 11025.5)) == (code, mode, 11025.5)


def test_a_written_link_has_dollchans_layout():
    address, fragment = write_link("t", "floatbeat", 44100).split("#")
    assert (address, fragment) == ("https://dollchan.net/bytebeat/", "4AgBELEcrAQA")


@pytest.mark.parametrize(
    ("link", "mode", "rate"),
    [
        ("#4" + packed(CODE, struct.pack("<Bf", 1, 32000)), "signed", 32000),
        ("#v3b64" + packed(CODE), "bytebeat", 8000),
        ("#v3b64" + packed(json.dumps({"formula": CODE, "sampleRate": 11025})), "bytebeat", 11025),
        ("#v3b64" + packed(json.dumps({"code": CODE, "mode": "Signed Bytebeat"})), "signed", 8000),
        (html5(CODE), "bytebeat", 8000),
        (html5(CODE, "t=1&e=0&s=44100&v=x&"), "floatbeat", 44100),
        (html5(CODE, "t=2&e=0&s=22050&"), "signed", 22050),
    ],
)
def test_each_kind_of_link_opens(link, mode, rate):
    assert is_link(link)
    assert read_link(link) == (CODE, mode, rate)


def test_function_syntax_becomes_a_funcbeat():
    assert read_link(html5("return t=>sin(t)", "t=1&e=3&")) == (
        "return t=>sin(t)",
        "funcbeat",
        8000,
    )


def test_a_link_opens_as_mail_and_chat_hand_it_over():
    link = write_link(CODE * 3 + "?>~")
    address, fragment = link.split("#")
    for pasted in (
        f" <{link}>\r\n",
        f"{link[:50]}\n{link[50:]}.",
        f"{address}#{quote(fragment, safe='')}",
        link.removeprefix("https://"),
    ):
        assert is_link(pasted)
        assert read_link(pasted) == read_link(link)


@pytest.mark.parametrize("text", ["t", "t/a.b/'#4'[0]", "// https://a.net/#4\nt", "song.js"])
def test_a_formula_is_not_taken_for_a_link(text):
    assert not is_link(text)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://dollchan.net/bytebeat/", "no song"),
        (html5("t 2 >>", "e=1&"), "postfix"),
        (html5("a2k", "e=2&"), "glitch"),
        (write_link(CODE)[:-6], "cut short"),
        (html5(CODE)[:-20], "cut short"),
        ("#4", "cut short"),
        ("#4" + packed("t", struct.pack("<Bf", 9, 8000)), "damaged"),
        ("#v3b64" + packed('{"code": 5}'), "damaged"),
        ("#v3b64" + packed('{"code": "t", "mode": "Logmode"}'), "logmode"),
        (write_link("t", rate=float("nan")), "rate"),
        (write_link(" " * 5_000_000), "4 MiB"),
        (html5(" " * 5_000_000), "4 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_link_that_cannot_be_opened_says_why(link, cause):
    with pytest.raises(LivedrumError, match=cause):
        read_link(link)
