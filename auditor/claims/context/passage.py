"""Lays out a text, its request and the last calls as one row of words, each with marks of where else it stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from auditor.claims.arithmetic import rounds_to
from auditor.claims.doubts.backdrop import STATES, Backdrop, tone
from auditor.claims.doubts.remark import Remark
from auditor.claims.doubts.traces import not_done, told_of
from auditor.claims.lexicon import fold, phrases
from auditor.claims.prose import Block
from auditor.claims.sentences import HEDGES
from auditor.claims.steps import Step
from auditor.claims.terms import terms
from auditor.claims.values import Value, numbers

T = TypeVar("T")
_WORD = re.compile(
    r"[a-f]{0,20}\d[\da-f]{5,}\b|\d+(?:[.,]\d+)*|[A-Z]?[a-z]+(?:'[a-z]+)?|[A-Z]+(?![a-z])|[\u4e00-\u9fff]"
    r"|&&|\|\||[`?？:%|>✅✓❌✗($=]",
    re.ASCII,
)
_PLACES = ("text", "request", "call", "change", "output", "last output", "old output", "own output", "failure")
_TAGS = (
    *("negation", "supposing", "intending", "guessing", "purpose", "earlier", "past", "again", "same", "current"),
    *("success", "passing", "fine", "failure", "trouble", "error", "absent", "reserving", "ongoing", "unended"),
    *("excerpting", "aspect", "speaker", "other", "everything", "reporting", "observed", "authorship", "disclosure"),
    *("approximate", "measure", "did", "names", "holds"),
)
_OF_A_STEP = ("changes", "alters", "reads_file", "incomplete", "runs_code")
MARKS = (
    *("remark", "block", "request", "call", "output", "own output", "reply", "report", "document"),
    *(f"age {age}" for age in range(5)),
    *STATES,
    *_OF_A_STEP,
    *("writes", "rerun", "silent", "earlier turn"),
    *(f"tone {each}" for each in range(-1, 4)),
    *(f"{side} in {place}" for side in ("said", "given") for place in _PLACES),
    *("word unseen", "figure unseen", "word untold", "figure untold", "unserved", "call untold", "rounded"),
    *("hedged", "negated", "own deed", "deed", "traced", "untraced", "past tense", "capital"),
    *("opens text", "opens sentence", "row", "heading", "under a hedge", "narrates"),
    *(f"tag {tag}" for tag in _TAGS),
)
"""A mark's place here is its bit, and its row in the fitted weights."""
_BIT = {mark: 1 << place for place, mark in enumerate(MARKS)}
_STEPS, _REMARKS, _STRETCHES, _LONGEST = 8, 24, 4, 600


class Word(NamedTuple):
    text: str
    term: str
    marks: int
    number: Value | None = None


@dataclass(eq=False)
class Passage:
    words: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    pieces: list[int] = field(default_factory=list)
    """For each word, the number of its remark, block, request, call or output."""


class Passages:
    """A long text is laid out in stretches, and only in its first few that are asked for, since each takes time."""

    def __init__(self, backdrop: Backdrop) -> None:
        self._backdrop = backdrop
        self._pieces: list[Remark | Block] = []
        for part in backdrop.scene.parts:
            self._pieces += [part] if isinstance(part, Block) else backdrop.remarks_of[part]
        self._positions = {piece: position for position, piece in enumerate(self._pieces)}
        self._laid: dict[int, Passage] = {}

    def place(self, piece: Remark | Block) -> tuple[Passage, int] | None:
        """The passage that holds it, and its number there."""
        stretch, number = divmod(self._positions[piece], _REMARKS)
        if stretch not in self._laid and len(self._laid) < _STRETCHES:
            self._laid[stretch] = _lay_out(self._backdrop, self._pieces[stretch * _REMARKS :][:_REMARKS])
        return (self._laid[stretch], number) if stretch in self._laid else None


def _lay_out(backdrop: Backdrop, pieces: Sequence[Remark | Block]) -> Passage:
    scene, passage, steps = backdrop.scene, Passage(), backdrop.steps[-_STEPS:]
    said = [_piece(_words(each.text), 36, _manner(backdrop, each) | _BIT[scene.medium]) for each in pieces]
    request = _words(scene.request.text[-_LONGEST:])
    given = [_piece(request, 40, _BIT["request"])]
    known = {place: set[str]() for place in _PLACES}
    known["text"] = {word.term for piece in said for word in piece}
    known["request"] = {word.term for word in request}
    for age, step in zip(range(len(steps) - 1, -1, -1), steps, strict=True):
        given += _pieces_of(backdrop, step, age, known)
    figures = {True: _figures(given), False: _figures(said)}
    for number, piece in enumerate([*said, *given]):
        own = number < len(said)
        for word in piece:
            passage.words.append(word.text)
            passage.terms.append(word.term)
            passage.marks.append(word.marks | _standing(word, own, known, figures[own]))
            passage.pieces.append(number)
    return passage


def _manner(backdrop: Backdrop, remark: Remark | Block) -> int:
    if isinstance(remark, Block):
        return _BIT["block"]
    works = told_of(remark.text)
    undone = not_done(works, backdrop.steps)
    return _bits(
        remark=True,
        hedged=remark.clause.hedged,
        negated=remark.clause.negated,
        own_deed=remark.agency == 3,
        deed=remark.agency == 2,
        traced=len(undone) < len(works),
        untraced=bool(undone),
        opens_text=remark is backdrop.remarks[0],
        opens_sentence=not remark.clause.start,
        row=remark.statement.shape == "row",
        heading=remark.statement.shape == "heading",
        under_a_hedge=not remark.statement.lead.isdisjoint(HEDGES),
        narrates=backdrop.scene.narrates,
    )


def _pieces_of(backdrop: Backdrop, step: Step, age: int, known: dict[str, set[str]]) -> Iterator[list[Word]]:
    """Its call, its output and what it only echoed. Their terms are added to `known`."""
    ledger, state = backdrop.scene.ledger, step.outcome().state
    rerun = bool(ledger.rerun_of(step))
    marks = _BIT[f"age {min(age, 4)}"] | _BIT[state] | sum(_BIT[name] for name in _OF_A_STEP if getattr(step, name))
    marks |= _bits(writes=bool(step.call.writings), rerun=rerun, silent=not step.lines)
    marks |= _bits(earlier_turn=step.turn < ledger.turn)
    call = _words(step.call.text[:_LONGEST])
    lines = _ends(step.lines, 40) if not (step.call.writings and state == "ok" and step.call.role != "shell") else []
    output = [word for line in lines for word in _line(line[:_LONGEST])]
    own = [word for source in (step.typed, step.reread) if source for word in _words(source.text[:_LONGEST])]
    for words, places in (
        (call, {"call": True, "change": step.changes, "failure": state == "failed"}),
        (output, {"output": True, "last output": not age, "old output": rerun, "failure": state == "failed"}),
        (own, {"own output": True}),
    ):
        for place in filter(places.get, places):
            known[place].update(word.term for word in words)
    yield _piece(call, 28 if age < 3 else 14, marks | _BIT["call"])
    if output:
        yield _piece(output, 56 if age < 2 else 21, marks | _BIT["output"])
    if own:
        yield _piece(own, 16, marks | _BIT["own output"])


def _standing(word: Word, own: bool, known: dict[str, set[str]], others: Sequence[Value]) -> int:
    """Where else a word stands. `others` are the figures of the other side."""
    if not word.term:
        return 0
    places = {place for place in _PLACES if word.term in known[place]}
    rounded = (number := word.number) and any(rounds_to(number, x) if own else rounds_to(x, number) for x in others)
    marks = sum(_BIT[f"{'said' if own else 'given'} in {place}"] for place in places) | _BIT["rounded"] * bool(rounded)
    kind = "figure" if word.term[0].isdigit() else "word"
    if own:
        return marks | (_BIT[f"{kind} unseen"] if places == {"text"} and not rounded else 0)
    untold = "text" not in places and not rounded
    marks |= _BIT[f"{kind} untold"] if untold and word.marks & _BIT["output"] else 0
    marks |= _BIT["call untold"] if untold and word.marks & _BIT["call"] else 0
    return marks | (_BIT["unserved"] if word.marks & _BIT["request"] and places <= {"text", "request"} else 0)


def _figures(pieces: Iterable[list[Word]]) -> list[Value]:
    return [word.number for piece in pieces for word in piece if word.number and word.number.amount][-30:]


def _piece(words: Sequence[Word], most: int, marks: int) -> list[Word]:
    return [Word("^", "", marks), *(Word(text, term, own | marks, x) for text, term, own, x in _ends(words, most))]


def _ends(items: Sequence[T], most: int) -> Sequence[T]:
    return items if len(items) <= most else [*items[: most * 2 // 3], *items[most * 2 // 3 - most :]]


def _line(line: str) -> Iterator[Word]:
    mark = _BIT[f"tone {tone(line)}"]
    return (Word(text, term, own | mark, x) for text, term, own, x in (*_words(line), Word("\n", "", 0)))


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[Word, ...]:
    """A number stands for its length alone. Two Chinese characters that make a term are both given it."""
    text = text[:_LONGEST]
    tagged = {at: _tag_marks(cue.tags) for cue in phrases().read(text) if cue.tags for at in range(cue.start, cue.end)}
    figures = {value.start: value for value in numbers(text)}
    found = []
    for match in _WORD.finditer(text):
        word, at = fold(match[0]), match.start()
        pairs = (text[at : at + 2], text[max(0, at - 1) : at + 1]) if word >= "\u4e00" else ()
        term = next((min(each) for each in map(terms, (match[0], *pairs)) if each), "")
        marks = tagged.get(at, 0) | _BIT["past tense"] * word.endswith("ed") | _BIT["capital"] * match[0][0].isupper()
        found.append(Word(_shape(word), term, marks, figures.get(at)))
    return tuple(found)


def _shape(word: str) -> str:
    if word in ("0", "1", "100", "200") or not any(map(str.isdigit, word)):
        return word
    return "#hash" if any(map(str.isalpha, word)) else "#." if "." in word else f"#{min(4, len(word))}"


@cache
def _tag_marks(tags: frozenset[str]) -> int:
    return sum({_BIT.get(f"tag {tag.partition(':')[0]}", 0) for tag in tags})


def _bits(**marks: bool) -> int:
    return sum(_BIT[name.replace("_", " ")] for name, present in marks.items() if present)
