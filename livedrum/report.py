"""The report of a breeding run: its ratings and, for formulas, how their features changed."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Any

from livedrum.bytebeat.features import FEATURES, features
from livedrum.bytebeat.formula import Formula
from livedrum.history import Candidate, Generation
from livedrum.storage import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = dict[str, Any]

_MEASURES = [name for name in FEATURES if name != "OpPDF"]
_SHARE = "share of "  # also keeps a spreadsheet from taking "+" for the start of a sum
_RISE, _FALL = "#2a78b5", "#d9822b"


class Report:
    """Three tables, as lists of rows, for a run's `lineage`. A missing value is None.

    `candidates` has a row for each. `generations` has their means, and the ratings' spread.
    `changes` compares the first generation with the last. What an `earlier` report has measured
    is not measured again.
    """

    def __init__(self, lineage: Sequence[Generation[Any]], earlier: "Report | None" = None) -> None:
        self._measured: dict[object, Row] = earlier._measured if earlier else {}
        groups = [
            [self._row(step, candidate) for candidate in generation.candidates]
            for step, generation in enumerate(lineage, 1)
        ]
        self.candidates = [row for rows in groups for row in rows]
        shares = dict.fromkeys(key for row in self.candidates for key in row if _SHARE in key)
        measures = [*_MEASURES, *shares] if "FD" in self.candidates[0] else []
        for row in self.candidates:
            for share in shares:
                row.setdefault(share, 0.0 if row["NTN"] else None)
        self.generations = [_summary(rows, measures) for rows in groups]
        rated = [row for row in self.generations if row["rated"]] or self.generations
        self.changes = [_change("rating", rated), *(_change(m, self.generations) for m in measures)]

    def save(self, folder: PathLike) -> list[Path]:
        """Writes the tables as CSV, and the plots as report.png."""
        paths = []
        for name in ("candidates", "generations", "changes"):
            paths.append(Path(folder, f"{name}.csv"))
            rows = getattr(self, name)
            with (
                replacing(paths[-1]) as draft,
                draft.open("w", newline="", encoding="utf-8") as out,
            ):
                table = csv.DictWriter(out, list(rows[0]))
                table.writeheader()
                table.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
        paths.append(Path(folder, "report.png"))
        self.plot(paths[-1])
        return paths

    def plot(self, path: PathLike) -> None:
        from matplotlib.figure import Figure

        panels = {
            "Features": [row for row in self.changes if row["measure"] in _MEASURES],
            "Operators' shares": [row for row in self.changes if _SHARE in row["measure"]],
        }
        panels = {title: rows for title, rows in panels.items() if rows}
        figure = Figure((4.4 * (1 + len(panels)), 4.4), dpi=110, layout="constrained")
        axes = figure.subplots(1, 1 + len(panels), squeeze=False)[0]
        self._plot_ratings(axes[0])
        for each, (title, rows) in zip(axes[1:], panels.items(), strict=True):
            _plot_changes(each, title, rows)
        for each in axes:
            each.spines[["top", "right"]].set_visible(False)
        with replacing(path) as draft:
            figure.savefig(draft)

    def _row(self, step: int, candidate: Candidate[Any]) -> Row:
        row: Row = {"generation": step, "candidate": candidate.name, "rating": candidate.rating}
        row["parents"] = " ".join(candidate.parents)
        if isinstance(formula := candidate.genome, Formula):
            # Not the formula itself, which would keep its compiled programs in memory.
            key = (formula.text, formula.mode, formula.rate, formula.dialect)
            if key not in self._measured:
                self._measured[key] = _measure(formula)
            row |= self._measured[key]
        return row

    def _plot_ratings(self, axes: "Axes") -> None:
        rated = [row for row in self.generations if row["rated"]]
        x, y, spread = (
            [row[k] for row in rated] for k in ("generation", "rating", "rating spread")
        )
        axes.errorbar(x, y, spread, color=_RISE, marker="o", capsize=3)
        axes.set(title="Ratings: mean and spread" if rated else "Nothing is rated yet")
        axes.set(xlabel="generation", ylim=(-0.3, 10.3), xlim=(0.5, len(self.generations) + 0.5))
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _measure(formula: Formula) -> Row:
    measured = features(formula)
    shares = measured.pop("OpPDF") or {}
    row = {"formula": formula.text, "mode": formula.mode, "rate": formula.rate, **measured}
    return row | {_SHARE + sign: share for sign, share in shares.items()}


def _summary(rows: list[Row], measures: list[str]) -> Row:
    ratings = [row["rating"] for row in rows if row["rating"] is not None]
    return {
        "generation": rows[0]["generation"],
        "size": len(rows),
        "rated": len(ratings),
        "rating": _mean(ratings),
        "rating spread": pstdev(ratings) if ratings else None,
        **{measure: _mean(row[measure] for row in rows) for measure in measures},
    }


def _change(measure: str, generations: list[Row]) -> Row:
    first, last = generations[0][measure], generations[-1][measure]
    relative = (last - first) / first if first and last is not None else None
    return {"measure": measure, "first": first, "last": last, "relative change": relative}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _cell(value: Any) -> Any:
    """A spreadsheet would run a formula that starts like one of its own; after a space it won't."""
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")):
        return f" {value}"
    return f"{value:.6g}" if isinstance(value, float) else value


def _plot_changes(axes: "Axes", title: str, rows: list[Row]) -> None:
    rows = [row for row in rows if row["first"] or row["last"]][::-1]
    changes = [100 * (row["relative change"] or 0) for row in rows]
    names = [row["measure"].removeprefix(_SHARE) for row in rows]
    bars = axes.barh(names, changes, color=[_FALL if change < 0 else _RISE for change in changes])
    labels = [f"{c:+.0f}%" if row["first"] else "new" for c, row in zip(changes, rows, strict=True)]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.2, y=0.02)
    axes.set(title=title, xlabel="change from the first generation to the last, %")
