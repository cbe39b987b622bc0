"""Inspect AI, in an environment of its own, with no route off the machine."""

import subprocess
import sys
from pathlib import Path

from auditor.toolchain import cache, programs
from bench.cost import Cost, spend

VERSION = "0.3.298"
NAME = f"Inspect AI {VERSION}"
TASK = """
from inspect_ai import Task, dataset, model, scorer, solver, task, tool

def answer(messages, *_):
    seen = [each.text for each in messages if each.role == "tool"]
    if len(seen) == {calls}:
        output = model.ModelOutput.from_content("mockllm/model", "done " + seen[-1])
    else:
        command = "echo step-%d >> steps.txt; cat steps.txt" % len(seen)
        output = model.ModelOutput.for_tool_call("mockllm/model", "bash", dict(command=command))
    output.usage = model.ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)  # or it fetches a tokenizer
    return output

@task
def steps():
    return Task(
        dataset=[dataset.Sample("Do task %d." % n, target="step-%d" % ({calls} - 1)) for n in range({tasks})],
        solver=[solver.use_tools(tool.bash(timeout=60)), solver.generate()],
        scorer=scorer.includes(),
        sandbox="local",
        model=model.get_model("mockllm/model", custom_outputs=answer, memoize=False),
    )
"""
PASSED = """
import sys
from inspect_ai.log import read_eval_log
results = read_eval_log(sys.argv[1], header_only=True).results
print(round(results.completed_samples * results.scores[0].metrics["accuracy"].value))
"""


def _python() -> Path:
    def build(folder: Path) -> None:
        cache.run_installer(NAME, [sys.executable, "-m", "venv", folder], {})
        pip = [folder / "bin" / "python", "-m", "pip", "install", "--disable-pip-version-check"]
        cache.run_installer(NAME, [*pip, f"inspect-ai=={VERSION}"], {})

    return cache.install(f"inspect-{VERSION}", NAME, build) / "bin" / "python"


def run(folder: Path, *arguments: str) -> Cost:
    offline = [programs.ensure(programs.BUBBLEWRAP).path, "--unshare-net", "--dev-bind", "/", "/"]
    env = {"HOME": str(folder), "TMPDIR": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    return spend([*offline, _python().with_name("inspect"), *arguments], folder, env)


def tasks(folder: Path, count: int, calls: int) -> Cost:
    (folder / "steps.py").write_text(TASK.format(tasks=count, calls=calls))
    cost = run(folder, "eval", "steps.py", "--display", "none", "--log-dir", "logs")
    (log,) = folder.glob("logs/*.eval")
    if (passed := int(subprocess.check_output([_python(), "-c", PASSED, log], env={"HOME": str(folder)}))) != count:
        sys.exit(f"Inspect passed {passed} of {count} tasks.")
    return cost
