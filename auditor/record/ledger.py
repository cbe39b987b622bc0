"""The journal of a suite, a scenario or a watch, and what it says has happened."""

from dataclasses import dataclass, field
from typing import Any

from auditor.evidence.base import Record
from auditor.evidence.benchmarks import BenchmarkSetup, ItemResult
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import FaultRecord
from auditor.record.chain import Chain, Grammar
from auditor.record.files import RunFiles


class ItemDone(Record):
    number: int
    """Its place among the run's items, from 1."""
    result: ItemResult
    record: dict[str, Any]
    """The benchmark's own."""
    files: dict[str, str]
    """The SHA-256 of each, by name."""


class LeftOver(Record):
    """The same for the files of tries that broke off."""

    files: dict[str, str]


class Closed(Record):
    """The same for the result, and whatever else follows from the items."""

    files: dict[str, str]


@dataclass
class Tally:
    setup: BenchmarkSetup
    done: dict[int, ItemDone] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    calls: list[ModelCall] = field(default_factory=list)
    """Without what was said."""
    faults: list[FaultRecord] = field(default_factory=list)
    closed: bool = False

    @property
    def items(self) -> tuple[ItemResult, ...]:
        return tuple(self.done[number].result for number in sorted(self.done))

    def apply(self, event: str, data: Record) -> None:
        if self.closed or isinstance(data, BenchmarkSetup):
            raise ValueError(f"a {event} entry cannot come here")
        match data:
            case ModelCall():
                self.calls.append(data.model_copy(update={"text": "", "tool_calls": ()}))
            case FaultRecord():
                self.faults.append(data)
            case ItemDone():
                if data.number in self.done or not 1 <= data.number <= self.setup.planned:
                    raise ValueError(f"item {data.number} is out of turn")
                self.done[data.number] = data
            case Closed():
                if len(self.done) < self.setup.planned:
                    raise ValueError("the run closes with items left to do")
                self.closed = True
        if isinstance(data, ItemDone | LeftOver | Closed):
            self._take(data.files)

    def _take(self, files: dict[str, str]) -> None:
        """A journal can vouch for no file outside the run's own folder, such as an audit's review."""
        result = f"result_{self.setup.run_id}.json"
        for name in files:
            top, *rest = name.split("/")
            inside = top == own_folder(self.setup) and rest and not {"", ".", ".."} & {*rest} and name.isprintable()
            if name in self.files or not (inside or (self.closed and name == result)):
                raise ValueError(f"{name!r} cannot be one of the run's files")
        self.files |= files


def own_folder(setup: BenchmarkSetup) -> str:
    """Where all of the run's files lie, but for its journal, result and seal."""
    return f"{setup.kind}_{setup.run_id}"


def due(files: RunFiles, tally: Tally) -> list[str]:
    """The files of a closed run, apart from its seal."""
    return sorted({files.journal, files.result, *tally.files})


class Ledger(Chain[Tally]):
    grammar = Grammar(
        {
            "start": BenchmarkSetup,
            "model_call": ModelCall,
            "item": ItemDone,
            "left_over": LeftOver,
            "fault": FaultRecord,
            "closed": Closed,
        },
        Tally,
    )
