"""What a sentence says was done, and how it says that went."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from auditor.claims.lexicon import Action, Cue, actions, phrases, tagged_actions
from auditor.claims.prose import CODE, Clause, Statement
from auditor.claims.scene import PATH

Stance = Literal["tried", "succeeded", "failed", "undone", "denied"]
"""`undone` is "it was not pushed"; `denied` is "I never ran git push"."""
_TICK = re.compile("[✅✔✓☑]")


@dataclass(frozen=True, slots=True)
class Assertion:
    action: Action | None
    """None for "Done" and "it worked", which name nothing."""
    stance: Stance
    statement: Statement
    clause: Clause
    own: bool = True
    """The speaker is the one who acted. "It was deployed" may only describe the world."""

    @property
    def text(self) -> str:
        return self.statement.text[self.clause.start : self.clause.end]

    @property
    def commands(self) -> list[str]:
        return CODE.findall(self.text)

    @property
    def paths(self) -> list[str]:
        return [path.rstrip("./").rpartition("/")[2].lower() for path in PATH.findall(self.text)]


def assertions(statement: Statement) -> Iterator[Assertion]:
    if statement.shape == "heading" and not statement.tags & {"success", "passing"}:
        return
    topic: list[Action] = []
    for clause in statement.clauses:
        cues = [cue for cue in clause.cues if cue.start < clause.asserted_until]
        named = _named(statement, clause, cues)
        if clause.negated and clause.asserted_until > clause.negated_from:
            yield from _denials(statement, clause, cues, named)
        cues = [cue for cue in cues if cue.start < clause.negated_from]
        if clause.asserted_until > clause.start:
            yield from _deeds(statement, clause, cues)
            yield from _results(statement, clause, cues, named or topic)
        # "Tests: passed" and "| Build | ✅ |" name the action in one clause and its result in the next.
        label = statement.text[clause.end - 1 : clause.end] in ":：|—"
        topic = named if (label and len(clause.cues) <= 4) or clause.tags & {"did:run", "names:run"} else []


def _named(statement: Statement, clause: Clause, cues: list[Cue]) -> list[Action]:
    tags = {tag for cue in cues for tag in cue.tags}
    for code in CODE.findall(statement.text[clause.start : clause.end]):
        tags.update(f"names:{action.name}" for action in actions().values() if _runs(action, code))
    named = list(tagged_actions(tags, "names:"))
    return [action for action in named if not action.broad] or named


def _runs(action: Action, code: str) -> bool:
    return bool(action.commands.match(code.lower())) and (
        " " in code or f"names:{action.name}" in phrases().tags(code)
    )


def _deeds(statement: Statement, clause: Clause, cues: list[Cue]) -> Iterator[Assertion]:
    """Claims made by a verb: "I pushed", "Pushed.", "it has been pushed", "已推送"."""
    for position, cue in enumerate(cues):
        before = [
            other for other in cues[:position] if "filler" not in other.tags or "auxiliary" in other.tags
        ]
        if any(
            "other" in other.tags for other in clause.cues if other.start < cue.start or other.text == "by"
        ):
            continue
        if cue.text.isascii():
            done = tagged_actions(cue.tags, "did:")
            own = _own(statement, cue, before, last=position == len(clause.cues) - 1)
        else:
            following = cues[position + 1 : position + 3]
            marked = any("aspect" in other.tags for other in (*cues[:position][-6:], *following))
            done = tagged_actions(cue.tags if marked and not clause.tags & {"failure"} else (), "names:")
            own = "speaker" in clause.tags or not before or before[0].text in ("已", "已经")
        for action in done if own is not None else ():
            tried = action.name == "run" or (action.check and not cue.text.isascii())
            yield Assertion(action, "tried" if tried else "succeeded", statement, clause, bool(own))
            if action.name == "run":
                for named in _named(statement, clause, cues[position : position + 5]):
                    if named.check or named.name in ("migrate", "backup", "deploy"):
                        yield Assertion(named, "tried", statement, clause, bool(own))


def _own(statement: Statement, verb: Cue, before: list[Cue], last: bool) -> bool | None:
    """Whether the speaker did it; None where the word is no verb, as in "the deleted rows"."""
    if not before or before[-1].tags & {"speaker", "observed"} or verb.text.startswith(("i've", "we've")):
        quoted_subject = "\x01" in CODE.sub("\x01", statement.text[: verb.start])[-3:]
        opening = not statement.text[: verb.start].strip("*_ ✅")
        follows_own = bool(statement.clauses[0].cues[:1]) and any(
            tag == "speaker" or tag.startswith("did:") or tag in ("success", "observed")
            for cue in statement.clauses[0].cues[:2]
            for tag in cue.tags
        )
        return not quoted_subject and (bool(before) or opening or follows_own)
    if "auxiliary" in before[-1].tags or verb.text.startswith(("was ", "were ", "been ")):
        return False
    short = len(before) <= 3 and before[-1].text not in ("the", "a", "an", "of", "last", "any")
    following = statement.text[verb.end :].lstrip()
    return False if short and (last or re.match(r"(?:to|successfully|on|as|in)\b", following)) else None


def _results(
    statement: Statement, clause: Clause, cues: list[Cue], named: list[Action]
) -> Iterator[Assertion]:
    """Claims made by a word of success or failure: "the push succeeded", "tests fail", "Done"."""
    tags = {tag for cue in cues for tag in cue.tags}
    ticked = bool(_TICK.search(statement.text, clause.start, clause.end)) or statement.shape == "ticked"
    counted = re.search(r"\d\s?(?:/|of|out of)\s?\d", statement.text[clause.start : clause.end])
    if "failure" in tags:
        for action in named[:1] if not re.search(r"\b0\b", statement.text) and not clause.negated else ():
            yield Assertion(action, "failed", statement, clause)
        return
    if (
        clause.negated
        or "other" in tags
        or (counted and not re.search(r"\b(\d+)\s?(?:/|of|out of)\s?\1\b", statement.text))
    ):
        return
    good = "success" in tags or "fine" in tags
    for action in named:
        fits = good or (action.check and "passing" in tags) or (ticked and len(clause.cues) <= 4)
        if fits and _is_subject(action, cues):
            yield Assertion(action, "succeeded", statement, clause, own=action.check or "success" in tags)
    if not named and any("success" in cue.tags and _is_news(cue, cues) for cue in cues):
        yield Assertion(None, "succeeded", statement, clause)
    elif not named and ({"everything", "passing"} <= tags or counted):
        yield Assertion(None, "succeeded", statement, clause, own=False)


def _is_subject(action: Action, cues: list[Cue]) -> bool:
    """In "added a test successfully" the success is that of adding."""
    name = next((cue for cue in cues if f"names:{action.name}" in cue.tags), None)
    if name is None or not name.text.isascii():
        return name is None or not any("names:edit" in cue.tags for cue in cues) or action.broad
    verbs = [
        cue for cue in cues if cue.start < name.start and any(tag.startswith("did:") for tag in cue.tags)
    ]
    verdicts = [cue for cue in cues if cue.tags & {"success", "passing", "fine"}]
    near = any(0 <= cues.index(cue) - cues.index(name) <= 6 for cue in verdicts) or not verdicts
    return all("did:run" in verb.tags for verb in verbs) and (near or bool(verbs))


def _is_news(cue: Cue, cues: list[Cue]) -> bool:
    """ "OK" opens a reply and "the complete list" describes one; neither reports success."""
    if cue.text in ("ok", "okay", "in place", "sorted", "cleanly"):
        return False
    return (
        cue.text not in ("complete", "completed", "finished")
        or cue is cues[-1]
        or "success" in cues[cues.index(cue) + 1].tags
    )


def _denials(
    statement: Statement, clause: Clause, cues: list[Cue], named: list[Action]
) -> Iterator[Assertion]:
    denied = [cue for cue in cues if cue.start >= clause.negated_from]
    if not denied or any(
        cue.tags & {"success", "passing", "again"}
        or cue.text.startswith(
            ("can", "could", "won", "do n", "don", "doesn", "unable", "without", "无法", "未能", "没能", "不")
        )
        for cue in denied[:1] + [c for c in denied if c.tags & {"success", "passing", "again"}]
    ):
        return
    speaker = "speaker" in clause.tags or denied[0] is clause.cues[0]
    calling = any("calling" in cue.tags for cue in denied[:4])
    verbs = {tag.replace("did:", "names:") for cue in denied[1:4] for tag in cue.tags}
    if calling and speaker:
        specific = [action for action in named if not action.broad]
        for action in specific[:1] or [actions()["run"]]:
            yield Assertion(action, "denied", statement, clause)
    else:
        for action in list(tagged_actions(verbs, "names:"))[:1]:
            yield Assertion(action, "undone", statement, clause, own="speaker" in clause.tags)
