"""Times `auditor suite` on tasks of 8 shell calls each: the direct runtime, a scripted model, the sandbox on.

Every task has a verifier, and the result is read back, so that a run that skipped work gives no figure.
"""

import json
import os
import sys
from pathlib import Path

from auditor.cli.main import main
from auditor.models.scripted import scripts
from auditor.models.scripted.reading import Situation
from bench.cost import Cost, spend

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


def time_suite(folder: Path, tasks: int) -> Cost:
    _write_tasks(folder / "tasks", tasks)
    cost = spend([sys.executable, "-Pm", "bench.suite"], folder, _environment(folder))
    if (passed := json.loads((folder / "result.json").read_text())["summary"]["tasks_passed"]) != tasks:
        sys.exit(f"The suite passed {passed} of {tasks} tasks.")
    return cost


def _environment(folder: Path) -> dict[str, str]:
    return os.environ | {"AUDITOR_CONFIG_DIR": str(folder / "config"), "PYTHONPATH": str(Path(__file__).parent.parent)}


if __name__ == "__main__":
    _be_auditor()
