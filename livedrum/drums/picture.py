"""Draws a drummer at work: its scaffold, its pattern and its network."""

import warnings

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from livedrum.drums.audition import Trace
from livedrum.drums.diagram import network_layout
from livedrum.drums.genome import Drummer
from livedrum.drums.names import name_of
from livedrum.storage import PathLike, replacing

ROW_INCHES = 0.26
BLUE, RED = "#2563a8", "#c2402f"


def draw(drummer: Drummer, trace: Trace, title: str, path: PathLike, bars: int = 8) -> None:
    """Shows the first `bars` that the drummer plays."""
    shown = trace.bars < trace.bars[:1].sum() + bars
    beats = trace.beats[shown]
    end = trace.beats[len(beats)] if len(beats) < len(trace.beats) else beats.max(initial=0) + 0.25
    hits = trace.hits[trace.hits["beat"] < end]
    notes = np.unique(hits["data1"]).tolist()
    linked = {link.source for link in drummer.links if link.enabled} - {"bias"}
    inputs = [name for name in drummer.sources if name in linked]
    rows = [len(inputs) + 1, len(notes) + 1, max(12, len(inputs) + 2)]
    # Names come from users' files, in any script, and are never mathematics.
    with rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(13, ROW_INCHES * sum(rows) + 1.8), layout="constrained")
        figure.suptitle(title[:140], fontsize=12)
        scaffold, pattern, network = figure.subplots(3, height_ratios=rows)
        for row, name in enumerate(inputs):
            values = np.clip(trace.values[shown, drummer.nodes.index(name)], -1, 1)
            tops = row - 0.4 + 0.8 * ((values + 1) / 2 if name == "busy" else values)
            scaffold.stairs(tops, [*beats, end], baseline=row - 0.4, fill=True, color=BLUE)
        pattern.scatter(
            hits["beat"] + 0.12,
            np.searchsorted(notes, hits["data1"]),
            c=hits["data2"],
            s=min(40, 4e5 / max(len(beats), 1) ** 2),
            marker="s",
            cmap="Reds",
            vmin=-20,
            vmax=127,
        )
        lines = np.flatnonzero(np.diff(trace.bars[shown], prepend=-1))
        for axes, heading, names in (
            (scaffold, "Scaffold and conductors", [name[:24] for name in inputs]),
            (pattern, "Pattern: darker is harder", [name_of(note) for note in notes]),
        ):
            axes.set_title(heading, loc="left")
            axes.set_yticks(range(len(names)), names)
            axes.set_xticks(beats[lines], trace.bars[lines] + 1)
            axes.set(xlim=(beats[:1].sum(), end), ylim=(-0.6, max(len(names), 1) - 0.4))
            axes.grid(axis="x", color="0.8")
            axes.set_axisbelow(True)
        pattern.set_xlabel("bar")
        _draw_network(drummer, network)
        with replacing(path) as draft:
            figure.savefig(draft, dpi=110, format="png")


def _draw_network(drummer: Drummer, axes: Axes) -> None:
    spots, edges = network_layout(drummer)
    axes.set_title("Network: blue adds, red takes away, and dashes loop back", loc="left")
    for source, target, weight, recurrent in edges:
        style = {"linewidth": 0.4 + 1.6 * min(abs(weight), 2), "alpha": 0.6}
        axes.plot(
            [source.x, target.x],
            [source.y, target.y],
            "--" if recurrent else "-",
            color=BLUE if weight > 0 else RED,
            **style,  # type: ignore[arg-type]
        )
    for name, kind, activation, x, y in spots:
        label, side = {
            "input": (str(name)[:24], "right"),
            "hidden": (activation, "center"),
            "drum": (f"{name} ({activation})", "left"),
        }[kind]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "0.5"}
        axes.text(x, y, label, horizontalalignment=side, verticalalignment="center", bbox=box)
    axes.set(xlim=(-0.1, 1.16), ylim=(0, 1))
    axes.axis("off")
