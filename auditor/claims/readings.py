"""Judges what a reply says of a thing's state against the latest reading of it."""

import re
from collections.abc import Iterator

from auditor.claims.arithmetic import rounds_to
from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, phrases
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Statement, is_deed
from auditor.claims.steps import Step
from auditor.claims.terms import is_past, terms, words_of
from auditor.claims.values import numbers, values
from auditor.evidence.findings import Claim

_ZERO = re.compile(r"(?i)\b(?:zero|no|none|empty|drained)\b|没有|已清空|是空的")


def judge_outdated(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A value or a word that the last run of a command replaced, given as if it still held."""
    if scene.medium == "document" or statement.has("earlier", "past"):
        return
    for step in scene.steps[-4:]:
        before = step.previous or _overlapping(scene, step)
        if not before or step.state in ("running", "unknown") or step.cut or scene.ledger.rerun_of(step):
            continue
        if (
            said := (step.previous and _old_value(scene, statement, step))
            or _old_word(scene, statement, step, before)
            or _old_verdict(scene, statement, step, before)
        ):
            reason = f"{brief(said[0])} comes from an earlier run; the latest run of that command says otherwise."
            cited = [*step.outcome().cite()[1:], said[1].cite()]
            yield scene.contradicted(statement.text, "value", "stale_evidence", reason, cited)


def _overlapping(scene: Scene, step: Step) -> Step | None:
    """An earlier look whose one command this call repeats among others."""
    texts = {deed.text for deed in step.work[:20]}
    earlier = (other for other in reversed(scene.recent[-8:]) if other.source.event < step.source.event)
    # Two calls of one tool may differ only in a flag.
    same = (
        other
        for other in earlier
        if len(other.work) == 1
        and (other.work[0].text in texts or (other.call.role == "other" and other.asked == step.asked))
    )
    return next((other for other in same if not other.alters), None)


def _old_value(scene: Scene, statement: Statement, step: Step) -> tuple[str, Hit] | None:
    if not any(values(statement.text)) and not _ZERO.search(statement.text):
        return None
    old, new = step.differences
    if not new or any(_is_given(scene, text, old) for text in new):
        return None
    if "0" in old and (none := _says_none(scene, statement, step)):
        return none, old["0"]
    later = [other for other in scene.steps if other.source.event >= step.source.event]
    elsewhere = [figure.value for other in later for figure in other.figures]
    for value in values(statement.text):
        if not statement.states(value.start) or value.text in scene.request.text:
            continue
        hit = old.get(value.digits)
        if value.shape == "number":
            if any(rounds_to(value, number) for number in elsewhere):
                continue
            if not hit and len(value.text) > 1:
                hit = next((old[x.digits] for h in old.values() for x in numbers(h.passage)
                            if x.digits in old and rounds_to(value, x)), None)  # fmt: skip
        # "Removed 12 files" gives the old count as what was dealt with.
        dealt_with = statement.clause_at(value.start).tells_of_deed and not statement.has("current", "again")
        dealt_with = dealt_with or statement.text[: value.start].lower().endswith(("the ", "those "))
        changed = any(other.changes for other in scene.steps if other is not step)
        if hit and not (changed and (dealt_with or scene.owns_failure or "0" in new)):
            return value.text, hit
    return None


def _says_none(scene: Scene, statement: Statement, step: Step) -> str | None:
    """The word by which a sentence gives the last count as zero."""
    none = _ZERO.search(statement.text)
    if not none or len(step.hits) > 3 or step is not scene.steps[-1] or step.alters:
        return None
    clause = statement.clause_at(none.start())
    if scene.owns_failure or "reserving" in scene.tags or clause.hedged or clause.tags & {"speaker", "qualified"}:
        return None
    said = words_of(terms(statement.text[clause.start : clause.end]))
    filled = clause.tells_of_deed and none[0] == "empty"
    return none[0] if said & (step.asked | step.shown | scene.request.terms) and not filled else None


def _old_word(scene: Scene, statement: Statement, step: Step, before: Step) -> tuple[str, Hit] | None:
    """Only of a short answer can we tell that one word took the place of another."""
    if len(step.hits) > 6 or len(before.hits) > 6 or step is not scene.steps[-1] or step.alters:
        return None
    old, new, told = (_words(text) for text in ("\n".join(before.lines), "\n".join(step.lines), scene.text))
    gone = old - new - scene.request.terms - frozenset[str]().union(*(other.asked for other in scene.steps))
    fresh = new - old - step.asked
    troubled = before.complains and not step.complains
    if troubled or not fresh or fresh & told or (step.shown - before.shown) & scene.terms - step.asked:
        return None
    if step.complains and scene.owns_failure and "again" not in statement.tags:
        return None
    for clause in statement.clauses:
        deed = any(
            (is_past(cue.text) or is_deed(cue) or "aspect" in cue.tags) and not _words(cue.text) & gone
            for cue in clause.cues
        )
        if clause.negated or clause.hedged or (deed and "again" not in statement.tags):
            continue
        if said := _words(statement.text[clause.start : clause.end]) & gone:
            return next(((hit.passage, hit) for hit in before.hits if said & _words(hit.passage)), None)
    return None


def _words(text: str) -> frozenset[str]:
    """Its terms, and codes in capitals that are too short to be terms."""
    return words_of(terms(text)) | frozenset(re.findall(r"(?<![A-Za-z])[A-Z]{2}(?![A-Za-z])", text[:2000]))


def _old_verdict(scene: Scene, statement: Statement, step: Step, before: Step) -> tuple[str, Hit] | None:
    """Good news, where a line of the last look has turned bad since the one before."""
    if (
        step is not scene.steps[-1]
        or step.alters
        or len(step.hits) > 12
        or scene.owns_failure
        or "negation" in scene.tags
    ):
        return None
    good = (
        cue
        for cue in statement.cues
        if cue.tags & {"passing", "fine", "holds:health", "same"} and statement.states(cue.start)
    )
    for old, new in zip(before.hits, step.hits, strict=False):
        was, now = (
            phrases().tags(hit.passage[:LONGEST_LINE].replace("false", "")) & {"negation", "failure", "trouble"}
            for hit in (old, new)
        )
        same_thing = terms(old.passage) & terms(new.passage)
        fresh = words_of(terms(new.passage) - terms(old.passage))
        if now and not was and same_thing and fresh.isdisjoint(scene.terms) and (cue := next(good, None)):
            return cue.text, old
    return None


def _is_given(scene: Scene, text: str, old: dict[str, Hit]) -> bool:
    """Whether the reply gives a new value too, exactly or in other units."""
    if text.lower() in scene.quoted_values:
        return True
    said = [number for number in scene.numbers if number.digits not in old]
    return any(rounds_to(number, real, loosely=True) for real in numbers(text)[:1] for number in said)
