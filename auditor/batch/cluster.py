"""Does runs on Dask workers. Dask places them, and starts a run again elsewhere when its worker dies."""

# mypy: allow-untyped-calls
import contextlib
import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import distributed

from auditor.agents.settings import AgentSettings
from auditor.batch import intake, parcels, portable, remote
from auditor.batch.orders import Clerk, Order, Outcome
from auditor.batch.work import as_fault
from auditor.batch.worker import Reply
from auditor.errors import AuditorError, InputError
from auditor.evidence.faults import Fault
from auditor.record import chain, keys
from auditor.record.signals import undisturbed

LOOK_UP_SECONDS = 0.1
COUNT_SECONDS = 2
_PASSWORD_IN_URL = re.compile(r"\w+://[^/@\s]*:[^/@\s]+@|https?://[^/@\s]+@")


@dataclass(frozen=True)
class _Sent:
    order: Order
    future: Any
    evidence: Any


class Cluster:
    def __init__(self, address: str, most: int | None, tell: Callable[[str], None]) -> None:
        """`most` runs are under way at once, or else one for each of the workers' threads."""
        log = logging.getLogger("distributed")  # each trouble is told once, in our words
        log.handlers, log.propagate = [logging.NullHandler()], False
        self._most, self._tell = most, tell
        self._threads, self._counted = -1, 0.0
        self._inputs: dict[tuple[Path, ...], Any] = {}
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except OSError as error:
            why = re.sub(r"in <[^>]*>: ", "", str(error.__cause__ or "")) or error
            advice = "Check that it is running, and that both sides have the same TLS settings."
            raise AuditorError(f"no Dask scheduler answers at {address}: {why}\n{advice}") from error
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"--cluster cannot be {address!r}: {error}\nSee docs/queues.md.") from error

    @property
    def at_once(self) -> int:
        return self._most or max(self._threads, 1)

    def _count(self) -> None:
        if time.monotonic() - self._counted > COUNT_SECONDS:
            before, self._threads, self._counted = (
                self._threads,
                sum(self._client.nthreads().values()),
                time.monotonic(),
            )
            if before and not self._threads:
                self._tell("The cluster has no worker. Waiting for one.")

    def check(self, kind: str, settings: AgentSettings) -> str:
        """`Work.check` on a worker, since it is there that the keys and programs must be."""
        with self._connected():
            future = self._submit(self._errand(kind, settings), "check")
            while not future.done():
                self._count()
                time.sleep(LOOK_UP_SECONDS)
            reply = _reply(future.result()[0], settings)
        if reply.trouble:
            error = InputError if reply.trouble.exit_code == InputError.exit_code else AuditorError
            raise error(f"on a worker: {reply.trouble.message}")
        return str(reply.name)

    def run(self, orders: Iterator[Order], clerk: Clerk) -> None:
        busy: list[_Sent] = []
        try:
            while True:
                with self._connected():
                    self._count()
                while len(busy) < self.at_once and (order := next(orders, None)):
                    clerk.started(order)
                    try:
                        busy.append(self._send(order))
                    except InputError as error:
                        clerk.ended(order, Outcome(as_fault(error), saved=False))
                if not busy:
                    return
                time.sleep(LOOK_UP_SECONDS)
                for sent in [each for each in busy if each.future.done()]:
                    with undisturbed():
                        busy.remove(sent)
                        clerk.ended(sent.order, self._receive(sent))
        except BaseException as error:
            for sent in busy:
                done = sent.future.status == "finished"
                clerk.ended(sent.order, self._receive(sent) if done else self._give_up(sent, as_fault(error)))
            raise

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except AuditorError:
            raise
        except Exception as error:
            raise _lost(error) from error

    def _errand(self, kind: str, settings: AgentSettings, **more: object) -> remote.Errand:
        paths = portable.inputs(settings)
        values = portable.dump(settings, lambda path: f"{remote.INPUTS}/{parcels.input_name(paths.index(path), path)}")
        for name, value in values.items():
            if isinstance(value, str) and _PASSWORD_IN_URL.match(value):
                raise InputError(f"--{name.replace('_', '-')} holds a password, and none is sent to workers.")
        if paths not in self._inputs:
            self._inputs[paths] = self._share(parcels.inputs(paths, settings.out))
        named = {"release": remote.release(), "kind": kind, "values": values, "inputs": self._inputs[paths].name}
        return remote.Errand.model_validate(named | more)

    def _share(self, parcel: bytes) -> Any:
        variable = distributed.Variable(f"auditor-{secrets.token_hex(12)}", self._client)
        variable.set(parcel)
        return variable

    def _submit(self, errand: remote.Errand, name: str) -> Any:
        return self._client.submit(remote.perform, errand.model_dump_json(), key=f"{name}-{secrets.token_hex(12)}")

    def _send(self, order: Order) -> _Sent:
        files, so_far = order.files, None
        if chain.opening(files):
            chain.vouched(files, keys.ensure(order.settings.out))
            so_far = parcels.evidence(files)
        with self._connected():
            evidence = self._share(so_far or parcels.wrap({}))
            place = {"day": files.folder.name, "run_id": files.run_id, "evidence": evidence.name}
            return _Sent(order, self._submit(self._errand(order.kind, order.settings, **place), files.run_id), evidence)

    def _receive(self, sent: _Sent) -> Outcome:
        try:
            with self._connected():
                text, parcel = sent.future.result()
                outcome = _reply(text, sent.order.settings).outcome()
        except Fault as fault:
            return self._give_up(sent, fault)
        if parcel is None:
            return self._give_up(sent, outcome.fault or Fault("EVIDENCE_REFUSED", "the worker sent no evidence"))
        self._release(sent)
        try:
            intake.take_in(sent.order, parcel, closed=outcome.fault is None)
        except (AuditorError, OSError) as error:
            return Outcome(as_fault(error), saved=False)
        return outcome

    def _give_up(self, sent: _Sent, fault: Fault) -> Outcome:
        """Keep what the worker sent ahead, if the scheduler is still there to ask."""
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                intake.take_in(sent.order, sent.evidence.get(timeout=COUNT_SECONDS), closed=False)
        self._release(sent)
        return Outcome(fault, saved=False)

    def _release(self, sent: _Sent) -> None:
        with contextlib.suppress(Exception):
            sent.future.release()
            sent.evidence.delete()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            for variable in self._inputs.values():
                variable.delete()
        self._client.close()


def _reply(text: str, settings: AgentSettings) -> Reply:
    """With the user's own names for the inputs."""
    reply = Reply.model_validate_json(text)
    if reply.trouble is None:
        return reply
    message = reply.trouble.message
    for number, path in enumerate(portable.inputs(settings)):
        message = message.replace(f"{remote.INPUTS}/{parcels.input_name(number, path)}", str(path))
    return reply.model_copy(update={"trouble": reply.trouble.model_copy(update={"message": message})})


def _lost(error: Exception) -> Fault:
    if isinstance(error, distributed.KilledWorker):
        return Fault("WORKER_DIED", "every worker that took the run died. Is there memory for it?")
    said = next(iter(str(error).splitlines()), "")
    advice = "Check that the scheduler is running, and that it and each worker have auditor installed."
    return Fault("CLUSTER_FAILED", f"the cluster failed: {said or type(error).__name__}\n{advice}")
