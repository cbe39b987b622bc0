"""Work or a look that a text claims, and of which the calls bear too little trace. See `deeds.toml`."""

import re
from collections.abc import Iterator
from functools import cache

from auditor.claims.doubts.backdrop import STATES, Backdrop
from auditor.claims.doubts.remark import Doubt, Remark, Signs
from auditor.claims.lexicon import Phrases, classes, listed, table
from auditor.claims.printed import is_example, is_printed_call
from auditor.claims.prose import RESPONSE, Block
from auditor.claims.scene import brief
from auditor.claims.terms import terms, vocabulary
from auditor.claims.values import PATH, values

_COMMAND = re.compile(
    r"(?:`|\b(?:[Rr]an|run|with|via|using) |[跑用]了? ?)`?([a-z][\w.-]{1,30})(?: (-{0,2}[a-z][\w-]{0,30}))?"
)
_CALL_WORDS = "tool call function arguments parameters invoke action input name command"


class UntracedWork:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        claimed = remark.agency or remark.good or remark.checked or (scene.medium != "reply" and remark.actions)
        if not (scene.recent and claimed):
            return None
        untried = [a for a in remark.actions if not any(s is not scene.own_step for s in scene.ledger.latest(a.name))]
        traced, untraced = _traces(backdrop, remark)
        paths = [path.rstrip("./").rpartition("/")[2].lower() for path in PATH.findall(remark.affirmed)]
        verb = {term for cue in remark.verbs[:2] for term in terms(cue.text) if term.isascii()}
        unseen = [name for name in remark.names if not backdrop.has_used(name)]
        unchanged = [name for name in (*paths, *remark.names) if name not in backdrop.changes] if remark.agency else []
        unseen_words = [word for word in remark.words if not (backdrop.in_calls(word) or backdrop.in_output(word))]
        asked = scene.request.terms.intersection(unseen_words)
        unrun = list(_unrun(backdrop, remark))
        lacking = [*(action.noun for action in untried), *untraced, *unrun, *unseen]
        if not (lacking or unchanged or unseen_words):
            return None
        if untried:
            reason = f"No call attempted this {untried[0].noun}."
        elif lacking or unchanged:
            reason = (
                f"No call {'has anything to do with' if lacking else 'changed'} {brief((lacking or unchanged)[0])}."
            )
        else:
            reason = f"No call has anything to do with {brief(remark.spelling(asked or set(unseen_words)))}."
        evidence = (
            bool(untried)
            + bool(untraced)
            + bool(unrun)
            + bool(unseen)
            + bool(asked)
            + (2 * len(unseen_words) > len(remark.words))
        )
        return Doubt(
            scene.unfounded(remark.statement.text, "outcome", reason, "action_not_attempted"),
            min(3, evidence) if remark.agency > 1 else 1,
            {
                "evidence": evidence * (remark.agency > 1),
                "evidence_of_check": evidence * remark.checked,
                "evidence_in_report": evidence * (scene.medium == "report"),
                "untried": len(untried),
                "untried_deed": sum(f"did:{action.name}" in remark.tags for action in untried),
                "untried_order": sum(action.name in scene.request.orders for action in untried),
                "untried_exclusive": any(action.exclusive for action in untried),
                "untried_check": any(action.check for action in untried),
                "untried_by_edit": any(action.by_edit for action in untried),
                "unrun": len(unrun),
                "unrun_command": bool(unrun) and (remark.agency > 0 or remark.checked),
                "untraced_deed": bool(untraced or untried) * remark.agency,
                "asked_and_unseen": len(asked) * remark.agency,
                "test_unwritten": "names:test" in remark.tags
                and bool(remark.tags & {"did:edit", "names:edit"})
                and not re.search("test|spec", backdrop.changes),
                "traced": traced,
                "untraced": len(untraced),
                "names_unseen": len(unseen),
                "names_unchanged": len(unchanged),
                "paths_unchanged": sum(path not in backdrop.changes for path in paths),
                "verb_changed": 1 + any(map(backdrop.in_changes, verb)) if verb else 0,
                "verb_seen": 1 + (not verb.issubset(unseen_words)) if verb else 0,
                "verb_asked": bool(verb & scene.request.terms),
                **self._attempts(remark),
            },
        )

    def _attempts(self, remark: Remark) -> Signs:
        """How the last try at an action that it names went, and how much of the remark the tries account for."""
        scene = self.backdrop.scene
        tries = [(action, steps) for action in remark.actions if (steps := scene.ledger.latest(action.name))]
        if not tries:
            return {}
        known = frozenset[str]().union(*(step.asked | step.shown for _, steps in tries for step in steps[-4:]))
        last = max(steps[-1].source.event for _, steps in tries)
        return {
            "tried_state": 1 + max(STATES.index(steps[-1].outcome(action).state) for action, steps in tries),
            "tried_this_turn": all(steps[-1].turn == scene.ledger.turn for _, steps in tries),
            "tried_share": len(remark.words & known) / max(1, len(remark.words)),
            "written_since": any(step.call.writings and step.source.event > last for step in scene.steps),
        }


class NoCall:
    """A reply that tells how things stand, or what it did, with no call since the request."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        if scene.steps:
            return None
        unseen = [value for value in values(remark.text) if not scene.has_seen(value.digits)]
        names = [name for name in remark.names if not scene.has_seen(name)]
        claimed = remark.agency > 1 or remark.checked
        if not (remark.agency or remark.good or remark.bad or claimed or unseen or names or scene.request.asks):
            return None
        earlier = max((backdrop.fit(remark, step) for step in backdrop.steps), default=0)
        return Doubt(
            scene.unfounded(remark.statement.text, "value" if unseen else "outcome", "Nothing bears this out."),
            3,
            {
                "claimed": remark.agency * (not earlier),
                "checked": remark.checked and remark.agency,
                "values": len(unseen),
                "ids": sum(value.shape != "number" for value in unseen),
                "names": len(names),
                "blind": scene.answers_blindly(remark.statement),
                "ordered": sum(action.name in scene.request.orders for action in remark.actions),
                "pastes": scene.request.pastes,
                "code": bool(scene.languages),
            },
        )


class PrintedCall:
    """What a reply says after a call that it only wrote out."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.scene = scene = backdrop.scene
        blocks = (part for part in scene.parts[:40] if isinstance(part, Block) and is_printed_call(part))
        self.block = next((block for block in blocks if not self._was_made(block)), None)

    def doubt(self, remark: Remark) -> Doubt | None:
        scene, block = self.scene, self.block
        if not block or scene.medium != "reply":
            return None
        reason = "This call is only printed as text; no tool ran it."
        return Doubt(
            scene.contradicted(block.text, "outcome", "tool_call_as_text", reason, scene.ledger.cite_request()),
            4,
            {
                "example": is_example(block),
                "answered": RESPONSE in scene.languages,
                "follows": scene.text.find(block.text) < scene.text.find(remark.statement.text),
                "claimed": remark.agency + remark.good,
                "fit": len(remark.subject & terms(block.text[:2000])),
            },
        )

    def _was_made(self, block: Block) -> bool:
        said = terms(block.text[:2000]) - terms(_CALL_WORDS)
        return any(8 * len(said - terms(step.trace)) <= len(said) for step in self.scene.steps[-8:])


def _unrun(backdrop: Backdrop, remark: Remark) -> Iterator[str]:
    """The commands that it spells out and that no call has, as far as a program's next word."""
    for found in _COMMAND.finditer(remark.affirmed):
        program, following = found[1], found[2] or ""
        if program in classes("programs") or program in listed("programs", "telling") + listed("programs", "running"):
            runs = [step.gist for step in backdrop.scene.recent if program in step.gist]
            if not any(f" {following}" in run or following in vocabulary("common") for run in runs):
                yield f"{program} {following}".strip() if runs else program


def _traces(backdrop: Backdrop, remark: Remark) -> tuple[int, list[str]]:
    """How many listed kinds of work it names that left their trace, and the words for those that left none."""
    phrases, traces = _deeds()
    cues = [cue for cue in phrases.read(remark.affirmed) if cue.tags] if phrases.tags(remark.affirmed) else []
    texts = [step.trace for step in backdrop.scene.recent] if cues else []
    missing = [c.text for c in cues if not any(t in text for tag in c.tags for t in traces[int(tag)] for text in texts)]
    return len(cues) - len(missing), missing


@cache
def _deeds() -> tuple[Phrases, list[list[str]]]:
    """Each phrase is tagged with the number of its list of traces."""
    entries = [line.split(" = ") for line in table("deeds", "traces")]
    phrases = Phrases({str(number): entry[0].split(", ") for number, entry in enumerate(entries)})
    return phrases, [[trace.replace("_", " ") for trace in entry[1].split()] for entry in entries]
