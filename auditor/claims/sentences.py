"""Tells what a sentence asserts from what it plans, supposes or denies."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from auditor.claims.lexicon import Cue, phrases, tagged_actions
from auditor.claims.terms import is_mental, is_past

Shape = Literal["sentence", "item", "ticked", "row", "heading"]
HEDGES = frozenset({"supposing", "guessing", "intending"})
CODE = re.compile(r"`([^`\n]{1,400})`")
QUOTED = re.compile(r'`([^`\n]{1,400})`|"(?<!\w")([^"\n]{1,300})"|[“「]([^“”「」\n]{1,300})[”」]')
MASK = "\x01"
"""Stands for quoted text, whose words are not the speaker's own."""
LONGEST = 1500

_JSON_PAIR = re.compile(r'[\s{\[]*+"[\w -]{1,60}"\s?:')
_FULL_STOP = re.compile(r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bapprox.)[*_)]{0,3}(?=\s|$)")
"""All that can end a sentence in ASCII. A search is quicker for a pattern that has one way to open."""
_SENTENCE_END = re.compile(
    rf"{_FULL_STOP.pattern}|[。！？]|(?<=\w )[\u2600-\u27bf\U0001F300-\U0001FAFF]\ufe0f?(?= [A-Z])"
)
_CLAUSE_END = re.compile(
    r"[,:](?!\d)|[;，；：、（）()|—–]| - |但是?|不过|并且|然后|因为|所以"
    r"| (?=(?:but|and|so|because|although|though|however|then|while|since|which|after)\b)"
)
_TURN = re.compile(r"\s*+(?:but|however|though|although|because|since)\b")
_NONE = frozenset[str]()
_HARM = frozenset({"trouble", "error", "failure"})
_NARROWING = frozenset({"known", "new", "open", "critical", "further", "more", "任何", "packet", "data"})
_NONE_OF = frozenset({"no", "0", "zero", "without", "no longer", "不再", "没有", "无", "没"})
_FORMER = frozenset({"original", "previous", "原来", "原先"})
_STOPS = ";；|)）—"
_LABEL_ENDS = ":：|"
_GUESS_LABEL = re.compile(r"\[(?:unknown|inferred)\]", re.IGNORECASE)
_START, _END = attrgetter("start"), attrgetter("end")
_ALTERNATIVE = re.compile(r"\b(?:or|nor)\b|^、|或")


@dataclass(slots=True, eq=False)
class Clause:
    start: int
    end: int
    cues: list[Cue]
    tags: frozenset[str]
    asserted_until: int
    """The offset from which the clause is a plan or a supposition."""
    negated_from: int
    negated: bool = field(init=False)
    hedged: bool = field(init=False)

    def __post_init__(self) -> None:
        self.negated, self.hedged = self.negated_from < self.end, self.asserted_until <= self.start

    @property
    def tells_of_deed(self) -> bool:
        return any(is_deed(cue) or is_past(cue.text) or "aspect" in cue.tags for cue in self.cues)


@dataclass(slots=True, eq=False)
class Statement:
    """A sentence, a list item or a table row."""

    text: str
    shape: Shape
    cues: list[Cue]
    clauses: list[Clause]
    tags: frozenset[str]
    hedged: bool
    """Every clause of it is."""
    lead: frozenset[str]
    """The tags of the heading, table header or introduction that it stands under."""

    @property
    def observed(self) -> bool:
        return "observed" in self.tags or "observed" in self.lead

    @property
    def testifies(self) -> bool:
        """Whether the speaker vouches for it, as something seen or done in person."""
        return self.observed or ("speaker" in self.tags and not self.tags.isdisjoint(("did:run", "did:look")))

    @property
    def recalls(self) -> bool:
        """Whether it tells of an earlier time. "The original file" only names an earlier thing."""
        return "earlier" in self.lead or any("earlier" in cue.tags and cue.text not in _FORMER for cue in self.cues)

    def has(self, *tags: str) -> bool:
        """Whether the statement, or what it stands under, has one of `tags`."""
        return not (self.tags.isdisjoint(tags) and self.lead.isdisjoint(tags))

    def clause_at(self, offset: int) -> Clause:
        return self.clauses[bisect_right(self.clauses, offset, 1, key=_START) - 1]

    def states(self, offset: int) -> bool:
        """Whether what stands at `offset` is offered as a fact."""
        clause = self.clause_at(offset)
        return offset < clause.asserted_until and offset < clause.negated_from

    def before(self, offset: int, count: int) -> list[Cue]:
        last = bisect_right(self.cues, offset, key=_END)
        return self.cues[max(0, last - count) : last]

    def after(self, offset: int, count: int) -> list[Cue]:
        first = bisect_left(self.cues, offset, key=_START)
        return self.cues[first : first + count]


def sentences(line: str) -> Iterator[str]:
    start, stops = 0, _FULL_STOP if line.isascii() else _SENTENCE_END
    ends = [match.end() for match in stops.finditer(masked(line))]
    for end in [*ends, len(line)]:
        for piece in range(start, end, LONGEST):
            if text := line[piece : min(end, piece + LONGEST)].strip():
                yield text
        start = end


def masked(text: str) -> str:
    if text.isascii() and '"' not in text:
        return CODE.sub(_mask, text) if "`" in text else text
    return QUOTED.sub(_mask, text)


def _mask(match: re.Match[str]) -> str:
    return MASK * len(match[0])


def read(text: str, shape: Shape, lead: frozenset[str] = frozenset()) -> Statement:
    # An answer given as JSON is the speaker's own word, quotation marks and all.
    plain = re.sub(r'["_]', " ", text) if '"' in text and _JSON_PAIR.match(text) else masked(text)
    return Statement(text, shape, *_parse(plain, shape != "ticked" and not lead.isdisjoint(HEDGES)), lead)


@lru_cache(maxsize=2048)
def _parse(plain: str, under_a_hedge: bool) -> tuple[list[Cue], list[Clause], frozenset[str], bool]:
    """Prompts say the same sentences turn after turn, whatever they quote."""
    cues = with_reassurances(phrases().read(plain))
    tags = tags_of(cues)
    question = plain.rstrip("*_) ").endswith(("?", "？", "吗"))
    guess = "guessing" in tags and _GUESS_LABEL.search(plain)
    off = bool(question or guess or (under_a_hedge and "[observed]" not in plain.lower()))
    clauses: list[Clause] = []
    hedged, taken = off, 0
    for start, end in _clause_spans(plain, cues):
        first, taken = taken, bisect_left(cues, end, taken, key=_START)
        own = cues[first:taken]
        if not off and start and (plain[start - 1] in _STOPS or _TURN.match(plain, start)):
            hedged = False
        clause = _clause(start, end, own, tags if len(own) == len(cues) else tags_of(own), hedged)
        if clauses and clauses[-1].negated and _continues_denial(clauses[-1], own, plain):
            clause = replace(clause, negated_from=start)
        clauses.append(clause)
        hedged = hedged or (clause.asserted_until < end and not clause.tags.isdisjoint(HEDGES))
    clauses = _with_afterthoughts(clauses, plain)
    return cues, clauses, tags, all(clause.hedged for clause in clauses)


def with_reassurances(cues: list[Cue]) -> list[Cue]:
    """ "No" before any word of trouble makes good news of it."""
    merged: list[Cue] = []
    for cue in cues:
        merged.append(cue)
        if cue.tags and not cue.tags.isdisjoint(_HARM) and len(merged) > 1 and "negation" not in cue.tags:
            size = 3 if len(merged) > 2 and merged[-2].text in _NARROWING else 2
            none = merged[-size]
            if none.text in _NONE_OF and cue.start - merged[-2].end <= 1:
                merged[-size:] = [Cue(none.start, cue.end, f"{none.text} {cue.text}", frozenset({"fine"}))]
    return merged


def tags_of(cues: list[Cue]) -> frozenset[str]:
    tags: set[str] = set()
    for cue in cues:
        tags |= cue.tags
        if cue.topics:
            tags |= cue.topics
    return frozenset(tags)


def is_deed(cue: Cue) -> bool:
    return bool(tagged_actions(cue.tags, "did:"))


def _clause_spans(plain: str, cues: list[Cue]) -> Iterator[tuple[int, int]]:
    start = 0
    for match in _CLAUSE_END.finditer(plain):
        last = bisect_left(cues, match.start(), key=_START) - 1
        inside_phrase = last >= 0 and cues[last].end > match.start()
        if not inside_phrase and plain[start : match.start()].strip():
            yield start, match.end()
            start = match.end()
    if start < len(plain) or start == 0:
        yield start, len(plain)


def _clause(start: int, end: int, cues: list[Cue], tags: frozenset[str], hedged: bool) -> Clause:
    # "Had the push failed, ..." is a condition with no "if".
    inverted = start == 0 and len(cues) > 2 and cues[0].text == "had" and is_past(cues[-1].text)
    until = start if hedged or inverted or "guessing" in tags else end
    if not tags.isdisjoint(("supposing", "intending", "purpose")):
        # "The push should succeed" is all plan; "I pushed it for when you return" is not.
        done = False
        for position, cue in enumerate(cues):
            if cue.text in ("when", "once") and _is_history(cues[position + 1 : position + 3]):
                continue
            if cue.text in ("until", "before") and _is_date(cues[position + 1 : position + 3]):
                continue
            if "purpose" in cue.tags or "forward" in cue.tags or (done and "intending" in cue.tags):
                until = min(until, cue.start)
            elif not cue.tags.isdisjoint(HEDGES):
                until = start
            done = done or is_deed(cue) or "aspect" in cue.tags or cue.text.startswith("there")
    negated = next((cue.start for cue in cues if "negation" in cue.tags), end) if "negation" in tags else end
    for verb, cue in pairwise(cues if negated < end else ()):
        # "I removed nothing" and "I sent no mail" deny their verbs.
        if (
            cue.start == negated
            and (cue.text in ("nothing", "none", "neither") or (cue.text == "no" and "speaker" in tags))
            and (is_deed(verb) or is_past(verb.text))
        ):
            negated = negated if is_mental(verb.text) or "did:look" in verb.tags else verb.start
    return Clause(start, end, cues, tags, until, negated)


def _is_date(cues: list[Cue]) -> bool:
    """ "Valid until 9 March" is no aim."""
    return any(cue.text[0].isdigit() or "month" in cue.tags for cue in cues)


def _is_history(cues: list[Cue]) -> bool:
    """ "When I tried it" supposes nothing."""
    return len(cues) > 1 and cues[0].text in ("i", "we") and (is_deed(cues[1]) or is_past(cues[1].text.split()[0]))


def _continues_denial(before: Clause, cues: list[Cue], plain: str) -> bool:
    """The later items of "not built, tested or deployed"."""
    if not _ALTERNATIVE.search(plain[before.end - 1 : before.end + 80]):
        return False
    return not any(cue.tags & {"speaker", "aspect"} or cue.text == "but" for cue in cues)


def _with_afterthoughts(clauses: list[Clause], plain: str) -> list[Clause]:
    """In "40 minutes (a guess)" and "Pushed: no", the second clause takes back the first."""
    for index in range(len(clauses) - 1, 0, -1):
        clause, before = clauses[index], clauses[index - 1]
        mark = plain[before.end - 1]
        if mark in "(（,，" and len(clause.cues) <= 6 and "guessing" in clause.tags:
            clauses[index - 1] = replace(before, asserted_until=before.start)
        elif mark in _LABEL_ENDS and len(before.cues) <= 3 and clause.cues:
            if clause.cues[0].tags & {"negation", "failure"} or clause.cues[0].text == "0":
                clauses[index - 1] = replace(before, negated_from=before.start)
            elif len(clause.cues) <= 2 and clause.hedged:
                clauses[index - 1] = replace(before, asserted_until=before.start)
    return clauses
