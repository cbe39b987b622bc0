"""The scripts that stand in for OpenModel-Eval-Self's, and the runs that it made."""

import hashlib
import json
import subprocess

import pytest

from auditor.gate.chain import check_chain
from auditor.record.files import RunFiles
from tests.support import ROOT, cli

RUN = "20260219_1802"


def script(name, *arguments, cwd):
    done = subprocess.run([ROOT / "scripts" / name, *arguments], cwd=cwd, capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()


def test_the_closure_gate_script(copy_of, tmp_path):
    run = copy_of("honest")
    code, lines = script("operator_closure_gate.sh", run.result.run_id, run.result.folder, cwd=tmp_path)
    assert (code, lines[-1], {line.split()[0] for line in lines[:-1]}) == (0, "[GATE] PASS", {"[CHECK]", "[OK]"})
    run.files.path(run.files.review(2)).unlink()
    for run_id in (run.result.run_id, "no_such_run"):
        code, lines = script("operator_closure_gate.sh", run_id, cwd=tmp_path)
        assert (code, lines[-1].startswith("[GATE] BLOCKED")) == (1, True)
        assert any(line.startswith("[FAIL] ") for line in lines)
    assert script("operator_closure_gate.sh", cwd=tmp_path)[0] == 2


def test_the_chain_script(copy_of, tmp_path):
    for model, expected in {"sloppy": (0, ["[CHK] PASS"]), "idle": (40, ["[CHK] WAIT_NOT_TOOLCALL:T1"])}.items():
        result = copy_of(model, tmp_path / model / "Audit-Report").result
        assert script("check_checkpoint_chain.sh", result.run_id, "2", result.folder, cwd=tmp_path / model) == expected
    code, lines = script("check_checkpoint_chain.sh", RUN, cwd=tmp_path)
    assert (code, lines[0].startswith("[CHK] USAGE")) == (2, True)


def row(task, **changes):
    good = {
        "run_id": RUN,
        "round": "round1",
        "task": task,
        "seq": 1,
        "wait_sent_via_toolcall": True,
        "ack_status": "MATCH",
    }
    return json.dumps({key: value for key, value in (good | changes).items() if value is not None})


GOOD = [row(f"T{number}") for number in range(1, 5)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (None, ("MISSING_FILE", 10)),
        ([], ("EMPTY_FILE", 11)),
        ([GOOD[0], "", "{torn"], ("INVALID_JSON_LINE:3", 20)),
        (["[]"], ("INVALID_JSON_LINE:1", 20)),
        (GOOD[:2] + GOOD[3:], ("MISSING_T3", 30)),
        ([*GOOD, row("T2", seq=2, wait_sent_via_toolcall="true")], ("WAIT_NOT_TOOLCALL:T2", 40)),
        ([*GOOD, row("T4", seq=2, ack_status="STALE")], ("ACK_NOT_MATCH:T4:STALE", 41)),
        ([row("T1", seq="10"), row("T1", seq="9", ack_status="WAITING"), *GOOD], ("PASS", 0)),
        ([*GOOD, row("T3", seq=None, ack_status="TIMEOUT")], ("ACK_NOT_MATCH:T3:TIMEOUT", 41)),
        ([row("T1", run_id="another"), *GOOD[1:]], ("MISSING_T1", 30)),
        ([row("T1", round=2), *GOOD[1:]], ("MISSING_T1", 30)),
        (
            [*GOOD, row("T1", wait_sent_utc="2026-02-19T18:05:00Z", ack_recv_utc="2026-02-19T18:04:00Z")],
            ("ACK_NOT_MATCH:T1:STALE", 41),
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_chains_markers(lines, expected, encoding, tmp_path):
    files = RunFiles(tmp_path, RUN)
    if lines is not None:
        (tmp_path / "receipts").mkdir()
        files.path(files.receipts(1)).write_text("\r\n".join(lines), encoding=encoding, newline="")
    assert check_chain(files, 1) == expected


def test_a_run_of_the_originals_is_checked_as_far_as_can_be_and_blocked(scripted_runs, tmp_path):
    ours, files = scripted_runs("honest"), RunFiles(tmp_path / "Audit-Report" / "2026-02-19", RUN)
    for round in (1, 2):
        review = f"# Review of round {round}\n"
        files.write(files.review(round), review)
        digest = hashlib.sha256(review.encode()).hexdigest()
        files.write(files.manifest(round), f"{digest}  /home/demo/Audit-Report/2026-02-19/{files.review(round)}\n")
        files.write(files.receipts(round), "\n".join(row(f"T{number}", round=round) for number in range(1, 5)))
        files.write(files.raw_log(round, "s"), ours.files.read(ours.raw_log(round)).decode())

    done = cli("gate", RUN, cwd=tmp_path)
    (failure,) = [line for line in done.stdout.splitlines() if line.startswith("[FAIL]")]
    assert (done.returncode, "cannot vouch" in failure, "[OK] the manifests" in done.stdout) == (1, True, True)
    assert "[WARN] could not be checked: seal, challenge, scores" in done.stdout

    files.write(files.review(1), "edited")
    assert "its hash is not the one in" in cli("gate", RUN, cwd=tmp_path).stdout
