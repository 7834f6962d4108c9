"""A drummer that listens and a bytebeat synth, both bred by ear, in one live MIDI host."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livedrum.bytebeat.breeding import FormulaBreeder as FormulaBreeder
    from livedrum.bytebeat.features import features as features
    from livedrum.bytebeat.formula import Formula as Formula
    from livedrum.bytebeat.source import FormulaError as FormulaError
    from livedrum.drums.genome import Drummer as Drummer
    from livedrum.errors import LivedrumError as LivedrumError
    from livedrum.evolution import Evolution as Evolution
    from livedrum.patch import PyoSource as PyoSource
    from livedrum.report import Report as Report
    from livedrum.session.session import Session as Session
    from livedrum.song import Song as Song

# Each loads on first use, so that a command pays only for what it needs.
_HOMES = {
    "Drummer": "drums.genome",
    "Evolution": "evolution",
    "Formula": "bytebeat.formula",
    "FormulaBreeder": "bytebeat.breeding",
    "FormulaError": "bytebeat.source",
    "LivedrumError": "errors",
    "PyoSource": "patch",
    "Session": "session.session",
    "Report": "report",
    "Song": "song",
    "features": "bytebeat.features",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'livedrum' has no attribute {name!r}")
    return getattr(import_module(f"livedrum.{_HOMES[name]}"), name)
