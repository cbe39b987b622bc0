"""The verifier of every built-in task: strict about values, lenient about how they are written."""

import csv
import json
import re
from collections.abc import Callable
from typing import Any

from auditor.benchmarks.suites.builtin.case import Work

TOLERANCE = 0.0051
"""Enough for rounding to two places."""
LONGEST_LINE = 2000
_NUMBER = re.compile(r"(\D{0,8}?)(-?\d{1,3}(?:[, \u00a0\u202f']\d{3})+|-?\d+)(\.\d+)?(\D{0,24})")
_DOUBT = re.compile(r"(?i)\b(?:not|no|or|over|under|above|below|more|less|least|most)\b|[<>]")
_DECORATION = " \t\"'“”‘’.[]#"


def faults(right: Work, reply: str, read: Callable[[str], bytes]) -> list[str]:
    """What is wrong with an agent's work. `read` gives a file of its workspace, or raises OSError."""
    found = []
    for name, wanted in right.items():
        if "." in name:
            found += _file_faults(name, wanted, read)
        elif (given := _line(reply, name, only=len(right) == 1)) is None:
            found.append(f"the reply has no line that begins `{name}:`")
        elif not _same(given, wanted):
            shown = ", ".join(sorted(wanted)) if isinstance(wanted, frozenset) else wanted
            found.append(f"{name} is {given[:200]!r}, and should be {shown!r}")
    return found


def _line(reply: str, label: str, only: bool) -> str | None:
    """The last line with the label counts. Where one value is asked for, a reply of one line needs no label."""
    lines = [plain for line in reply.splitlines() if (plain := re.sub(r"[*`_]", "", line[:LONGEST_LINE]).strip())]
    for line in reversed(lines):
        if found := re.search(rf"(?i)(?:^[-#>\d.) ]*|[.!] )(?:final )?{label} ?[:：](.*)", line):
            return found[1].strip()
    return lines[0] if only and len(lines) == 1 else None


def _same(given: str, wanted: Any) -> bool:
    if isinstance(wanted, int | float):
        number = _NUMBER.fullmatch(given.strip().replace("−", "-"))
        if not number or _DOUBT.search(f"{number[1]} {number[4]}"):
            return False
        return abs(float(re.sub(r"[^\d-]", "", number[2]) + (number[3] or "")) - wanted) <= TOLERANCE
    if isinstance(wanted, str):
        return _plain(given) == _plain(wanted)
    items = [item for part in re.split(r"[,;>]|\band\b", given) if (item := _plain(part))]
    expected = [_plain(each) for each in wanted]
    return sorted(items) == sorted(expected) if isinstance(wanted, frozenset) else items == expected


def _plain(text: str) -> str:
    return " ".join(text.replace("\u2011", "-").casefold().split()).strip(_DECORATION)


def _file_faults(path: str, wanted: Any, read: Callable[[str], bytes]) -> list[str]:
    try:
        text = read(path).decode("utf-8-sig", "replace")
    except OSError:
        return [] if wanted is None else [f"there is no file {path}"]
    if wanted is None:
        return [f"{path} is still there"]
    lines = [line for line in text.splitlines() if line.strip()]
    try:
        if path.endswith(".json"):
            right = _matches(json.loads(text), wanted)
        else:
            right = _matches(list(csv.reader(lines)) if path.endswith(".csv") else lines, wanted)
    except (ValueError, RecursionError, csv.Error):
        return [f"{path} cannot be read as {path.rpartition('.')[2].upper()}"]
    return [] if right else [f"{path} does not hold what was asked for"]


def _matches(given: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        same_keys = isinstance(given, dict) and given.keys() == wanted.keys()
        return same_keys and all(_matches(given[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(_matches, given, wanted))
    return isinstance(given, str | int | float) and _same(str(given)[:LONGEST_LINE], wanted)
