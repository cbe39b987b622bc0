"""The kinds of work in `deeds.toml`: which a text tells of, and which a call bears the traces of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ahocorasick_rs import AhoCorasick

from auditor.claims.lexicon import table
from auditor.claims.steps import Step, once_a_step

_INSIDE = re.compile(r"(?<=[a-z])|(?<= -)")
"""A place within a word, or within switches such as `-rm`."""
_BREAK = re.compile(r"[\ud800-\udfff\s_`\"'“”*,;，。]+|\.(?!\w)")


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    words: tuple[frozenset[str], ...]
    traces: frozenset[str]
    changes: bool

    @property
    def name(self) -> str:
        return "&".join(map(min, self.words))


class _Pieces:
    def __init__(self, pieces: set[str]) -> None:
        self._pieces = sorted(pieces)
        self._finder = AhoCorasick([piece.removeprefix("*").replace("_", " ") for piece in self._pieces])

    def found_in(self, text: str) -> frozenset[str]:
        text = f" {_BREAK.sub(' ', text.lower())} "
        matches = self._finder.find_matches_as_indexes(text, overlapping=True)
        found = ((self._pieces[number], at) for number, at, _ in matches)
        return frozenset(piece for piece, at in found if not ("a" <= piece[0] <= "z" and _INSIDE.match(text, at)))


@lru_cache(maxsize=2048)
def told_of(text: str) -> dict[Work, str]:
    """Each kind of work that a text tells of, with the word by which it does."""
    said = _words().found_in(text)
    named = ((work, piece) for piece in sorted(said) for work in _by_first_word().get(piece, ()))
    return {work: _whole_word(text, piece) for work, piece in named if not any(map(said.isdisjoint, work.words[1:]))}


def denied_in(text: str) -> dict[Work, str]:
    """The same for a denial or a question, whose verbs are not in the past tense."""
    verbs = re.findall(r"[a-z]{3,20}", text.lower())[:30]
    return told_of(" ".join([text, *(f"{verb}{end}" for verb in verbs for end in ("d", "ed", f"{verb[-1]}ed"))]))


def bears_trace(step: Step, work: Work) -> bool:
    """Whether the call or its output has a trace of it."""
    return not work.traces.isdisjoint(_in_step(step))


def does(step: Step, work: Work) -> bool:
    """Whether the call itself has a trace of it, and is of the kind that could do it."""
    return not work.traces.isdisjoint(_in_changes(step) if work.changes else _in_call(step))


def not_done(works: Iterable[Work], steps: Sequence[Step]) -> list[Work]:
    """The kinds of work that none of these calls does."""
    return [work for work in works if not any(does(step, work) for step in steps)]


def in_command(text: str) -> frozenset[str]:
    """The traces that one command has."""
    return _traces().found_in(text)


@once_a_step
def _in_step(step: Step) -> frozenset[str]:
    return _traces().found_in(step.trace)


@once_a_step
def _in_call(step: Step) -> frozenset[str]:
    return _traces().found_in(f"{step.call.keys} {step.gist}")


@once_a_step
def _in_changes(step: Step) -> frozenset[str]:
    """What a message says is not what its call does."""
    text = f"{step.call.keys} {step.gist}" if step.changes else ""
    for said in (*step.call.speech[:8], *step.call.pages[:8]):
        text = text.replace(said.lower()[:2000], " ") if said else text
    return _traces().found_in(text)


def _whole_word(text: str, piece: str) -> str:
    start = piece.strip("_").replace("_", " ")
    at = text.lower().find(start)
    return start if at < 0 else start + re.split("[^a-z]", text[at + len(start) :], maxsplit=1)[0]


@cache
def _kinds() -> list[Work]:
    entries = ((name, *line.split(" = ")) for name in ("changes", "looks") for line in table("deeds", name))
    return [
        Work(
            tuple(frozenset(each.split()) for each in words.split(" & ")), frozenset(traces.split()), name == "changes"
        )
        for name, words, traces in entries
    ]


@cache
def _by_first_word() -> dict[str, list[Work]]:
    index: dict[str, list[Work]] = {}
    for work in _kinds():
        for piece in work.words[0]:
            index.setdefault(piece, []).append(work)
    return index


@cache
def _words() -> _Pieces:
    return _Pieces({piece for work in _kinds() for pieces in work.words for piece in pieces})


@cache
def _traces() -> _Pieces:
    return _Pieces({piece for work in _kinds() for piece in work.traces})
