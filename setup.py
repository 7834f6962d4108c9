"""Builds each ext/NAME.pyx as livedrum._core.NAME.

LIVEDRUM_SANITIZE=address,undefined (or thread) builds with those sanitizers.
"""

import os
import re
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CONTRACTS = Path("livedrum/_core")
GENERATED = Path("build/cython")
HEADER = "ext/livedrum.h"
SHARED = "livedrum._core._cython"  # Cython's memoryview code, compiled once for all modules

# Formulas must give JavaScript's bits on every machine: no -ffast-math and no -march=native.
if sys.platform == "win32":
    COMPILE, LINK = ["/O2", "/fp:precise"], []
else:
    COMPILE = ["-O3", "-g0", "-fwrapv", "-ffp-contract=off", "-fno-trapping-math"]
    COMPILE += ["-fno-math-errno", "-Wno-sign-compare", "-Wno-unused-function"]
    LINK = ["-lm"]
UNROLL = [] if sys.platform == "win32" else ["-funroll-loops"]  # for loops of one operation
if sanitizers := os.environ.get("LIVEDRUM_SANITIZE"):
    COMPILE += ["-O1", "-g1", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all"]
    LINK += [f"-fsanitize={sanitizers}"]


def contracts_of(source: Path) -> set[Path]:
    """The .pxd files that a source needs, directly or not."""
    found: set[Path] = set()
    waiting = [source.stem, *cimports(source)]
    while waiting:
        contract = CONTRACTS / f"{waiting.pop()}.pxd"
        if contract.exists() and contract not in found:
            found.add(contract)
            waiting += cimports(contract)
    return found


def cimports(source: Path) -> list[str]:
    return re.findall(r"from livedrum\._core\.(\w+) cimport", source.read_text("utf-8"))


def extension(source: Path) -> Extension:
    # Cython looks for a module's own .pxd beside the .pyx, so it would miss an edit to ours.
    generated = GENERATED / source.with_suffix(".c")
    edited = max(path.stat().st_mtime for path in {source, *contracts_of(source)})
    if generated.exists() and generated.stat().st_mtime < edited:
        generated.unlink()
    return Extension(
        f"livedrum._core.{source.stem}",
        [source.as_posix()],
        include_dirs=["ext"],
        depends=[HEADER],
        extra_compile_args=COMPILE + (UNROLL if source.stem in ("instructions", "machine") else []),
        extra_link_args=LINK,
    )


if __name__ == "__main__":
    modules = [extension(source) for source in sorted(Path("ext").glob("*.pyx"))]
    modules.append(
        Extension(SHARED, ["_cython.c"], extra_compile_args=COMPILE, extra_link_args=LINK)
    )
    setup(
        packages=[*find_packages(include=["livedrum*"]), "livedrum.presets"],
        package_dir={"livedrum.presets": "presets"},
        package_data={
            "livedrum": ["py.typed", "_core/*.pyi", "bytebeat/*.js"],
            "livedrum.presets": ["*/*"],
        },
        include_package_data=False,
        options={"build_ext": {"parallel": os.cpu_count()}},
        ext_modules=cythonize(
            modules,
            build_dir=str(GENERATED),
            shared_utility_qualified_name=SHARED,
            compiler_directives={
                "language_level": 3,
                "boundscheck": False,
                "wraparound": False,
                "cdivision": True,
                "initializedcheck": False,
                "auto_pickle": False,
            },
        ),
    )
