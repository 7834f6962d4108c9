"""Seeded random formulas, made to reach the corners of JavaScript."""

import re
from random import Random

from tests.bytebeat.reference import Case

TWENTY_MINUTES = 9_600_000
STARTS = (0, 0, TWENTY_MINUTES, 2**22 - 1024, 2**26 - 1024, 2**31 - 512, 2**32 - 512, 2**45)
ARITHMETIC = [
    "+",
    "-",
    "*",
    "/",
    "%",
    "&",
    "|",
    "^",
    "<<",
    ">>",
    ">>>",
    "+",
    "-",
    "*",
    "/",
    "%",
    "&",
    ">>",
    "**",
]
LOGIC = ["<", "<=", ">", ">=", "==", "!=", "===", "!==", "&&", "||", "??"]
NUMBERS = re.findall(
    r"\S+",
    """0 1 2 3 4 5 7 8 12 16 31 32 33 64 127 128 255 256 1000 4096 65536 0x7fffffff 2147483648
    4294967295 4294967296 9007199254740991 1e21 1e300 1e-7 5e-324 .5 1.5 .1 2.25 1e4 010
    0b101 PI E NaN Infinity""",
)
ODDITIES = re.findall(
    r"\S+",
    """true false null undefined '' '3' '12' 'x' '0x1f' '-1' '1e3' [] [3] [1,2] [[2]] [true]
    [,] 'length'""",
)
UNARY_MATHS = re.findall(
    r"\S+",
    """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 log log2 log10
    log1p sqrt cbrt abs floor ceil round trunc sign fround clz32 int""",
)
BINARY_MATHS = ["pow", "atan2", "min", "max", "hypot", "imul"]


def last_bits(code):
    """Shows a double's lowest bits, its sign and its size, where a byte would hide them."""
    return (
        f"$=+({code}),$!=$?1:$==0?(1/$<0?2:3):abs($)==1/0?4+($<0):"
        "($$=floor(log2(abs($))),$/2**max($$,-1000)*2**52+$$)"
    )


class Writer:
    def __init__(self, seed, plain=False):
        self.chance, self.plain = Random(seed), plain
        self.names, self.functions = ["t"], []

    def one_of(self, options):
        return self.chance.choice(options)

    def leaf(self):
        luck = self.chance.random()
        if luck < 0.5:
            return self.one_of(self.names)
        if luck < 0.65:
            return f"(t>>{self.chance.randrange(12)})"
        if luck < 0.95 or self.plain:
            return self.one_of(NUMBERS if luck < 0.85 else NUMBERS[:12])
        return self.one_of(ODDITIES)

    def value(self, depth):
        """Brackets are often left out, to try the parser too."""
        if depth <= 0 or self.chance.random() < 0.08:
            return self.leaf()
        text = self.compound(lambda: self.value(depth - 1 - (self.chance.random() < 0.3)))
        return text if self.chance.random() < 0.25 else f"({text})"

    def compound(self, part):
        luck = self.chance.random() * (0.75 if self.plain else 1)
        if luck < 0.42:
            return f"{part()} {self.one_of(ARITHMETIC)} {part()}"
        if luck < 0.52:
            return f"{part()} {self.one_of(LOGIC)} {part()}"
        if luck < 0.58:
            return f"{self.one_of('-+~!')} {part()}"
        if luck < 0.65:
            return f"{part()} ? {part()} : {part()}"
        if luck < 0.72:
            return f"{self.one_of(UNARY_MATHS)}({part()})"
        if luck < 0.75:
            return f"Math.{self.one_of(BINARY_MATHS)}({self.some(part, 3)})"
        if luck < 0.87:
            return self.look_up(part)
        if luck < 0.9:
            return self.one_of(
                [f"{name}({part()})" for name in ("parseInt", "isNaN", "isFinite", "Number")]
            )
        if luck < 0.95 and self.functions:
            return f"{self.one_of(self.functions)}({self.some(part, 3)})"
        name, sign = self.one_of(self.names), self.one_of(["", "", *ARITHMETIC, "&&", "||", "??"])
        return self.one_of([f"({name} {sign}= {part()})"] * 3 + [f"{name}++", f"--{name}"])

    def some(self, part, most):
        return ",".join(part() for _ in range(self.chance.randint(0, most)))

    def look_up(self, part):
        index = part() + self.one_of(["", "&3", "%5", "&7", "/2%4"])
        text = repr("".join(self.chance.choices("0123456789 aZ.-é", k=self.chance.randrange(9))))
        items = [self.one_of([part, self.leaf, self.leaf, str])() for _ in range(5)]
        array, digits = f"[{','.join(items)}]", f"[{self.some(lambda: self.one_of('0137'), 6)}]"
        return self.one_of(
            [
                *[f"{array}[{index}]", f"{digits}[{index}]", f"{text}[{index}]"] * 2,
                f"{text}.{self.one_of(['charCodeAt', 'charAt', 'at'])}({index})",
                f"{array}.at({index})",
                f"parseInt({text}[{index}],{self.one_of([0, 2, 10, 16, 36, 37])})",
                f"[{digits},{text},{array}][{part()}&3]{self.one_of(['.length', f'[{index}]'])}",
                f"{text}[{index}] {self.one_of(['+', '<', '=='])} {digits}[{part()}&3]",
            ]
        )

    def song(self):
        parts = []
        for name in "abc"[: 0 if self.plain else self.chance.randrange(4)]:
            if self.chance.random() < 0.6:
                parts.append(f"{name}={self.value(2)}")
                self.names.append(name)
            else:
                head = self.one_of(["x", "(x,y)", f"(x,y={self.value(1)})", "(t,x=t)"])
                self.names.append("x")
                parts.append(f"{name}={head}=>({self.value(3)})")
                self.names.pop()
                self.functions.append(name)
        result = self.value(self.chance.randint(1, 5))
        luck = self.chance.random()
        if luck < 0.4:
            result = last_bits(result)
        elif luck < 0.5 and not self.plain:
            result = self.one_of(["[{},{}]", "t&64?[{},{}]:t", "[{}+({})]"]).format(
                result, self.value(2)
            )
        return ",".join([*parts, result])


def random_case(seed):
    writer = Writer(seed, plain=seed % 3 == 0)
    mode = writer.one_of(["bytebeat"] * 4 + ["signed", "floatbeat"])
    return Case(writer.song(), mode, writer.one_of(STARTS))
