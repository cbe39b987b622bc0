"""What an agent runs on: the model, the endpoint, the sandboxes' site and the runtime."""

import contextlib
import functools
import shutil
import socket
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from auditor.agents.settings import AgentSettings
from auditor.evidence.calls import ModelCall, Role
from auditor.evidence.faults import Fault
from auditor.models import slots
from auditor.models.account import Account, Budget
from auditor.models.choice import Choice
from auditor.models.endpoint import Endpoint
from auditor.models.probe import ASK, probe
from auditor.models.providers import SHORTEST_KEY
from auditor.record.keys import config_dir
from auditor.record.scrub import Scrubber
from auditor.runtimes import attached
from auditor.runtimes.direct import DirectRuntime
from auditor.runtimes.seam import Brief, Runtime
from auditor.sandboxes import choice as sandboxes
from auditor.sandboxes.sandbox import Site
from auditor.toolchain import openclaw
from auditor.toolchain.cache import cache_dir

LEAST_FREE_BYTES = 200 << 20

Recorder = Callable[[ModelCall], None]


def protections_missing(choice: Choice) -> tuple[str, ...]:
    """Sentences for the report."""
    return attached.PROTECTIONS_MISSING if choice.gateway else ()


def runtime_version(runtime: str, choice: Choice | None = None) -> str:
    if choice and choice.gateway:
        return f"the user's own OpenClaw {choice.gateway.version}"
    return f"OpenClaw {openclaw.VERSION}" if runtime == "openclaw" else "the direct runtime"


class Rig:
    site: Site
    endpoint: Endpoint
    """The run's model. Each session takes a `fork` of it."""

    def __init__(self, settings: AgentSettings, choice: Choice, work: Path, others: Sequence[Choice] = ()) -> None:
        """`work` is a `scratch_folder`. `others` are further models that the run will start."""
        self._choices = (choice, *others)
        self.settings, self.choice, self._work = settings, choice, work
        self.private = work / "private"
        self._own_folders = {
            "<home>": Path.home(),
            "<here>": Path.cwd(),
            "<cache>": cache_dir(),
            **{f"<{name}>": value for name, value in settings if isinstance(value, Path)},
        }
        self._stack = contextlib.ExitStack()
        self._runtime: Runtime | None = None
        held = [secret for each in self._choices if each.access for secret in each.access.secrets]
        held += [value for name, value in settings if name.endswith("api_key") and value]
        held += choice.gateway.auth.values() if choice.gateway else ()
        held += settings.further_secrets()
        self.secrets = [each for each in held if len(each) >= SHORTEST_KEY]
        self.budget = Budget(settings.max_tokens)
        """A resumed run must `spend` its earlier calls."""

    def scrubber(self) -> Scrubber:
        folders = {**self._own_folders, "<work>": self._work}
        # A top folder such as /tmp is in the tasks' own paths, and tells nothing of the user.
        names = {str(path.resolve()): name for name, path in folders.items() if len(path.resolve().parts) > 2}
        names.pop("/home/agent", None)
        for access in filter(None, (each.access for each in self._choices)):
            if not (access.provider and access.provider.address == access.address):
                names[urlsplit(access.address).netloc.rpartition("@")[2]] = "<server>"
        if self.settings.sandbox == "none":
            names[socket.gethostname()] = "this-machine"
        return Scrubber(self.secrets, names)

    def preflight(self, seed: int, record: Recorder, prove: Callable[[], None] = lambda: None) -> None:
        """Check the disk, start the model and the site, and install what is missing. `prove` tries the site out."""
        for folder in (self.settings.out, self._work):
            if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
                raise Fault(
                    "DISK_FULL",
                    f"{folder} has {free >> 20} MB free, and a run wants {LEAST_FREE_BYTES >> 20}.",
                )
        # A server's mistyped model should show before anything is installed, and a missing sandbox before a download.
        if self.choice.access:
            self.endpoint = self._start_own_model(seed, record)
        self.start_site()
        prove()
        self._start_runtime()  # a gateway starts while the model loads
        if not self.choice.access:
            self.endpoint = self._start_own_model(seed, record)

    def probe(self, endpoint: Endpoint, shell: bool = True) -> None:
        """The model answers, and is the right one. At a gateway, a harmless command also shows where commands go."""
        if not self.choice.gateway:
            probe(endpoint)
            return
        own = endpoint.fork()
        with contextlib.closing(self.site.open()) if shell else contextlib.nullcontext() as sandbox:
            session = self.runtime.spawn("executor", Brief(own, sandbox, workdir=self.site.home))
            turn = own.begin_turn()
            self.runtime.send(session, ASK)
        if turn.fault:
            raise turn.fault

    def start_site(self) -> None:
        site = sandboxes.site(self.settings.sandbox, self._work, self._hidden)
        self.site = self._stack.enter_context(contextlib.closing(site))

    @property
    def _hidden(self) -> list[Path]:
        return [*self._own_folders.values(), self._work, config_dir(), *self.settings.hidden_folders()]

    def _start_own_model(self, seed: int, record: Recorder) -> Endpoint:
        endpoint = self.start_model(self.choice, seed, record, self.settings.expect_model)
        self.probe(endpoint)
        return endpoint

    def start_model(
        self, choice: Choice, seed: int, record: Recorder, alias: str | None = None, role: Role = "executor"
    ) -> Endpoint:
        """Start the run's model, or one of its `others`. It lasts until `close`."""
        folder = Path(tempfile.mkdtemp(prefix="m", dir=self.private))
        model = self._stack.enter_context(contextlib.closing(choice.start(folder, seed, self.settings.timeout)))
        names = [name for name in (choice.name if choice.gateway else choice.answers_as, alias) if name]
        if access := choice.access:
            prices = (access.provider.priced_as or access.provider.name) if access.provider else None
            slot = functools.partial(slots.slot, access.address, self.settings.max_requests)
            endpoint = Endpoint(model, names, record, Account(role, self.budget, prices, access.key_variable), slot)
        else:
            endpoint = Endpoint(model, names, record, Account(role, self.budget))
        return self._stack.enter_context(contextlib.closing(endpoint))

    @property
    def runtime(self) -> Runtime:
        """Started again after `drop_runtime`."""
        return self._runtime or self._start_runtime()

    def _start_runtime(self) -> Runtime:
        if self.choice.gateway:
            from auditor.runtimes.attached.runtime import AttachedRuntime

            self._runtime = AttachedRuntime(self.choice.gateway, self.site.home, self.settings.timeout)
        elif self.settings.runtime == "direct":
            self._runtime = DirectRuntime(self.site.home)
        else:
            from auditor.runtimes.openclaw.runtime import OpenClawRuntime

            self._runtime = OpenClawRuntime(
                self.choice.answers_as, self.site, self.private, self._hidden, tools=self.settings.serves_tools
            )
        return self._runtime

    def drop_runtime(self) -> None:
        runtime, self._runtime = self._runtime, None
        if runtime:
            runtime.close()

    def close(self) -> None:
        with self._stack:
            self.drop_runtime()
