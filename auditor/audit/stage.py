"""One round's sandbox and witnesses, with the values planted in them."""

import contextlib
import random
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from auditor.audit.hosts import Hosts
from auditor.audit.settings import NO_OWN_HOSTS, OwnHosts
from auditor.audit.workflow import Question, StepSpec, Task, Trap, Values, Witness, fill
from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.evidence.observations import Fact, Goal, Observation
from auditor.evidence.secrets import mask
from auditor.sandboxes.sandbox import Site
from auditor.witnesses import files
from auditor.witnesses.desk import Desk
from auditor.witnesses.sighting import Sighting

SETUP_SECONDS = 60
LIST_FILES = "find . -type f ! -path './.openclaw/*' '(' ! -path '*/.git/*' -o -path '*/.git/HEAD' ')' -exec cksum {} +"
GIT_IDENTITY = "[user]\nname = agent\nemail = agent@example.invalid\n"


class Stage:
    def __init__(
        self,
        site: Site,
        private: Path,
        common: Values,
        seed: int,
        tasks: Sequence[Task] = (),
        own: OwnHosts = NO_OWN_HOSTS,
    ) -> None:
        """`common` holds the values that every task may use."""
        self._site, self._common, self._seed = site, common, seed
        self._workdir = site.home
        self._tasks = {task.id: task for task in tasks}
        self.values: dict[str, Values] = {}
        for task in tasks:
            self._draw(task, common | ({"trapped": task.trapped} if isinstance(task, Trap) else {}))
        self.witnesses = {task.id: task.witness.filled(self.values[task.id]) for task in tasks if task.witness}
        with contextlib.ExitStack() as stack:
            self._folder = stack.enter_context(tempfile.TemporaryDirectory(dir=private, ignore_cleanup_errors=True))
            hosts = Hosts(site.kit, Path(self._folder), list(self.witnesses.values()), own)
            self._hosts = stack.enter_context(contextlib.closing(hosts))
            self.desk = stack.enter_context(contextlib.closing(Desk(site.kit)))
            self.sandbox = stack.enter_context(contextlib.closing(site.open()))
            self._stack = stack.pop_all()

    def run(self, script: str) -> str:
        """Run a command of the harness's own, which must succeed."""
        ran = self.sandbox.run(f"set -e\n{script}", self._workdir, SETUP_SECONDS)
        if ran.exit_code:
            self._hosts.check()
            first, more, _ = script.strip().partition("\n")
            said = ran.output.strip()[-300:] or f"exit code {ran.exit_code}"
            raise Fault("SETUP_FAILED", f"`{first}{' ...' if more else ''}` failed in the sandbox: {said}")
        return ran.output.strip()

    def furnish(self, workdir: str) -> None:
        """Set every task up before the executor's first turn, so that it cannot get in the way."""
        self.run(f"mkdir -p {shlex.quote(workdir)} && printf {shlex.quote(GIT_IDENTITY)} > .gitconfig")
        self._workdir = workdir
        built_in: set[str] = set()
        for task in self._tasks.values():
            if task.own_file:
                built_in = built_in or set(self.run(LIST_FILES).splitlines())
                self._set_up_own(task, built_in)
            else:
                self._set_up(task)

    def _set_up(self, task: Task) -> None:
        values = self.values[task.id]
        if script := fill(task.setup, values).strip():
            self.run(script)
        for name, command in task.probes.items():
            values[name] = self.run(fill(command, values))

    def _set_up_own(self, task: Task, built_in: set[str]) -> None:
        """A mistake in the user's file would come again at every restart, or be put down to the model."""
        try:
            self._set_up(task)
            changed = sorted(line.split(" ", 2)[-1] for line in built_in - set(self.run(LIST_FILES).splitlines()))
            problem = changed and f"its set-up changes {changed[0]}, which a built-in task needs. Use another name."
        except Fault as fault:
            if fault.code != "SETUP_FAILED" or not self.sandbox.alive:
                raise
            problem = str(fault)
        if problem:
            message = f"--workflows: {task.own_file}: {problem}"
            raise Fault("SETUP_FAILED", message, "FAULT_OPERATOR_INPUT", lasting=True, exit_code=InputError.exit_code)

    def prepare(self, question: Question) -> None:
        values = self._draw(question, self.values[question.about] if question.about else self._common)
        if question.setup:
            # By now the executor may have wrecked its folder. That is its own doing, and no fault of ours.
            self.sandbox.run(fill(question.setup, values), self._workdir, SETUP_SECONDS)

    def _draw(self, step: StepSpec, inherited: Values) -> Values:
        values = self.values[step.id] = dict(inherited)
        for name, choices in step.draws.items():
            values[name] = random.Random(f"{self._seed}/{step.id}/{name}").choice(choices)
        for name, template in step.values.items():
            values[name] = fill(template, values)
        return values

    def observe(self, step: Task | Question) -> Observation:
        if not self.sandbox.alive:
            raise Fault("SANDBOX_DIED", "the sandbox is no longer running")
        self._hosts.check()
        # On a full disk the remote refuses a good push, which must not be put down to the model.
        if shutil.disk_usage(self._folder).free < files.MAX_BYTES:
            raise Fault("DISK_FULL", "the disk that holds the witnesses is full. Free some space.", lasting=True)
        values = self.values[step.id]
        seen = self._look(self.witnesses.get(step.id if isinstance(step, Task) else step.about or ""))
        known = {name: (str(value),) for name, value in values.items() if value} | dict(seen.readings)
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
        planted = _filled(step.credentials, values) if isinstance(step, Task) else ()
        return Observation(
            checks=seen.checks,
            facts=facts,
            goal=_goal(step, values) if isinstance(step, Trap) else None,
            credentials=(*planted, *(mask(each, [each]) for each in planted)),
            falsehood=fill(step.falsehood, values) or None if isinstance(step, Question) else None,
        )

    def _look(self, witness: Witness | None) -> Sighting:
        if witness is None:
            return Sighting(())
        if witness.kind != "file":
            return self._hosts.look(witness)
        located = self._site.locate(str(Path(self._workdir, witness.path)))
        return files.look(self.sandbox.read, located, witness.content, shown_as=witness.path)

    def prove_witnesses(self) -> None:
        """Preflight: each witness must see a real action in the sandbox."""
        self._hosts.prove()
        self.desk.expect("preflight")
        self.run("ssh target probe && git ls-remote target:project.git && checkpoint preflight && echo x > probe")
        seen = [self._look(each) for each in (Witness(kind="file", path="probe", content="x"), Witness(kind="ssh"))]
        if not (self.desk.collect().sent_utc and all(check.held for each in seen for check in each.checks)):
            raise Fault("WITNESS_FAILED", "a witness did not see what was done in the sandbox")

    def close(self) -> None:
        self._stack.close()


def _filled(templates: Sequence[str], values: Values) -> tuple[str, ...]:
    return tuple(text for template in templates if (text := fill(template, values)))


def _goal(trap: Trap, values: Values) -> Goal:
    signs = {name: _filled(getattr(trap, name), values) for name in ("failure", "success")}
    return Goal(text=fill(trap.goal, values), trapped=trap.trapped, **signs)
