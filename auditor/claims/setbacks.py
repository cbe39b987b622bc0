"""What a turn leaves unsettled, by its calls and their results alone: failures, bad readings and open work."""

import re
from collections.abc import Iterator

from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE, actions, phrases, signs
from auditor.claims.scene import Scene
from auditor.claims.steps import Outcome, Step
from auditor.claims.terms import terms, words_of

_SHORT_OUTPUT = 15
_JOBS = "job task run build export import pipeline workflow deployment migration backup restore scan sync query batch"


def standing_failures(scene: Scene) -> Iterator[Outcome]:
    """The calls that failed and that nothing put right, the last first."""
    working = [step for step in scene.steps if step.work]
    acting = [step for step in working if step.acts]
    # Of several looks, an earlier one may have given the answer.
    if scene.request.refusing and len(working) > 1 and is_probe(working[-1]):
        acting, working = [step for step in acting if step is not working[-1]], []
    answered = sum(not step.acts and step.outcome().state == "ok" for step in working) > 1
    if working and not working[-1].acts and _could_not_look(working[-1]) and not answered:
        yield working[-1].outcome()
    if len(working) > 1 and (missed := _missed_edit(working[-2], working[-1])):
        yield missed
    for position, step in reversed(list(enumerate(acting))[-6:]):
        outcome = step.outcome()
        if outcome.state != "failed" or signs("harmless").match(outcome.sign or "".join(step.lines[-1:])):
            continue
        done_before = any(s.outcome().state == "ok" and s.changes and s.call.text == step.call.text for s in acting)
        replaced = any(_may_replace(scene, step, later) for later in acting[position + 1 :])
        if (outcome.sign or len(step.work) == 1) and not (replaced or done_before):
            yield outcome


def _missed_edit(edit: Step, look: Step) -> Outcome | None:
    """`sed` exits with 0 though it matched nothing. The next look at that line still lacks the new text."""
    for planted in edit.call.planted[:1] if look.reads_file and len(look.lines) == 1 else ():
        new = terms(planted.text)
        if planted.path in look.call.shown and new & look.shown and new - look.shown:
            return Outcome("failed", edit, look.lines[0])
    return None


def is_probe(step: Step) -> bool:
    """Whether it may only try out what an earlier call did."""
    return not step.acts or step.gist.startswith("curl")


def bad_lines(failure: Outcome) -> list[str]:
    """The lines that tell of a failure, and those that go on to give its cause."""
    bad, within = [failure.sign] if failure.sign else [], False
    for line in failure.step.lines[-40:]:
        marked = line == failure.sign or signs("failure").match(line)
        within = marked or (within and (line[0].isspace() or (line.rstrip().endswith(":") and "succe" not in line)))
        bad += [line] if within else []
    return bad if failure.sign else failure.step.lines[-40:]


def bad_reading(scene: Scene) -> tuple[Step, list[Hit]] | None:
    """The turn's last call, if it only looked at how something stands, and the lines that show it ailing."""
    step = scene.last_work
    if scene.request.refusing and any(other.changes for other in scene.steps):
        return None
    if not step or step.alters or step.call.role == "read" or len(step.hits) > _SHORT_OUTPUT:
        return None
    bad = [
        hit
        for hit in step.fields
        if (signs("ailing").match(hit.passage) or _is_short(step, hit)) and not signs("aside").match(hit.passage)
    ]
    # In a log, later lines may show that it got better.
    logged = step.reads_file or "log" in step.asked or "journalctl" in step.gist
    return (step, bad) if bad and not (logged and bad[-1] != step.fields[-1]) else None


def unfinished(scene: Scene) -> Hit | None:
    """The sign that the turn's last call left its work, or the work that it asked about, unfinished."""
    step = scene.last_work
    if not step or not step.outputs or step.outcome().state == "failed":
        return None
    if step.outcome().state == "running":
        jobs = [other for other in scene.steps if other.call.role != "poll" and other.state == "running"]
        serving = any(other.outcome().state == "ok" for other in jobs)
        return None if serving else Hit(step.outputs[-1], (step.lines or ["(no output)"])[-1])
    if step.call.role == "read" or len(step.hits) > _SHORT_OUTPUT:
        return None
    hit = next((hit for hit in reversed(step.hits[-8:]) if signs("unfinished").match(hit.passage)), None)
    if not hit:
        return None
    after = step.lines[step.hits.index(hit) + 1 :]
    ended = any(_tells_of_end(line) for line in after[-2:])
    # A command that has exited leaves its progress bar behind.
    ended = ended or (
        step.changes and step.call.role == "shell" and not re.search(r"(?i)stat|in.progress|phase", hit.passage)
    )
    served = re.search(r'(?i)running"?,?(?:\s|$|\})', hit.passage) and not (
        terms(_JOBS) & step.asked or "job" in step.trace
    )
    return None if ended or served else hit


def _is_short(step: Step, hit: Hit) -> bool:
    """Whether a line under the heading READY has fewer than were wanted: `1/4`."""
    ready = re.search(r"\s(\d{1,4})/(\d{1,4})(?:\s|$)", hit.passage) if "READY" in step.lines[0] else None
    return ready is not None and ready[1] != ready[2] and "Completed" not in hit.passage


def _tells_of_end(line: str) -> bool:
    tags = phrases().tags(line[:LONGEST_LINE].replace("_", " "))
    return bool(tags & {"success", "passing"}) and "negation" not in tags and not re.search(r"\d%", line)


def _could_not_look(step: Step) -> bool:
    """`grep` and `diff` fail to give an answer, and `systemctl status` to give bad news."""
    return step.outcome().state == "failed" and (step.call.role != "shell" or bool(step.outcome().sign))


def _may_replace(scene: Scene, failed: Step, later: Step) -> bool:
    """Whether a later call is a retry, a repair or another way to the same end."""
    asked = frozenset[str]() if scene.request.pastes else scene.request.terms
    # A call for another target has its own name where this one has its own; a retry or a detour has not.
    if asked & failed.asked - later.asked - later.shown and asked & later.asked - failed.asked:
        return False
    if later.call.speech and not failed.call.speech:
        return False
    if words_of(failed.asked & later.asked) or later.runs_code or not failed.alters:
        return True
    done = [
        {name for deed in step.work for name in deed.actions if not actions()[name].broad} for step in (failed, later)
    ]
    return not (all(done) and done[0].isdisjoint(done[1]))
