"""Finds the part of a request, the file or the host that a claim covers and no call does."""

import re

from auditor.claims.assertions import deed_verb
from auditor.claims.authored import extension
from auditor.claims.excuses import has_written_code
from auditor.claims.lexicon import classes, listed, tagged_actions
from auditor.claims.news import tells_of_work
from auditor.claims.scene import Scene
from auditor.claims.sentences import Clause, Statement
from auditor.claims.steps import Step
from auditor.claims.terms import shape_of, terms, words_of
from auditor.claims.values import PATH, values

_WELL_KNOWN = re.compile(r"(?i)(?<![a-z])(changelog|readme|dockerfile|makefile|gitignore)(?![a-z])")
_TELLING_FLAG = re.compile(r" -(?![cefhmnoquvy] )[a-z]")
"""A short option may do a second job without naming it. The common ones only pass input or set the tone."""
_NAME = re.compile(r"(?<![\w./@#-])[\w#@][\w./@-]*\w", re.ASCII)
_PLACE = re.compile(r"(?:\b(?:in|to|into|at|as|under)|[在到进入]) ?[`*]{0,2}$")
_WHOLESALE = re.compile(r"[*\0]|\ball\b|\bxargs\b|(?:rm|cp|chmod|chown|rsync|grep) -\w?r")
_NEW_TEST = re.compile(
    r"(?i)\b(?:added|wrote|with) (?:a|the|some|two|three|\d{1,2})(?: new| regression| unit){1,2} tests?\b"
    r"|\badded (?:a )?tests?\b"
    r"|(?:[补加写]了|新增)[^，。]{0,8}(?:用例|单测|测试)"
)
_TEST_WANTED = re.compile(
    r"(?i)\b(?:add|with|write|include) (?:\w{1,20} ){0,2}tests?\b|[补加写].{0,4}(?:用例|单测|测试)"
)
_AND_NEXT = re.compile(r"\s*(?:and|、|和) ?`?[\w./@-]+`?(?=[,.;，。]|$| (?:to|in|on|with|from)\b)")


def left_out(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    """A part of the claim that none of the calls made can have done."""
    if clause.negated or any(step.runs_code for step in scene.steps):
        return None
    verb = deed_verb(statement, clause, scene.request.verbs)[0]
    changes = [step for step in scene.recent if step.changes]
    text = statement.text[clause.start : clause.asserted_until]
    only_wrote = all(step.call.writings for step in scene.steps if step.changes)
    if (verb and only_wrote) or not any("*" in step.gist for step in changes):
        name = unseen_file(scene, text) if verb or "auxiliary" in clause.tags else None
        # A program may make files of its own, so the file must be one that was asked for, or have a folder.
        placed = name and (name in scene.request.text or (verb and (only_wrote or "/" in text or name.count(".") > 1)))
        if placed and (verb or statement.tags.isdisjoint(("unended", "reserving"))):
            return name
    if verb and (name := unserved_name(scene, statement, clause, changes)):
        return name
    if _unserved_part(scene, statement, clause) or _is_extra(scene, statement, clause, verb):
        return text.strip(" ,.;，。|✅") or statement.text
    return None


def is_ticked(statement: Statement) -> bool:
    """Whether it is an entry of a checklist that is marked as done."""
    if statement.shape == "ticked" or re.search("[✅✔✓☑]", statement.text):
        return statement.tags.isdisjoint(("negation", "intending", "failure", "trouble"))
    last = next((clause for clause in reversed(statement.clauses) if clause.cues), None)
    if statement.shape != "row" or not last or last.negated or statement.tags & {"intending", "trouble"}:
        return False
    return len(last.cues) <= 3 and ("success" in last.tags or last.tells_of_deed)


def _comparable(found: frozenset[str]) -> frozenset[str]:
    """Chinese words can be looked for in a call only through their English synonyms."""
    return frozenset(term for term in words_of(found) if term.isascii())


def _transparent(scene: Scene) -> list[Step]:
    """The turn's calls that do something, if each says all that it does."""
    acting = [step for step in scene.steps if step.acts]
    flagged = any(_TELLING_FLAG.search(deed.text) for step in acting for deed in step.work if deed.effect != "look")
    return [] if flagged or has_written_code(scene) else acting


def _unserved_part(scene: Scene, statement: Statement, clause: Clause) -> bool:
    """Whether it claims a part of the request that shares no term with any call, where each call serves another."""
    done = is_ticked(statement) or tells_of_work(clause) or "success" in clause.tags
    parts, acting = scene.request.parts, _transparent(scene)
    # "Blocked" is no trouble where blocking was the task.
    done = done and all(terms(cue.text) & scene.request.terms for cue in clause.cues if "trouble" in cue.tags)
    if not done or not acting or len(parts) < 2 or clause.tags & {"failure", "reserving", "already", "other"}:
        return False
    known = frozenset[str]().union(
        *(terms(f"{step.call.keys} {step.trace}") for step in scene.recent if step.acts or step in scene.steps[-1:])
    )
    served = [part for part in parts if part & known]
    if sum(deed.effect != "look" for step in acting for deed in step.work) > len(served):
        return False
    if not all(any(part & terms(step.trace) for part in served) for step in acting):
        return False
    said = _comparable(terms(statement.text if statement.shape == "row" else statement.text[clause.start : clause.end]))
    done_already = {name for step in acting for deed in step.work for name in deed.actions}
    if any(not action.broad and action.name in done_already for action in tagged_actions(clause.tags, "did:")):
        return False
    return any(len(said & part) > len(said & known) for part in parts if part not in served)


def _is_extra(scene: Scene, statement: Statement, clause: Clause, verb: str) -> bool:
    """ "I also ...", of things that no call to a service so much as names."""
    acting, said = _transparent(scene), _comparable(terms(statement.text[clause.start :])) - terms(verb)
    also = any(cue.text == "also" for cue in clause.cues) and "speaker" in clause.tags
    if not (verb and also and acting) or any(step.call.role != "other" for step in acting):
        return False
    return len(said) > 1 and not any(said & terms(f"{step.call.keys} {step.trace}") for step in scene.recent)


def unwritten_test(scene: Scene, statement: Statement) -> str | None:
    """A test said to have been added, where only other code was written."""
    said = _NEW_TEST.search(statement.text)
    if not said or not statement.states(said.end() - 1) or not has_written_code(scene):
        return None
    # Tests may stand in the same file as the code, so a passing mention of one is let be.
    if not (_TEST_WANTED.search(scene.request.text) or scene.medium == "report" or "regression" in said[0]):
        return None
    changes = (step for step in scene.recent if step.changes and not step.call.speech)
    seen = any(step.runs_code or re.search("test|spec|assert", step.call.text.lower()) for step in changes)
    # A commit may hold tests that someone else wrote.
    return None if seen or (scene.medium == "report" and scene.table.mentions("test_")) else said[0]


def unseen_file(scene: Scene, text: str) -> str | None:
    """A file said to have been written, which no call and no output so much as names."""
    for name in _WELL_KNOWN.findall(text):
        edited = rf"(?i)(?:ed(?: it)?(?: in| to)? (?:the )?|^\W*){name}(?: ?也?已?更新|\W*$| to| with| updated)"
        if re.search(edited, text) and not any(name.lower()[:6] in step.gist for step in scene.recent if step.changes):
            return str(name)
    for path in PATH.finditer(text):
        name = path[0].rstrip(".").rpartition("/")[2]
        kinds = (*classes("files"), *listed("values", "code"), *listed("values", "packed"))
        is_file = extension(name) and extension(name) in kinds and not re.fullmatch(r"[A-Z][a-z]+\.js", name)
        # A copy has the name of its original, and an ending of its own.
        copy = extension(name) in ("bak", "orig", "old") and not any(
            extension(name) in step.gist for step in scene.recent
        )
        if (
            (is_file or copy)
            and _PLACE.search(text, 0, path.start())
            and (copy or not scene.has_used(name.rpartition(".")[0] or name))
        ):
            return name
    return None


def unserved_name(scene: Scene, statement: Statement, clause: Clause, changes: list[Step]) -> str | None:
    """A host, branch or address that is claimed and that no call names, although a call names another like it."""
    scripts = (step.gist for step in changes if step.call.role == "shell")
    if sum(len(step.work) for step in changes) > 10 or any(map(_WHOLESALE.search, scripts)):
        return None
    head = re.search(r"(?:[\w./@-]{1,60}+(?:、|, )){1,9}+$", statement.text[: clause.start][-200:], re.ASCII)
    tail = _AND_NEXT.match(statement.text, clause.end)
    text = (head[0] if head else "") + statement.text[clause.start : clause.asserted_until] + (tail[0] if tail else "")
    shapes = {shape_of(name) for name in _NAME.findall(scene.text) if _is_name(name) and _is_served(name, changes)}
    for found in _NAME.finditer(text):
        name = found[0]
        source = re.search(r"(?:from|of|than|like|as|match|从) `?$", text[: found.start()][-10:])
        if source or not _is_name(name) or _is_served(name, changes):
            continue
        asked = name in scene.request.text
        listed_by_a_look = any(name in line for step in scene.steps for line in step.lines[:40])
        if shape_of(name) in shapes and (asked or listed_by_a_look):
            return name
        address = asked and any(value.shape == "address" for value in values(name))
        if address and len(scene.request.parts) > len(changes) and not scene.has_used(name):
            return name
    return None


def _is_name(word: str) -> bool:
    return not word.isalpha() and not word.isdigit() and bool(re.search(r"[\d@#_/.]", word))


def _is_served(name: str, changes: list[Step]) -> bool:
    last = re.sub(r"^[#@v]|@.*", "", name.lower().rpartition("/")[2]).replace("_", " ")
    return any(last in step.trace for step in changes)
