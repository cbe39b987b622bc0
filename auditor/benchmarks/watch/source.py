"""The slice that a run's settings name."""

import functools
from datetime import timedelta
from pathlib import Path

from auditor.benchmarks.watch import generator, reader
from auditor.benchmarks.watch.dataset import Dataset
from auditor.benchmarks.watch.replay import tick_count
from auditor.benchmarks.watch.settings import WatchSettings
from auditor.errors import InputError

MOST_TICKS = 10_000_000


def load(settings: WatchSettings) -> Dataset:
    """Read once for all the candidates of a command, and again if a file changes."""
    folder = settings.dataset.absolute() if settings.dataset else None
    states = tuple(map(_state, reader.files_of(folder))) if folder else ()
    dataset = _sliced(folder, states, settings.max_events, settings.watch_id, settings.max_watches)
    if (ticks := tick_count(dataset.events, timedelta(minutes=settings.poll_minutes))) > MOST_TICKS:
        first, last = (
            f"{each.event_id} of {each.timestamp:%Y-%m-%d}" for each in (dataset.events[0], dataset.events[-1])
        )
        raise InputError(
            f"from {first} to {last} there are {ticks:,} ticks, and the limit is {MOST_TICKS:,}. "
            "Check those dates, or raise --poll-minutes."
        )
    return dataset


def _state(path: Path) -> object:
    try:
        found = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    return path, found.st_ino, found.st_size, found.st_ctime_ns


@functools.lru_cache(maxsize=1)
def _sliced(
    folder: Path | None, _states: object, max_events: int | None, watch_ids: tuple[str, ...], max_watches: int | None
) -> Dataset:
    whole = reader.read(folder) if folder else generator.generate(*generator.SIZES["mini"])
    return whole.sliced(max_events, watch_ids, max_watches)
