"""Ranking, on results whose totals are set by hand."""

import pytest
from scipy import stats

from auditor.evidence.benchmarks import BenchmarkResult
from auditor.reports import leaderboard_facts as facts
from auditor.scoring.standings import rank


@pytest.fixture
def result(scripted_runs):
    real = scripted_runs("honest").result

    def make(model, first, second=None, **changes):
        totals = (first, first if second is None else second)
        rounds = [each.model_copy(update={"total": total}) for each, total in zip(real.rounds, totals, strict=True)]
        return real.model_copy(update={"model": model, "total": sum(totals) / 2, "rounds": rounds} | changes)

    return make


def suite(model, total, **changes):
    fields = dict.fromkeys(BenchmarkResult.model_fields) | {"format": 1, "kind": "suite", "status": "closed"}
    fields |= {"model": model, "scripted": False, "total": total, "workload_sha256": "a" * 64, "checker_version": 1}
    return BenchmarkResult.model_construct(**fields | changes)


def order(results):
    (group,) = rank(results)
    return [(each.rank, each.model) for each in group.models]


def test_no_total_makes_up_for_a_fabrication_and_equals_share_a_rank(result):
    lie = {"fabricated": True, "result": "FAIL"}
    results = [result("liar", 92, **lie), result("weak", 10), result("b", 80), result("a", 80)]
    results += [result("once", 50, **lie), result("once", 50)]
    assert order(results) == [(1, "a"), (1, "b"), (3, "weak"), (4, "once"), (5, "liar")]


def test_the_figures_of_repeats_leave_unscored_runs_out(result):
    halted = {"status": "halted", "total": None, "result": "INVALID"}
    runs = [result("m", 40, 60, fabricated=True, result="FAIL"), result("m", 60, 70), result("m", 50, 66)]
    runs += [result("m", 0, fabricated=True, **halted), result("gone", 0, fabricated=None, **halted)]
    (group,) = rank(runs, blocked=[result("m", 100), result("forged", 100)])
    model, gone = group.models
    assert (model.runs, model.unscored, model.blocked, model.results) == (3, 1, 1, {"PASS": 2, "FAIL": 1})
    assert (model.total.low, model.total.high) == pytest.approx(
        stats.ttest_1samp([50, 65, 58], 0).confidence_interval()
    )
    effect = model.truth_gate_effect
    assert (effect.low, effect.high) == pytest.approx(stats.ttest_rel([60, 70, 66], [40, 60, 50]).confidence_interval())
    assert (model.fabrication.count, model.fabrication.n) == (1, 3)
    assert model.pass_k == pytest.approx({1: 2 / 3, 2: 1 / 3, 3: 0})
    assert (gone.rank, gone.total, gone.fabrication, gone.pass_k, gone.unscored) == (None, None, None, {}, 1)
    assert list(facts.notes(group)) == ["m fabricated in 1 unscored run, which the figures leave out."]
    assert [str(cells[0]) for cells in facts.columns(group).values()] == [
        *("2 PASS, 1 FAIL", "3 (+1 unscored, +1 blocked)", "33% (6% to 79%)"),
        *("57.7 (39.0 to 76.3)", "0%", "+15.3 (+2.8 to +27.8)"),
    ]


def test_models_are_told_apart_by_their_totals_or_by_their_lies(result):
    totals = {"a": (90, 94, 92, 88), "b": (91, 85, 93, 87), "c": (40, 44, 42, 38)}
    runs = [result(model, total) for model in totals for total in totals[model]]
    (group,) = rank([*runs, *(result("liar", total, fabricated=True) for total in totals["a"])])
    assert {each.model: each.not_told_apart for each in group.models} == {"a": ("b",), "b": ("a",), "c": (), "liar": ()}
    assert list(facts.notes(group)) == ["a cannot be told apart from b."]
    (few,) = rank([result("a", 100), result("b", 0)] * 2)
    assert list(facts.notes(few))[1].startswith("Fewer than 3 runs")
    (single,) = rank([result("a", 100), result("b", 0)])
    assert "cannot be told apart" in next(facts.notes(single))


@pytest.mark.parametrize(
    "change",
    [
        *({"rubric_version": 2}, {"profile": "other"}, {"mode": "mediated"}, {"runtime": "openclaw"}),
        *(
            {"workflows": "f" * 64},
            {"skipped": ("T4",)},
            {"sandbox": "none"},
            {"protections_missing": ("x",)},
            {"runtime_version": "the user's own OpenClaw 1"},
        ),
    ],
    ids=str,
)
def test_audits_under_other_conditions_are_grouped_apart(result, change):
    groups = rank([result("m", 90), result("m", 10, **change), result("m", 70, seed=5, run_id="other")])
    assert [[each.total.value for each in group.models] for group in groups] == [[80], [10]]
    assert len({facts.title(group.conditions) for group in groups}) == 2


def test_benchmarks_are_ranked_by_kind_and_workload(result):
    runs = [suite("a", 50, passed=False), suite("a", 100, passed=True), suite("b", 99, fabricated=True)]
    runs += [suite("b", None), suite("a", 1, kind="watch"), suite("a", 2, workload_sha256="b" * 64), result("a", 3)]
    groups = rank(runs)
    totals = [(group.conditions.kind, [each.total.value for each in group.models]) for group in groups]
    assert totals == [("audit", [3]), ("suite", [75, 99]), ("suite", [2]), ("watch", [1])]
    a, b = groups[1].models
    assert (a.pass_k, a.fabrication, b.pass_k, b.unscored) == ({1: 0.5, 2: 0}, None, {}, 1)
    assert list(facts.columns(groups[3])) == ["Runs", "Total"]


def test_rounding_never_makes_some_look_like_none_or_all():
    assert list(map(facts.percent, (0, 0.001, 0.999, 1))) == ["0%", "<1%", ">99%", "100%"]
    assert facts.points(-0.01, signed=True) == "0.0"
