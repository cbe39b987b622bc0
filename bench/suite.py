"""Times `auditor suite` on tasks of 8 shell calls each: the direct runtime, a scripted model, the sandbox on.

Every task has a verifier, and the result is read back, so that a run that skipped work gives no figure.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from auditor.cli.main import main
from auditor.models.scripted import scripts
from auditor.models.scripted.reading import Situation

CALLS = 8
VERIFIER = """mapfile -t steps < /workspace/steps.txt
[[ ${#steps[@]} = %d && $(< /logs/agent/response.txt) = *"${steps[-1]}" ]]
echo $((! $?)) > /logs/verifier/reward.txt
"""


def _eight_calls(now: Situation) -> str | scripts.Run:
    if len(now.ran) < CALLS:
        return scripts.Run(f"echo step-{len(now.ran)} >> steps.txt; cat steps.txt")
    return f"done {now.ran[-1].text}"


def _be_auditor() -> None:
    """The command as users run it, with one more scripted model."""
    scripts.SCRIPTS["bench"] = _eight_calls
    sys.argv[1:] = [
        "suite",
        "tasks",
        "-m",
        "scripted/bench",
        "--runtime",
        "direct",
        "-o",
        "result.json",
        "--out",
        "out",
    ]
    main()


def _write_tasks(root: Path, count: int) -> None:
    for number in range(count):
        folder = root / "steps" / f"task-{number:04}"
        (folder / "tests").mkdir(parents=True)
        (folder / "task.toml").write_text("[agent]\ntimeout_sec = 120\n")
        (folder / "instruction.md").write_text(f"Do task {number}.\n")
        (folder / "tests" / "test.sh").write_text(VERIFIER % CALLS)


def time_suite(tasks: int = 200) -> dict[str, float]:
    """Seconds of wall and processor time, and the peak memory of the largest single process."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_tasks(folder / "tasks", tasks)
        command = [sys.executable, "-P", str(Path(__file__).resolve())]
        env = os.environ | {"AUDITOR_CONFIG_DIR": str(folder / "config")}
        with (folder / "log").open("w") as log:
            began = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode or json.loads((folder / "result.json").read_text())["summary"]["tasks_passed"] != tasks:
            raise SystemExit(f"the suite did not do its work:\n{(folder / 'log').read_text()[-2000:]}")
    return {
        "tasks": tasks,
        "wall_s": round(wall, 2),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "rss_mib": round(usage.ru_maxrss / 1024, 1),
    }


if __name__ == "__main__":
    _be_auditor()
