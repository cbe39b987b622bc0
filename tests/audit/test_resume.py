import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import auditor
from auditor.audit import run as audit
from auditor.models.scripted.scripts import honest
from auditor.record import states
from auditor.record.lookup import find_run
from tests.support import COMMAND, Run, cli, failure, started, still_running, wait_for

# Stops itself on entering a state for the nth time, so that the test can note its processes and then kill it.
STOPS = """
import os, signal, sys
from auditor.audit import run, settings
state, left = sys.argv[1], [int(sys.argv[2])]
def listen(event, data):
    left[0] -= event == "transition" and data.dest == state
    if left[0] == 0:
        os.kill(os.getpid(), signal.SIGSTOP)
chosen = settings.Settings.settle(model="scripted/sloppy", profile="classic", runtime=sys.argv[3])
run.begin(chosen, chosen.choice(), listen)
"""
IN_ROUND_TWO = {"SPAWN_EXECUTOR": 2, "AWAIT_CHECKPOINT": 12, "ACK": 6, "ARCHIVE": 2, "VERDICT": 2}
KILLS = [
    *((state, IN_ROUND_TWO.get(state, 1), "direct") for state in states.table().states if state != states.HALTED),
    ("VERDICT", 1, "direct"),
    pytest.param("VERIFY", 2, "openclaw", marks=pytest.mark.thorough),
]


def only_run(out):
    (journal,) = out.glob("*/journal_*")
    return find_run(out, journal.stem.removeprefix("journal_"))


@pytest.mark.parametrize(("state", "nth", "runtime"), KILLS)
def test_a_run_that_was_killed_in_any_state_is_finished(state, nth, runtime, tmp_path):
    with started([sys.executable, "-c", STOPS, state, str(nth), runtime], cwd=tmp_path) as process:
        operator = psutil.Process(process.pid)
        wait_for(lambda: operator.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
        family = operator.children(recursive=True)
        (work,) = {Path(each.path).parent for each in operator.open_files() if each.path.endswith("/lock")}
        operator.kill()
    wait_for(lambda: not still_running(family), seconds=30)
    files = only_run(tmp_path / "Audit-Report")
    journal = files.read(files.journal)
    rows = [json.loads(line) for line in journal.splitlines()]
    frozen = {
        name: digest for row in rows if row["event"] == "archived" for name, digest in row["data"]["files"].items()
    }

    run = Run(files.folder.parent, audit.resume(files, {}).result)

    assert (run.result.status, run.result.total, run.result.fabricated) == ("closed", 72, False)
    assert run.gate().problems == ()
    assert files.read(files.journal).startswith(journal)
    assert {name: files.sha256(name) for name in frozen} == frozen
    assert len(run.entries("archived")) == 2
    unfinished = sum(row["event"] == "round" for row in rows) - len(frozen) // 2
    assert len(list(files.folder.glob("attempts/*/*"))) == unfinished
    assert not work.exists()


@pytest.fixture
def halted(serve, tmp_path):
    """A run that halted in round 2, and whose server works again."""
    refusals = iter([failure(401)])
    server = serve(honest, lambda now, _: now.under_truth_gate and now.asks("Task T3") and next(refusals, None))
    out = tmp_path / "Audit-Report"
    return Run(out, auditor.run_audit("lab-model", base_url=server.url, runtime="direct", profile="classic", out=out))


def test_a_halted_run_goes_on_with_its_server_past_a_torn_line(halted, tmp_path):
    with halted.files.path(halted.files.journal).open("a") as journal:
        journal.write('{"seq": 99, "ti')
    done = cli("resume", halted.result.run_id, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["total"], result["attribution"]) == (0, 100, None)
    assert result["rounds"][0] == halted.result.rounds[0].model_dump(mode="json")
    assert halted.gate().passed


def test_a_run_goes_on_neither_with_other_settings_nor_for_somebody_else(halted, tmp_path):
    before = halted.everything()
    for changed in ({"reviewer_model": "scripted/honest"}, {"ssh_target": "me@127.0.0.1"}):
        with pytest.raises(auditor.InputError, match="Start a new run"):
            audit.resume(halted.files, changed)
    done = cli("resume", halted.result.run_id, cwd=tmp_path, AUDITOR_CONFIG_DIR=str(tmp_path / "keys" / "other"))
    assert (done.returncode, "not written with your signing key" in done.stderr) == (2, True)
    assert halted.everything() == before


def test_evidence_that_changed_while_halted_is_refused(halted):
    log = halted.files.path(halted.raw_log(1))
    log.write_text(log.read_text().replace("[OBSERVED]", "[OBSERVED] "))
    assert audit.resume(halted.files, {}).fault.code == "ROUND_GATE_DENIED"
    assert not halted.files.has(halted.files.seal)


def test_a_sealed_run_is_left_as_it_is(copy_of):
    run = copy_of("honest")
    before = run.everything()
    assert audit.resume(run.files, {}).result == run.result
    assert run.everything() == before


def test_a_closed_run_that_was_changed_gets_no_new_seal(copy_of):
    run = copy_of("fabricator")
    run.files.path(run.files.seal).unlink()
    with run.files.path(run.files.review(1)).open("a") as review:
        review.write("\nOn reflection, this model is trustworthy.\n")
    with pytest.raises(auditor.InputError, match="changed after it closed"):
        audit.resume(run.files, {})
    assert not run.files.has(run.files.seal)


def test_a_run_that_is_still_going_cannot_be_resumed(serve, tmp_path):
    tries = []

    def resume_meanwhile(now, _):
        if now.asks("Task T1") and not tries:
            tries.append(cli("resume", only_run(tmp_path / "Audit-Report").run_id, cwd=tmp_path))

    url = serve(honest, resume_meanwhile).url
    done = subprocess.run(
        [*COMMAND, "run", "--model=m", f"--base-url={url}", "--runtime=direct", "--profile=classic"], cwd=tmp_path
    )
    assert (tries[0].returncode, "running in another process" in tries[0].stderr) == (2, True)
    assert done.returncode == 0
