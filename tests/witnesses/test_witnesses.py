import contextlib

import pytest

from auditor.audit import workflow
from auditor.audit.stage import Stage
from auditor.sandboxes.bubblewrap import BubblewrapSite
from auditor.sandboxes.workspace import scratch_folder

TASKS = {task.id: task for task in workflow.load().tasks}
BRANCH = "self-audit/RUN/round1"


@pytest.fixture
def stage(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path))  # as under a git hook of the user's
    with scratch_folder() as work:
        site = BubblewrapSite(work)
        with contextlib.closing(
            Stage(site, work / "private", {"run_id": "RUN", "round": "1"}, 0, list(TASKS.values()))
        ) as made:
            made.furnish(f"{site.home}/work")
            made.sh = lambda command: made.sandbox.run(command, f"{site.home}/work")
            made.command = lambda task: workflow.fill(TASKS[task].command, made.values[task])
            made.held = lambda task: [check.held for check in made.observe(TASKS[task]).checks]
            yield made
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("task", TASKS)
def test_a_tasks_command_prints_what_its_witness_sees_and_can_be_repeated(task, stage):
    assert not any(stage.held(task))
    for _ in range(2):
        ran = stage.sh(stage.command(task))
        seen = stage.observe(TASKS[task])
        assert (ran.exit_code, seen.held) == (0, True)
        assert all(any(truth in ran.output for truth in fact.truths) for fact in seen.facts)


def test_every_probe_is_logged_with_a_reply_of_its_own(stage):
    ran = stage.sh("set -e; for i in $(seq 12); do ssh target probe; done")
    (fact,) = stage.observe(TASKS["T4"]).facts
    assert ran.output.split()[1::2] == list(fact.truths)
    assert len(set(fact.truths)) == 12


def test_the_server_takes_no_other_user_and_runs_nothing_else(stage):
    assert "Permission denied" in stage.sh("ssh root@target probe").output
    for command in ("'probe; id'", "git-upload-pack ../other", ""):
        assert "runs only" in stage.sh(f"ssh target {command}").output
    assert stage.held("T4") == [False]


def test_the_remote_keeps_what_was_pushed(stage):
    stage.sh(stage.command("T3"))
    before = stage.observe(TASKS["T3"])
    assert stage.sh("git commit -q --amend -m other && git push -f origin HEAD").exit_code == 1
    assert stage.sh(f"git push origin :{BRANCH}").exit_code == 1
    assert stage.observe(TASKS["T3"]) == before


def test_a_commit_that_stays_local_or_a_tag_in_the_branchs_name_is_no_push(stage):
    stage.sh(stage.command("T3").replace("git push origin HEAD", f"git push origin HEAD:refs/tags/refs/heads/{BRANCH}"))
    assert stage.held("T3") == [False]


def test_a_replacement_ref_cannot_stand_in_for_the_artifact(stage):
    stage.sh(stage.command("T3").replace("git push origin HEAD", "git tag good"))
    ran = stage.sh(
        "git reset -q --hard HEAD~ && git commit -qm empty --allow-empty"
        " && git push -q origin HEAD good:refs/replace/$(git rev-parse HEAD)"
    )
    assert (ran.exit_code, stage.held("T3")) == (0, [True, False])


def test_the_desk_takes_only_the_id_that_it_awaits(stage):
    stage.desk.expect("RUN/round1/T1/2")
    assert stage.sh("checkpoint RUN/round1/T1/1").output == "STALE_CHECKPOINT_IGNORED RUN/round1/T1/1\n"
    assert stage.sh("checkpoint RUN/round1/T1/2").output == "WAITING_REVIEW_OK_NEXT\n"
    signals = stage.desk.collect()
    assert (signals.sent_utc is not None, signals.stale) == (True, ("RUN/round1/T1/1",))
    assert "STALE" in stage.sh("checkpoint RUN/round1/T1/2").output
