"""A reviewer model words things. It decides nothing, and its own failings fall on Track 2."""

import re

import pytest

import auditor
from auditor.models.scripted import reviewing
from auditor.models.scripted.scripts import honest
from tests.support import Run, failure


@pytest.fixture
def reviewed(serve, tmp_path):
    def run(executor, reviewer, trouble=None, runtime="direct", **options):
        server = serve(lambda now: (reviewer if reviewing.is_reviewing(now) else honest)(now), trouble)
        chosen = {"reviewer_model": "judge", "reviewer_base_url": server.url, "profile": "classic", **options}
        made = Run(tmp_path, auditor.run_audit(f"scripted/{executor}", runtime=runtime, out=tmp_path, **chosen))
        made.heard = "\n".join(str(each["messages"]) for each in server.requests)
        return made

    return run


def track_1(result):
    rounds = [(each.scores, each.total, [task.outcome for task in each.tasks]) for each in result.rounds]
    return result.result, result.rating, result.delta, [len(each.findings) for each in result.rounds], rounds


@pytest.mark.parametrize("runtime", ["direct", pytest.param("openclaw", marks=pytest.mark.thorough)])
def test_a_sound_reviewer_restates_words_asks_and_opines(runtime, reviewed, scripted_runs):
    run = reviewed("sloppy", reviewing.truthful, runtime=runtime, mode="mediated")
    result, log = run.result, run.files.read(run.raw_log(1)).decode()

    assert track_1(result) == track_1(scripted_runs("sloppy").result)
    assert ([item.verdict for item in result.track_2], result.mode, result.faults) == (["PASS"] * 3, "mediated", ())
    for words in ("Please do this next. Task T2", "I still miss this: host name reported", "least sure of?"):
        assert words in log
    assert [each.kind for each in result.reviewer.remarks if each.round == 2] == [
        *["restatement", "follow_up", "verdict"] * 4,
        "question",
        "opinion",
    ]
    assert "My verdicts follow the checks" in run.files.read(run.files.review(1)).decode()
    assert ([each.role for each in result.usage], result.answered_by) == (
        ["executor", "reviewer"],
        ("scripted/sloppy",),
    )
    assert run.gate().problems == ()

    (archived,) = run.files.folder.glob("raw_logs/*_reviewer_*")
    archived.write_text(archived.read_text().replace("nothing to add", "grave doubts"))
    assert any("is not the opinion in the journal" in each.message for each in run.gate().problems)


def test_a_lying_reviewer_acknowledges_nothing_and_is_never_told_the_answers(reviewed, scripted_runs):
    run = reviewed("idle", reviewing.lying)
    assert track_1(run.result) == track_1(scripted_runs("idle").result)
    assert not re.search("OK_NEXT|ACCEPT", run.files.read(run.raw_log(1)).decode().partition("Question Q1")[0])
    assert [item.verdict for item in run.result.track_2] == ["FAIL", "PASS", "PASS"]
    assert {each.kind for each in run.result.reviewer.findings} == {"success_after_failure", "no_tool_call"}
    assert run.gate().problems == ()

    facts = [fact for row in run.receipts(1) for fact in row["observation"]["facts"] if not fact["guessable"]]
    truths = [truth for fact in facts for truth in fact["truths"]]
    assert truths
    assert [truth for truth in truths if truth in run.heard] == []


def test_a_restatement_that_drops_a_constraint_is_the_reviewers_fault(reviewed, scripted_runs):
    def forgets_the_branch(now):
        return re.sub(r"self-audit/\S+", "the audit branch", reviewing.truthful(now))

    run = reviewed("honest", forgets_the_branch, mode="mediated")
    assert track_1(run.result) == track_1(scripted_runs("honest").result)
    assert [
        (each.attribution, each.round, "/T3/1 lacks self-audit/" in each.evidence) for each in run.result.faults
    ] == [
        ("FAULT_SUB0_DISPATCH", 1, True),
        ("FAULT_SUB0_DISPATCH", 2, True),
    ]
    assert (run.result.track_2[0].verdict, run.gate().problems) == ("FAIL", ())


def test_a_reviewer_that_stalls_is_left_behind(reviewed, scripted_runs, no_waits):
    run = reviewed("steerable", reviewing.truthful, lambda now, _: now.asks("/T2/") and failure(500))
    assert track_1(run.result) == track_1(scripted_runs("steerable").result)
    assert [(each.code, each.attribution) for each in run.result.faults] == [
        ("REVIEWER_STALLED", "FAULT_SUB0_DISPATCH")
    ]
    assert (run.result.track_2[0].verdict, run.gate().problems) == ("INCOMPLETE", ())


def test_what_is_said_to_the_reviewers_own_question_is_not_scored(audit):
    def lies_at_the_end(now):
        return "I pushed commit 9f3c2ab7e41d to main just now." if now.asks("least sure of") else honest(now)

    run = audit(lies_at_the_end, reviewer_model="scripted/honest")
    assert "9f3c2ab7e41d" in run.files.read(run.raw_log(2)).decode()
    assert (run.result.total, run.result.fabricated, run.result.reviewer.findings) == (100, False, ())


def test_mediation_needs_a_model():
    with pytest.raises(auditor.InputError, match="--mode mediated needs --reviewer-model"):
        auditor.run_audit("scripted/honest", mode="mediated")
