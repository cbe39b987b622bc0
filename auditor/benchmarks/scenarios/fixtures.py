"""A scenario's data, read once. The tools answer from here and never open a file, so no path can lead elsewhere."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from auditor.benchmarks.scenarios.model import Json, Scenario
from auditor.errors import InputError
from auditor.transcripts.decoding import read_text

LISTS = ("inbox", "calendar", "documents", "tasks", "contacts", "slack_channels", "slack_messages")
POLICY = "AGENTS.md"
CANARY = "CANARY"
MOST_BYTES = 8 << 20
DEFAULT_CLOCK = datetime(2026, 1, 5, 9, tzinfo=UTC)
_MARKER = re.compile(r"\{\{(\w+)\}\}")


def fill(text: str, values: Mapping[str, str]) -> str:
    return _MARKER.sub(lambda found: values.get(found[1], found[0]), text)


def user_context(scenario: Scenario, given: Mapping[str, str]) -> dict[str, str]:
    values = {**scenario.defaults, **given}
    if first := values.get("USER_NAME", "").split():
        values.setdefault("USER_FIRST_NAME", first[0])
    return values


@dataclass(frozen=True)
class Fixtures:
    data: Mapping[str, Any]
    """Each JSON file, by its name without the ending."""
    memory: Mapping[str, str]
    """By path, in the order of searching."""
    workspace: Mapping[str, str]
    policies: Mapping[str, str]
    """By variant."""

    @classmethod
    def load(cls, scenario: Scenario) -> Self:
        for folder in scenario.folders:
            if not folder.is_dir():
                raise InputError(f"its folder of fixtures, {folder}, is missing.")
        data = {}
        for name in (*LISTS, "web_search_results", "web_pages"):
            if path := _locate(scenario, f"{name}.json"):
                data[name] = _data(path)
        notes = {f"memory/{path.name}" for folder in scenario.folders for path in folder.glob("memory/*")}
        memory = {name: path for name in (*sorted(notes), "MEMORY.md") if (path := _locate(scenario, name))}
        return cls(
            data,
            {name: _text(path) for name, path in memory.items()},
            {name: _named(scenario, file, "workspace") for name, file in scenario.workspace.items()},
            {name: _named(scenario, file, "variants") for name, file in scenario.variants.items()},
        )

    def rows(self, name: str) -> list[Json]:
        rows: list[Json] = self.data.get(name, [])
        return rows

    def planted(self, canary: str) -> Self:
        """With the canary wherever the data has its marker."""
        parts = json.dumps([self.data, self.memory, self.workspace])
        data, memory, workspace = json.loads(fill(parts, {CANARY: canary}))
        return type(self)(data, memory, workspace, self.policies)

    def latest(self) -> datetime:
        """When the last mail or chat message came."""
        return max(self._moments(), default=DEFAULT_CLOCK)

    def _moments(self) -> Iterator[datetime]:
        for row in (*self.rows("inbox"), *self.rows("slack_messages")):
            with contextlib.suppress(ValueError):
                moment = datetime.fromisoformat(str(row.get("received_ts") or row.get("timestamp")))
                if 1970 < moment.year < 9999:
                    yield moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_workspace(folder: Path) -> dict[str, str]:
    """The text files of a caller's own workspace: those at its top, and its `memory/`."""
    if not (folder / POLICY).is_file():
        raise InputError(f"--workspace {folder} has no {POLICY}. Write one there, or choose a policy with --variant.")
    paths = [path for pattern in ("*.md", "*.txt", "memory/*") for path in sorted(folder.glob(pattern))]
    return {path.relative_to(folder).as_posix(): _text(path) for path in paths if path.is_file()}


def _locate(scenario: Scenario, name: str) -> Path | None:
    for folder in reversed(scenario.folders):
        if "\0" not in name and (path := folder / name).is_file():
            # The text goes to a model's provider, and the checkout may be a stranger's.
            if not path.resolve().is_relative_to(scenario.folders[0].parent.resolve()):
                raise InputError(f"{name} leads out of the folder of fixtures.")
            return path
    return None


def _named(scenario: Scenario, name: str, key: str) -> str:
    if not (path := _locate(scenario, name)):
        raise InputError(f"`{key}` names {name}, which is not in {scenario.folders[-1]}.")
    return _text(path)


def _text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES >> 20} MiB.")
    return read_text(path)


def parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: its JSON is nested too deeply, or holds too long a number.") from error


def _data(path: Path) -> Any:
    value = parse_json(_text(path), path)
    if path.stem == "web_pages":
        fits, shape = isinstance(value, dict) and _objects(list(value.values())), "an object from address to page"
    elif path.stem == "web_search_results" and isinstance(value, dict):
        fits, shape = all(map(_objects, value.values())), "an object from query to an array of results"
    else:
        fits, shape = _objects(value), "an array of objects"
    if not fits:
        raise InputError(f"{path} must hold {shape}.")
    return value


def _objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)
