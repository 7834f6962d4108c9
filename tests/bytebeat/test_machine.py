"""The block machine gives V8's samples, or leaves the formula to V8."""

import numpy as np
import pytest

from livedrum import Formula, FormulaError, LivedrumError
from tests.bytebeat.random_formulas import (
    BINARY_MATHS,
    STARTS,
    UNARY_MATHS,
    Writer,
    last_bits,
    random_case,
)
from tests.bytebeat.reference import Case, machine_faults
from tests.conftest import need

CHANCE = "(imul(t,0x9e3779b1)>>>0)/2**32"
ARGUMENTS = [
    f"{CHANCE}*2-1",
    f"({CHANCE}-.5)*50",
    f"({CHANCE}-.5)*1500",
    f"2**({CHANCE}*2100-1075)*(t&1?-1:1)",
    f"2**({CHANCE}*140-60)",
    f"1+({CHANCE}-.5)*2**-(t%53)",
    f"t%40*PI/2*(1+({CHANCE}-.5)*2**-(t%53))",
    "t*PI*1024",
    "(t-2048)/64",
    "[0,-0,1/0,-1/0,NaN,1,-1,2,.5,3,-3][t/11%11|0]",
]
SECOND_ARGUMENTS = [
    "(t%37-18)/4",
    "imul(t,0x85ebca6b)/2**31*30",
    "2**(t%131-60)*(t&2?-1.3:1)",
    "[0,-0,1/0,-1/0,NaN,1,-1,2,.5,3,-3][t%11]",
]
TRAPS = r"""
t/(t>>8&t)
t%0
t<<t
t/3*3
t*t*t
(1<<31)/-(t&1)
(1<<31)%-(t&1)
1/(-t*0)>0?9:t
t%-5
-t%256
-t/4
t>>>0>t/2?t:3
(t*t*t*t)%255
l='length',[1,2,3][l]*t
[1,2,3][t>5]||t
[9,8,7][t/2%3]
'12'[t&1]+1
('12'[t&1]+[3,4][t>>1&1])*t
[[1,2],[3,4]][t%3][t&1]*t
t&64?[t,t*2]:t*3
[t]
[t,NaN]
(a=t,a=a*2,a+a++)+a
f=(x,y=x*2)=>x+y,f(t)+f(t,undefined)+f(t,null)
f=n=>n?t*n+f(n-1):0,f(5)
k=x=>y=>x*y,k(t)(3)
[x=>x*2,x=>x*3][t%3](t)
t&8?(a=1):(a=2),a*t
E=t,sin=cos,sin(E)*99
parseInt(t/1e9)+parseInt(t*1e20)+parseInt('z1'[t&1],36)
'\u{1F600}é'.charCodeAt(t%4)
(t&1||null)??t
t;t*2
t>>9&1?t>>10:-t>>9
t*1.5>>12
t/3000&t
t&0x7000
5000<t?t:t*3
""".strip().splitlines()


@pytest.fixture(autouse=True)
def node():
    need("node")


def assert_all_exact(cases):
    assert machine_faults(cases) == ([], len(cases))


def test_known_traps_give_v8s_samples_at_any_time():
    assert_all_exact([Case(code, start=at, count=6000) for code in TRAPS for at in set(STARTS)])


def test_every_function_gives_v8s_last_bit():
    calls = [f"{name}({x})" for name in UNARY_MATHS for x in ARGUMENTS]
    for x in ARGUMENTS[1::2]:
        for y in SECOND_ARGUMENTS:
            calls += [f"({x})%({y})", *(f"{name}({x},{y})" for name in BINARY_MATHS)]
    assert_all_exact([Case(last_bits(call), count=4096) for call in calls])


def test_random_formulas_give_v8s_samples():
    faults, ran = machine_faults([random_case(seed) for seed in range(1000)])
    assert not faults
    assert ran > 950


def test_long_chains_compile():
    code = "a=t," + "a=a*1.01%777+(t&9)," * 1500 + "a"
    notes = "".join(f"{'+-'[n % 2]}t*{n / 7}*(t>{n}&&t<{n + 40})" for n in range(600))
    assert_all_exact([Case(code), Case(notes), Case(f"f=t=>{notes},{notes}+f(t/2){notes}")])


def test_samples_do_not_depend_on_where_a_call_starts():
    for seed in range(100):
        formula = Formula(f"({Writer(seed).song()})|random()*2") if _parses(seed) else Formula("t")
        if formula.on_machine:
            assert np.array_equal(formula.samples(0, 3000)[1234:], formula.samples(1234, 1766))


def _parses(seed):
    try:
        return Formula(Writer(seed).song())
    except FormulaError:
        return None


def test_random_is_even_and_each_call_draws_anew():
    a, b = Formula("[random()*256,random()*256]").samples(0, 1 << 18).T.astype(float)
    assert np.ptp(np.bincount(a.astype(int))) < 250
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.01 and abs(np.corrcoef(a[1:], a[:-1])[0, 1]) < 0.01


@pytest.mark.parametrize(
    "code",
    ["t?a++:a=0", "l='push',[1][l]", "f=n=>n?f(n-1):t,f(t&7)", "t+'1'", "NaN=t,NaN", "t&1?t:x"],
)
def test_what_is_not_understood_is_left_to_v8(code):
    assert not Formula(code).on_machine and Formula(code).why_not_machine


def wrapped(number):
    return (number + 2**31) % 2**32 - 2**31


def divided(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


C_OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": divided,
    "%": lambda a, b: a - divided(a, b) * b if b else 0,
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b,
    "<<": lambda a, b: a << (b & 31),
    ">>": lambda a, b: a >> (b & 31),
    "<": lambda a, b: int(a < b),
    "==": lambda a, b: int(a == b),
    "&&": lambda a, b: int(bool(a and b)),
    "||": lambda a, b: int(bool(a or b)),
}


def c_formula(writer, depth, times):
    """Its text, and its value at each of the times."""
    if depth == 0:
        number = writer.one_of([None] * 6 + [0, -1, 3, 7, 12, 255, 1000, 2**31, 0xDEADBEEF])
        return f"({number})" if number is not None else "t", [
            wrapped(t if number is None else number) for t in times
        ]
    (a, xs), (b, ys) = (c_formula(writer, depth - 1, times) for _ in range(2))
    sign = writer.one_of(list(C_OPERATORS))
    return f"({a}{sign}{b})", [
        wrapped(C_OPERATORS[sign](*pair)) for pair in zip(xs, ys, strict=True)
    ]


def test_the_c_dialect_is_wrapping_integers():
    for seed in range(300):
        writer = Writer(seed)
        start = writer.one_of(STARTS) + 480
        code, values = c_formula(writer, 1 + seed % 4, range(start, start + 64))
        shift = writer.one_of([0, 0, 8, 24])
        samples = Formula(f"{code}>>{shift}", dialect="c").samples(start, 64)
        assert samples.tolist() == [value >> shift & 255 for value in values], code


def test_strings_in_the_c_dialect_hold_character_codes():
    assert Formula('"AB"[t]+1', dialect="c").samples(0, 3).tolist() == [66, 67, 1]


@pytest.mark.parametrize("code", ["t*1.5", "sin(t)", "t**2", "t?a++:a=0"])
def test_the_c_dialect_refuses_what_it_lacks(code):
    with pytest.raises(LivedrumError, match="js dialect"):
        Formula(code, dialect="c")
