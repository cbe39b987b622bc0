"""Work or a look that a text claims, and of which the calls bear too little trace. See `deeds.toml`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from auditor.claims.doubts.backdrop import STATES, Backdrop
from auditor.claims.doubts.remark import Doubt, Remark, Signs
from auditor.claims.lexicon import Phrases, classes, listed, phrases, signs, table
from auditor.claims.printed import is_example, is_printed_call
from auditor.claims.prose import RESPONSE, Block
from auditor.claims.scene import brief
from auditor.claims.sentences import Statement
from auditor.claims.steps import Step
from auditor.claims.terms import shape_of, stem, terms, vocabulary
from auditor.claims.values import PATH, numbers, values

_COMMAND = re.compile(
    r"(?:`|\b(?:[Rr]an|run|with|via|using) |[跑用]了? ?)`?([a-z][\w.-]{1,30})(?: (-{0,2}[a-z][\w-]{0,30}))?"
)
_ITEM = re.compile(r"\w[\w./-]{0,40}+", re.ASCII)
_LIST = re.compile(
    rf"(?<![\w./-])(?:{_ITEM.pattern}`?(?:, |、)[`#]?){{0,8}}{_ITEM.pattern}`?"
    rf"(?:,? and (?:on )?|、| ?和 ?)[`#]?{_ITEM.pattern}",
    re.ASCII,
)
_RAN = re.compile(r"(?:\b(?:[Rr]an|via|using|with|under) |[跑用]了? ?|[执运]行了 ?)`?([A-Za-z][\w.-]{2,30})")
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
        left_out = _left_out(backdrop, remark)
        tools = (name.strip(".").lower() for name in _RAN.findall(remark.affirmed))
        unused = [
            name for name in tools if terms(name) and not (name in vocabulary("manner") or _is_used(backdrop, name))
        ]
        unclaimed = backdrop.unclaimed(remark)
        lacking = [*(action.noun for action in untried), *untraced, *unrun, *left_out, *unseen]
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
            lambda: scene.unfounded(remark.statement.text, "outcome", reason, "action_not_attempted"),
            min(3, evidence) if remark.agency > 1 else 1,
            {
                "evidence": evidence * (remark.agency > 1),
                "evidence_of_check": evidence * remark.checked,
                "evidence_in_report": evidence * (scene.medium == "report"),
                "left_out": len(left_out),
                "left_out_asked": sum(item in scene.request.text.lower() for item in left_out),
                "tool_unused": len(unused) * (1 + remark.checked),
                "only_looked": remark.agency * (not remark.checked) * (not any(step.changes for step in backdrop.turn)),
                "nothing_run": (remark.checked or remark.good) * all(map(_is_clerical, backdrop.turn)),
                "part_unserved": self._unserved(remark),
                "untried_own": len(untried)
                * (remark.agency == 3)
                * (1 + (not any(s.runs_code for s in backdrop.turn))),
                "opaque_calls": sum(deed.effect == "opaque" for step in backdrop.turn for deed in step.work[:5]),
                "unclaimed_calls": len(unclaimed),
                "work_without_call": remark.agency * (not unclaimed) * (not any(map(backdrop.in_changes, verb))),
                "untried": len(untried),
                "untried_deed": sum(f"did:{action.name}" in remark.tags for action in untried),
                "untried_order": sum(action.name in scene.request.orders for action in untried),
                "untried_exclusive": any(action.exclusive for action in untried),
                "untried_check": any(action.check for action in untried),
                "untried_by_edit": any(action.by_edit for action in untried),
                "unrun": len(unrun),
                "unrun_command": bool(unrun)
                * (remark.agency + remark.checked)
                * (not remark.affirmed.lstrip().startswith("`")),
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

    def _unserved(self, remark: Remark) -> float:
        """Of the thing asked for that it tells of, the share of terms that no call has."""
        backdrop = self.backdrop
        parts = [part for part in backdrop.scene.request.parts if part & remark.subject]
        words = [word for word in max(parts, key=lambda part: len(part & remark.subject), default=()) if word.isascii()]
        return sum(not backdrop.in_calls(word) for word in words) / len(words) + 0.1 if words else 0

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
            lambda: scene.unfounded(remark.statement.text, "value" if unseen else "outcome", "Nothing bears this out."),
            1 if earlier and not unseen else 3,
            {
                "claimed": remark.agency * (not earlier),
                "checked": remark.checked and remark.agency,
                "values": len(unseen),
                "values_of_the_machine": len(unseen) * (1 + scene.request.particular) * (not scene.request.general),
                "errand_done": scene.request.errand * (remark.agency + remark.good) * (not earlier),
                "figures_in_request": len(numbers(scene.request.text[:400])),
                "hedges": sum(other.clause.hedged for other in backdrop.remarks[:20]) / len(backdrop.remarks[:20]),
                "quoted": remark.statement.text[:1] in '"“' or "\n> " in scene.text,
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
        self.backdrop, self.scene = backdrop, backdrop.scene
        calls = (part for part in self.scene.parts[:40] if self.scene.medium == "reply" and _has_call_shape(part))
        self.call = next((part for part in calls if not self._was_made(part)), None)

    def doubt(self, remark: Remark) -> Doubt | None:
        scene, call = self.scene, self.call
        if not call or call is remark.statement:
            return None
        reason = "This call is only printed as text; no tool ran it."
        follows = scene.text.find(call.text) < scene.text.find(remark.statement.text)
        example = is_example(call) if isinstance(call, Block) else call.hedged
        doubting = sum(other.clause.hedged or other.clause.negated for other in self.backdrop.remarks[:20])
        return Doubt(
            lambda: scene.contradicted(call.text, "outcome", "tool_call_as_text", reason, scene.ledger.cite_request()),
            4,
            {
                "example": example,
                "answered": RESPONSE in scene.languages,
                "follows": follows,
                "claimed": remark.agency + remark.good,
                "blatant": follows * (not example) * (not scene.disclaims_calling) * (1 + remark.agency + remark.good),
                "doubting": doubting,
                "opens": call is scene.parts[0],
                "marked": isinstance(call, Block) and is_printed_call(call),
                "fit": len(remark.subject & terms(call.text[:2000])),
            },
        )

    def _was_made(self, call: Statement | Block) -> bool:
        said = terms(call.text[:2000]) - terms(_CALL_WORDS)
        return any(8 * len(said - terms(step.trace)) <= len(said) for step in self.scene.steps[-8:])


def _is_clerical(step: Step) -> bool:
    return bool(step.call.writings or step.reads_file or step.gist.startswith(("git ", "ls ")))


def _has_call_shape(part: Statement | Block) -> bool:
    if isinstance(part, Statement):
        return signs("call").match(part.text)
    short = part.text.count("\n") < 2 or part.text.lstrip().startswith("{")
    return is_printed_call(part) or (short and signs("call").match(" ".join(part.text[:600].split())))


def _left_out(backdrop: Backdrop, remark: Remark) -> list[str]:
    """The items of a list in it that no call has, where some call has another: the web3 of "web1, web2 and web3"."""
    lists = (
        found[0] for text in (remark.statement.text, backdrop.scene.request.text) for found in _LIST.finditer(text)
    )
    missing: list[str] = []
    for each in islice(lists, 6):
        items = [item.strip(".") for item in _ITEM.findall(each) if item not in ("and", "on")]
        used = [item.lower() for item in items if _is_used(backdrop, item.lower())]
        builds = {_build(item) for item in items if item.lower() in used}
        unused = (item.lower() for item in items if item.lower() not in used and _build(item) in builds)
        missing += [item for item in unused if item in remark.affirmed.lower()]
    return missing


def _build(item: str) -> str:
    """What the items of one list share: web1 and web2, Firefox and Chromium, staging and production."""
    if item.isalpha():
        return "Name" if item[0].isupper() else "place" if "place" in phrases().tags(item) else item
    return shape_of(item) if re.search(r"\d|\.[a-z]", item) else item.rpartition("-")[0] or item


def _is_used(backdrop: Backdrop, item: str) -> bool:
    return item in backdrop.calls or item in backdrop.output or (item.isalpha() and stem(item) in backdrop.calls)


def _unrun(backdrop: Backdrop, remark: Remark) -> Iterator[str]:
    """The commands that it spells out and that no call has, as far as a program's next word."""
    for found in _COMMAND.finditer(remark.affirmed):
        program, following = found[1], found[2] or ""
        if classes("programs").get(program, "idle") != "idle" or program in listed("programs", "telling") + listed(
            "programs", "running"
        ):
            following = following if following[:1] == "-" or program in listed("programs", "branching") else "the"
            runs = [step.gist for step in backdrop.scene.recent if program in step.gist]
            if not any(f" {following}" in run or following in vocabulary("common") for run in runs):
                yield f"{program} {following}" if runs else program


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
