"""A candidate of the user's: a class in a Python file, with the methods of WatchBench's adapters."""

import contextlib
import functools
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from auditor.benchmarks.item import Item
from auditor.benchmarks.watch import asking
from auditor.benchmarks.watch.dataset import Dataset, Email, Wake, identifier, words
from auditor.benchmarks.watch.entrant import Entrant, Harvest, Step
from auditor.benchmarks.watch.inbox import Cost
from auditor.benchmarks.watch.replay import Candidate, replay
from auditor.benchmarks.watch.settings import CANDIDATES, WatchSettings
from auditor.errors import AuditorError, InputError
from auditor.evidence.datafile import first_complaint

MOST_ERRORS = 100


class PluginFailed(InputError):
    """The user's code raised an error."""


class Plugin(Entrant):
    """It hands its wakes over only at the end, so the whole replay is one step."""

    steps = ("replay",)
    own_clock = True

    def __init__(self, settings: WatchSettings, dataset: Dataset, seed: int) -> None:
        super().__init__(settings, dataset, seed)
        assert settings.plugin is not None
        self._file = settings.plugin.absolute()
        self._kind = _load(self._file, settings.candidate)
        name = getattr(self._kind, "name", None)
        self.name = name.strip() if isinstance(name, str) and name.strip() else settings.candidate
        if self.name.lower() in CANDIDATES:
            raise InputError(f"{self._file}: {self.name} is a built-in candidate. Give yours another `name`.")
        self.needs = "model" if getattr(self._kind, "uses_model", False) else "nothing"

    def do(self, item: Item[Step]) -> Harvest:
        more = {"ask": functools.partial(asking.ask, item.endpoint())} if self.needs == "model" else {}
        with contextlib.redirect_stdout(sys.stderr):  # stdout is for the result
            guarded = _Guarded(self._file, self._kind, more)
            wakes, cost = replay(guarded, self.dataset, self.interval)
        try:
            cost = TypeAdapter(Cost).validate_python(vars(cost))
        except ValidationError as error:
            raise InputError(f"{self._file} left the ledger unusable: {first_complaint(error)}.") from error
        errors = guarded.errors
        if len(errors) > MOST_ERRORS:
            errors = [*errors[:MOST_ERRORS], f"{len(errors) - MOST_ERRORS:,} more errors are not listed"]
        return Harvest(wakes, cost, errors)


class _Guarded(Candidate):
    """An error in `on_event` or `on_tick` costs that call. One in `setup` or `flush` halts the run."""

    def __init__(self, file: Path, kind: Callable[[], Any], more: Mapping[str, object]) -> None:
        self._file, self._more = file, more
        self.errors: list[str] = []
        with _blamed_on(file):
            self._theirs = kind()

    def _call(self, method: str, *arguments: object, **named: object) -> Any:
        if not hasattr(self._theirs, method):
            return None
        with _blamed_on(self._file):
            return getattr(self._theirs, method)(*arguments, **named)

    def _try(self, method: str, *arguments: object) -> None:
        try:
            self._call(method, *arguments)
        except PluginFailed as error:
            self.errors.append(words(str(error)))

    def setup(self, **given: Any) -> None:
        self._call("setup", **given, **self._more)

    def on_event(self, event: Email) -> None:
        self._try("on_event", event)

    def on_tick(self) -> None:
        self._try("on_tick")

    def flush(self) -> list[Wake]:
        wakes, given = [], self._call("flush")
        if not isinstance(given, list | tuple | Iterator):
            raise InputError(f"{self._file}: flush must return a list of wakes, not {type(given).__name__}.")
        with _blamed_on(self._file):
            for number, each in enumerate(given, 1):
                if wake := _wake(each):
                    wakes.append(wake)
                else:
                    self.errors.append(f"wake {number} needs a watch_id, an event_id and a wake_time with a zone")
        return wakes

    def teardown(self) -> None:
        self._try("teardown")


def _wake(given: object) -> Wake | None:
    """From a dictionary, or from an object such as WatchBench's own."""
    watch, event, time, reason = (
        given.get(name) if isinstance(given, Mapping) else getattr(given, name, None) for name in Wake._fields
    )
    with contextlib.suppress(ValueError):
        time = datetime.fromisoformat(time) if isinstance(time, str) else time
    watch_id, event_id = identifier(watch), identifier(event)
    if watch_id and event_id and isinstance(time, datetime) and time.utcoffset() is not None:
        return Wake(watch_id, event_id, time, words(reason))
    return None


def _load(file: Path, name: str) -> Any:
    spec = importlib.util.spec_from_file_location(f"watch_candidate_{file.stem}", file)
    if not (file.is_file() and spec and spec.loader):
        raise InputError(f"there is no file {file}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # for the modules beside it; last, so that they hide none of ours
    with _blamed_on(file), contextlib.redirect_stdout(sys.stderr):
        spec.loader.exec_module(module)
    kind = getattr(module, name, None)
    if not (isinstance(kind, type) and hasattr(kind, "flush")):
        raise InputError(f"{file} has no class {name} with a method flush.")
    return kind


@contextlib.contextmanager
def _blamed_on(file: Path) -> Iterator[None]:
    try:
        yield
    except AuditorError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = f"{file.name}, line {lines[-1]}" if lines else file.name
        raise PluginFailed(f"{place}: {type(error).__name__}: {error}") from error
