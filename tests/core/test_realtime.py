import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs LD_PRELOAD and glibc")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("realtime")
    compile_c = ["cc", "-shared", "-fPIC", "-w", "-I", sysconfig.get_path("include"), "-o"]
    cython = [sys.executable, "-m", "cython", "-3", "-I", ROOT, "-o"]
    subprocess.run([*compile_c, folder / "shim.so", HERE / "realtime_shim.c", "-ldl"], check=True)
    subprocess.run([*cython, folder / "faulty.c", HERE / "faulty.pyx"], check=True)
    subprocess.run([*compile_c, folder / "faulty.so", folder / "faulty.c"], check=True)
    env = {"LD_PRELOAD": str(folder / "shim.so"), "PYTHONPATH": f"{ROOT}:{folder}"}

    def run(fault=""):
        words = [sys.executable, HERE / "watched_performance.py", fault]
        return json.loads(subprocess.check_output(words, env=os.environ | env))

    return run


def test_a_block_has_no_allocation_lock_io_or_gil(watched):
    counts = watched()
    assert counts.pop("hits") > 50
    assert counts == {"allocation": 0, "gil": 0, "io": 0}


@pytest.mark.parametrize("fault", ["allocation", "gil", "io"])
def test_the_watch_catches_a_plugin_that_breaks_the_rule(watched, fault):
    assert watched(fault)[fault] >= 12000


@pytest.mark.parametrize("source", sorted((ROOT / "ext").glob("*.pyx")), ids=lambda path: path.stem)
def test_no_function_without_the_gil_can_raise(source):
    """One that could would take the GIL after every call, to look for the exception."""
    for declaration in (source, ROOT / "livedrum" / "_core" / f"{source.stem}.pxd"):
        lines = declaration.read_text("utf-8").splitlines() if declaration.exists() else []
        assert [line for line in lines if ") nogil" in line and "noexcept" not in line] == []
