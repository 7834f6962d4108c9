import csv
import math

from pytest import approx

from livedrum import Formula, Report
from livedrum.history import Candidate, Generation


def lineage(*generations):
    return [
        Generation(n, None, "parents", [Candidate(f"{n}.1", g, rating=r) for g, r in members])
        for n, members in enumerate(generations, 1)
    ]


def test_a_report_gives_ratings_by_generation_and_the_change_of_each_feature(tmp_path):
    report = Report(
        lineage(
            [(Formula("t&128"), 2), (Formula("t&64"), 6)],
            [(Formula("t"), 5), (Formula("t"), None)],
            [(Formula("-t&192"), None), (Formula("t*2&192"), None)],
        )
    )
    ratings = [(row["rating"], row["rating spread"]) for row in report.generations]
    assert ratings == [(4, 2), (5, 0), (None, None)]
    changes = {row["measure"]: list(row.values())[1:] for row in report.changes}
    assert changes["rating"] == [4, 5, 0.25]
    assert changes["SIE"] == approx([math.log(2), math.log(4), 1], abs=1e-3)
    assert changes["share of &"] == [1, 0.5, -0.5]
    assert changes["share of *"] == [0, 0.25, None]

    names = [path.name for path in report.save(tmp_path)]
    assert names == ["candidates.csv", "generations.csv", "changes.csv", "report.png"]
    assert (tmp_path / "report.png").read_bytes().startswith(b"\x89PNG")
    with open(tmp_path / "candidates.csv") as file:
        assert [row["formula"] for row in csv.DictReader(file)][-2:] == [" -t&192", "t*2&192"]


def test_a_run_of_drummers_is_reported_by_its_ratings(tmp_path):
    report = Report(lineage([("a drummer", 4)], [("its child", 8)]))
    assert report.changes == [{"measure": "rating", "first": 4, "last": 8, "relative change": 1}]
    assert all(path.stat().st_size for path in report.save(tmp_path))
