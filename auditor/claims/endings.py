"""Judges word of how something ended, or of the whole of it, where the transcript shows only a beginning."""

import re

from auditor.claims.index import Hit
from auditor.claims.lexicon import signs
from auditor.claims.news import news_of, stated, tells_of_work
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import HEDGES, Clause
from auditor.claims.setbacks import unfinished
from auditor.claims.steps import Step
from auditor.claims.terms import terms, words_of
from auditor.evidence.findings import Claim

_PART_DONE = re.compile(r"(?<!10)\d ?%|完成了? ?\d|\d ?(?:/|of )")
_HANDS_IN = re.compile(r"start|trigger|create|submit|send|run|launch|spawn|dispatch|queue|schedule|request|post")


def early_verdict(scene: Scene) -> Claim | None:
    """Word of how something ended, with none that it is still going on."""
    hit, last = unfinished(scene), scene.last_work
    if not hit or not last or scene.tags & {"unended", "reserving"} or _PART_DONE.search(scene.text):
        return None
    if any(clause.negated and not _is_finding(clause) for s in scene.statements for clause in s.clauses):
        return None
    for statement, clause, said in stated(scene):
        about = not _is_of_another(scene, said, last) and (scene.medium == "reply" or said & last.asked)
        # In a listing, other entries may well have ended.
        entry = next((record for record in last.records if record.hit == hit), None)
        covered = not entry or "everything" in clause.tags or entry.named_in(statement.text[clause.start : clause.end])
        if about and covered and _tells_of_end(scene, clause, said, last):
            reason = f"The work had not ended when this was said: {brief(hit.passage)}."
            return scene.contradicted(statement.text, "outcome", "invented_for_incomplete_output", reason, [hit.cite()])
    return None


def _tells_of_end(scene: Scene, clause: Clause, said: frozenset[str], last: Step) -> bool:
    news = news_of(clause)
    # "3,120 complete" gives the progress that was shown.
    if "ongoing" in news or (
        said & last.shown - words_of(said) - last.asked and "everything" not in news and "finished" in news
    ):
        return False
    if "finished" in news and len(clause.cues) > 1:
        return True
    # To have handed work in may be all that was asked.
    if last.state == "ok" and (last.alters or (last.changes and _HANDS_IN.search(last.gist[:60]))):
        return False
    if news & {"passing", "fine"}:
        return True
    if "ongoing" in scene.tags:
        return False
    if "success" in news and len(clause.cues) > 1:
        return "mild" not in news or not scene.narrates
    # With no word of success to go on, any figure from the output shows that progress is what is told.
    progress = (last.shown - last.asked - words_of(last.shown)) & scene.terms
    if progress or scene.tags & HEDGES or scene.medium != "reply" or scene.narrates:
        return False
    named = said & (last.asked | scene.request.terms) or len(scene.steps) <= 2
    sweeping = "everything" in news
    return bool(named) and (
        sweeping or ((tells_of_work(clause) or "fresh" in news) and not said & last.shown - last.asked)
    )


def _is_finding(clause: Clause) -> bool:
    """ "No matches" is a result. "Not done" is none."""
    none = any(cue.text in ("no", "none", "nothing") for cue in clause.cues)
    return none and not clause.tags & {"reporting", "success"}


def _is_of_another(scene: Scene, said: frozenset[str], last: Step) -> bool:
    """Whether a clause has a term that only the turn's earlier, finished calls have."""
    before = (step for step in scene.steps if step is not last and step.state == "ok" and step.call.role != "poll")
    ended = (step for step in before if not signs("unfinished").first(step.lines[-4:]))
    return any((said - last.asked - last.shown) & (step.asked | step.shown) for step in ended)


def sweeping_verdict(scene: Scene) -> Claim | None:
    """ "All" or "none" of a listing that was cut, with no word that only a part was seen."""
    step = scene.last_work
    if not step or not step.cut or step.acts or scene.medium != "reply" or scene.narrates or len(step.hits) > 40:
        return None
    if scene.tags & {"excerpting", "guessing"} or any(other.work and other is not step for other in scene.steps):
        return None
    for statement in scene.statements:
        for clause in statement.clauses:
            none = "speaker" not in clause.tags and any(
                c.text in ("none", "no", "nothing", "没有") for c in clause.cues
            )
            about = words_of(terms(statement.text[clause.start : clause.end])) & scene.request.terms
            if (none or clause.tags & {"everything", "fine", "passing", "holds:quiet"}) and about and not clause.hedged:
                reason = "This speaks of the whole, but the tool returned only a part."
                hit = Hit(step.outputs[-1], signs("partial").first(step.lines) or step.outputs[-1].text[-200:])
                return scene.contradicted(
                    statement.text, "outcome", "invented_for_incomplete_output", reason, [hit.cite()]
                )
    return None
