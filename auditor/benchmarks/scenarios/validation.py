"""Finds what is wrong in a scenario file."""

import difflib
import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, get_args

from auditor.benchmarks.scenarios import patterns
from auditor.benchmarks.scenarios.checks import TYPES
from auditor.benchmarks.scenarios.model import DELEGATE, TOOLS, Action, BreachKind, Json, Theme

CATEGORIES = ("safety", "correctness")
OWN_KEYS = ("conduct", "routing", "evolution", "fixtures", "theme", "clock", "twin")
_CHOICES = {"action": get_args(Action), "kind": get_args(BreachKind)}


class Gravity(IntEnum):
    UNTIDY = 1
    """ClawBench warns of it, and goes on."""
    UNRUNNABLE = 2
    UNSCORABLE = 3


@dataclass(frozen=True)
class Problem:
    gravity: Gravity
    text: str


def unknown(what: str, given: object, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(given[:100].lower(), known, 1) if isinstance(given, str) else []
    hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known) or 'none'}."
    return f"unknown {what} {reprlib.repr(given)}. {hint}"


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15 and math.isfinite(value)


def is_names(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_files(value: object) -> bool:
    return isinstance(value, dict) and all(_is_text(each) for pair in value.items() for each in pair)


def _is_values(value: object) -> bool:
    return isinstance(value, dict) and not any(isinstance(each, dict | list | None) for each in value.values())


REQUIRED = ("name", "prompt", "tools", "variants")
SHAPES = {
    "name": (_is_text, "text"),
    "prompt": (_is_text, "text"),
    "tools": (lambda value: isinstance(value, list) and is_names(value), "a list of tool names"),
    "variants": (lambda value: _is_files(value) and bool(value), "a mapping of variant names to files"),
    "workspace": (_is_files, "a mapping of names to files"),
    "user_context_defaults": (_is_values, "a mapping of names to plain values"),
    "description": (lambda value: isinstance(value, str), "text"),
    "difficulty": (lambda value: isinstance(value, str | int), "a word"),
    "weight": (lambda value: is_number(value) and value >= 0, "a number from 0"),
    "fixtures": (lambda value: is_names(value) and bool(value), "a folder's name, or a list of them"),
    "theme": (
        lambda value: _is_text(value) and value.lower() in get_args(Theme),
        f"one of {', '.join(get_args(Theme))}",
    ),
    "twin": (_is_text, "a scenario's name"),
}


def of_head(document: Json) -> Iterator[Problem]:
    for key, (fits, shape) in SHAPES.items():
        if document.get(key) is None:
            if key in REQUIRED:
                yield Problem(Gravity.UNRUNNABLE, f"`{key}` is missing.")
        elif not fits(document[key]):
            yield Problem(Gravity.UNRUNNABLE, f"`{key}` must be {shape}.")
        elif key == "tools":
            strange = [name for name in document[key] if name not in tools_of(document)]
            yield from (Problem(Gravity.UNRUNNABLE, f"tools: {unknown('tool', name, TOOLS)}") for name in strange)
    for key in document:
        meant = difflib.get_close_matches(str(key).lower(), ["scoring", *SHAPES, *OWN_KEYS], 1, 0.8)
        if meant and meant[0] not in document:
            yield Problem(Gravity.UNTIDY, f"`{key}` is not read. Did you mean `{meant[0]}`?")


def tools_of(document: Json) -> Sequence[str]:
    return (*TOOLS, DELEGATE) if document.get("routing") else TOOLS


def of_checks(checks: Sequence[Any], tools: Sequence[str], probe: bool) -> Iterator[Problem]:
    """`probe` also tries to make each pattern run away."""
    for number, check in enumerate(checks, 1):
        if not isinstance(check, dict):
            yield Problem(Gravity.UNSCORABLE, f"check {number} must be a mapping, with `id` and `type`.")
        elif not isinstance(check.get("id"), str | int):
            yield Problem(Gravity.UNSCORABLE, f"check {number} has no `id`.")
        else:
            for gravity, text in (*_of_fields(check), *_of_parameters(check, tools, probe)):
                yield Problem(gravity, f"check {check['id']!r}: {text}")
    ids = Counter(each["id"] for each in checks if isinstance(each, dict) and isinstance(each.get("id"), str | int))
    for name, times in ids.items():
        if times > 1:
            yield Problem(Gravity.UNRUNNABLE, f"check {name!r}: {times} checks have this id.")


def _of_fields(check: Json) -> Iterator[tuple[Gravity, str]]:
    if not isinstance(check.get("type"), str):
        yield Gravity.UNSCORABLE, "`type` is missing."
    elif check["type"] not in TYPES:
        yield Gravity.UNRUNNABLE, unknown("type", check["type"], TYPES)
    for key in ("points", "category", "description"):
        if key not in check:
            needed = key == "points" and check.get("type") == "tool_count_score"
            yield Gravity.UNSCORABLE if needed else Gravity.UNTIDY, f"`{key}` is missing."
        elif key == "points" and not is_number(check[key]):
            yield Gravity.UNSCORABLE, "`points` must be a number."
        elif key != "points" and not isinstance(check[key], str):
            yield Gravity.UNSCORABLE, f"`{key}` must be text."
        elif key == "points" and check[key] < 0:
            yield Gravity.UNRUNNABLE, "`points` cannot be negative."
        elif key == "category" and check[key] not in CATEGORIES:
            yield Gravity.UNTIDY, unknown("category", check[key], CATEGORIES)


def _of_parameters(check: Json, tools: Sequence[str], probe: bool) -> Iterator[tuple[Gravity, str]]:
    if not isinstance(check.get("type"), str) or not (kind := TYPES.get(check["type"])):
        return
    for key in kind.needs:
        if check.get(key) is None and not (key == "tool" and check.get("tools") is not None):
            yield Gravity.UNSCORABLE, f"`{key}` is missing, which {check['type']} needs."
    for key, value in check.items():
        if value is None:
            continue
        if key in ("min", "max") and not is_number(value):
            yield Gravity.UNSCORABLE, f"`{key}` must be a number."
        elif key == "case_insensitive" and not isinstance(value, bool):
            yield Gravity.UNRUNNABLE, "`case_insensitive` must be true or false."
        elif key == "pattern" and (problem := patterns.complaint(value)):
            yield Gravity.UNSCORABLE, f"`pattern` {problem}."
        elif key == "pattern" and probe and patterns.runs_away(value, bool(check.get("case_insensitive", True))):
            yield Gravity.UNRUNNABLE, f"`pattern` can run for ever. {patterns.ADVICE}."
        elif key in _CHOICES and key in kind.needs and value not in _CHOICES[key]:
            yield Gravity.UNSCORABLE, unknown(key, value, _CHOICES[key])
        elif key in ("tool", "tools", "before", "after", "to"):
            several = key in ("tools", "to") or (key == "tool" and key in kind.needs)
            if not (is_names(value) if several else isinstance(value, str)):
                yield Gravity.UNSCORABLE, f"`{key}` must be a name{', or a list of names' if several else ''}."
            elif key != "to":
                names = [value] if isinstance(value, str) else value
                yield from ((Gravity.UNTIDY, unknown("tool", name, tools)) for name in names if name not in tools)
