"""One more turn of OpenClaw: on our gateway, and by starting `openclaw agent --local` for it."""

import contextlib
import resource
from collections.abc import Iterator
from pathlib import Path

import psutil

from auditor.models import http
from auditor.models.endpoint import Endpoint
from auditor.models.scripted.scripts import ScriptedModel
from auditor.runtimes.openclaw.gateway import Gateway
from auditor.runtimes.openclaw.runtime import OpenClawRuntime
from auditor.runtimes.seam import Brief
from auditor.sandboxes.bubblewrap import BubblewrapSite
from auditor.sandboxes.workspace import scratch_folder
from bench.cost import Row

MODEL = "scripted/idle"
TURNS = 10


class _OneTurn(Gateway):
    """The same jail and settings, with another command."""

    def _prepare(self, python: str, node: str, package: str) -> list[str]:
        turn = ["agent", "--local", "--agent", "reviewer", "--session-id", "bench", "--json", "--message", "Hello."]
        return [*super()._prepare(python, node, package)[:-2], *turn]

    def cpu(self) -> float:
        """Sampled, since a jail's processes are not counted among our children's times."""
        spent = 0.0
        while self._process.poll() is None:
            spent = max(spent, _cpu(psutil.Process(self._process.pid)))
            with contextlib.suppress(psutil.TimeoutExpired):
                psutil.Process(self._process.pid).wait(0.1)
        return spent


def _cpu(top: psutil.Process) -> float:
    total = 0.0
    with contextlib.suppress(psutil.Error):
        for process in top.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
    return total


def _ours() -> float:
    return _cpu(psutil.Process()) + sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def turn(_folder: Path) -> Iterator[Row]:
    calls: list[object] = []
    endpoint = Endpoint(ScriptedModel(MODEL), [MODEL], calls.append)
    with scratch_folder() as work:
        site = BubblewrapSite(work)
        with contextlib.closing(OpenClawRuntime("idle", site, work / "private", [])) as runtime:
            session = runtime.spawn("reviewer", Brief(endpoint))
            spent = []
            for _ in range(2 + TURNS):  # the first ones load code
                endpoint.begin_turn()
                runtime.send(session, "Hello.")
                runtime.transcript(session)
                spent.append(_ours())
        folder = work / "private" / "peer"
        folder.mkdir()
        endpoint.begin_turn()
        with (
            contextlib.closing(http.serve(lambda _: endpoint, folder / "model.sock")),
            contextlib.closing(_OneTurn(folder, "idle", site, [])) as peer,
        ):
            theirs = peer.cpu()
        if len(calls) != 3 + TURNS:
            raise SystemExit(f"The model was asked {len(calls)} times:\n{(folder / 'output').read_text()[-1000:]}")
    ours = (spent[-1] - spent[1]) / TURNS
    yield Row("One more OpenClaw turn", "s of CPU", ours, theirs, "openclaw agent --local", most=1 / 8)
