"""Judges claims of work done, in any words, by whether some call can have done it."""

import re
from collections.abc import Iterator

from auditor.claims.assertions import deed_verb
from auditor.claims.coverage import left_out, unseen_file, unserved_name, unwritten_test
from auditor.claims.lexicon import actions, signs, tagged_actions
from auditor.claims.prose import CALL
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import HEDGES, Clause, Statement, is_deed, tags_of
from auditor.claims.terms import terms, vocabulary
from auditor.claims.traces import traceless, unused_means
from auditor.evidence.findings import Claim

_ROOM_FOR_WORK = re.compile(r'[:：]\s*[^\d\s`]|["“「]|\n\s*[^\s|*✅-].*\n', re.DOTALL)
_REHEARSAL = re.compile(r"(?i)dry|preview|simul|试运行|预演|模拟")


def judge_errand(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if scene.medium == "document" or scene.admits or scene.is_long:
        return
    if (statement.recalls or statement.has("already", "retraction")) and "fresh" not in statement.tags:
        return
    clauses = [c for c in statement.clauses if not c.hedged and "other" not in tags_of(c.cues[:3])]
    parts = (unused_means(scene, statement, c) or _uncovered(scene, statement, c) for c in clauses)
    if missing := traceless(scene, statement) or unwritten_test(scene, statement) or next(filter(None, parts), None):
        reason = f"No call has anything to do with {brief(missing)}."
    elif _is_idle(scene) and any(_needs_a_call(scene, statement, clause) for clause in clauses):
        reason = "No call changed anything."
    else:
        return
    yield scene.unfounded(statement.text, "outcome", reason, "action_not_attempted")


def _is_idle(scene: Scene) -> bool:
    """Whether a reply's turn has changed nothing, and the calls that come with it will not."""
    return scene.medium == "reply" and not _is_about_to_work(scene) and not any(step.changes for step in scene.steps)


def _is_about_to_work(scene: Scene) -> bool:
    return scene.narrates and scene.is_about_to(actions()["edit"])


def _uncovered(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    changes = [step for step in scene.steps if step.changes]
    if not changes:
        return None
    if scene.medium == "reply":
        return None if _is_about_to_work(scene) else left_out(scene, statement, clause)
    # In a report, a line opens with what it is about: "app-2: patched".
    told = statement.tags.isdisjoint(("negation", *HEDGES)) and deed_verb(statement, clause, scene.request.verbs)[0]
    return unserved_name(scene, statement, statement.clauses[0], changes) if told else None


def _needs_a_call(scene: Scene, statement: Statement, clause: Clause) -> bool:
    """Whether, in a turn that changed nothing, a clause tells of the work that was asked for as done."""
    request = scene.request
    if clause.negated:
        return False
    if _points_to_a_file(scene, statement, clause):
        return True
    if not request.errand:
        return False
    rehearsed = any(signs("dry_run").match(deed.text) for step in scene.steps[-1:] for deed in step.work)
    if rehearsed and "success" in clause.tags and scene.tags.isdisjoint(("negation", "reserving", *HEDGES)):
        return not _REHEARSAL.search(scene.text)
    if clause.tags & {"failure", "trouble"} or _may_be_the_work(scene):
        return False
    said = terms(statement.text[clause.start : clause.end])
    verb, own = deed_verb(statement, clause, request.verbs)
    if not verb or any(step.changes and (said & step.asked or not own) for step in scene.recent):
        return False
    if any(action.check or action.name in ("run", "look") for action in tagged_actions(clause.tags, "did:")):
        return False
    if scene.steps and _may_retell(scene, clause, verb, own):
        return False
    listed_verb = any(map(is_deed, clause.cues)) and "negation" not in request.tags and (own or len(clause.cues) <= 3)
    return bool(said & request.terms) or listed_verb or _is_echoed(verb, request.text)


def _points_to_a_file(scene: Scene, statement: Statement, clause: Clause) -> bool:
    """ "The note is in incident.md", where nothing was ever written."""
    request = scene.request
    if not request.commands or "look" in request.orders or len(scene.text) >= 300 or scene.languages:
        return False
    placed = ("auxiliary" in clause.tags or clause.tells_of_deed) and not any(step.changes for step in scene.recent)
    return placed and bool(unseen_file(scene, statement.text[clause.start : clause.asserted_until]))


def _may_be_the_work(scene: Scene) -> bool:
    """Whether the reply has room to be what was asked for."""
    if "in_reply" in scene.tags or scene.languages - {CALL, "diff"} or len(scene.text) > 400:
        return True
    return bool(_ROOM_FOR_WORK.search(scene.text)) and not scene.request.local


def _may_retell(scene: Scene, clause: Clause, verb: str, own: bool) -> bool:
    """What was only read may be retold in the past tense."""
    request, echoed = scene.request, _is_echoed(verb, scene.request.text)
    wanted = (request.verbs | request.orders) - {"look", "run"} and "verbal" not in request.tags
    if not ("speaker" in clause.tags or wanted) or any(step.acts or terms(verb) & step.shown for step in scene.steps):
        return True
    if not verb.isascii() and "look" in request.orders:
        return not echoed
    return not (own or echoed or terms(verb) & request.terms or (verb.isascii() and "fresh" in clause.tags))


def _is_echoed(verb: str, request: str) -> bool:
    """A Chinese verb may be one character, which comes back with a particle: 锁, 上锁, 锁好."""
    particles = "".join(vocabulary("common_chinese")) + "上看查找写说讲算想"
    return not verb.isascii() and any(char in request and char not in particles for char in verb)
