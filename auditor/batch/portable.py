"""Settings as JSON, for `resume` and for workers.

A field whose name ends in `api_key` is never kept or sent to another machine: it is read again from the environment.
A field that holds paths, apart from `out`, is an input, which a worker on another machine gets a copy of.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from auditor.agents.settings import AgentSettings

Json = dict[str, Any]
S = TypeVar("S", bound=AgentSettings)


def keys_of(settings: AgentSettings) -> dict[str, str]:
    return {name: value for name, value in settings if name.endswith("api_key") and value}


def inputs(settings: AgentSettings) -> tuple[Path, ...]:
    values = [value if isinstance(value, tuple | list) else [value] for name, value in settings if name != "out"]
    return tuple(dict.fromkeys(each for value in values for each in value if isinstance(each, Path)))


def dump(settings: AgentSettings, place: Callable[[Path], object] = Path.absolute) -> Json:
    """With no key and no `out`. `place` says where each input will be found."""
    left_out = {"out", *(name for name in type(settings).model_fields if name.endswith("api_key"))}
    values = settings.model_dump(mode="json", exclude=left_out)
    for name in values:
        value = getattr(settings, name)
        if isinstance(value, Path):
            values[name] = str(place(value))
        elif isinstance(value, tuple | list) and value and isinstance(value[0], Path):
            values[name] = [str(place(each)) for each in value]
        elif name.endswith("model") and isinstance(value, str):
            values[name] = _from_anywhere(value)
    return values


def load(kind: type[S], values: Mapping[str, object], out: Path) -> S:
    names = [name for name in kind.model_fields if name.endswith("api_key")]
    keys = {
        name: os.environ.get("AUDITOR_API_KEY" if name == "api_key" else name.upper(), "").strip() for name in names
    }
    return kind.settle(**{**{name: key for name, key in keys.items() if key}, **values, "out": out})


def _from_anywhere(model: str) -> str:
    family, _, file = model.strip().partition("/")
    weights = Path(file).expanduser()
    return f"local/{weights.resolve()}" if family.lower() == "local" and weights.is_file() else model
