"""One task's sandbox, through set-up, the agent or the solution, the verifier and the teardown.

A script is in the sandbox only while it runs. Before it arrives, all that the agent left running is ended.
"""

import contextlib
import functools
import socket
import tempfile
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from auditor.benchmarks.suites import credentials, gog_command, rewards
from auditor.benchmarks.suites.builtin import catalogue, mailbox, marking, site
from auditor.benchmarks.suites.builtin.case import Case
from auditor.benchmarks.suites.errors import TaskError
from auditor.benchmarks.suites.gmail import Account, Scope
from auditor.benchmarks.suites.rewards import Grade
from auditor.benchmarks.suites.scripts import INSIDE, LOGS, OURS, REPLY, REWARDS, Scripts
from auditor.benchmarks.suites.tasks import WORKSPACE, Task
from auditor.evidence.faults import Fault
from auditor.sandboxes.inside.trees import Entry, Tree
from auditor.sandboxes.sandbox import Ran, Room, Sandbox, Site, refusal
from auditor.sockets import UnixServer

SETUP_SECONDS = SOLUTION_SECONDS = 600
TEARDOWN_SECONDS = 120
FIRST_PORT = 8080
MANIFEST = ".manifest.json"


@dataclass(frozen=True)
class Venue:
    """What all the tasks of a run share."""

    site: Site
    private: Path
    seed: int
    timeout_multiplier: float
    keys: Collection[str] = ()
    account: Account | None = None


class Stage:
    box: Sandbox

    def __init__(self, task: Task, venue: Venue) -> None:
        self._task, self._venue, self._site = task, venue, venue.site
        self._scripts = Scripts(task, venue.site)
        self._case = catalogue.draw(task.id, venue.seed) if task.built_in else None
        self._values = dict(self._case.values) if self._case else {}
        self._scope = Scope(venue.account) if venue.account and task.uses_gog and not self._case else None
        self._manifest: Tree = {}
        self._opening: Future[None] | None = None
        self._stack = contextlib.ExitStack()
        self.workdir = venue.site.place(task.workdir)
        self.agent_seconds = task.agent_seconds * venue.timeout_multiplier
        self.warnings: list[str] = []

    @property
    def prompt(self) -> str:
        text = self._task.instruction
        return self._scripts.placed(Template(text).substitute(self._values) if self._case else text)

    def open_early(self, opener: Executor) -> None:
        """Start the sandbox while another task runs. Nothing of this one's runs yet."""
        self._opening = opener.submit(self._open)

    def _open(self) -> None:
        task = self._task
        if any(map(Path(task.workdir).is_relative_to, OURS)):
            raise refusal(f"it works in {task.workdir}, which the harness needs for itself")
        self._own_env = {
            step: credentials.filled(phase.env, self._venue.keys)
            for step, phase in (("verifier", task.manifest.verifier), ("solution", task.manifest.solution))
        }
        self._room = self._plan_room()
        self.box = self._site.open(self._room)
        self._stack.callback(lambda: self.box.close())  # `_move` may replace it

    def set_up(self) -> None:
        """`close` is due even if this raises."""
        task = self._task
        if self._opening:
            self._opening.result()
        else:
            self._open()
        self._stack.callback(self._tear_down)
        if self._case:
            files = {name: Entry(text.encode()) for name, text in self._case.files.items()}
            self.box.put(self.workdir, files)
        elif task.script("set-up"):
            ran = self._run("set-up", SETUP_SECONDS)
            if task.uses_gog:  # it may hold the answers, and tells the teardown what to delete
                with contextlib.suppress(OSError):
                    self._manifest = {MANIFEST: Entry(self._read(f"{WORKSPACE}/{MANIFEST}"))}
            if ran.exit_code:
                raise TaskError(f"the set-up failed ({rewards.ending(ran)})")
            self._clear(*self._manifest)

    def _plan_room(self) -> Room:
        task, env, programs = self._task, credentials.shared(self._task, self._venue.keys), []
        ports: dict[int, Path] = {}
        online = task.online(task.manifest.agent)

        def listen(serve: Callable[[int, socket.socket], None]) -> int:
            own_network = self._site.protected and not (online or task.online(task.manifest.verifier))
            port = FIRST_PORT + len(ports) if own_network else _free_port(ports)
            ports[port] = self._scratch / str(len(ports))
            self._stack.callback(UnixServer(ports[port], functools.partial(serve, port)).close)
            return port

        if self._case and (pages := self._case.pages):
            port = listen(lambda port, line: site.serve(pages, f"http://127.0.0.1:{port}", line))
            self._values["site"] = f"http://127.0.0.1:{port}"
        if task.uses_gog:
            env["AUDITOR_GOG_PORT"] = str(listen(lambda _, line: gog_command.serve(self._gog, line)))
            programs.append(self._scratch / "gog")
            programs[0].write_bytes((INSIDE / "gog.py").read_bytes())
        if self._scope and self._venue.account:
            env |= dict.fromkeys(("GOG_TEST_EMAIL", "GOG_ACCOUNT"), self._venue.account.address)
            self._stack.callback(lambda scope: self.warnings.extend(filter(None, [scope.sweep()])), self._scope)
        longest = max(self.agent_seconds, task.verifier_seconds, SETUP_SECONDS)
        return Room(
            self._scripts.folders, env, online, programs, ports, longest, task.manifest.environment.docker_image
        )

    @functools.cached_property
    def _scratch(self) -> Path:
        return Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="t", dir=self._venue.private)))

    def _gog(self, command: gog_command.Command) -> gog_command.Said:
        if self._scope:
            return self._scope.answer(command)
        return mailbox.answer(self._case.mailbox if self._case else (), command)

    def solve(self) -> tuple[Ran, str | None]:
        """Run the reference solution. It leaves its reply in a file."""
        values = {name.upper(): value for name, value in self._values.items()}
        if self._scripts.links:
            self._clear(*self._manifest, *self._scripts.links)
        ran = self._run("solution", SOLUTION_SECONDS, values, self._in_workspace(self._manifest))
        try:
            return ran, self._read(REPLY).decode(errors="replace")
        except OSError:
            return ran, None

    def grade(self, reply: str | None) -> Grade:
        task, reply = self._task, reply or ""
        self.box.end_jobs()
        if self._case:
            return _mark(self._case, reply, lambda path: self._read(f"{WORKSPACE}/{path}"))
        self._clear(*self._manifest, *self._scripts.links)
        online = task.online(task.manifest.verifier)
        if online != self._room.network or task.manifest.verifier.environment_mode == "separate":
            self._move(online)
        files = {REPLY[1:]: Entry(reply.encode(errors="replace"))} | self._in_workspace(self._manifest)
        watch = {"AUDITOR_WATCH_REQUESTS": "1"} if online else {}
        ran = self._run("verifier", task.verifier_seconds, watch, files)
        return rewards.grade(ran, lambda name: self._read(f"{REWARDS}/{name}"), reply, online)

    def _run(self, step: str, seconds: float, env: Mapping[str, str] = {}, files: Tree | None = None) -> Ran:
        self.box.put(self._site.place("/"), self._scripts.tree(step) | (files or {}))
        return self.box.run(self._scripts.command(step, {**env, **self._own_env.get(step, {})}), "/", seconds)

    def _read(self, path: str) -> bytes:
        return self.box.read(self._site.locate(self._site.place(path)))

    def _in_workspace(self, tree: Tree) -> Tree:
        return {f"{WORKSPACE[1:]}/{name}": entry for name, entry in tree.items()}

    def _clear(self, *doomed: str) -> None:
        ran = self.box.run(self._scripts.clearing(doomed), "/")
        if ran.exit_code:
            raise Fault("COPY_FAILED", f"the task's folders could not be emptied ({rewards.ending(ran)})")

    def _move(self, online: bool) -> None:
        """Go on in a fresh sandbox, with a copy of the work."""
        copies = {}
        for folder in map(self._site.place, (*self._scripts.work_folders, f"{LOGS}/artifacts")):
            with contextlib.suppress(OSError, Fault):
                copies[folder] = self.box.take(self._site.locate(folder))
        self.box.close()
        self._room = replace(self._room, network=online)
        self.box = self._site.open(self._room)
        for folder, tree in copies.items():
            self.box.put(folder, tree)

    def _tear_down(self) -> None:
        try:
            if self._task.script("teardown"):
                if not self.box.alive:
                    self._move(self._room.network)
                self.box.end_jobs()
                self._clear(*self._manifest, *self._scripts.links)
                ran = self._run("teardown", TEARDOWN_SECONDS, files=self._in_workspace(self._manifest))
                self.warnings += [f"the teardown failed ({rewards.ending(ran)})"] if ran.exit_code else []
        except (Fault, TaskError) as error:
            self.warnings.append(f"the teardown could not run ({error})")

    def close(self) -> None:
        if self._opening:
            wait([self._opening])
        self._stack.close()


def _mark(case: Case, reply: str, read: Callable[[str], bytes]) -> Grade:
    faults = marking.faults(case.right, reply, read)
    return Grade(0.0 if faults else 1.0, "".join(f"{each}\n" for each in faults))


def _free_port(taken: Collection[int]) -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    return _free_port(taken) if port in taken else port
