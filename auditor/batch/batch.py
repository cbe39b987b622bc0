"""A batch: hands out the runs that have not closed, and keeps track of how each ends."""

import contextlib
import dataclasses
import fcntl
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

from auditor.agents.settings import AgentSettings
from auditor.batch import checklist, plan, portable
from auditor.batch.checklist import Row, State
from auditor.batch.orders import Order, Outcome, Place
from auditor.batch.plan import Entrant, Plan
from auditor.batch.work import Ending, work_of
from auditor.errors import InputError
from auditor.evidence.benchmarks import RunResult
from auditor.evidence.faults import Fault
from auditor.record import chain, keys, seal
from auditor.record.files import RunFiles, new_run
from auditor.record.results import read_result
from auditor.record.signals import undisturbed

ADDRESSES = ("base_url", "gateway")
REQUESTS_AT_ONCE = 4
"""To one provider, from runs that go side by side, unless the user has set a limit."""


class Batch:
    def __init__(self, plan: Plan, folder: Path, id: str, entrants: dict[int, AgentSettings]) -> None:
        """`entrants` are those of the plan that have runs to do, with their keys, by their place in it."""
        self.listener: chain.Listener | None = None
        self.plan, self.folder, self.id, self.entrants = plan, folder, id, entrants
        self.watchers: list[Callable[[Order, Outcome | None], None]] = []
        """Each is told when a run starts, with None, and when it ends."""
        self.rows = [self._found(number) for number in range(1, plan.size + 1)]
        self.outcomes: dict[int, Outcome] = {}
        self._due: list[int] = []
        self._began: dict[int, float] = {}
        self._took: dict[int, list[float]] = {}

    @classmethod
    def begin(cls, kind: str, entrants: Sequence[AgentSettings], names: Sequence[str], **more: object) -> Self:
        """`names` are from `Work.check`, and `more` has the plan's other fields."""
        planned = (Entrant(name=name, values=portable.dump(each)) for name, each in zip(names, entrants, strict=True))
        made = Plan.model_validate(
            {"kind": kind, "entrants": tuple(planned), "seed": plan.first_seed(entrants), **more}
        )
        if made.size > plan.MOST_RUNS:
            raise InputError(f"that makes {made.size:,} runs, and a batch may have {plan.MOST_RUNS:,}.")
        keys.ensure(entrants[0].out)
        plan.prune()
        with undisturbed():
            first = new_run(entrants[0].out, entrants[0].tag)
            plan.keep(made, first.folder, first.batch_id)
            batch = cls(made, first.folder, first.batch_id, dict(enumerate(entrants)))
            batch._write_checklist()
        return batch

    @classmethod
    def take_up(
        cls, kept: Plan, folder: Path, id: str, changes: Mapping[str, object], only: Collection[int] | None = None
    ) -> Self:
        """`changes` take the place of kept settings. An address is only for unfinished entrants that had one."""
        batch = cls(kept, folder, id, {})
        due = {place: kept.entrants[place] for place in map(kept.entrant_of, batch.unfinished(only))}
        if "base_url" in changes and len({each.values.get("base_url") for each in due.values()} - {None}) > 1:
            raise InputError(f"{id} has runs left at several servers. Give --base-url for one run, such as {id}_M1.")
        for place, each in due.items():
            new = {name: value for name, value in changes.items() if name not in ADDRESSES or each.values.get(name)}
            batch.entrants[place] = portable.load(work_of(kept.kind).settings, each.values | new, folder.parent)
        return batch

    def files(self, number: int) -> RunFiles:
        return RunFiles(self.folder, f"{self.id}_M{number}")

    def _found(self, number: int) -> Row:
        files, name = self.files(number), self.plan.entrants[self.plan.entrant_of(number)].name
        row = Row(files.run_id, name, self.plan.repeat_of(number))
        if not chain.opening(files):
            return row
        try:
            result = read_result(files)
        except (OSError, ValueError):
            return dataclasses.replace(row, state="halted")
        closed = result.status == "closed" and seal.exists(files)
        return dataclasses.replace(row, state="closed" if closed else "halted", note=checklist.headline(result))

    def unfinished(self, only: Collection[int] | None = None) -> list[int]:
        return [number for number in only or range(1, self.plan.size + 1) if self.rows[number - 1].state != "closed"]

    def run(self, place: Place, only: Collection[int] | None = None, listener: chain.Listener | None = None) -> None:
        """Do every run that has not closed, or `only` those."""
        self._due, self.listener = self.unfinished(only), listener
        with self._claimed():
            try:
                place.run((self._order(number, place.at_once) for number in self._due), self)
            finally:
                with undisturbed():
                    for number in self._began:
                        self.rows[number - 1] = self._found(number)
                    self._write_checklist()

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[None]:
        path = plan.place(self.folder, self.id)
        if not path.exists():  # the folder was moved
            plan.keep(self.plan, self.folder, self.id)
        path.touch()
        with path.open("rb") as claim:
            try:
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.id} is running in another process.") from None
            yield

    def _order(self, number: int, at_once: int) -> Order:
        settings = self.entrants[self.plan.entrant_of(number)]
        most = settings.max_requests or (REQUESTS_AT_ONCE if at_once > 1 else None)
        settings = settings.model_copy(update={"seed": self.plan.seed_of(number), "max_requests": most})
        return Order(self.plan.kind, number, self.rows[number - 1].model, settings, self.files(number))

    def started(self, order: Order) -> None:
        self._began[order.number] = time.monotonic()
        self._mark(order, "running", "", None)

    def ended(self, order: Order, outcome: Outcome) -> None:
        fault, began = outcome.fault, self._began.pop(order.number, None)
        if began and not fault:
            self._took.setdefault(self.plan.entrant_of(order.number), []).append(time.monotonic() - began)
        self.outcomes[order.number] = Outcome(
            fault and _without_frames(fault) if self.plan.listed else fault, outcome.saved
        )
        note = f"{fault.code} ({fault.attribution})" if fault else self._found(order.number).note
        self._mark(order, "halted" if fault else "closed", note, outcome)

    def _mark(self, order: Order, state: State, note: str, outcome: Outcome | None) -> None:
        self.rows[order.number - 1] = dataclasses.replace(self.rows[order.number - 1], state=state, note=note)
        self._write_checklist()
        for watcher in self.watchers:
            watcher(order, outcome)

    def _write_checklist(self) -> None:
        # It only repeats what the runs' own files say, so a full disk here must not hide their faults.
        with contextlib.suppress(OSError):
            if self.plan.listed:
                RunFiles(self.folder, self.id).write(checklist.name(self.id), checklist.render(self.id, self.rows))

    def seconds_left(self, at_once: int) -> float | None:
        """By how long each entrant's runs have taken, or else all runs. None until one has closed, and once stopped."""
        means = {entrant: sum(took) / len(took) for entrant, took in list(self._took.items())}
        left = [number for number in self._due if number not in self.outcomes]
        if not means or not left or any(each.interrupted for each in list(self.outcomes.values())):
            return None
        usual, now = sum(means.values()) / len(means), time.monotonic()
        each = [max(0.0, means.get(self.plan.entrant_of(n), usual) - now + self._began.get(n, now)) for n in left]
        return max(sum(each) / at_once, *each)

    def ending(self, number: int) -> Ending[RunResult] | None:
        """None for a run that has not closed, and that this process saw save no result."""
        outcome = self.outcomes.get(number) or Outcome(saved=self.rows[number - 1].state == "closed")
        return Ending(read_result(self.files(number)), self.files(number), outcome.fault) if outcome.saved else None

    def endings(self) -> Iterator[Ending[RunResult]]:
        """Read one at a time, since there may be thousands."""
        return filter(None, map(self.ending, range(1, self.plan.size + 1)))

    @property
    def exit_code(self) -> int:
        return max((each.fault.exit_code for each in self.outcomes.values() if each.fault), default=0)


def _without_frames(fault: Fault) -> Fault:
    """A traceback keeps its whole run in memory."""
    return Fault(fault.code, str(fault), fault.attribution, exit_code=fault.exit_code)
