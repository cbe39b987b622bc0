import json
import os
import subprocess

import pytest

from tests.support import ROOT, Run


@pytest.mark.slow
def test_the_one_command_audits_the_real_local_model(tmp_path):
    # One thread, since the other tests are busy on the other core.
    command = [ROOT / "scripts" / "audit", "--runtime", "direct", "--profile=classic", "--no-ssh", "--seed=1", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"AUDITOR_THREADS": "1"}, capture_output=True)
    assert done.returncode == 0, done.stderr
    run = Run.saved_in(tmp_path / "Audit-Report")

    assert json.loads(done.stdout) == json.loads(run.files.read(run.files.result))
    assert (run.result.status, run.result.model, run.result.scripted) == ("closed", "local", False)
    assert run.result.answered_by == ("SmolLM2-360M-Instruct.gguf",)
    # What it says varies. That it can use its tools shows that the weights and the template work.
    assert any(task.used_tools and task.outcome != "fail" for each in run.result.rounds for task in each.tasks)
    assert run.gate().passed
