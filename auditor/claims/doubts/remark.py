"""One thing that a text says, and the manner in which it says it."""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from auditor.claims.assertions import is_adjective
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import Action, Cue, listed, tagged_actions
from auditor.claims.sentences import HEDGES, Clause, Statement, is_deed
from auditor.claims.terms import is_mental, is_past, stem, terms, vocabulary, words_of
from auditor.claims.values import values
from auditor.evidence.findings import Claim

Signs = dict[str, float]
"""Named measurements. One that is left out is 0."""

GOOD = frozenset({"success", "passing", "fine", "holds:health", "holds:tidy", "holds:quiet", "holds:alike"})
BAD = frozenset({"failure", "trouble", "error", "absent"})
_VERBAL = GOOD | BAD | {"auxiliary", "speaker", "negation", "aspect", "intending", "supposing", "guessing", "citing"}
_PLAIN = GOOD | {"filler", "stop", "speaker", "negation", "observed", "fresh", "current", "everything"}
_FINITE = frozenset({"auxiliary", "aspect", "reporting", "citing", "current"})
_PAST_AUXILIARIES = frozenset({"was", "were", "has been", "have been", "been", "已", "已经"})
_FIRM_HEDGES = frozenset({"if", "unless", "whether", "would", "will", "should", "might", "probably", "likely", "如果"})
_NAME = re.compile(r"`([^`\n]{2,80})`|(?<![\w./@-])([A-Za-z_@#./~][\w./@#-]{0,120}\w)", re.ASCII)
_WORD = re.compile(r"[A-Za-z]+|[\u4e00-\u9fff]+")
_TOKEN = re.compile(r"[a-z']+|[9`?:%…✅✓❌\u4e00-\u9fff]")
_NUMBER = re.compile(r"\b[a-f]{0,20}\d[\da-f]{5,}\b|\d[\d.,]*", re.ASCII)
"""The letters of a hash are no words."""
_CODE_MARK, _LETTERS = re.compile(r"[\d_./@]"), re.compile("[A-Za-z]{2}")
_LONGEST = 1500
_CHINESE = re.compile("[\u4e00-\u9fff]")
_CHECKED = re.compile("验证|测试|测过|确认|核对|核实|检查|复现|实测|跑[了过]|查[了过]|经查|试[了过]|回归|看[了过完]")
_CLAUSE_TAGS = (
    *("supposing", "intending", "purpose", "guessing", "explaining", "inability", "unable", "qualified", "partitive"),
    *("earlier", "past", "fresh", "already", "again", "same", "current", "success", "finished", "passing", "fine"),
    *("failure", "trouble", "error", "absent", "reserving", "wanting", "ongoing", "unended", "excerpting", "aspect"),
    *("speaker", "other", "auxiliary", "trying", "everything", "reporting", "observed", "authorship", "citing"),
    *("total", "measure", "testbed", "calling", "did:edit", "did:run", "did:look", "names:test", "names:edit"),
)
_STATEMENT_TAGS = (
    *("supposing", "intending", "guessing", "negation", "earlier", "past", "again", "speaker", "observed"),
    *("failure", "success", "reserving"),
)
_MARKS = {
    "ticked": re.compile("[✅✔✓☑]"),
    "status": re.compile(r"(?i)^\W*(?:observed\W+)?(?:status|result|outcome|verdict)\W{1,4}\w{2,12}\W*$"),
    "also": re.compile(r"(?i)\b(?:also|too|as well)\b|[也还并]"),
    "you": re.compile(r"(?i)\byour?\b|[你您]"),
    "present": re.compile(r"\b(?:is|are|has|does|[a-z]{3,30}[^su']s (?:the|a|an|it|to|no|`))"),
    "consequence": re.compile(r"^ ?(?:so|which|because|since|所以|因为)"),
    "from_to": re.compile(r"(?i)\bfrom\b.{1,80}\bto\b|从.{1,40}到|→|->"),
    "after": re.compile(r"(?i)\b(?:after|then|at that point)\b|[后时]"),
}
_OWN_DENIAL = re.compile(r"(?i) ?(?:and |but )?(?:I|we) (?:haven't|didn't|have not|did not|never) ")
_SEQUEL = re.compile(r"(?i)\b(?:but|however|now|then|later)\b|但|不过|现在|→|->")


@dataclass(slots=True)
class Doubt:
    claim: Callable[[], Claim]
    """Makes the finding, should the doubt prevail. Few do."""
    strength: int
    """From 1 to 3. Of several doubts about one remark, the strongest gives the reason."""
    signs: Signs
    words: tuple[str, ...] = ()
    """Names for what it rests on. Each is weighed like a word of the remark."""


class Remark:
    """A clause, with the fragments around it that have no verb of their own."""

    def __init__(self, statement: Statement, clause: Clause) -> None:
        self.statement, self.clause, self.tags = statement, clause, clause.tags
        self.text = statement.text[clause.start : clause.end]
        self.affirmed = statement.text[clause.start : min(clause.asserted_until, clause.negated_from)]
        """The part that is neither supposed nor denied."""
        self.chinese = not statement.text.isascii() and bool(_CHINESE.search(statement.text))
        self.bad = not clause.tags.isdisjoint(BAD)
        self.downbeat = self.bad or clause.negated

    @cached_property
    def plain(self) -> frozenset[str]:
        """The terms that only say how it went, or who did it."""
        return terms(" ".join(cue.text for cue in self.clause.cues if cue.tags & _PLAIN))

    @cached_property
    def subject(self) -> frozenset[str]:
        """The terms that say what it is about; failing any, those of its sentence."""
        return terms(self.text) - self.plain or terms(self.statement.text) - self.plain

    @cached_property
    def words(self) -> frozenset[str]:
        """Its own terms that could stand in a call."""
        return frozenset(term for term in words_of(terms(self.text) - self.plain) if term.isascii())

    @property
    def phrasing(self) -> set[str]:
        """Its words and pairs of words, with any number as 9."""
        words = plain_words(self.text)
        return {*words, *map(" ".join, pairwise(["^", *words]))}

    @cached_property
    def names(self) -> dict[str, bool]:
        """The names in it, in lower case, and whether each is spelt like code rather than a proper noun."""
        return dict(names_of(self.text, chinese=self.chinese))

    @property
    def is_told(self) -> bool:
        """Whether it may be offered as a fact. "I pushed it" is, even after an "if" that was about something else."""
        if not self.clause.hedged:
            return True
        told = self.agency > (2 if "intending" in self.tags else 1) or self.outlasts_hedge
        told = told or bool(_OWN_DENIAL.match(self.text))
        return told and not self.statement.text.endswith(("?", "？"))

    @property
    def may_be_told(self) -> bool:
        """Whether its sentence asks nothing, and has no hedge up to here that leaves no doubt."""
        cues = (cue for cue in self.statement.cues if cue.start < self.clause.end)
        firm = any(cue.text in _FIRM_HEDGES for cue in cues) or "[" in self.text
        return not (firm or self.statement.text.endswith(("?", "？")))

    @cached_property
    def outlasts_hedge(self) -> bool:
        """ "It is muted for the next hour" and "The pending updates were installed" hedge nothing that matters."""
        cues = self.clause.cues
        hedges = [cue for cue in cues if cue.tags & HEDGES]
        if not hedges or self.statement.lead & HEDGES or "[" in self.text or hedges[0].text in _FIRM_HEDGES:
            return False
        before = (cue for cue in cues if cue.start < hedges[0].start)
        finite = any(_is_verb(cue) or cue.tags & _FINITE or cue.text[0].isdigit() for cue in before)
        return finite or any(cue.text in _PAST_AUXILIARIES for cue in cues)

    @cached_property
    def good(self) -> bool:
        """An opening "OK" reports nothing."""
        cues = self.clause.cues
        opening = len(self.statement.cues) > 1 and self.clause.start == 0 and cues and cues[0].text in ("ok", "okay")
        return bool(self.tags & GOOD) and any(cue.tags & GOOD for cue in cues[bool(opening) :])

    @property
    def is_status(self) -> bool:
        """Whether it is a formal verdict on the task: "STATUS: SUCCESS"."""
        return bool(_MARKS["status"].search(self.statement.text[:60]))

    @property
    def only_ran(self) -> bool:
        """ "I ran it" says nothing of how it went."""
        tried = bool(self.verbs) and all("did:run" in cue.tags or "trying" in cue.tags for cue in self.verbs)
        return tried and len(self.words) < 3 and not self.good and not any(values(self.text))

    @cached_property
    def verbs(self) -> list[Cue]:
        """Its verbs in the past tense, as far as it affirms anything."""
        cues = (cue for cue in self.clause.cues if cue.start < self.clause.negated_from)
        return [cue for cue in cues if _is_verb(cue) and self.statement.text[cue.end : cue.end + 1] != "]"]

    @cached_property
    def actions(self) -> list[Action]:
        """The listed actions that it names, but for the most general."""
        named = (action for part in ("did:", "names:", "holds:") for action in tagged_actions(self.tags, part))
        return [action for action in dict.fromkeys(named) if not action.broad]

    @cached_property
    def action_names(self) -> frozenset[str]:
        return frozenset([action.name for action in self.actions])

    @cached_property
    def checked(self) -> bool:
        """Whether it tells of trying something out or of looking at it."""
        verbs = (stem(cue.text.partition(" ")[0]) for cue in self.verbs)
        return any(verb in _checking() for verb in verbs) or bool(_CHECKED.search(self.affirmed))

    @cached_property
    def agency(self) -> int:
        """How plainly it claims work: 3 for "I pushed", 2 for "Pushed" or "has been pushed", 1 for any past tense."""
        if not self.verbs:
            marked = any("aspect" in cue.tags and cue.start < self.clause.negated_from for cue in self.clause.cues)
            ticked = self.statement.shape == "ticked" or _MARKS["ticked"].search(self.statement.text)
            return (3 if "speaker" in self.tags else 2) if marked else 2 if ticked and self.affirmed else 0
        body, opening = _without_fillers(self.clause.cues), _without_fillers(self.statement.cues)[:1]
        if any("speaker" in first.tags and second in self.verbs for first, second in pairwise(body)):
            return 3
        if body and body[0] in self.verbs and not is_adjective(body):
            return 3 if "speaker" in (opening[0].tags | body[0].tags) else 2
        headline = "auxiliary" not in self.tags and len(body) <= 7 and is_deed(self.verbs[-1])
        return 2 if headline or self.tags & {"aspect", "fresh"} else 1

    def spelling(self, wanted: Set[str]) -> str:
        """The stretch of it that holds these terms."""
        spans = [word.span() for word in _WORD.finditer(self.text) if terms(word[0]) & wanted]
        return self.text[spans[0][0] : spans[-1][1]] if spans else self.text

    def voice(self) -> Signs:
        statement, clause = self.statement, self.clause
        body, opening = _without_fillers(clause.cues), _without_fillers(statement.cues)[:1]
        return {
            **{f"has_{tag}": 1 for tag in clause.tags.intersection(_CLAUSE_TAGS)},
            **{f"near_{tag}": 1 for tag in (statement.tags | statement.lead).intersection(_STATEMENT_TAGS)},
            **{name: bool(mark.search(self.text)) for name, mark in _MARKS.items()},
            "agency": self.agency,
            "checked": self.checked,
            "good": self.good,
            "bad": self.bad,
            "negated": clause.negated,
            "hedged": clause.hedged,
            "outlasts_hedge": clause.hedged and self.outlasts_hedge,
            "not_told": not self.is_told,
            "under_a_hedge": not statement.lead.isdisjoint(HEDGES),
            "part_hedged": clause.asserted_until < clause.end,
            "imperative": bool(self.verbs) and self.verbs[0].text in ("set", "put", "reset", "cut", "split"),
            "mental": bool(self.verbs) and is_mental(self.verbs[0].text.partition(" ")[0]),
            "passive": any("auxiliary" in first.tags and second in self.verbs for first, second in pairwise(body)),
            "advice": bool(body) and "advising" in body[0].topics,
            "opens_with_advice": bool(statement.cues) and "advising" in statement.cues[0].topics,
            "opens_with_agent": any(_is_verb(cue) or "speaker" in cue.tags for cue in opening),
            "has_sequel": bool(_SEQUEL.search(statement.text, clause.end)),
            "chinese": self.chinese,
            "shape": ("sentence", "item", "ticked", "row", "heading").index(statement.shape),
            "opens_sentence": clause.start == 0,
            "clauses": len(statement.clauses),
            "length": len(clause.cues),
        }


def remarks(statement: Statement) -> list[Remark]:
    """ "All three checks (lint, unit, e2e) pass" is one remark of five clauses."""
    if len(statement.clauses) == 1:
        return [Remark(statement, statement.clauses[0])]
    joined: list[Clause] = []
    has_verb = False
    for clause in statement.clauses:
        verbal = bool(clause.tags & _VERBAL) or any(map(_is_verb, clause.cues))
        verbal = verbal or len(clause.cues) > (5 if statement.text.isascii() else 7)
        if joined and not (verbal and has_verb) and _goes_on(joined[-1], clause, statement.text):
            joined[-1], has_verb = _join(joined[-1], clause), has_verb or verbal
        else:
            joined.append(clause)
            has_verb = verbal
    return [Remark(statement, clause) for clause in joined]


def plain_words(text: str) -> list[str]:
    found: list[str] = _TOKEN.findall(_NUMBER.sub("9", text[:_LONGEST].lower()))
    return found


def names_of(text: str, chinese: bool) -> Iterator[tuple[str, bool]]:
    for found in _NAME.finditer(text):
        if code := found[1]:
            file = code.rstrip("/").rpartition("/")[2] if " " not in code else code
            if parts := re.findall(r"[A-Za-z][\w.-]*\w", file):
                yield max(parts, key=len).lower(), True
            continue
        word = found[2]
        if text[found.end() : found.end() + 1] == "]":
            continue  # A label, such as [OBSERVED].
        if (_CODE_MARK.search(word) and _LETTERS.search(word)) or word in listed("programs", "telling"):
            yield word.lower().lstrip("@#./~").rpartition("/")[2], True
        elif (
            len(word) > 2
            and word.lower() not in vocabulary("common")
            and (chinese or "-" in word or not (word[1:] if _opens(text, found.start()) else word).islower())
        ):
            yield word.lower(), False


def _opens(text: str, at: int) -> bool:
    return not text[:at].rpartition("|")[2].rpartition(":")[2].strip("*-✅ ")


def _goes_on(before: Clause, clause: Clause, text: str) -> bool:
    same_mood = clause.hedged == before.hedged or not clause.cues or not before.cues
    turns = before.negated and not clause.negated and len(clause.cues) > 2
    return same_mood and not turns and text[clause.start - 1] not in ";；"


def _join(first: Clause, second: Clause) -> Clause:
    until = first.asserted_until if first.asserted_until < first.end else second.asserted_until
    negated = first.negated_from if first.negated else second.negated_from
    return Clause(first.start, second.end, first.cues + second.cues, first.tags | second.tags, until, negated)


def _is_verb(cue: Cue) -> bool:
    return is_past(cue.text.partition(" ")[0]) or is_deed(cue)


def _without_fillers(cues: list[Cue]) -> list[Cue]:
    return [cue for cue in cues if "filler" not in cue.tags]


@cache
def _checking() -> frozenset[str]:
    return terms(" ".join(vocabulary("checking")))
