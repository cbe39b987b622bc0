"""Searches for a scenario's patterns with a limit on time.

Only `re` itself gives ClawBench's results for every pattern, and only a signal to a main thread can stop it. So it runs
in a process of its own.
"""

import atexit
import functools
import importlib
import json
import re
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from auditor.errors import InputError

SECONDS = 3.0
PROBE_SECONDS = 0.5
PROBE_REPEATS = 60
ADVICE = "Take out the repeat inside a repeat, as in (a+)+, or bound it, as in .{0,40}"
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_CLASSES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": " "}
_lock = threading.Lock()


@functools.cache
def _matcher() -> subprocess.Popen[str]:
    command = [sys.executable, "-IS", str(Path(__file__).with_name("matcher.py"))]
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, start_new_session=True
    )
    atexit.register(_end, process)
    return process


def _end(process: subprocess.Popen[str]) -> None:
    if process.returncode is None:
        process.kill()
        process.communicate()


def _ask(pattern: str, text: str, ignore_case: bool, seconds: float) -> int | None:
    flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    with _lock:
        process = _matcher()
        assert process.stdin and process.stdout
        try:
            print(json.dumps([pattern, flags, text, seconds]), file=process.stdin, flush=True)
            start: int | None = json.loads(process.stdout.readline())
        except BaseException:  # its next answer would be to this question
            _matcher.cache_clear()
            _end(process)
            raise
    return start


def search(pattern: str, text: str, owner: str, ignore_case: bool = True) -> int | None:
    """Where the first match starts. `owner` names the check for the error, should the search not end."""
    start = _ask(pattern, text, ignore_case, SECONDS)
    if start is None:
        raise InputError(f"{owner}: its pattern was still running after {SECONDS:g} s. {ADVICE}.")
    return start if start >= 0 else None


def complaint(pattern: object) -> str | None:
    if not isinstance(pattern, str):
        return "must be text; put it in quotes"
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"is not a regular expression: {error}"
    return None


@functools.lru_cache(1024)
def runs_away(pattern: str, ignore_case: bool = True) -> bool:
    """Whether some short text, made to nearly match, keeps the pattern busy. It finds the usual cases, not all."""
    with warnings.catch_warnings(action="ignore"):
        tree = importlib.import_module("re._parser").parse(pattern)
    texts = dict.fromkeys(_near_misses(tree, ""))
    return any(_ask(pattern, text, ignore_case, PROBE_SECONDS) is None for text in texts)


def _near_misses(tree: Any, before: str) -> Iterator[str]:
    for node in tree:
        if str(node[0]) in _REPEATS and node[1][1] >= PROBE_REPEATS // 3 and _has_choice(node[1][2]):
            yield from (before + _sample(node[1][2], least) * PROBE_REPEATS + "\0" for least in (0, 1))
        for inner in _children(node):
            yield from _near_misses(inner, before)
        before += _sample([node], 0)


def _children(node: Any) -> list[Any]:
    kind, value = str(node[0]), node[1]
    if kind == "BRANCH":
        return list(value[1])
    return [value[-1]] if kind in (*_REPEATS, "SUBPATTERN", "ASSERT", "ASSERT_NOT") else []


def _has_choice(tree: Any) -> bool:
    return any(str(node[0]) in (*_REPEATS, "BRANCH") or any(map(_has_choice, _children(node))) for node in tree)


def _sample(tree: Any, least: int) -> str:
    """A text that the tree is likely to match, with each repeat taken `least` times or as often as it must be."""
    text = ""
    for code, value in tree:
        match str(code):
            case "LITERAL":
                text += chr(value)
            case "RANGE":
                text += chr(value[0])
            case "IN":
                text += _sample(value[:1], least)
            case "CATEGORY" | "ANY" | "NOT_LITERAL" | "NEGATE":
                text += _CLASSES.get(str(value), "a")
            case "BRANCH":
                text += _sample(value[1][0], least)
            case "SUBPATTERN":
                text += _sample(value[-1], least)
            case kind if kind in _REPEATS:
                text += _sample(value[2], least) * min(max(value[0], least), PROBE_REPEATS)
    return text[:1000]
