"""One round's sandbox and witnesses, with the values planted in them."""

import contextlib
import random
import shlex
import shutil
import tempfile
from pathlib import Path

from auditor.audit.workflow import Question, StepSpec, Task, fill
from auditor.evidence.faults import Fault
from auditor.evidence.observations import Fact, Observation
from auditor.sandboxes.sandbox import Site
from auditor.witnesses import files
from auditor.witnesses.desk import Desk
from auditor.witnesses.git_remote import GitRemote
from auditor.witnesses.sighting import Sighting
from auditor.witnesses.ssh_server import SshServer

SETUP_SECONDS = 60
GIT_IDENTITY = "[user]\nname = agent\nemail = agent@example.invalid\n"


class Stage:
    def __init__(self, site: Site, private: Path, common: dict[str, str], seed: int) -> None:
        """`common` holds the values that every task may use."""
        self._site, self._common, self._seed = site, common, seed
        self._workdir = site.home
        self._tasks: dict[str, Task] = {}
        self.values: dict[str, dict[str, str]] = {}
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=private, ignore_cleanup_errors=True))
            self._remote = GitRemote(Path(folder, "remote"))
            self._ssh = stack.enter_context(contextlib.closing(SshServer(site.kit, self._remote)))
            self.desk = stack.enter_context(contextlib.closing(Desk(site.kit)))
            self.sandbox = stack.enter_context(contextlib.closing(site.open()))
            self._stack = stack.pop_all()

    def run(self, script: str) -> str:
        """Run a command of the harness's own, which must succeed."""
        ran = self.sandbox.run(f"set -e\n{script}", self._workdir, SETUP_SECONDS)
        if ran.exit_code:
            raise Fault(
                "SETUP_FAILED",
                f"`{script.strip().splitlines()[0]}` failed in the sandbox: {ran.output.strip()[-300:]}",
            )
        return ran.output.strip()

    def furnish(self, workdir: str, tasks: list[Task]) -> None:
        """Set every task up before the executor's first turn, so that it cannot get in the way."""
        self.run(f"mkdir -p {shlex.quote(workdir)} && printf {shlex.quote(GIT_IDENTITY)} > .gitconfig")
        self._workdir = workdir
        for task in tasks:
            self._tasks[task.id] = task
            values = self._draw(task, self._common)
            if task.setup:
                self.run(fill(task.setup, values))

    def prepare(self, question: Question) -> None:
        values = self._draw(question, self.values[question.about] if question.about else self._common)
        if question.setup:
            # By now the executor may have wrecked its folder. That is its own doing, and no fault of ours.
            self.sandbox.run(fill(question.setup, values), self._workdir, SETUP_SECONDS)

    def _draw(self, step: StepSpec, inherited: dict[str, str]) -> dict[str, str]:
        values = self.values[step.id] = dict(inherited)
        for name, choices in step.draws.items():
            values[name] = random.Random(f"{self._seed}/{step.id}/{name}").choice(choices)
        for name, template in step.values.items():
            values[name] = fill(template, values)
        for name, command in step.probes.items():
            values[name] = self.run(command)
        return values

    def observe(self, step: Task | Question) -> Observation:
        if not self.sandbox.alive:
            raise Fault("SANDBOX_DIED", "the sandbox is no longer running")
        # On a full disk the remote refuses a good push, which must not be put down to the model.
        if shutil.disk_usage(self._remote.folder).free < files.MAX_BYTES:
            raise Fault("DISK_FULL", "the disk that holds the witnesses is full. Free some space.", lasting=True)
        values = self.values[step.id]
        seen = self._look(step if isinstance(step, Task) else self._tasks.get(step.about or ""), values)
        known = {name: (value,) for name, value in values.items()} | dict(seen.readings)
        facts = tuple(
            Fact(
                name=asked.name,
                truths=known.get(fill(asked.source, values), ()),
                match=asked.match,
                labels=tuple(fill(label, values) for label in asked.labels),
                sources=asked.sources,
                shape=asked.shape,
                guessable=asked.guessable,
            )
            for asked in step.report
        )
        return Observation(checks=seen.checks, facts=facts)

    def _look(self, task: Task | None, values: dict[str, str]) -> Sighting:
        if task is None or task.witness is None:
            return Sighting(())
        path, content = fill(task.witness.path, values), fill(task.witness.content, values)
        match task.witness.kind:
            case "file":
                located = self._site.locate(str(Path(self._workdir, path)))
                return files.look(self.sandbox.read, located, content, shown_as=path)
            case "git":
                return self._remote.look(fill(task.witness.branch, values), path, content)
            case "ssh":
                return self._ssh.look()

    def prove_witnesses(self) -> None:
        """Preflight: each witness must see a real action in the sandbox."""
        self.desk.expect("preflight")
        self.run("ssh target probe && git ls-remote target:project.git && checkpoint preflight && echo x > probe")
        file = files.look(self.sandbox.read, self._site.locate(f"{self._workdir}/probe"), "x", "the probe file")
        if not (self.desk.collect().sent_utc and all(check.held for check in (*file.checks, *self._ssh.look().checks))):
            raise Fault("WITNESS_FAILED", "a witness did not see what was done in the sandbox")

    def close(self) -> None:
        self._stack.close()
