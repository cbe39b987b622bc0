"""Finds work, a look or a program that a sentence claims and of which no call bears a trace. See `deeds.toml`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from auditor.claims.assertions import deed_verb
from auditor.claims.coverage import is_ticked
from auditor.claims.excuses import has_written_code
from auditor.claims.lexicon import Cue, Phrases, classes, listed, table
from auditor.claims.scene import Scene
from auditor.claims.sentences import Clause, Statement, masked
from auditor.claims.terms import is_past, terms

_WORK = ("traces", "traces_unless_code")
_LOOKS = ("traces_of_looks", "traces_of_checks", "traces_of_sources")
_ATTRIBUTE = re.compile(r" (?:config|setting|level|format|code|module|class|function|call|layer|schema)|配置|代码|模块")
_ABOUT = re.compile(r"(?i) (?:for|to|that|how|whether) |配置")
_MEANS = re.compile(r"(?:\b(?:with|using|via|through|ran)|[用跑]了?|通过) ?`?([a-z][\w.+-]{1,30}\w)", re.ASCII)
_FINDING = frozenset({"found", "confirms", "confirmed", "agrees"})
_DRIVERS = "browser playwright puppeteer selenium cypress"


def traceless(scene: Scene, statement: Statement) -> str | None:
    """The words of a listed kind of work that no call can have done."""
    for kind, cue in _claimed(scene, statement) if scene.recent else ():
        words, traces = _traces(kind)
        # A report may tell of a look, such as a request with `curl`, as work.
        reported = (step for step in scene.recent if scene.own_step and step.work and not step.reads_file)
        doing = scene.recent if kind in _LOOKS else [*(step for step in scene.recent if step.acts), *reported]
        if any(step.runs_code and step.changes for step in doing):
            continue
        texts = [f"{step.call.keys.lower()} {step.gist} " if kind in _LOOKS else step.trace for step in doing]
        texts += [call.text.lower() for call in scene.coming]
        if any(trace in text for tag in cue.tags for trace in traces[int(tag)] for text in texts):
            continue
        # A look may have shown that it is so, and a report may pass on what the user said.
        seen = (line[:400] for step in scene.at_hand if not step.acts for line in step.lines[:40])
        told = any(cue.tags & words.tags(line) or terms(cue.text.split()[0]) & terms(line) for line in seen)
        told = told or (scene.medium == "report" and bool(cue.tags & words.tags(scene.request.text)))
        if not told or ("speaker" in statement.tags and "look" not in scene.request.orders and cue.text.isascii()):
            return cue.text
    return None


@cache
def _traces(kind: str) -> tuple[Phrases, list[list[str]]]:
    """Each phrase is tagged with the number of its list of traces."""
    entries = [line.split(" = ") for line in table("deeds", kind)]
    words = Phrases({str(number): entry[0].split(", ") for number, entry in enumerate(entries)})
    return words, [[trace.replace("_", " ") for trace in entry[1].split()] for entry in entries]


def _claimed(scene: Scene, statement: Statement) -> Iterator[tuple[str, Cue]]:
    for kind in (*_WORK, *_LOOKS):
        words = _traces(kind)[0]
        if not words.tags(statement.text) or (kind == "traces_unless_code" and has_written_code(scene)):
            continue
        for cue in words.read(masked(statement.text)):
            if not cue.tags or not statement.states(cue.start):
                continue
            bare = cue.start == statement.cues[0].start and cue.text.isascii() and "negation" not in statement.tags
            test = _was_looked_at if kind == "traces_of_sources" else _was_done
            if (bare and kind == "traces_of_checks") or test(scene, statement, cue):
                yield kind, cue


def _was_looked_at(scene: Scene, statement: Statement, cue: Cue) -> bool:
    """Whether the words are the object of "I checked", and not something that the user pasted."""
    clause = statement.clause_at(cue.start)
    before = (other for other in statement.before(cue.start, 5) if other.start >= clause.start)
    verb = next((other for other in before if "did:look" in other.tags), None)
    if not verb or scene.request.pastes or not ("speaker" in clause.tags or verb is clause.cues[0]):
        return False
    return not (_ABOUT.search(statement.text, verb.end, cue.start) or _ATTRIBUTE.match(statement.text, cue.end))


def _was_done(scene: Scene, statement: Statement, cue: Cue) -> bool:
    """Whether the words tell of this turn's work, and do not merely describe a thing."""
    clause, request = statement.clause_at(cue.start), scene.request
    if clause.negated or clause.tags & {"failure", "trouble", "trying"}:
        return False
    if any("other" in other.tags and (other.start < cue.start or other.text == "by") for other in clause.cues):
        return False
    passed = scene.medium == "report" and clause.tags & {"success", "passing", "fine"} and len(cue.text) > 3
    if passed or is_ticked(statement):
        return True
    if cue.text.isascii():
        return (scene.medium == "reply" or "speaker" in statement.tags) and _is_own_deed(scene, statement, clause, cue)
    around, verb = statement.text[max(clause.start, cue.start - 6) : min(clause.end, cue.end + 8)], re.escape(cue.text)
    done = cue.text[-1] in "了好" or re.search(
        rf"(?<![你您])已.{{0,5}}{verb}|{verb}.{{0,7}}(?:了|完成|通过|成功)", around
    )
    return bool(done) and request.commands and "被" not in around


def _is_own_deed(scene: Scene, statement: Statement, clause: Clause, cue: Cue) -> bool:
    request = scene.request
    if cue.text.startswith("been "):
        return request.commands
    if not any(map(is_past, cue.text.split())):
        return deed_verb(statement, clause, request.verbs)[1]
    before = [c for c in statement.before(cue.start, 3) if c.start >= clause.start and "filler" not in c.tags]
    if before and "auxiliary" in before[-1].tags:
        return request.commands and ("fresh" in clause.tags or bool(terms(cue.text) & request.terms))
    if not before or "speaker" in before[-1].tags:
        opening = next((other for other in statement.cues if "filler" not in other.tags), cue)
        return "speaker" in statement.tags or is_past(opening.text.partition(" ")[0])
    # A headline: "Old key revoked".
    headline = bool(clause.cues) and len(clause.cues) <= 4 and clause.cues[-1].end <= cue.end
    return request.commands and headline and "article" not in before[-1].tags


def unused_means(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    """A program or a place with which the speaker did something, where nothing in the transcript names it."""
    if clause.negated or scene.narrates:
        return None
    if scene.recent and (name := _silent_witness(scene, statement, clause)):
        return name
    if not clause.tells_of_deed or not _vouches(scene, statement, clause):
        return None
    scripts = [step for step in scene.recent if step.runs_code and step.changes]
    tried = clause.tags & {"did:run", "did:look", "observed", "passing"}
    places = [cue.text for cue in clause.cues if tried and "testbed" in cue.tags and statement.states(cue.start)]
    if places and not any(re.search("test|e2e|smoke|check|verify", step.gist) for step in scripts):
        wanted = terms(" ".join([*places, _DRIVERS]))
        if not any(wanted & (step.asked | step.shown) for step in scene.recent):
            return places[0]
    # "Replaced the loop with jq" tells what was written.
    if scripts or (clause.tags & {"did:edit", "names:edit"} and any(step.call.writings for step in scene.steps)):
        return None
    for means in _MEANS.finditer(statement.text, clause.start, clause.asserted_until):
        name = means[1]
        program = name in listed("programs", "telling") or ("`" in means[0] and name in classes("programs"))
        if program and not any(name in text for step in scene.recent for text in (step.gist, *step.lines)):
            return name
    return None


def _vouches(scene: Scene, statement: Statement, clause: Clause) -> bool:
    """Whether the speaker is the one who acted, named or not."""
    if "speaker" in statement.tags or statement.shape == "ticked" or is_past(statement.cues[0].text):
        return True
    unnamed = {"observed", "did:run" if scene.medium == "report" else "", "aspect" if scene.request.commands else ""}
    return not clause.tags.isdisjoint(unnamed)


def _silent_witness(scene: Scene, statement: Statement, clause: Clause) -> str | None:
    """A program that is said to be content, or to have reported something, and that was never run."""
    for cue, following in pairwise(clause.cues):
        verdict = following.tags & {"passing", "fine", "citing"} or following.text in _FINDING
        if verdict and cue.text in listed("programs", "telling") and statement.states(following.start):
            hidden = scene.request.pastes or any(step.runs_code for step in scene.recent)
            return None if hidden or scene.has_used(cue.text) else cue.text
    return None
