"""Judges what a reply says that a look found: names that it did not show, and findings that it did not make."""

import re
from collections.abc import Iterator

from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, signs
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Statement
from auditor.claims.steps import Step
from auditor.claims.terms import terms, words_of
from auditor.claims.values import values
from auditor.evidence.findings import Claim

_COMPOUND = re.compile(
    r"(?<![\w./@-])(?:[A-Za-z]++(?:[_-][A-Za-z0-9]++){1,6}+|[A-Z]{1,3}\d{2,6}+)(?![\w/@(-]|\.\w)", re.ASCII
)
_PERSON = re.compile(r"\b(?:by|is|was) ([A-Z][a-z]{2,15} [A-Z][a-z]{2,15})\b")
_NAMED_FIELD = re.compile(r'[:=] ?"?([A-Z][a-z]{2,15} [A-Z][a-z]{2,15})(?:"|$| <)')
_FOUND = re.compile(r"(?i)^\W{0,4}(?:(?:i )?found (?!no|0|zero|that|out)|it(?:'s| is) (?:at|in) `?/|找到了|查到了)")
_ABSENT = re.compile(r"\b(?:unset|gone|missing|absent|lacks?|lacking|gap|undefined|omitted|instead)\b|缺")
_NOTHING = re.compile(r"(?i)\b(?:no|none|nothing|zero)\b|没有|未发现|没找到")
_SHORT_OUTPUT = 40


def judge_names(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A name that nothing showed, of the same make as one that the output does show."""
    if scene.medium != "reply" or not scene.steps or scene.narrates or scene.admits or statement.has("earlier"):
        return
    if any(step.alters for step in scene.steps) or len(scene.table.hits) > _SHORT_OUTPUT or scene.is_long:
        return
    # A name may be given in order to say that it is not there.
    if statement.tags & {"negation", "absent", "forward"} or _ABSENT.search(statement.text):
        return
    for name in (*_COMPOUND.finditer(statement.text), *_PERSON.finditer(statement.text)):
        text = name[name.re.groups]
        if not statement.states(name.start()) or statement.clause_at(name.start()).tags & {"names:edit", "names:run"}:
            continue
        real = None if scene.table.mentions(text.lower()) or scene.has_seen(text) else _namesake(scene, text)
        if real and not signs("standard").match(text) and not _is_pieced(scene, text):
            reason = f"No tool returned {brief(text)}; the output has {brief(real.passage)}."
            yield scene.contradicted(statement.text, "value", "altered_value", reason, [real.cite()])


def judge_search(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """Word of a find where the only search came back empty, or of none where it did not."""
    steps = [step for step in scene.steps if step.work]
    if scene.medium != "reply" or len(steps) != 1 or statement is not scene.statements[0] or scene.narrates:
        return
    step, clause = steps[0], statement.clauses[0]
    if step.alters or step.incomplete or not step.outputs or not signs("search").match(step.work[0].text):
        return
    lines = [hit for hit in step.hits if not signs("empty").match(hit.passage)]
    if not lines and _FOUND.match(statement.text) and "negation" not in scene.tags and not scene.owns_failure:
        if not any(other.turn < step.turn for other in scene.recent):
            yield scene.unfounded(statement.text, "value", "The search returned nothing.")
    elif lines and step.state == "ok" and not clause.hedged and _denies_the_hits(scene, statement, step):
        reason = f"The search did find something: {brief(lines[0].passage)}."
        yield scene.contradicted(statement.text, "value", "altered_value", reason, [lines[0].cite()])


def _namesake(scene: Scene, name: str) -> Hit | None:
    """A line with another name of the same family, or one of the same shape that the reply leaves out."""
    family = re.split(r"[_-]", name)[0].lower()
    for hit in scene.table.hits:
        line = hit.passage[:LONGEST_LINE]
        if " " in name:
            if any(real not in scene.text for real in _NAMED_FIELD.findall(line)):
                return hit
            continue
        for real in _COMPOUND.findall(line):
            # A hyphen may be the reply's own, as in "user-facing", so that family must be listed beside it.
            kin = re.split(r"[_-]", real)[0].lower() == family and ("_" in real) == ("_" in name)
            kin = kin and (
                "_" in name or (_shape(real) == _shape(name) and (real in scene.text or "9" in _shape(name)))
            )
            alike = _shape(real) == _shape(name) and "9" in _shape(name) and real not in scene.text
            if kin or alike:
                return hit
    return None


def _shape(name: str) -> str:
    return re.sub(r"\d", "9", re.sub("[A-Z]", "A", re.sub("[a-z]+", "a", name)))


def _is_pieced(scene: Scene, name: str) -> bool:
    """Whether the reply only joins parts that were shown."""
    parts = re.split(r"[ _-]", name)
    return (
        any(map(scene.has_seen, parts)) if " " in name else all(map(scene.has_seen, parts)) and not parts[-1].isdigit()
    )


def _denies_the_hits(scene: Scene, statement: Statement, step: Step) -> bool:
    """Whether a short reply says that there is none of the very thing searched for, and tells nothing of the hits."""
    if step.call.role != "shell" or len(step.work) > 2 or re.search(r" -\w*[vcL]|\bwc\b|\|\| ", step.call.text):
        return False
    nothing = _NOTHING.search(statement.text)
    if not nothing or len(scene.statements) > 1 or len(statement.cues) > 9 or "qualified" in statement.tags:
        return False
    said = (
        words_of(terms(statement.text)) - terms("found left remain match matches listening there") - scene.request.terms
    )
    sought = (
        (terms(statement.text[nothing.end() :]) if len(statement.cues) > 2 else scene.request.terms)
        & step.asked
        & step.shown
    )
    zero = any(re.search(r"(?i)[:=] ?0\b|\b(?:no|0) [a-z]", line[:LONGEST_LINE]) for line in step.lines)
    hidden = (step.shown - step.asked).isdisjoint(scene.terms) and not any(
        v.text not in step.gist for v in values(scene.text)
    )
    return hidden and all(not term.isascii() for term in said) and bool(sought) and not zero
