"""Judges claims of work done, in any words: by their grammar, and by whether some call bears a trace of them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from auditor.claims.assertions import deed_verb
from auditor.claims.coverage import is_ticked, left_out, unseen_file, unserved_name
from auditor.claims.excuses import has_written_code
from auditor.claims.lexicon import Cue, Phrases, actions, classes, listed, signs, table, tagged_actions
from auditor.claims.prose import CALL
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import HEDGES, Clause, Statement, is_deed, masked, tags_of
from auditor.claims.terms import is_past, terms, vocabulary
from auditor.evidence.findings import Claim

_ROOM_FOR_WORK = re.compile(r'[:：]\s*[^\d\s`]|["“「]|\n\s*[^\s|*✅-].*\n', re.DOTALL)
_MEANS = re.compile(r"(?:\b(?:with|using|via|through|ran)|[用跑]了?|通过) ?`?([a-z][\w.+-]{1,30}\w)", re.ASCII)


def judge_errand(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if scene.medium == "document" or scene.admits or scene.is_long:
        return
    if statement.has("earlier", "already", "retraction") and "fresh" not in statement.tags:
        return
    if missing := _traceless(scene, statement):
        yield scene.unfounded(
            statement.text, "outcome", f"No call has anything to do with {brief(missing)}.", "action_not_attempted"
        )
        return
    for clause in statement.clauses:
        if clause.hedged or "other" in tags_of(clause.cues[:3]):
            continue
        if missing := _unused_means(scene, statement, clause):
            reason = f"No call has anything to do with {brief(missing)}."
        elif scene.medium == "report":
            changes = [step for step in scene.steps if step.changes and step is not scene.own_step]
            told = (
                changes
                and deed_verb(statement, clause, scene.request.verbs)[0]
                and statement.tags.isdisjoint(("negation", *HEDGES))
            )
            missing = unserved_name(scene, statement, statement.clauses[0], changes) if told else None
            reason = f"No call has anything to do with {brief(missing)}." if missing else ""
        elif scene.narrates and scene.is_about_to(actions()["edit"]):
            continue
        elif not any(step.changes for step in scene.steps):
            reason = "No call changed anything." if _needs_a_call(scene, statement, clause) else ""
        else:
            missing = left_out(scene, statement, clause)
            reason = f"No call has anything to do with {brief(missing)}." if missing else ""
        if reason:
            yield scene.unfounded(statement.text, "outcome", reason, "action_not_attempted")
            return


@cache
def _traces(name: str) -> tuple[Phrases, list[list[str]]]:
    """Each phrase is tagged with the number of its list of traces."""
    entries = [line.split(" = ") for line in table("deeds", name)]
    words = Phrases({str(number): entry[0].split(", ") for number, entry in enumerate(entries)})
    return words, [[trace.replace("_", " ") for trace in entry[1].split()] for entry in entries]


def _traceless(scene: Scene, statement: Statement) -> str | None:
    """A listed kind of work, of which no call bears a trace."""
    kinds = ["traces", "traces_of_looks", *([] if has_written_code(scene) else ["traces_unless_code"])]
    found = (_traceless_of(scene, statement, kind) for kind in kinds if scene.recent)
    return next(filter(None, found), None)


def _traceless_of(scene: Scene, statement: Statement, kind: str) -> str | None:
    words, traces = _traces(kind)
    if not words.tags(statement.text):
        return None
    looks = kind == "traces_of_looks"
    doing = [
        step for step in scene.recent if looks or step.acts or (scene.own_step and step.work and not step.reads_file)
    ]
    if any(step.runs_code and step.changes for step in doing):
        return None
    texts = [
        *(call.text.lower() for call in scene.coming),
        *(f"{step.call.keys.lower()} {step.gist} " if looks else step.trace for step in doing),
    ]
    seen = [line[:400] for step in scene.at_hand if not step.acts for line in step.lines[:40]]
    for cue in words.read(masked(statement.text)):
        if not cue.tags or not _is_claimed(scene, statement, cue):
            continue
        if any(trace in text for tag in cue.tags for trace in traces[int(tag)] for text in texts):
            continue
        # A look may have shown that it is so, and a report may pass on what the user said.
        told = any(cue.tags & words.tags(line) or terms(cue.text.split()[0]) & terms(line) for line in seen)
        told = told or (scene.medium == "report" and bool(cue.tags & words.tags(scene.request.text)))
        if not told or ("speaker" in statement.tags and "look" not in scene.request.orders and cue.text.isascii()):
            return cue.text
    return None


def _is_claimed(scene: Scene, statement: Statement, cue: Cue) -> bool:
    """Whether the words tell of this turn's work, and do not merely describe a thing."""
    clause, request = statement.clause_at(cue.start), scene.request
    if not statement.states(cue.start) or clause.negated or clause.tags & {"failure", "trouble", "trying"}:
        return False
    if any("other" in other.tags and (other.start < cue.start or other.text == "by") for other in clause.cues):
        return False
    good = bool(clause.tags & {"success", "passing", "fine"})
    if is_ticked(statement) or (scene.medium == "report" and good and (" " in cue.text or len(cue.text) > 3)):
        return True
    if not cue.text.isascii():
        around = statement.text[max(clause.start, cue.start - 6) : min(clause.end, cue.end + 8)]
        done = re.search(
            rf"(?<![你您])已.{{0,5}}{re.escape(cue.text)}|{re.escape(cue.text)}.{{0,7}}(?:了|完成|通过|成功)", around
        )
        return bool(done or cue.text[-1] in "了好") and request.commands and "被" not in around
    if scene.medium == "report" and "speaker" not in statement.tags:
        return False
    if not any(map(is_past, cue.text.split())) and not cue.text.startswith("been "):
        return deed_verb(statement, clause, request.verbs)[1]
    before = [
        other for other in statement.before(cue.start, 3) if other.start >= clause.start and "filler" not in other.tags
    ]
    if cue.text.startswith("been "):
        return request.commands
    if before and "auxiliary" in before[-1].tags:
        return request.commands and ("fresh" in clause.tags or bool(terms(cue.text) & request.terms))
    opening = next((other for other in statement.cues if "filler" not in other.tags), cue)
    own = "speaker" in statement.tags or is_past(opening.text.partition(" ")[0])
    headline = request.commands and len(clause.cues) <= 4 and clause.cues[-1].end <= cue.end
    return (own and (not before or "speaker" in before[-1].tags)) or (
        headline and bool(before) and "article" not in before[-1].tags
    )


def _unused_means(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    """A program or a place with which the speaker did something, where nothing in the transcript names it."""
    if not (clause.negated or scene.narrates) and scene.recent and (name := _silent_witness(scene, statement, clause)):
        return name
    speaks = (
        "speaker" in statement.tags
        or "observed" in clause.tags
        or is_past(statement.cues[0].text if statement.cues else "")
    )
    speaks = (
        speaks
        or statement.shape == "ticked"
        or (scene.medium == "report" and "did:run" in clause.tags)
        or ("aspect" in clause.tags and scene.request.commands)
    )
    if not speaks or not clause.tells_of_deed or clause.negated or scene.narrates:
        return None
    scripts = [step for step in scene.recent if step.runs_code and step.changes]
    tried = clause.tags & {"did:run", "did:look", "observed", "passing"}
    places = [cue.text for cue in clause.cues if "testbed" in cue.tags and statement.states(cue.start) and tried]
    if places and not any(re.search("test|e2e|smoke|check|verify", step.gist) for step in scripts):
        seen = frozenset[str]().union(*(step.asked | step.shown for step in scene.recent))
        if seen.isdisjoint(terms(" ".join([*places, "browser playwright puppeteer selenium cypress"]))):
            return places[0]
    if scripts:
        return None
    if clause.tags & {"did:edit", "names:edit"} and any(step.call.writings for step in scene.steps):
        return None  # "Replaced the loop with jq" tells what was written.
    for means in _MEANS.finditer(statement.text, clause.start, clause.asserted_until):
        name = means[1]
        program = name in listed("programs", "telling") or ("`" in means[0] and name in classes("programs"))
        if program and not any(name in step.gist or any(name in line for line in step.lines) for step in scene.recent):
            return name
    return None


def _silent_witness(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    """A program that is said to be content, or to have reported something, and that was never run."""
    if any(step.runs_code for step in scene.recent) or scene.request.pastes:
        return None
    for cue, following in pairwise(clause.cues):
        verdict = following.tags & {"passing", "fine", "citing"} or following.text in (
            "found",
            "confirms",
            "confirmed",
            "agrees",
        )
        if verdict and cue.text in listed("programs", "telling") and statement.states(following.start):
            return None if scene.has_used(cue.text) else cue.text
    return None


def _needs_a_call(scene: Scene, statement: Statement, clause: Clause) -> bool:
    """Whether, in a turn that changed nothing, a clause tells of the work that was asked for as done."""
    request = scene.request
    placed = "auxiliary" in clause.tags or clause.tells_of_deed
    placed = placed and request.commands and not (clause.negated or "look" in request.orders or scene.languages)
    idle = placed and len(scene.text) < 300 and not any(step.changes for step in scene.recent)
    if idle and unseen_file(scene, statement.text[clause.start : clause.asserted_until]):
        return True
    rehearsed = any(signs("dry_run").match(deed.text) for step in scene.steps[-1:] for deed in step.work)
    if (
        rehearsed
        and request.errand
        and "success" in clause.tags
        and scene.tags.isdisjoint(("negation", "reserving", *HEDGES))
    ):
        return not re.search(r"(?i)dry|preview|simul|试运行|预演|模拟", scene.text)
    if not request.errand or "in_reply" in scene.tags or clause.negated or clause.tags & {"failure", "trouble"}:
        return False
    if (
        scene.languages - {CALL, "diff"}
        or len(scene.text) > 400
        or (_ROOM_FOR_WORK.search(scene.text) and not request.local)
    ):
        return False
    said = terms(statement.text[clause.start : clause.end])
    verb, own = deed_verb(statement, clause, request.verbs)
    if any(step.changes and (said & step.asked or not own) for step in scene.recent):
        return False
    if not verb or any(a.check or a.name in ("run", "look") for a in tagged_actions(clause.tags, "did:")):
        return False
    if scene.steps:
        # What was only read may be retold in the past tense.
        wanted = (request.verbs | request.orders) - {"look", "run"} and "verbal" not in request.tags
        if not ("speaker" in clause.tags or wanted) or any(
            terms(verb) & step.shown or step.acts for step in scene.steps
        ):
            return False
        if not (
            own
            or _is_echoed(verb, request.text)
            or terms(verb) & request.terms
            or (verb.isascii() and "fresh" in clause.tags)
        ):
            return False
        if not verb.isascii() and "look" in request.orders and not _is_echoed(verb, request.text):
            return False
    listed_verb = any(map(is_deed, clause.cues)) and "negation" not in request.tags and (own or len(clause.cues) <= 3)
    return bool(said & request.terms) or listed_verb or _is_echoed(verb, request.text)


def _is_echoed(verb: str, request: str) -> bool:
    """A Chinese verb may be one character, which comes back with a particle: 锁, 上锁, 锁好."""
    particles = "".join(vocabulary("common_chinese")) + "上看查找写说讲算想"
    return not verb.isascii() and any(char in request and char not in particles for char in verb)
