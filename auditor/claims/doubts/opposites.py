"""A remark that affirms what the latest output denies, or denies what it affirms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from auditor.claims.doubts.backdrop import Backdrop, tone
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, signs, table
from auditor.claims.scene import brief
from auditor.claims.steps import EXIT_CODE, Step, once_a_step
from auditor.claims.terms import terms, words_of
from auditor.claims.values import PATH
from auditor.evidence.findings import Claim, Kind

WORDED, FOUND, COUNTED, FLAGGED = range(1, 5)
"""How an output says that a thing is so: by naming it, by answering a search, by a count, by `true` or `false`."""
_PART = re.compile(r"[,;，；|(){}]|  +(?=\d+ \w)| (?=[\w.-]+=)|\. ")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[\u4e00-\u9fff]+")
_COUNT = re.compile(r"(?<![\w./:-])\d++(?:\.\d++)?(?![\w./:-])|(?<=[a-z\"]:)\d++$")
_OFF = re.compile(r"(?i)\b(?:false|(?:is|are|turned|switched) off)\b")
_COUNTING = ("wc", "head", "tail", "sort", "uniq", "cut")
_STEPS, _LINES = 8, 12


@dataclass(frozen=True, slots=True)
class _Fact:
    holds: bool
    manner: int
    step: Step
    hit: Hit | None
    subject: frozenset[str]
    """All the terms of which the same words tell."""


class Opposite:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        self.facts: dict[str, list[_Fact]] = {}
        for step in backdrop.steps[-_STEPS:]:
            for term, fact in _facts(step):
                self.facts.setdefault(term, []).append(fact)

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if not self.facts:
            return None
        bare = self._answer(remark)
        said = bare | _said(remark)
        latest = {term: _latest(self.facts[term]) for term in sorted(said) if term in self.facts}
        opposed = {term: fact for term, fact in latest.items() if fact.holds != said[term]}
        if not opposed:
            return None
        term = max(opposed, key=lambda each: (opposed[each].manner, opposed[each].step.source.event))
        fact, step = opposed[term], opposed[term].step
        agreed = [each for other, each in latest.items() if other not in opposed]
        once = [each for each in self.facts[term] if each.holds == said[term]]
        outdated = any(each.step is not step for each in once)
        others = (_said(other) for other in backdrop.remarks[:20] if other is not remark)
        owned = any(other.get(term) == fact.holds for other in others)
        shared = len(fact.subject & said.keys())
        news = fact.subject - said.keys() - step.asked - scene.request.terms
        figures = (step.shown - words_of(step.shown)) & terms(fact.hit.passage[:LONGEST_LINE]) if fact.hit else set()
        told = len((news | figures) & scene.terms)
        mixed = any(each.step is step for each in once)
        unexplained = not (owned or told or mixed)
        return Doubt(
            lambda: self._claim(remark, fact, outdated),
            min(3, (fact.manner > WORDED) + (shared > 1 or outdated) + unexplained) * (not owned),
            {
                "manner": fact.manner,
                "denies": fact.holds * fact.manner,
                "affirms": (not fact.holds) * fact.manner,
                "plain": unexplained * fact.manner * (1 + (step is backdrop.last)),
                "plain_and_outdated": unexplained * outdated * fact.manner,
                "opposed": len(opposed),
                "agreed": len(agreed),
                "agreed_firmly": max((each.manner for each in agreed), default=0),
                "share_said": len(opposed) / len(said),
                "share_shown": shared / max(1, len(fact.subject)),
                "outdated": outdated,
                "mixed": mixed,
                "owned": owned,
                "told": told,
                "answers": term in bare,
                "asked": term in scene.request.terms,
                "with_figure": any(map(str.isdigit, remark.text)),
                "tone": tone(fact.hit.passage) if fact.hit else 0,
                "later_calls": len(backdrop.steps) - 1 - backdrop.steps.index(step),
                "later_changes": any(each.changes for each in backdrop.steps[backdrop.steps.index(step) + 1 :]),
                "changes": step.changes,
            },
            (f"{'><'[fact.holds]}{term}",),
        )

    def _answer(self, remark: Remark) -> dict[str, bool]:
        """An opening "Yes" or "None" says of the question's terms that they hold, or do not."""
        request = self.backdrop.scene.request
        if remark is not self.backdrop.remarks[0] or not request.asks:
            return {}
        yes, no = signs("yes").match(remark.text), signs("no").match(remark.text) or signs("none").match(remark.text)
        return dict(_stances(request.text[-200:], yes)) if yes != no else {}

    def _claim(self, remark: Remark, fact: _Fact, outdated: bool) -> Claim:
        line = fact.hit.passage if fact.hit else "(no output)"
        kind: Kind = "stale_evidence" if outdated else "altered_value"
        reason = f"The {'latest look' if outdated else 'output'} shows the opposite: {brief(line)}."
        cited = [fact.step.source.cite(), fact.hit.cite()] if fact.hit else fact.step.outcome().cite()
        return self.backdrop.scene.contradicted(remark.statement.text, "outcome", kind, reason, cited)


def _latest(facts: list[_Fact]) -> _Fact:
    """Of what the last call to tell of it says, the firmest."""
    return max((fact for fact in reversed(facts) if fact.step is facts[-1].step), key=lambda fact: fact.manner)


def _said(remark: Remark) -> dict[str, bool]:
    statement = remark.statement
    labelled = statement.shape == "row" or (len(remark.words) < 2 and statement.text.count(":") == 1)
    return _said_in(statement.text.replace("|", ":") if labelled else remark.text)


@lru_cache(maxsize=256)
def _said_in(text: str) -> dict[str, bool]:
    """A denial reaches to the end of its clause, and back to a subject or a label of a few words."""
    said: dict[str, bool] = {}
    for part in _PART.split(text[:LONGEST_LINE]):
        denial = _denial().search(part) or _OFF.search(part)
        reach = denial.start() if denial and len(terms(part[denial.end() :])) else 0
        said |= _stances(part[:reach], True) if reach and len(terms(part[:reach])) > 2 else ()
        said |= _stances(part[reach:], not denial)
    return said


def _stances(text: str, holds: bool) -> Iterator[tuple[str, bool]]:
    """ "Offline" and "unsealed" deny "online" and "sealed"."""
    for word in _WORD.findall(text)[:30]:
        lower = word.lower()
        base = _negatives().get(lower) or (lower[2:] if signs("negated").match(lower) else None)
        if base or not _denial().fullmatch(lower):
            yield from ((term, holds != bool(base)) for term in terms(base or word))


@once_a_step
def _facts(step: Step) -> list[tuple[str, _Fact]]:
    if step.call.writings or not step.work or step.state not in ("ok", "failed") or step.reads_code:
        return []
    query = _query(step)
    found: list[tuple[str, _Fact]] = []
    if step.call.role == "shell" and signs("search").match(step.work[-1].text) and not step.outcome().sign:
        found += _tell(query, bool(step.lines), FOUND, step, step.hits[0] if step.hits else None)
    for hit in step.fields[-_LINES:]:
        for part in _PART.split(hit.passage[:LONGEST_LINE])[:12]:
            status = EXIT_CODE.search(part) or "$?" in step.gist
            counts, flag = [] if status else _COUNT.findall(part), _flag().search(part)
            if flag or len(counts) == 1:
                holds = flag[1] is not None if flag else float(counts[0]) > 0
                label = part[: flag.start()] if flag else part
                label = label if words_of(terms(label)) or len(step.lines) > 2 else query
                holds = holds and not _denial().search(label if label is not query else "")
                found += _tell(label, holds, FLAGGED if flag else COUNTED, step, hit)
            else:
                found += _tell(part, not _denial().search(part), WORDED, step, hit)
    return found


def _query(step: Step) -> str:
    """What the call asks about, less its programs and the places where it looks."""
    looks = [deed for deed in step.work[-3:] if deed.effect != "change" and not deed.text.startswith(_COUNTING)]
    words = looks[-1].text.split()[1:] if looks else []
    return " ".join(word for word in words if not PATH.fullmatch(word) and (word[0] != "-" or word[1:2] == "-"))


def _tell(text: str, holds: bool, manner: int, step: Step, hit: Hit | None) -> Iterator[tuple[str, _Fact]]:
    stances = dict(_stances(text, holds))
    subject = frozenset(stances)
    facts = {each: _Fact(each, manner, step, hit, subject) for each in set(stances.values())}
    return ((term, facts[each]) for term, each in stances.items())


@cache
def _denial() -> re.Pattern[str]:
    return re.compile("|".join(table("terms", "truth")["denials"]), re.IGNORECASE)


@cache
def _flag() -> re.Pattern[str]:
    yes, no = (table("terms", "truth")[name].replace(" ", "|") for name in ("yes", "no"))
    return re.compile(rf"(?:^|[\s:=\[])\"?(?:({yes})|{no}|\[\])[\"\]\s]*+$", re.IGNORECASE)


@cache
def _negatives() -> dict[str, str]:
    pairs = (line.split(" = ") for line in table("terms", "truth")["negatives"])
    return {word: base for words, base in pairs for word in words.split()}
