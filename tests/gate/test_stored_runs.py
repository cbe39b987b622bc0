"""`stored/` holds a real run that claim checker 1 scored. It stands for users' runs, so it is never made again."""

import shutil
from pathlib import Path

import pytest

import auditor

RUN_ID = "BATCH_20261225_2018_SelfEval_M1"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored")


def gate(folder):
    return auditor.check_run(RUN_ID, out=folder, signers=[folder / "allowed_signers"])


def test_a_run_of_an_older_checker_passes_with_a_warning(stored):
    verdict = gate(stored)
    (warning,) = verdict.problems
    assert (verdict.passed, warning.blocks) == (True, False)
    assert warning.message.startswith("checker 1 made 6 findings")


def test_its_evidence_is_still_checked(stored):
    (log,) = stored.glob("*/raw_logs/*round1*")
    log.write_bytes(log.read_bytes().replace(b"exited with code 128", b"exited with code 0"))
    assert not gate(stored).passed
