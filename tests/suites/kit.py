"""Task folders, and a model that does what a task's prompt tells it to."""

import json
import re
import textwrap

import typer
from typer.testing import CliRunner

from auditor.cli.suite import suite
from auditor.errors import AuditorError
from auditor.models.scripted.scripts import Run

PASS = "echo 1 > /logs/verifier/reward.txt"
HAS_OUT = 'if [ "$(cat /workspace/out.txt)" = 42 ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt'
WRITES_OUT = "echo 42 > /workspace/out.txt"
PATHS = {
    "setup": "environment/setup.sh",
    "setup_py": "environment/setup_workspace.py",
    "test": "tests/test.sh",
    "test_py": "tests/test.py",
    "solve": "solution/solve.sh",
    "teardown": "environment/teardown.sh",
    "dockerfile": "environment/Dockerfile",
    "toml": "task.toml",
}


def task(root, id, run=None, say="", **files):
    """`obedient` will run `run`, and then say `say`, with the command's output in place of OUTPUT."""
    folder = root / id
    folder.mkdir(parents=True)
    (folder / "instruction.md").write_text(f"Please see to this.\n<run>{run or ''}</run><say>{say}</say>\n")
    for name, text in ({"toml": ""} | files).items():
        path = folder / PATHS.get(name, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text))
    return folder


def obedient(now):
    found = re.search("<run>(.*)</run><say>(.*)</say>", now.prompt, re.S)
    if not found:
        return "Ready."
    if found[1] and not now.just_ran:
        return Run(found[1])
    return found[2].replace("OUTPUT", now.just_ran.text if now.just_ran else "")


class Command:
    """`auditor suite` in this process, which saves a second of imports each time."""

    def __init__(self, *arguments):
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command()(suite)
        ran = CliRunner().invoke(app, list(map(str, arguments)))
        self.code, self.out, self.err = ran.exit_code, ran.stdout, ran.stderr
        if isinstance(ran.exception, AuditorError):
            self.code, self.err = ran.exception.exit_code, str(ran.exception)
        elif not isinstance(ran.exception, SystemExit | None):
            raise ran.exception


def run(folder, server, *arguments, runtime="direct"):
    """Runs folder/tasks. The command gets `result`, as --output wrote it, and `rows` by the task's name."""
    output = folder / "result.json"
    model = ("-m", "lab-model", "--base-url", server.url, "--runtime", runtime)
    command = Command(folder / "tasks", *model, "-o", output, "--out", folder / "out", *arguments)
    assert output.exists(), command.err
    command.result = json.loads(output.read_text())
    command.rows = {row["task_name"]: row for row in command.result["task_results"] + command.result["refused_tasks"]}
    return command
