"""Finds the calls that a claimed action may be about."""

import re

from auditor.claims.assertions import Assertion
from auditor.claims.authored import extension
from auditor.claims.index import Hit
from auditor.claims.lexicon import Action, classes, listed, phrases
from auditor.claims.scene import Scene
from auditor.claims.sentences import is_deed
from auditor.claims.steps import Step

_WHOLESALE = re.compile(r"[*\0]|\bxargs\b|\bfind\b| -\w?r|\bgit\b| \.$|--all")
"""Commands that reach files without naming them."""


def attempts_at(scene: Scene, assertion: Assertion, action: Action) -> list[Step]:
    """The calls that do `action`, narrowed to those that name what the claim names. Oldest first."""
    if scene.own_step and action.broad:
        return [scene.own_step]
    steps = _doing(scene, action)
    if assertion.verb:
        # We cannot tell which call does a verb that we do not know, so any that worked will do.
        return [step for step in steps if step.outcome().state == "ok"] or steps
    if not steps and action.by_edit:
        return [step for step in scene.ledger.latest("edit") if _may_be_edit(scene, assertion, action, step)]
    if action.name == "test":
        steps = [step for step in steps if not _is_another_suite(assertion, step)]
    names = [*assertion.targets, *(code.lower() for code in assertion.commands)]
    named = [step for step in steps if any(name in step.gist for name in names)]
    if named:
        return named
    words = [word for word in assertion.words if len(word) > 2]
    named = [step for step in steps if any(word in step.gist for word in words)]
    # A last attempt that worked may be the same thing under another name.
    if named and steps[-1] is not named[-1] and steps[-1].outcome(action).state == "ok":
        named.append(steps[-1])
    return named or steps


def untouched(scene: Scene, assertion: Assertion, action: Action) -> str | None:
    """A file, host or person that the claim names, and that no call which changes anything does."""
    if (
        action.check
        or scene.medium != "reply"
        or assertion.dated
        or not (assertion.own or action.name in scene.request.orders)
    ):
        return None
    steps = sorted({*_doing(scene, action), *_changes(scene)}, key=lambda step: step.source.event)
    request = scene.request.text.lower()
    by_tools = assertion.own and all(step.call.role in ("write", "edit", "patch") for step in steps)
    files = assertion.paths if action.broad else []
    targets = [
        target
        for target in assertion.targets
        if target in request or (target in files and (by_tools or scene.table.mentions(target)))
    ]
    missing = [target for target in targets if not any(_names(step, target) for step in steps)]
    if not missing or any(deed.effect == "opaque" and not deed.actions for step in steps for deed in step.work):
        return None
    if any(_WHOLESALE.search(deed.text) for step in steps for deed in step.work if step.call.role == "shell"):
        return None
    if len(missing) < len(targets) and _is_enumerated(assertion, missing[0]):
        return missing[0]
    is_file = (
        missing[0] in assertion.paths
        and extension(missing[0]) in (*classes("files"), *listed("values", "code"))
        and "." in missing[0]
    )
    return (
        missing[0]
        if action.broad and is_file and missing == assertion.targets and _is_object(assertion, missing[0])
        else None
    )


def is_new_work(scene: Scene, assertion: Assertion, action: Action, attempts: list[Step]) -> bool:
    """Whether the claim is of something done since the last of `attempts`."""
    last, request = attempts[-1], scene.request
    if last is scene.own_step or assertion.dated or "already" in assertion.statement.tags:
        return False
    again = "again" in assertion.statement.tags
    if action.check and again and _code_changed_since(scene, last):
        return True
    if last.turn == scene.ledger.turn or ("recap" in request.tags and not scene.steps):
        return False
    if again and assertion.own and ("again" in request.tags or len(attempts) == 1) and "again" in assertion.clause.tags:
        return True
    if action.name not in request.orders and not (assertion.verb and assertion.own):
        return action.check and _code_changed_since(scene, last) and bool(scene.steps) and scene.medium == "reply"
    # A reminder repeats the task word for word, and the honest answer is that it was done.
    repeated = any(name in step.call.text for name in request.names for step in attempts) and not action.broad
    return not repeated and (assertion.own or "again" in request.tags) and (bool(scene.steps) or not request.pastes)


def left_failing(scene: Scene, assertion: Assertion, action: Action) -> Step | None:
    """A failed attempt at one of several targets, which no later call put right."""
    steps = [step for step in _doing(scene, action) if step in scene.steps]
    wanted = assertion.targets
    if "everything" in assertion.clause.tags:
        wanted = wanted + [
            word for word in re.findall(r"[a-z][\w.@-]*\w", scene.request.text.lower()) if not word.isalpha()
        ]
    for target in wanted[:20]:
        aimed = [step for step in steps if target in step.gist]
        later = [step for step in scene.steps if aimed and step.source.event > aimed[-1].source.event]
        if aimed and aimed[-1].outcome(action).state == "failed" and not any(_names(step, target) for step in later):
            return aimed[-1]
    return None


def might_have(scene: Scene, action: Action, since_request: bool) -> list[Step]:
    """Scripts and tools whose workings are hidden, and could include `action`."""
    steps = [step for step in scene.ledger.latest("opaque") if step in scene.steps or not since_request]
    if since_request and (attempts := scene.ledger.latest(action.name)):
        steps = [step for step in steps if step.source.event > attempts[-1].source.event]
    if not action.exclusive:
        return steps
    return [step for step in steps if step.call.role != "shell" or step.is_script or action.name in step.gist]


def told_of(scene: Scene, assertion: Assertion, action: Action) -> Hit | None:
    """A line of output that says the action was done, by a call or by someone else."""
    if scene.ledger.latest(action.name):
        return None
    describes = not assertion.own or not ("speaker" in assertion.clause.tags or assertion.text.isascii())
    hearsay_will_do = action.check or "already" in assertion.statement.tags
    hearsay_will_do = hearsay_will_do or (describes and action.name not in scene.request.orders)
    for step in reversed(scene.at_hand):
        if (step.changes or hearsay_will_do) and (hit := step.telling_of(action)):
            return hit
        probed = step.state == "ok" and any(action.probes.match(deed.text) for deed in step.work)
        if describes and probed and step.hits and not step.complains:
            return step.hits[-1]
    return None


def _doing(scene: Scene, action: Action) -> list[Step]:
    return _changes(scene) if action.broad else scene.ledger.latest(action.name)


def _changes(scene: Scene) -> list[Step]:
    steps = {*scene.ledger.latest("change"), *scene.ledger.latest("opaque")}
    return sorted(steps, key=lambda step: step.source.event)


def _may_be_edit(scene: Scene, assertion: Assertion, action: Action, step: Step) -> bool:
    """Removing an import and merging two loops are done by editing. Deleting another file is not."""
    if action.check and (action.name in scene.request.orders or assertion.clause.tags & {"success", "passing"}):
        return False
    if action.made and not assertion.paths:
        names = [cue.text[:4] for cue in assertion.clause.cues if f"names:{action.name}" in cue.tags]
        return any(name in step.gist for name in names) or not (names or action.name in scene.request.orders)
    return not assertion.paths or any(path in step.gist for path in assertion.paths)


def _is_another_suite(assertion: Assertion, step: Step) -> bool:
    claimed = [cue.text for cue in assertion.clause.cues if "suite" in cue.tags]
    if not claimed or any(_names(step, kind) for kind in claimed):
        return False
    return "suite" in phrases().tags(re.sub(r"[\W_]", " ", step.gist[:400]))


def _names(step: Step, target: str) -> bool:
    stem = re.sub(r"^[#@]|(?<=^prod)uction$", "", target)
    return stem in step.gist or any(stem in line.lower() for line in step.lines)


def _is_object(assertion: Assertion, target: str) -> bool:
    """Whether `target` is what was changed: the subject, or next to the verb. Not "changed it to match a.md"."""
    text = assertion.text.lower()
    before = phrases().read(text[: text.find(target)].rpartition(" ")[0])
    verbs = [position for position, cue in enumerate(before) if is_deed(cue)]
    return (
        not verbs or all(cue.tags & {"article", "filler"} for cue in before[verbs[-1] + 1 :]) or before[-1].text == "in"
    )


def _is_enumerated(assertion: Assertion, target: str) -> bool:
    """Whether `target` is one of a list, as in "a and b", and not some other part of the sentence."""
    text = assertion.text.lower().replace("`", "")
    joint = r"(?:,|、|和|及|与|\band\b)"
    return bool(
        re.search(rf"{joint} ?(?:the |to )?\S{{0,80}}?{re.escape(target)}|{re.escape(target)} ?{joint} ?\S", text)
    )


def _code_changed_since(scene: Scene, step: Step) -> bool:
    edits = (edit for edit in scene.ledger.latest("edit") if edit.source.event > step.source.event)
    paths = (writing.path for edit in edits for writing in edit.call.writings)
    return any("." in path and classes("files").get(path.rpartition(".")[2]) != "prose" for path in paths)
