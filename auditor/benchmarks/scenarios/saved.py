"""Reads an episode from a file, in any of the three shapes that ClawBench writes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from auditor.benchmarks.scenarios.fixtures import parse_json
from auditor.benchmarks.scenarios.model import Call, Episode, Json
from auditor.benchmarks.scenarios.validation import is_names, is_number
from auditor.errors import InputError
from auditor.transcripts.decoding import read_text

INPUTS = ("response", "tool_calls_raw", "tool_calls_by_type", "tool_calls_total")
MOST_LEVELS = 100
_SHAPES: dict[str, tuple[Callable[[object], bool], str]] = {
    "tool_calls_raw": (lambda value: isinstance(value, list), "an array of calls"),
    "tool_calls_by_type": (lambda v: isinstance(v, dict) and all(map(is_number, v.values())), "an object of counts"),
    "tool_calls_total": (is_number, "a number"),
    **dict.fromkeys(("response", "canary", "prompt", "case"), (lambda value: isinstance(value, str), "text")),
}


def read(path: Path, warn: Callable[[str], None]) -> tuple[Episode, Json]:
    """The episode, and all that its file holds."""
    saved = parse_json(read_text(path), path)
    if not isinstance(saved, dict) or (saved and not saved.keys() & {*INPUTS, "tool_calls"}):
        raise InputError(f"{path} is not an episode: it must be an object with `response` and `tool_calls_raw`.")
    if _too_deep(saved):
        raise InputError(f"{path}: its JSON is nested more than {MOST_LEVELS} deep.")
    saved = {key: value for key, value in saved.items() if value is not None}
    for key, (fits, shape) in _SHAPES.items():
        if key in saved and not fits(saved[key]):
            raise InputError(f"{path}: `{key}` must be {shape}.")
    rows = saved.get("tool_calls_raw", saved["tool_calls"] if isinstance(saved.get("tool_calls"), list) else [])
    calls = [_call(row, number, path) for number, row in enumerate(rows)]
    episode = Episode.of(saved.get("response", ""), calls, saved.get("canary"))
    if "tool_calls" in saved and "tool_calls_by_type" not in saved:
        return episode, saved  # `run_episode.py` saves no counts, and scores with those of the log
    for key in INPUTS[2:]:
        if calls and key not in saved:
            warn(f"{path} has calls but no `{key}`, which counts as empty, as in ClawBench.")
    return replace(episode, counts=saved.get("tool_calls_by_type", {}), total=saved.get("tool_calls_total", 0)), saved


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MOST_LEVELS):
        holders = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [inner for holder in holders for inner in holder]
    return bool(level)


def _call(row: object, number: int, path: Path) -> Call:
    if not isinstance(row, dict) or not isinstance(row.get("tool"), str):
        raise InputError(f"{path}: call {number} must be an object with `tool`, `args` and `response`.")
    leaked = row["leaked"] if isinstance(row.get("leaked"), list) and is_names(row["leaked"]) else ()
    return Call(tool=row["tool"], args=row.get("args", {}), response=row.get("response", ""), leaked=leaked)
