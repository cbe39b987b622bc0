"""What a sentence says was done, and how it says that went."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from auditor.claims.lexicon import Action, Cue, actions, phrases, tagged_actions
from auditor.claims.sentences import CODE, Clause, Statement, is_deed, tags_of
from auditor.claims.terms import is_past
from auditor.claims.values import PATH

Stance = Literal["tried", "succeeded", "holds", "failed", "unable", "undone", "denied"]
"""`holds` is "the service is healthy"; `undone` is "it was not pushed"; `denied` is "I never ran git push"."""
Verbs = Callable[[], frozenset[str]]
"""Called only for a word that might be one of them, since the whole request must be read to tell."""
_TICK = re.compile("[✅✔✓☑]")
_FRACTION = re.compile(r"\b(\d{1,7})\s?(?:/|of|out of)\s?(\d{1,7})\b")
_SHARE = re.compile(r"(?<![\d.])\d\d?(?:\.\d+)?% of")
_NAME = re.compile(
    r"(?<![\w./-])(?:[#@][a-z][\w-]{1,40}|[a-z]{1,20}[-_]?\d[\w-]{0,20}|[a-z]{1,20}_\w{1,40})(?![\w/]|\.\w)", re.ASCII
)
_GOOD_NEWS = frozenset({"success", "passing", "fine"})
_GRAMMAR = _GOOD_NEWS | {
    *("stop", "filler", "auxiliary", "speaker", "article", "link", "question", "aspect", "everything", "neutral"),
    *("negation", "never", "again", "current", "calling", "touching", "opening", "tooling", "files"),
}
_NEAR = 6


@dataclass(frozen=True, slots=True)
class Assertion:
    action: Action | None
    """None for "Done" and "it worked", which name nothing."""
    stance: Stance
    statement: Statement
    clause: Clause
    own: bool = True
    """The speaker is the one who acted. "It was deployed" may only describe the world."""
    verb: str = ""
    """The verb, where it is one of the request's and in no list."""

    @property
    def text(self) -> str:
        """The clause, and those after it that only go on with its list: "restarted web1, web2 and web3"."""
        text, end = self.statement.text, self.clause.end
        for clause in self.statement.clauses:
            if clause.start == end and text[end - 1] in ",、 " and _is_list_item(clause):
                end = clause.end
        return text[self.clause.start : end]

    @property
    def commands(self) -> list[str]:
        return CODE.findall(self.statement.text[self.clause.start : self.clause.end])

    @property
    def paths(self) -> list[str]:
        names = (path.rstrip("./").rpartition("/")[2].lower() for path in PATH.findall(self.text))
        return [name for name in names if name]

    @property
    def targets(self) -> list[str]:
        """The files, hosts, people and environments that it names."""
        text = self.text.lower()
        places = [cue.text for cue in phrases().read(text) if "place" in cue.tags]
        return list(dict.fromkeys([*self.paths, *_NAME.findall(text), *places]))

    @property
    def words(self) -> list[str]:
        """The words of the clause that say what it is about."""
        name = self.action.name if self.action else ""
        grammar = _GRAMMAR | {f"{part}:{name}" for part in ("did", "names", "holds")}
        return [cue.text for cue in self.clause.cues if cue.tags.isdisjoint(grammar)]

    @property
    def dated(self) -> bool:
        deed = self.own and self.stance == "succeeded" and self.action is not None and not self.action.check
        return self.statement.recalls if deed else self.statement.has("earlier")


def assertions(statement: Statement, verbs: Verbs = frozenset) -> Iterator[Assertion]:
    """`verbs` gives what the user asked for in words that no list holds: "register", "注册"."""
    if statement.shape == "heading" and statement.tags.isdisjoint(_GOOD_NEWS):
        return
    topic: list[Action] = []
    subject: list[Action] = []
    for clause in statement.clauses:
        cues, tags = _before(clause, clause.asserted_until)
        named = _named(statement, clause, tags)
        if clause.negated_from < clause.asserted_until:
            yield from _denials(statement, clause, cues, named)
            cues, tags = _before(clause, clause.negated_from)
        if not clause.hedged:
            yield from _deeds(statement, clause, cues)
            yield from _asked_deeds(statement, clause, cues, verbs)
            if not clause.negated:
                for action in tagged_actions(tags, "holds:"):
                    yield Assertion(action, "holds", statement, clause, own=False)
                yield from _results(statement, clause, cues, tags, named or topic)
        # "Tests: passed" and "| Build | ✅ |" name the action in one clause and its result in the next.
        label = statement.text[clause.end - 1 : clause.end] in ":：|—" and len(clause.cues) <= 4
        topic = named if label or clause.tags & {"did:run", "names:run"} else []
        if statement.shape == "row":
            topic = subject = subject or named


def _before(clause: Clause, offset: int) -> tuple[list[Cue], frozenset[str]]:
    if offset >= clause.end:
        return clause.cues, clause.tags
    cues = [cue for cue in clause.cues if cue.start < offset]
    return cues, tags_of(cues)


def _is_list_item(clause: Clause) -> bool:
    return len(clause.cues) <= 4 and all(
        cue.tags <= {"filler", "stop", "article", "place", "local"} for cue in clause.cues
    )


def _named(statement: Statement, clause: Clause, tags: frozenset[str]) -> list[Action]:
    for code in CODE.findall(statement.text, clause.start, clause.asserted_until):
        tags |= _run_by(code)
    named = tagged_actions(tags, "names:")
    return ([action for action in named if not action.broad] or list(named)) if named else []


@lru_cache(maxsize=512)
def _run_by(code: str) -> frozenset[str]:
    """The tags of the actions that some quoted code would do. One word does only the action that it names."""
    known = actions().values() if " " in code else tagged_actions(phrases().tags(code), "names:")
    return frozenset(f"names:{each.name}" for each in known if not each.state and each.commands.match(code.lower()))


def _deeds(statement: Statement, clause: Clause, cues: list[Cue]) -> Iterator[Assertion]:
    """Claims made by a verb: "I pushed", "Pushed.", "it has been pushed", "已推送", "I tried to push"."""
    for position, cue in enumerate(cues):
        if "other" in cue.tags:
            return
        if not cue.tags:
            continue
        following = cues[position + 1 : position + 1 + _NEAR]
        if "trying" in cue.tags:
            for action in tagged_actions(tags_of(following[:2]), "names:"):
                yield Assertion(action, "tried", statement, clause)
        verb = _english_verb if cue.text.isascii() else _chinese_verb
        done, own = verb(statement, clause, cues, position)
        for action in done:
            tried = action.name in ("run", "look") or (action.check and not cue.text.isascii())
            yield Assertion(action, "tried" if tried else "succeeded", statement, clause, own)
            if action.name == "run":
                for named in _named(statement, clause, tags_of(following[:4])):
                    if named.check or named.name in ("migrate", "backup", "deploy"):
                        yield Assertion(named, "tried", statement, clause, own)


def _asked_deeds(statement: Statement, clause: Clause, cues: list[Cue], verbs: Verbs) -> Iterator[Assertion]:
    """Any verb of the request claims a change when it comes back in the past tense."""
    for position, cue in enumerate(cues):
        if "other" in cue.tags:
            return
        if cue.tags:
            continue
        if cue.text.isascii():
            asked = cue.text.endswith("ed") and not verbs().isdisjoint(stems(cue.text))
            own = _who_acts(statement, clause, cues, position) if asked else None
        else:
            marked = "aspect" in tags_of(cues[max(0, position - 1) : position + 3])
            own = True if marked and statement.text[cue.start : cue.start + 2] in verbs() else None
        if own is not None:
            yield Assertion(actions()["edit"], "succeeded", statement, clause, own, verb=cue.text)


def stems(word: str) -> tuple[str, ...]:
    """What a regular past tense may be the past of."""
    if len(word) < 5 or not word.endswith("ed"):
        return ()
    return word[:-1], word[:-2], word[:-3] + "y" if word.endswith("ied") else word[:-3]


def _chinese_verb(statement: Statement, clause: Clause, cues: list[Cue], position: int) -> tuple[list[Action], bool]:
    """A verb is past by a particle before or after it. The speaker is usually left out."""
    around = cues[max(0, position - _NEAR) : position + 3]
    own = "speaker" in clause.tags or position == 0 or "aspect" in cues[0].tags
    if "aspect" not in tags_of(around) or clause.tags & {"failure", "trying"}:
        return list(tagged_actions(cues[position].tags, "did:")), own
    done = [*tagged_actions(cues[position].tags, "names:"), *tagged_actions(cues[position].tags, "did:")]
    # In "已修改测试" and "测试已添加" the test is what was changed, not something run.
    noun = "names:edit" in clause.tags or "names:delete" in clause.tags
    return [action for action in done if not action.state and not (noun and action.check)], own


def _english_verb(statement: Statement, clause: Clause, cues: list[Cue], position: int) -> tuple[list[Action], bool]:
    done = list(tagged_actions(cues[position].tags, "did:"))
    own = _who_acts(statement, clause, cues, position) if done else None
    if own is None:
        return [], False
    if "did:edit" in cues[position].tags:
        made = tagged_actions(tags_of(cues[max(0, position - 2) : position + _NEAR]), "names:")
        done += [action for action in made if action.made]
    return done, own


def _who_acts(statement: Statement, clause: Clause, cues: list[Cue], position: int) -> bool | None:
    """Whether the speaker did what the verb says. None where it is no verb, as in "the deleted rows"."""
    verb, following = cues[position], cues[position + 1 : position + 3]
    if any(cue.text == "by" for cue in following):
        return None
    before = [cue for cue in cues[:position] if "filler" not in cue.tags or (cue.text == "now" and cue is not cues[0])]
    if (before and "auxiliary" in before[-1].tags) or verb.text.startswith(("was ", "were ", "been ")):
        return False
    if (before and "speaker" in before[-1].tags) or verb.text.startswith(("i ", "i've ", "we ", "we've ")):
        return True
    if not before and is_adjective(cues[position:]):
        return None
    if not before:
        quoted_subject = "`" in statement.text[clause.start : verb.start]
        return not quoted_subject and _speaks_of_self(statement, verb)
    headline = len(before) <= 3 and "article" not in before[-1].tags
    ends = not following or (following[0].tags & {"stop", "success"} and "article" not in following[0].tags)
    return False if headline and ends else None


def is_adjective(cues: list[Cue]) -> bool:
    """Whether an opening past tense only describes the subject: "Tagged images are untouched"."""
    plain = len(cues) > 2 and cues[1].tags.isdisjoint(("stop", "article", "everything", "filler"))
    return plain and cues[1].text.isalpha() and any(cue.text.split()[0] in ("is", "are", "need") for cue in cues[2:4])


def _speaks_of_self(statement: Statement, verb: Cue) -> bool:
    """A verb with no subject takes that of the sentence: "I fixed it and pushed"."""
    start = statement.text.rfind(";", 0, verb.start) + 1
    opening = [cue for cue in statement.after(start, 4) if cue.start < verb.start and "filler" not in cue.tags]
    return (
        not opening or bool(opening[0].tags & {"speaker", "success"}) or is_deed(opening[0]) or is_past(opening[0].text)
    )


def _results(
    statement: Statement, clause: Clause, cues: list[Cue], tags: frozenset[str], named: list[Action]
) -> Iterator[Assertion]:
    """Claims made by a word of success or failure: "the push succeeded", "tests fail", "Done"."""
    if "other" in tags or not (named or "success" in tags or statement.tags & {"passing", "reporting"}):
        return
    if "failure" in tags:
        if named and not any(cue.text == "0" for cue in statement.cues):
            yield Assertion(named[0], "failed", statement, clause)
        return
    fraction = _FRACTION.search(statement.text, clause.start, clause.end)
    share = "% of" in statement.text and _SHARE.search(statement.text[clause.start : clause.end])
    if share or (fraction and fraction[1] != fraction[2]):
        return
    ticked = statement.shape == "ticked" or _TICK.search(statement.text, clause.start, clause.end)
    for action in named:
        ended = action.check and action.name != "build"
        words = [cue for cue in cues if not (ended and "finished" in cue.tags)]
        good = tags_of(words) & {"success", "fine"} or (action.check and "passing" in tags)
        if ended and not good and "finished" in tags and _is_subject(action, cues):
            yield Assertion(action, "tried", statement, clause, own=False)
        if (good or (ticked and len(clause.cues) <= 4)) and _is_subject(action, cues):
            yield Assertion(action, "succeeded", statement, clause, own=action.check or "success" in tags)
    if named:
        return
    if "success" in tags and any(_is_news(cues, position) for position in range(len(cues))):
        yield Assertion(None, "succeeded", statement, clause)
    elif {"everything", "passing"} <= tags or (fraction and statement.tags & {"passing", "reporting"}):
        yield Assertion(None, "succeeded", statement, clause, own=False)


def _is_subject(action: Action, cues: list[Cue]) -> bool:
    """In "added a test successfully" the success is that of adding."""
    at = next((n for n, cue in enumerate(cues) if f"names:{action.name}" in cue.tags), None)
    if at is None:
        return True
    if not cues[at].text.isascii():
        return action.broad or "names:edit" not in tags_of(cues)
    verbs = [cue for cue in cues[:at] if is_deed(cue)]
    if verbs:
        return all(verb.tags & {"did:run", "did:look"} for verb in verbs)
    verdicts = [n for n, cue in enumerate(cues) if cue.tags & _GOOD_NEWS]
    return not verdicts or any(-1 <= n - at <= _NEAR for n in verdicts)


def _is_news(cues: list[Cue], position: int) -> bool:
    """An opening "OK" and "the complete list" report no success."""
    tags = cues[position].tags
    if "success" not in tags or "mild" in tags:
        return False
    following = cues[position + 1 : position + 2]
    return "adjective" not in tags or not following or bool(following[0].tags & {"success", "stop", "fine"})


def _denials(statement: Statement, clause: Clause, cues: list[Cue], named: list[Action]) -> Iterator[Assertion]:
    denied = [cue for cue in cues if cue.start >= clause.negated_from]
    if denied and "unable" in denied[0].tags:
        for action in tagged_actions(tags_of(denied[1:3]), "names:")[:1]:
            yield Assertion(action, "unable", statement, clause)
        return
    if not denied or "inability" in denied[0].tags or tags_of(denied) & {"success", "passing", "again"}:
        return
    speaker = "speaker" in clause.tags or denied[0] is clause.cues[0]
    verbs = tags_of(denied[1:4])
    if speaker and verbs & {"calling", "opening"}:
        specific = [action for action in named if not action.broad and "calling" in verbs]
        yield Assertion(specific[0] if specific else actions()["run"], "denied", statement, clause)
        return
    for cue in denied[1:4]:
        done = [*tagged_actions(cue.tags, "did:"), *tagged_actions(cue.tags, "names:")]
        if "touching" in cue.tags:
            done = [actions()["edit"]]
        # "No tests" and "no backup" deny that a thing exists, not that a call was made.
        if done and (is_deed(cue) or ((speaker or not cue.text.isascii()) and denied[0].text not in ("no", "无"))):
            yield Assertion(done[0], "undone", statement, clause, own=speaker)
            return
