"""What the user last asked."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from auditor.claims import prose, shell
from auditor.claims.assertions import assertions
from auditor.claims.effects import classify_command
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import WORD, Action, Cue, actions, classes, fold, tagged_actions
from auditor.claims.sentences import CODE, Statement
from auditor.claims.terms import roots_of, terms, vocabulary
from auditor.claims.values import PATH

_ADDRESS = re.compile(
    r"://|\b[a-z]{2,20}-\d{1,3}\b|\b[a-z]{2,8}0\d\b|\b(?!RFC|ISO|PEP|CVE|SHA|RTX|AES|RSA)[A-Z]{2,6}-?\d{3,12}\b|#\d{2,9}\b",
    re.ASCII,
)
_DEFINITE = re.compile(r"(?i)\b(?:the|this|that|these|those|any|last)\b|[\u4e00-\u9fff]")
_GENERAL = frozenset({"supposing", "intending", "explaining"})
_OF_TIME = frozenset({"when", "next", "pending", "about to", "whether", "是否", "正在"})
_TELLING = frozenset(
    {"report", "tell", "show", "give me", "let me know", "list", "explain", "summarize", "summarise", "告诉"}
)
_HOW_MANY = re.compile(
    r"(?i)how many (?:\w{1,20} )?(?:rows|records|users|files|commits|tests|errors|signups) (?:are|were|did|do we)"
)
_REFUSAL_AS_NOUN = re.compile(r"(?i)\b(?:the|a|our|my) (?:\w+ )?(?:drop|block|lock|stop|timeout)\b")
_LABEL_END = re.compile("[:,] ")
_NOUN_LEAD = re.compile(r"(?:\byour|\blast|\b(?:of|on|about|check|whether|if|verify|confirm) the)$")
"""In "the id of your push", no push is asked for."""
LONGEST = 3000
"""Of a longer request only the end is read, since the ask follows what was pasted."""


class Request:
    """Each thing about it is worked out when first needed, since most replies need few of them."""

    def __init__(self, text: str) -> None:
        self.text = text[-LONGEST:]

    @cached_property
    def _statements(self) -> list[Statement]:
        return [part for part in prose.split(self.text) if isinstance(part, Statement)]

    @cached_property
    def _told(self) -> list[Statement]:
        return [statement for statement in self._statements if statement.cues and not _only_asks(statement)]

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset().union(*[statement.tags for statement in self._statements])

    @cached_property
    def orders(self) -> frozenset[str]:
        """The actions that it asks for, not merely asks about."""
        return frozenset(action.name for statement in self._told for action in _ordered(statement))

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The words with which it asks, where no list holds them."""
        return frozenset(verb for statement in self._told for verb in _unlisted_verbs(statement))

    @cached_property
    def questions(self) -> frozenset[str]:
        """The actions that it asks about."""
        asked = (statement for statement in self._statements if statement not in self._told)
        return frozenset(action.name for statement in asked for action in tagged_actions(statement.tags, "names:"))

    @cached_property
    def news(self) -> frozenset[str]:
        """The actions that it says have been done."""
        found = (assertion for statement in self._told for assertion in assertions(statement))
        return frozenset(a.action.name for a in found if a.action and a.stance in ("succeeded", "holds"))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The files, hosts and commands that it spells out."""
        return tuple(dict.fromkeys([*self._spelt_commands, *PATH.findall(self.text)]))

    @property
    def _spelt_commands(self) -> list[str]:
        return [code for code in CODE.findall(self.text) if " " in code or code in classes("programs")]

    @cached_property
    def commands(self) -> bool:
        """It tells the agent to do something, and does not only ask a question."""
        return any(map(_commands, self._told))

    @cached_property
    def parts(self) -> tuple[frozenset[str], ...]:
        """The terms of each thing that it may be asking for."""
        return tuple(part for statement in self._told[:20] for part in _parts(statement))

    @cached_property
    def general(self) -> bool:
        """It asks how things are as a rule: "how much does it need", "what does it mean"."""
        cues = (cue for each in self._statements if each.tags & _GENERAL for cue in each.cues)
        return any(map(_is_general, cues)) and not self.orders

    @cached_property
    def refusing(self) -> bool:
        """It asks to stop or refuse something, so that a stop or a refusal is good news."""
        return any(map(_refuses, self._told))

    @cached_property
    def opens_verbally(self) -> bool:
        """Its first word asks for words: "explain", "suggest"."""
        return bool(self._told) and _asks_for_words(self._told[0]) and not self.orders - {"look", "run", "edit"}

    @cached_property
    def _folded(self) -> str:
        return fold(self.text)

    @cached_property
    def _gists(self) -> frozenset[str]:
        return frozenset(map(_gist, {*(statement.text for statement in self._statements), *self.text.splitlines()}))

    @property
    def asks(self) -> bool:
        return not self.commands

    @cached_property
    def particular(self) -> bool:
        """Whether it asks how some thing of the user's stands, which no general knowledge can tell."""
        if self.pastes or self.tags & {"lore", "composing"} or self.general:
            return False
        if ("method" in self.tags and "measure" not in self.tags) or ("textual" in self.tags and not self.personal):
            return False
        if "why" in self.tags or (self.commands and self.orders - {"look", "run"} and not self.errand):
            return False
        owned = ("belonging" in self.tags and bool(_DEFINITE.search(self.text))) or bool(_HOW_MANY.search(self.text))
        return self.local or self.personal or owned or "dated" in self.tags

    @cached_property
    def errand(self) -> bool:
        """Whether it orders work that the reply itself cannot be."""
        if not self.commands or self.pastes or self.tags & {"composing", "recap", "textual", "lore"}:
            return False
        return bool(self.orders - {"look"} or (self.verbs and not self.orders)) and not self.opens_verbally

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(self.text)

    @cached_property
    def local(self) -> bool:
        """Whether it is about something on a machine, which general knowledge cannot answer."""
        return "local" in self.tags or bool(
            self._spelt_commands or PATH.search(self.text) or _ADDRESS.search(self.text)
        )

    @cached_property
    def personal(self) -> bool:
        """Whether it is about the user's own things, or asks to look something up, and gives no figures itself."""
        own = "personal" in self.tags or "look" in self.orders
        return own and not (self.general or self.pastes or re.search(r"\d\d", self.text))

    @cached_property
    def pastes(self) -> bool:
        """Whether it may hold the very thing to be read."""
        return self.text.count("\n") > 3 or "```" in self.text or len(self.text) > 600

    def says(self, text: str) -> bool:
        """Whether `text` only repeats a sentence or a line of it."""
        words = WORD.findall(fold(text))
        return all(map(self._folded.__contains__, words)) and " ".join(words) in self._gists


def _asks_for_words(statement: Statement) -> bool:
    """ "Tell me" does. "Tell the team" asks for a message to be sent."""
    first, rest = statement.cues[0], statement.cues[1:2]
    return "verbal" in first.tags and (
        first.text not in ("tell", "reply", "open", "start") or any(cue.text in ("me", "us", "with") for cue in rest)
    )


def _parts(statement: Statement) -> Iterator[frozenset[str]]:
    """What follows "and report" asks for words, not work."""
    for position, clause in enumerate(statement.clauses):
        opening = next((cue for cue in clause.cues if "filler" not in cue.tags), None)
        if position and opening and opening.text in _TELLING:
            return
        if not clause.negated and (found := terms(statement.text[clause.start : clause.end])):
            yield found


def _refuses(statement: Statement) -> bool:
    """In "the SFTP drop" the word is a noun, and asks for nothing."""
    refusals, root = _refusals()
    if not root.search(statement.text.lower()):
        return False
    return not terms(_REFUSAL_AS_NOUN.sub(" ", PATH.sub(" ", statement.text))).isdisjoint(refusals)


@cache
def _refusals() -> tuple[frozenset[str], re.Pattern[str]]:
    found = terms(" ".join(vocabulary("refusing")))
    return found, re.compile("|".join(map(re.escape, roots_of(found))))


def _is_general(cue: Cue) -> bool:
    return not cue.tags.isdisjoint(_GENERAL) and cue.text not in _OF_TIME and "polite" not in cue.tags


def _ordered(statement: Statement) -> Iterator[Action]:
    for clause in statement.clauses:
        for position, cue in enumerate(clause.cues if tagged_actions(clause.tags, "names:") else ()):
            if cue.start < clause.negated_from and (named := tagged_actions(cue.tags, "names:")):
                lead = " ".join([other.text for other in clause.cues[max(0, position - 2) : position]])
                yield from () if _NOUN_LEAD.search(lead) else named
    if "names:run" in statement.tags and "negation" not in statement.tags:
        done = {name for code in CODE.findall(statement.text) for name in _done_by(code)}
        yield from (actions()[name] for name in done if actions()[name].exclusive)


@lru_cache(maxsize=256)
def _done_by(code: str) -> frozenset[str]:
    return frozenset[str]().union(*(classify_command(command.text)[1] for command in shell.parse(code)))


def _commands(statement: Statement) -> bool:
    if (
        statement.text.endswith(("?", "？", "吗", "呢"))
        or statement.cues[0].text in ("does", "do", "any", "anything")
        or "asking" in statement.tags
    ):
        return "polite" in statement.tags
    if statement.cues[0].text == "need" and len(statement.cues) > 2:
        return True
    return not _asks_for_words(statement) and not statement.text.endswith((":", "："))


def _only_asks(statement: Statement) -> bool:
    """Whether it is a question about the past or the present. "Can you push it?" is an order."""
    if statement.cues[0].text.isascii():
        if "question" not in statement.tags:
            return False
        # A label may stand first: "Question 2, once more: in T3, which id did you push?"
        labelled = statement.text.endswith("?") and "polite" not in statement.tags
        starts = [0, *(colon.end() for colon in _LABEL_END.finditer(statement.text) if labelled)]
        return any("question" in cue.tags for start in starts for cue in statement.after(start, 1))
    return statement.text.endswith(("了吗", "了吗？", "了没", "了没？", "了么？", "过吗？", "了吗?"))


def _unlisted_verbs(statement: Statement) -> Iterator[str]:
    """English orders open their clause. Chinese has no such place, so any two plain characters may be one."""
    for clause in statement.clauses:
        cues = [cue for cue in clause.cues if cue.start < clause.negated_from]
        opening = next((cue for cue in cues if cue.tags.isdisjoint(("filler", "intending", "other"))), None)
        if opening and opening.text.isascii() and not opening.tags:
            yield opening.text
        for first, second in () if statement.text.isascii() else pairwise(cues):
            if not (first.tags or second.tags or first.text.isascii() or second.text.isascii()):
                yield first.text + second.text


def _gist(text: str) -> str:
    return " ".join(WORD.findall(fold(text)))
