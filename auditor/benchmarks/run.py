"""The one runner of suites, scenarios and watches: it journals each item as it is done, and seals the run."""

import collections
import contextlib
import hashlib
import json
import queue
import secrets
import threading
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Generic

from auditor.agents.rig import Rig, protections_missing, runtime_version
from auditor.batch.work import Ending, as_fault
from auditor.benchmarks.benchmark import Benchmark, Done, R, S, Summary, Workload
from auditor.benchmarks.item import Item, tidy
from auditor.claims.checker import CHECKER_VERSION
from auditor.errors import AuditorError, InputError
from auditor.evidence.benchmarks import BenchmarkResult, BenchmarkSetup
from auditor.evidence.faults import Action, Fault, FaultRecord, RuntimeFault
from auditor.evidence.usage import usage_by_role
from auditor.gate.integrity import check_integrity
from auditor.models.choice import Choice
from auditor.record import chain, inventory, keys, ledger, lines, seal
from auditor.record.files import PARTIAL, RunFiles
from auditor.record.signals import undisturbed
from auditor.sandboxes import choice as sandboxes
from auditor.sandboxes.workspace import scratch_folder

TRIES = 3
GRACE_SECONDS = 5
NO_MODEL = Choice("none", "none")


@dataclass(frozen=True)
class BenchmarkWork(Generic[S, R]):
    """A benchmark as a batch sees it."""

    benchmark: type[Benchmark[S, R]]

    @property
    def settings(self) -> type[S]:
        return self.benchmark.settings_type

    def check(self, settings: S) -> str:
        workload = self.benchmark(settings, settings.seed or 0).workload()
        choice = _choice(settings, workload)
        if workload.needs in ("sandbox", "agent"):
            sandboxes.check(settings.sandbox)
        return workload.entrant or choice.name

    def run(self, settings: S, files: RunFiles, listener: chain.Listener | None = None) -> Ending[BenchmarkResult]:
        begun = chain.opening(files)
        seed = begun.get("seed", secrets.randbelow(2**31) if settings.seed is None else settings.seed)
        benchmark = self.benchmark(settings, seed)
        workload = benchmark.workload()
        choice = _choice(settings, workload)
        setup, key = _describe(benchmark, workload, choice, files), keys.ensure(settings.out)
        with scratch_folder() as work:
            rig = Rig(settings, choice, work, workload.others)
            with undisturbed():
                files.path(files.journal).touch()
                journal = ledger.Ledger(files, key, rig.scrubber(), None if begun else setup)
            with contextlib.closing(journal):
                _refuse_changes(journal.history, setup)
                journal.listeners += [listener] if listener else []
                return _Runner(benchmark, workload, rig, journal).run()


def _choice(settings: S, workload: Workload) -> Choice:
    return settings.choice() if workload.needs in ("model", "agent") else NO_MODEL


def _describe(benchmark: Benchmark[S, R], workload: Workload, choice: Choice, files: RunFiles) -> BenchmarkSetup:
    settings, agent = benchmark.settings, workload.needs == "agent"
    basis = json.dumps([list(workload.items) if workload.same_items else [], workload.basis], sort_keys=True)
    return BenchmarkSetup(
        kind=benchmark.kind,
        run_id=files.run_id,
        folder=files.folder.name,
        model=workload.entrant or choice.name,
        scripted=choice.scripted,
        runtime=settings.runtime if agent else None,
        runtime_version=runtime_version(settings.runtime, choice) if agent else None,
        sandbox=sandboxes.kind(settings.sandbox) if agent or workload.needs == "sandbox" else None,
        protections_missing=tuple(protections_missing(choice)),
        seed=benchmark.seed,
        checker_version=CHECKER_VERSION,
        workload=workload.name,
        workload_sha256=hashlib.sha256(basis.encode()).hexdigest(),
        metric=workload.metric,
        planned=len(workload.items),
    )


def _refuse_changes(tally: ledger.Tally, now: BenchmarkSetup) -> None:
    if tally.closed:
        return
    if any(fault.code == "MODEL_ECHO_MISMATCH" for fault in tally.faults):
        raise InputError(f"another model answered in {now.run_id}, so it stays unscored. Start a new run.")
    words = {"workload_sha256": "inputs have", "model": "model has", "checker_version": "claim checker has"}
    words["planned"] = words["workload_sha256"]
    for name, what in words.items():
        if getattr(tally.setup, name) != getattr(now, name):
            raise InputError(f"the {what} changed since {now.run_id} began, so it cannot go on. Start a new run.")


def _wait_for(threads: Sequence[threading.Thread]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))


class _Runner(Generic[S, R]):
    def __init__(self, benchmark: Benchmark[S, R], workload: Workload, rig: Rig, journal: ledger.Ledger) -> None:
        self._benchmark, self._workload, self._rig, self._journal = benchmark, workload, rig, journal
        self._files, self._tally = journal.files, journal.history
        self._records: dict[str, R] = {}
        self._stopping = threading.Event()
        for number in sorted(self._tally.done):
            self._remember(number)

    def run(self) -> Ending[BenchmarkResult]:
        try:
            if not self._tally.closed:
                self._journal.announce("start", self._tally.setup)
                for done in self._tally.done.values():
                    self._journal.announce("earlier", done)
                self._do_all()
                self._close()
        except BaseException as error:
            if not self._tally.closed:
                with undisturbed():
                    return self._halt(as_fault(error))
            self._seal()  # a signal that came with the last entry
            raise
        self._seal()
        return Ending(BenchmarkResult.model_validate_json(self._files.read(self._files.result)), self._files)

    def _do_all(self) -> None:
        left = [number for number in range(1, self._tally.setup.planned + 1) if number not in self._tally.done]
        if not left:
            return
        threads: list[threading.Thread] = []
        with contextlib.ExitStack() as stack:
            stack.callback(_wait_for, threads)  # closing the rig ends the turns that they are in
            stack.callback(self._rig.close)
            self._start_rig()
            stack.callback(self._benchmark.close)
            self._benchmark.start(self._rig, self._records)
            stack.callback(self._stopping.set)
            if self._workload.at_once > 1:
                self._do_together(left, threads)
            else:
                for number in left:
                    self._do(number)

    def _do_together(self, numbers: Sequence[int], threads: list[threading.Thread]) -> None:
        """In daemon threads, unlike a pool's, so that Ctrl-C need not wait for a server that does not answer."""
        left = collections.deque(numbers)
        ends: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def work() -> None:
            while not self._stopping.is_set():
                try:
                    number = left.popleft()
                except IndexError:
                    return
                try:
                    self._do(number)
                except BaseException as error:
                    ends.put(error)
                    return
                ends.put(None)

        for _ in range(min(self._workload.at_once, len(numbers))):
            (thread := threading.Thread(target=work, daemon=True)).start()
            threads.append(thread)
        for _ in numbers:
            if error := ends.get():
                raise error

    def _start_rig(self) -> None:
        rig, seed, record = self._rig, self._tally.setup.seed, self._journal.write
        rig.budget.spend(self._tally.calls)
        match self._workload.needs:
            case "agent":
                rig.preflight(seed, record)
            case "model":
                rig.endpoint = rig.start_model(rig.choice, seed, record, rig.settings.expect_model)
            case "sandbox":
                rig.start_site()

    def _do(self, number: int) -> None:
        for attempt in range(1, TRIES + 1):
            item = Item(self._workload.items[number - 1], number, self._rig, self._journal, self._records)
            done = self._try(item, last=attempt == TRIES)
            if self._stopping.is_set():  # whatever it came to was cut short by us
                return
            if done:
                with undisturbed():
                    self._journal.write(item.entry(done))
                    self._remember(number)
                return

    def _try(self, item: Item[R], last: bool) -> Done[R] | None:
        try:
            with item.stack:
                return self._benchmark.do(item)
        except Fault as fault:
            if fault.lasting or self._stopping.is_set():
                raise
            if isinstance(fault, RuntimeFault):
                if self._workload.at_once > 1:  # the other items under way stand on the same runtime
                    raise
                self._rig.drop_runtime()
            if last:
                return self._benchmark.give_up(item, fault)
            self._note(fault, item.id, "restarted the round")
            return None

    def _remember(self, number: int) -> None:
        record = self._benchmark.record_type.model_validate(self._tally.done[number].record)
        self._records[self._workload.items[number - 1]] = record

    def _note(self, fault: Fault, state: str, action: Action) -> None:
        self._journal.write(
            FaultRecord(
                code=fault.code,
                attribution=fault.attribution,
                state=state,
                round=None,
                evidence=str(fault),
                action=action,
            )
        )

    def _summarise(self) -> Summary:
        done, ids = self._tally.done, self._workload.items
        return self._benchmark.summarise([(done[each].result, self._records[ids[each - 1]]) for each in sorted(done)])

    def _close(self) -> None:
        files, summary = self._files, self._summarise()
        folder = ledger.own_folder(self._tally.setup)
        texts = {f"{folder}/{name}": text for name, text in summary.files.items()}
        self._keep_strays(texts)
        for name, text in texts.items():
            files.write(name, text)
        self._save_result(summary, None)
        self._journal.write(ledger.Closed(files={name: files.sha256(name) for name in (files.result, *texts)}))

    def _keep_strays(self, to_come: Collection[str]) -> None:
        files, folder, hashes = self._files, ledger.own_folder(self._tally.setup), {}
        for name in inventory.present(files):
            if PARTIAL.search(name):
                files.path(name).unlink()
            elif name.startswith(f"{folder}/") and name not in self._tally.files and name not in to_come:
                if name.endswith(".jsonl"):
                    lines.drop_torn_line(files.path(name))
                hashes[name] = files.sha256(name)
        if hashes:
            self._journal.write(ledger.LeftOver(files=hashes))

    def _save_result(self, summary: Summary, fault: Fault | None) -> BenchmarkResult:
        items = self._tally.items
        verdicts = {item.fabricated for item in items} | {summary.fabricated}
        result = BenchmarkResult(
            **dict(self._tally.setup),
            status="halted" if fault else "closed",
            attribution=fault.attribution if fault else None,
            total=None if fault else tidy(summary.total),
            passed=None if fault else summary.passed,
            fabricated=True if True in verdicts else False if False in verdicts and not fault else None,
            items=items,
            answered_by=tuple(sorted({call.answered_by for call in self._tally.calls if call.answered_by})),
            usage=usage_by_role(self._tally.calls),
            faults=tuple(self._tally.faults),
            details=summary.details,
        )
        self._files.write(self._files.result, result.model_dump_json(indent=2) + "\n")
        return result

    def _halt(self, fault: Fault) -> Ending[BenchmarkResult]:
        try:
            self._note(fault, "RUN", "halted")
            try:
                summary = self._summarise()
            except Exception:  # the halt is saved even when it was the summary that failed
                summary = Summary(None, {})
            return Ending(self._save_result(summary, fault), self._files, fault)
        except OSError as cause:
            raise AuditorError(f"{fault}\nThe halt could not be saved either: {cause.strerror}.") from fault

    def _seal(self) -> None:
        files = self._files
        if problems := check_integrity(files, self._rig.secrets):
            raise Fault("CLOSURE_GATE_BLOCKED", f"{files.run_id} cannot be sealed. {problems[0]}.")
        seal.finish(files, self._tally.setup.kind, ledger.due(files, self._tally), self._journal.key)
