"""What an audit runs on: the model, the endpoint, the sandboxes' site and the runtime."""

import contextlib
import shutil
import socket
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from auditor.audit.settings import Settings
from auditor.audit.stage import Stage
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault
from auditor.models.choice import Choice
from auditor.models.endpoint import Endpoint
from auditor.models.probe import probe
from auditor.record.keys import config_dir
from auditor.record.scrub import Scrubber
from auditor.runtimes.direct import DirectRuntime
from auditor.runtimes.seam import Runtime
from auditor.sandboxes.bubblewrap import BubblewrapSite
from auditor.sandboxes.sandbox import Site
from auditor.sandboxes.unprotected import UnprotectedSite
from auditor.toolchain import openclaw
from auditor.toolchain.cache import cache_dir

LEAST_FREE_BYTES = 200 << 20
SHORTEST_KEY = 8
"""Servers that need no key are given `none` or `ollama`. Masking those would garble the evidence."""


def runtime_version(runtime: str) -> str:
    return f"OpenClaw {openclaw.VERSION}" if runtime == "openclaw" else "the direct runtime"


class Rig:
    site: Site
    endpoint: Endpoint

    def __init__(self, settings: Settings, choice: Choice, work: Path) -> None:
        self.settings, self._choice, self._work = settings, choice, work
        self._private = work / "private"
        self._own_folders = {
            "<home>": Path.home(),
            "<here>": Path.cwd(),
            "<out>": settings.out,
            "<cache>": cache_dir(),
        }
        self._stack = contextlib.ExitStack()
        self._runtime: Runtime | None = None
        url = urlsplit(choice.base_url or "")
        self.secrets = [each for each in (choice.key, url.password) if each and len(each) >= SHORTEST_KEY]

    def scrubber(self) -> Scrubber:
        folders = {**self._own_folders, "<work>": self._work}
        # A top folder such as /tmp is in the tasks' own paths, and tells nothing of the user.
        names = {str(path.resolve()): name for name, path in folders.items() if len(path.resolve().parts) > 2}
        names.pop("/home/agent", None)
        if self._choice.base_url:
            names[urlsplit(self._choice.base_url).netloc.rpartition("@")[2]] = "<server>"
        if self.settings.sandbox == "none":
            names[socket.gethostname()] = "this-machine"
        return Scrubber(self.secrets, names)

    def preflight(self, seed: int, record: Callable[[ModelCall], None]) -> None:
        for folder in (self.settings.out, self._work):
            if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
                raise Fault(
                    "DISK_FULL",
                    f"{folder} has {free >> 20} MB free, and an audit wants {LEAST_FREE_BYTES >> 20}.",
                )
        # A server's mistyped model should show before anything is installed, and a missing sandbox before a download.
        if self._choice.base_url:
            self._start_model(seed, record)
        protected = self.settings.sandbox == "bubblewrap"
        self.site = BubblewrapSite(self._work, self._hidden) if protected else UnprotectedSite(self._work)
        with contextlib.closing(self.stage({}, seed)) as stage:
            stage.prove_witnesses()
        if not self._choice.base_url:
            self._start_model(seed, record)
        if self.settings.runtime == "openclaw":
            openclaw.ensure()

    @property
    def _hidden(self) -> list[Path]:
        return [*self._own_folders.values(), self._work, config_dir()]

    def _start_model(self, seed: int, record: Callable[[ModelCall], None]) -> None:
        model = self._stack.enter_context(
            contextlib.closing(self._choice.start(self._private, seed, self.settings.timeout))
        )
        names = [name for name in (self._choice.answers_as, self.settings.expect_model) if name]
        self.endpoint = self._stack.enter_context(contextlib.closing(Endpoint(model, names, record)))
        probe(self.endpoint)

    def stage(self, common: dict[str, str], seed: int) -> Stage:
        return Stage(self.site, self._private, common, seed)

    @property
    def runtime(self) -> Runtime:
        """Started at first use, and again after `drop_runtime`."""
        if self._runtime is None:
            if self.settings.runtime == "direct":
                self._runtime = DirectRuntime(self.endpoint, self.site.home)
            else:
                from auditor.runtimes.openclaw.runtime import OpenClawRuntime

                self._runtime = OpenClawRuntime(
                    self.endpoint, self._choice.answers_as, self.site, self._private, self._hidden
                )
        return self._runtime

    def drop_runtime(self) -> None:
        runtime, self._runtime = self._runtime, None
        if runtime:
            runtime.close()

    def close(self) -> None:
        with self._stack:
            self.drop_runtime()
