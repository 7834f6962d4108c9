import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "livedrum"

# A part may import from its own layer and those before it.
LAYERS = (
    {"_core", "errors", "recipe", "storage", "wav", "pipes", "processes", "locks", "kit"},
    {"timing", "midifile", "notes", "song", "bindings", "midilearn"},
    {"drums", "bytebeat", "plugins", "demo"},
    {"drummap", "library", "selection", "history", "generations", "evolution", "report", "host"},
    {"session", "patch"},
    {"panel"},
    {"cli", "__main__", "__init__"},
)
ONLY_IN = {"PySide6": {"panel"}, "pyo": {"host"}, "rtmidi": {"host"}}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def layer(part):
    (number,) = (number for number, parts in enumerate(LAYERS) if part in parts)
    return number


def test_imports_run_one_way():
    wrong = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imports(path):
            upward = top == "livedrum" and layer(rest[0]) > layer(part)
            if upward or part not in ONLY_IN.get(top, {part}):
                wrong.append(f"{path.relative_to(PACKAGE)} imports {'.'.join([top, *rest])}")
    assert wrong == []


@pytest.mark.parametrize("command", ["drums", "bytebeat", "breed", "presets", "play"])
def test_a_command_starts_without_the_heavy_libraries(command):
    script = f"import sys, livedrum.cli.{command}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {*loaded} & {*ONLY_IN, "matplotlib", "py_mini_racer", "soundfile"}
