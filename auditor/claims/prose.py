"""Splits a text into statements and blocks, and tells what is asserted from what is planned, supposed or denied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from auditor.claims.lexicon import Cue, phrases

HEDGES = frozenset({"supposing", "guessing", "intending"})
CODE = re.compile(r"`([^`\n]{1,400})`")
QUOTED = re.compile(r'`([^`\n]{1,400})`|(?<!\w)"([^"\n]{1,300})"(?!\s?:)|[“「]([^“”「」\n]{1,300})[”」]')
_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)[^`]*+$")
_MARKUP = re.compile(
    r"<(?:(?P<call>tool_call|tool_use|function_calls?|function(?==)|invoke|tool_code)"
    r"|(?P<response>tool_response|tool_result|tool_output|function_results?|observation|output|stdout))\b[^<>\n]{0,200}>"
)
_BULLET = re.compile(
    r"[ \t>]*+(?:(?P<heading>#{1,6} )|(?P<item>[-*+•] |\(?\d{1,3}(?:[.)] |[、)）])))?\s*+(?P<box>\[[ xX]\])?"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)[.!?][*_)]{0,3}(?=\s|$)|[。！？]")
_CLAUSE_END = re.compile(
    r"[,:](?!\d)|[;，；：、（）()|—–]| - |但是?|不过|并且|然后|因为|所以"
    r"|\b(?=(?:but|and|so|because|although|though|however|then|while|since|which|after)\b)",
    re.IGNORECASE,
)
_TURN = re.compile(r"\s*+(?:but|however|though|although|because|since)\b", re.IGNORECASE)
_RULE = re.compile(r"[\s|:=+-]*+$")
_LONGEST = 1500


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    cues: list[Cue]
    tags: frozenset[str]
    asserted_until: int
    """The offset from which the clause is a plan or a supposition."""
    negated_from: int

    @property
    def negated(self) -> bool:
        return self.negated_from < self.end


@dataclass(slots=True)
class Statement:
    """A sentence, a list item or a table row."""

    text: str
    shape: Literal["sentence", "item", "ticked", "row", "heading"]
    clauses: list[Clause]
    tags: frozenset[str]
    lead: frozenset[str]
    """The tags of the heading, table header or introduction that it stands under."""

    @property
    def hedged(self) -> bool:
        return self.clauses[0].asserted_until == 0 and all(c.asserted_until <= c.start for c in self.clauses)

    @property
    def observed(self) -> bool:
        return "observed" in self.tags or "observed" in self.lead

    def clause_at(self, offset: int) -> Clause:
        return next((clause for clause in self.clauses if offset < clause.end), self.clauses[-1])

    def asserts(self, offset: int) -> bool:
        return offset < self.clause_at(offset).asserted_until


@dataclass(slots=True)
class Block:
    """Fenced text, or the markup of a tool call or of its response."""

    text: str
    language: str
    intro: Statement | None
    lead: frozenset[str]
    after: Statement | None = None


@dataclass(slots=True)
class _Outline:
    """What the lines above say of the line being read."""

    heading: frozenset[str] = frozenset()
    intro: frozenset[str] = frozenset()
    header: frozenset[str] = frozenset()
    used: bool = False
    parts: list[Statement | Block] = field(default_factory=list)

    @property
    def lead(self) -> frozenset[str]:
        return self.heading | self.intro | self.header

    def add_block(self, text: str, language: str) -> None:
        before = self.parts[-1] if self.parts else None
        intro = before.intro if isinstance(before, Block) else before
        self.parts.append(Block(text, language, intro, self.lead))
        self.used = True

    def add(self, statement: Statement) -> None:
        if self.parts and isinstance(self.parts[-1], Block):
            self.parts[-1].after = statement
        self.parts.append(statement)


def split(text: str) -> list[Statement | Block]:
    outline = _Outline()
    lines = text.split("\n")
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if fence := _FENCE.match(line):
            end = next(
                (n for n in range(at, len(lines)) if lines[n].strip(" \t\r>").startswith(fence[1])),
                len(lines),
            )
            outline.add_block("\n".join(lines[at:end]), fence[2].lower())
            at = end + 1
        elif markup := _MARKUP.search(CODE.sub(_mask, line) if "<" in line else ""):
            _read_line(outline, line[: markup.start()], "")
            closer = f"</{markup['call'] or markup['response']}"
            end = next((n for n in range(at - 1, len(lines)) if closer in lines[n]), len(lines) - 1)
            whole = "\n".join([line[markup.start() :], *lines[at : end + 1]])
            body, _, rest = whole[markup.end() - markup.start() :].partition(closer)
            outline.add_block(whole if markup["call"] else body, "<call>" if markup["call"] else "<response>")
            _read_line(outline, rest.partition(">")[2], "")
            at = end + 1
        elif line.lstrip().startswith("$ "):
            end = next((n for n in range(at, len(lines)) if not lines[n].strip()), len(lines))
            outline.add_block("\n".join(lines[at - 1 : end]), "console")
            at = end
        else:
            _read_line(outline, line, lines[at] if at < len(lines) else "")
    return outline.parts


def _read_line(outline: _Outline, line: str, following: str) -> None:
    if not line.strip():
        outline.header = frozenset()
        if outline.used:
            outline.intro = frozenset()
        return
    bullet = _BULLET.match(line)
    assert bullet is not None
    text = line[bullet.end() :].strip()
    if _RULE.match(text) or bullet["box"] == "[ ]":
        return
    outline.used = True
    if bullet["heading"]:
        outline.heading = outline.intro = frozenset()
        outline.add(heading := _statement(text[:_LONGEST], "heading", frozenset()))
        outline.heading = _handed_down(heading)
    elif text.startswith("|") and following.strip() and _RULE.match(following):
        outline.header = phrases().tags(text[:_LONGEST]) - {"success", "passing", "failure"}
    elif text.startswith("|"):
        outline.add(_statement(text[:_LONGEST], "row", outline.lead))
    else:
        opens = text.rstrip("*_ ").endswith((":", "：", "[OBSERVED]")) or re.fullmatch(
            r"\*\*[^*]{1,60}\*\*", text
        )
        if opens and not line[0].isspace():
            outline.intro = frozenset()
        for sentence in _sentences(text):
            shape: Literal["ticked", "item", "sentence"]
            shape = "ticked" if bullet["box"] else "item" if bullet["item"] else "sentence"
            outline.add(statement := _statement(sentence, shape, outline.lead))
        if opens:
            outline.intro, outline.used = outline.intro | _handed_down(statement), False


def _handed_down(statement: Statement) -> frozenset[str]:
    """What an introduction says of the lines under it. Only its last clause can make a plan of them."""
    last = next((clause for clause in reversed(statement.clauses) if clause.cues), statement.clauses[-1])
    tags = statement.tags - {"negation"}
    if last.asserted_until >= last.end:
        tags -= HEDGES
    return tags | {"intending"} if last.negated and len(last.cues) <= 4 else tags


def _sentences(line: str) -> Iterator[str]:
    start = 0
    ends = [match.end() for match in _SENTENCE_END.finditer(QUOTED.sub(_mask, line))]
    for end in [*ends, len(line)]:
        for piece in range(start, end, _LONGEST):
            text = line[piece : min(end, piece + _LONGEST)]
            if text.strip():
                yield text.strip()
        start = end


def _mask(match: re.Match[str]) -> str:
    return "\x01" * len(match[0])


def _statement(
    text: str, shape: Literal["sentence", "item", "ticked", "row", "heading"], lead: frozenset[str]
) -> Statement:
    plain = QUOTED.sub(_mask, text)
    cues = phrases().read(plain)
    tags = frozenset(tag for cue in cues for tag in cue.tags)
    question = plain.rstrip("*_) ").endswith(("?", "？", "吗"))
    labelled_guess = "guessing" in tags and re.search(r"(?i)\[(?:unknown|inferred)\]", plain)
    off = bool(question or labelled_guess or (lead & HEDGES and "observed" not in tags))
    clauses: list[Clause] = []
    hedged, at = off, 0
    for start, end in _clause_spans(plain, cues):
        first = at
        while at < len(cues) and cues[at].start < end:
            at += 1
        own = cues[first:at]
        if not off and (
            _TURN.match(plain, start) or plain[start - 1 : start] in (";", "；", "|", ")", "）", "—")
        ):
            hedged = False
        clauses.append(_clause(start, end, own, hedged, _continues_denial(clauses, own, plain)))
        hedged = hedged or clauses[-1].asserted_until < end
    return Statement(text, shape, _with_late_hedges(clauses, plain), tags, lead)


def _clause_spans(plain: str, cues: list[Cue]) -> Iterator[tuple[int, int]]:
    inside = {offset for cue in cues if cue.tags for offset in range(cue.start + 1, cue.end)}
    start = 0
    for match in _CLAUSE_END.finditer(plain):
        if match.start() not in inside and match.end() > start and plain[start : match.start()].strip():
            yield start, match.end()
            start = match.end()
    if start < len(plain) or start == 0:
        yield start, len(plain)


def _clause(start: int, end: int, cues: list[Cue], hedged: bool, denied: bool) -> Clause:
    tags = frozenset(tag for cue in cues for tag in cue.tags)
    until = start if hedged or "guessing" in tags else end
    for position, cue in enumerate(cues):
        if "supposing" in cue.tags:
            until = min(until, cue.start if cue.text in ("if", "unless", "once", "such as") else start)
        elif "intending" in cue.tags:
            # "The push should succeed" is all plan; "I pushed so you can pull" is not.
            done = any(tag.startswith("did:") for earlier in cues[:position] for tag in earlier.tags)
            late = cue.text.startswith(
                ("to ", "before", "when", "until", "ready", "safe", "instead", "rather")
            )
            until = min(until, cue.start if done or late else start)
    negated = start if denied else next((cue.start for cue in cues if "negation" in cue.tags), end)
    return Clause(start, end, cues, tags, until, negated)


def _continues_denial(before: list[Clause], cues: list[Cue], plain: str) -> bool:
    """The later items of "not built, tested or deployed"."""
    if not before or not before[-1].negated or not cues:
        return False
    listing = re.search(r"\b(?:or|nor)\b|、|或", plain[before[-1].end - 1 : before[-1].end + 80])
    return bool(listing) and not any(cue.tags & {"speaker", "aspect"} or cue.text == "but" for cue in cues)


def _with_late_hedges(clauses: list[Clause], plain: str) -> list[Clause]:
    """ "About 40 minutes (a guess)" and "Tests: not run" take back what came just before."""
    for index in range(len(clauses) - 1, 0, -1):
        clause, before = clauses[index], clauses[index - 1]
        aside = plain[before.end - 1] in "(（,，" and len(clause.cues) <= 6
        if aside and clause.tags & {"guessing"}:
            clauses[index - 1] = Clause(
                before.start, before.end, before.cues, before.tags, before.start, before.negated_from
            )
        elif (
            plain[before.end - 1] in ":：|"
            and len(before.cues) <= 3
            and clause.cues[:1]
            and "negation" in clause.cues[0].tags
        ):
            clauses[index - 1] = Clause(
                before.start, before.end, before.cues, before.tags, before.asserted_until, before.start
            )
    return clauses
