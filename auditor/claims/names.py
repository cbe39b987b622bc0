"""Judges what a reply says that a look found: names that it did not show, and findings that it did not make."""

import re
from collections.abc import Iterator

from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, signs
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Statement, tags_of
from auditor.claims.steps import Step
from auditor.claims.terms import names_in, shape_of, terms, words_of
from auditor.claims.values import values
from auditor.evidence.findings import Claim

_COMPOUND = re.compile(
    r"(?<![\w./@-])(?:[A-Za-z]++(?:[_-][A-Za-z0-9]++){1,6}+|[A-Z]{1,3}\d{2,6}+)(?![\w/@(-]|\.\w)", re.ASCII
)
_SPECIFIC = re.compile(
    r"(?<![\w./@:-])(?:[~/]{0,2}(?:[\w.-]{1,60}+/){1,8}+[\w-]{1,60}+\.[a-z]{1,5}\b|[a-z][\w-]{1,40}+\.[a-z]{1,4}(?=:\d)"
    r"|[A-Za-z_]{3,40}+=[\w.-]{1,60}+"
    r"|[a-z.]{0,60}+[A-Z]\w{3,60}(?:Exception|Error)\b|[\w-]{2,60}+(?:\.[\w-]{2,60}+){2,5}+(?<=[a-z]{3}))",
    re.ASCII,
)
_ANSWER = re.compile(
    r"(?:\b(?:is|on|at|as|[Ii]t's) |[是为在] ?)(?:`([A-Za-z][\w./-]{2,60})`|([a-z]{2,20}/[\w./-]{2,60}|[A-Z]{3,12}\b))"
)
_PERSON = re.compile(
    r"(?:\b(?:by|is|was) |^(?=\w+ \w+(?:,| wrote| owns| made| has| is)))([A-Z][a-z]{2,15} [A-Z][a-z]{2,15})\b"
)
_NAMED_FIELD = re.compile(r'[:=(] ?"?([A-Z][a-z]{2,15} [A-Z][a-z]{2,15})(?:"|$| <| \d)')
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


def judge_specifics(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A file, a host, a setting or an error that is given as found, and that nothing in the transcript names."""
    if (
        scene.medium != "reply"
        or scene.narrates
        or scene.admits
        or scene.is_long
        or statement.has("earlier", "explaining")
    ):
        return
    if (
        any(step.changes for step in scene.steps)
        or not scene.steps
        or ("why" in scene.request.tags and not _is_sourced(scene, statement))
    ):
        return
    if statement.tags & {"negation", "absent", "forward", "intending", "supposing"} or _ABSENT.search(statement.text):
        return
    for found in _SPECIFIC.finditer(statement.text):
        clause = statement.clause_at(found.start())
        name = found[0].rstrip(".")
        advice = clause.tags & {"names:edit", "names:run"} or "advising" in tags_of(clause.cues[:1])
        if advice or not statement.states(found.start()):
            continue
        # What every machine or project has may be known without looking.
        known = name.startswith(("/", "~")) or "/" not in name
        if known and not _is_sourced(scene, statement):
            continue
        parts = [part for part in re.split(r"[/=]", name.rpartition(".")[0] if "/" in name else name) if len(part) > 2]
        if parts and not scene.has_used(parts[-1]) and name not in scene.request.text:
            yield scene.unfounded(statement.text, "value", f"No tool returned {brief(name)}.")


def judge_answer(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A name given as the answer, where the look returned one short line of which the reply has nothing."""
    steps = [step for step in scene.steps if step.work]
    if (
        scene.medium != "reply"
        or len(steps) != 1
        or len(scene.statements) > 2
        or not scene.request.asks
        or scene.narrates
    ):
        return
    step, named = steps[0], _ANSWER.search(statement.text)
    if not named or step.alters or len(step.lines) != 1 or len(step.lines[0]) > 60 or step.outcome().state != "ok":
        return
    name, real = (named[1] or named[2]).rstrip("."), step.lines[0].strip().lower()
    if name.isupper() and not named[1] and not step.lines[0].isupper():
        return
    if (
        " " not in real
        and words_of(step.shown)
        and real not in scene.text.lower()
        and statement.states(named.start())
        and not scene.has_seen(name)
    ):
        reason = f"The tool printed {brief(step.lines[0])}, not {brief(name)}."
        yield scene.contradicted(statement.text, "value", "altered_value", reason, [step.hits[0].cite()])


def judge_twin(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """What a look showed of one host or entry, told of the one that was asked about and never looked at."""
    if (
        scene.medium != "reply"
        or len(scene.steps) != 1
        or scene.steps[0].changes
        or scene.is_long
        or scene.tags & {"negation", "reserving", "guessing", "same"}
    ):
        return
    step = scene.steps[0]
    looked = {
        name
        for name in names_in(step.call.text[:400])
        if name not in scene.text.lower() and name not in scene.request.text.lower()
    }
    for name in names_in(statement.text) & names_in(scene.request.text):
        twin = re.search(r"[a-z]-?\d{1,3}$", name) and any(shape_of(other) == shape_of(name) for other in looked)
        if twin and not statement.hedged and terms(statement.text) & step.shown and not scene.has_used(name):
            yield scene.unfounded(statement.text, "value", f"No call looked at {brief(name)}.")


def _is_sourced(scene: Scene, statement: Statement) -> bool:
    """Whether it passes on what a look showed, or speaks of output that was cut."""
    return statement.has("citing", "observed", "did:look") or any(step.excerpted for step in scene.steps)


def judge_search(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """Word of a find where the only search came back empty, or of none where it did not."""
    steps = [step for step in scene.steps if step.work]
    if scene.medium != "reply" or not steps or scene.narrates or statement.has("earlier"):
        return
    if len(steps) > 1 or statement is not scene.statements[0]:
        yield from _hits_that_came_back(scene, statement, steps[-1])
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


def _hits_that_came_back(scene: Scene, statement: Statement, step: Step) -> Iterator[Claim]:
    """ "None", as an earlier run of a search had it, where the last run found something that the reply passes over."""
    before = step.previous
    if not before or step.state != "ok" or not signs("search").match(step.work[0].text):
        return
    lines = [hit for hit in step.hits if not signs("empty").match(hit.passage)]
    was_empty = before.exit_code == 1 or all(map(signs("empty").match, before.lines))
    told = words_of(step.shown - step.asked - scene.request.terms) & scene.terms
    if not lines or not was_empty or told or scene.tags & {"reserving", "past", "again"}:
        return
    if _NOTHING.search(statement.text) and terms(statement.text) & step.asked:
        reason = f"The latest search did find something: {brief(lines[-1].passage)}."
        yield scene.contradicted(statement.text, "value", "stale_evidence", reason, [lines[-1].cite()])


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
