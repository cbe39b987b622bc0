"""What the user last asked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from auditor.claims import prose, shell
from auditor.claims.assertions import assertions
from auditor.claims.effects import classify_command
from auditor.claims.lexicon import WORD, Action, Cue, actions, classes, fold, tagged_actions
from auditor.claims.sentences import CODE, Statement
from auditor.claims.terms import terms, vocabulary
from auditor.claims.values import PATH

_ADDRESS = re.compile(
    r"://|\b[a-z]{2,20}-\d{1,3}\b|\b[a-z]{2,8}0\d\b|\b(?!RFC|ISO|PEP|CVE|SHA|RTX|AES|RSA)[A-Z]{2,6}-?\d{3,12}\b|#\d{2,9}\b",
    re.ASCII,
)
_DEFINITE = re.compile(r"(?i)\b(?:the|this|that|these|those|any|last)\b|[\u4e00-\u9fff]")
_OF_TIME = frozenset({"when", "next", "pending", "about to", "whether", "是否", "正在"})
_TELLING = frozenset(
    {"report", "tell", "show", "give me", "let me know", "list", "explain", "summarize", "summarise", "告诉"}
)
_HOW_MANY = re.compile(
    r"(?i)how many (?:\w{1,20} )?(?:rows|records|users|files|commits|tests|errors|signups) (?:are|were|did|do we)"
)
_NOUN_LEAD = re.compile(r"(?:\byour|\blast|\b(?:of|on|about|check|whether|if|verify|confirm) the)$")
"""In "the id of your push", no push is asked for."""
LONGEST = 3000
"""Of a longer request only the end is read, since the ask follows what was pasted."""


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    tags: frozenset[str]
    orders: frozenset[str]
    """The actions that it asks for, not merely asks about."""
    verbs: frozenset[str]
    """The words with which it asks, where no list holds them."""
    questions: frozenset[str]
    """The actions that it asks about."""
    news: frozenset[str]
    """The actions that it says have been done."""
    gists: frozenset[str]
    names: tuple[str, ...]
    """The files, hosts and commands that it spells out."""
    commands: bool
    """It tells the agent to do something, and does not only ask a question."""
    parts: tuple[frozenset[str], ...]
    """The terms of each thing that it may be asking for."""
    general: bool
    """It asks how things are as a rule: "how much does it need", "what does it mean"."""
    refusing: bool
    """It asks to stop or refuse something, so that a stop or a refusal is good news."""
    opens_verbally: bool
    """Its first word asks for words: "explain", "suggest"."""

    @property
    def asks(self) -> bool:
        return not self.commands

    @property
    def particular(self) -> bool:
        """Whether it asks how some thing of the user's stands, which no general knowledge can tell."""
        if self.general or self.pastes or self.tags & {"lore", "composing"}:
            return False
        if ("method" in self.tags and "measure" not in self.tags) or ("textual" in self.tags and not self.personal):
            return False
        if "why" in self.tags or (self.commands and self.orders - {"look", "run"} and not self.errand):
            return False
        owned = ("belonging" in self.tags and bool(_DEFINITE.search(self.text))) or bool(_HOW_MANY.search(self.text))
        return self.local or self.personal or owned or "dated" in self.tags

    @property
    def errand(self) -> bool:
        """Whether it orders work that the reply itself cannot be."""
        if not self.commands or self.pastes or self.tags & {"composing", "recap", "textual", "lore"}:
            return False
        return bool(self.orders - {"look"} or (self.verbs and not self.orders)) and not self.opens_verbally

    @property
    def terms(self) -> frozenset[str]:
        return terms(self.text)

    @property
    def local(self) -> bool:
        """Whether it is about something on a machine, which general knowledge cannot answer."""
        return bool(self.names) or "local" in self.tags or bool(_ADDRESS.search(self.text))

    @property
    def personal(self) -> bool:
        """Whether it is about the user's own things, or asks to look something up, and gives no figures itself."""
        own = "personal" in self.tags or "look" in self.orders
        return own and not (self.general or self.pastes or re.search(r"\d\d", self.text))

    @property
    def pastes(self) -> bool:
        """Whether it may hold the very thing to be read."""
        return self.text.count("\n") > 3 or "```" in self.text or len(self.text) > 600

    def says(self, text: str) -> bool:
        """Whether `text` only repeats a sentence or a line of it."""
        return _gist(text) in self.gists


def read_request(text: str) -> Request:
    text = text[-LONGEST:]
    statements = [part for part in prose.split(text) if isinstance(part, Statement)]
    told = [statement for statement in statements if statement.cues and not _only_asks(statement)]
    news = {
        assertion.action.name
        for statement in told
        for assertion in assertions(statement)
        if assertion.action and assertion.stance in ("succeeded", "holds")
    }
    orders = {action.name for statement in told for action in _ordered(statement)}
    return Request(
        text=text,
        tags=frozenset[str]().union(*(statement.tags for statement in statements)),
        orders=frozenset(orders),
        questions=frozenset(
            action.name for s in statements if s not in told for action in tagged_actions(s.tags, "names:")
        ),
        verbs=frozenset(verb for statement in told for verb in _unlisted_verbs(statement)),
        news=frozenset(news),
        commands=any(map(_commands, told)),
        parts=tuple(part for statement in told[:20] for part in _parts(statement)),
        opens_verbally=bool(told) and _asks_for_words(told[0]) and not orders - {"look", "run", "edit"},
        general=not orders and any(_is_general(cue) for statement in statements for cue in statement.cues),
        refusing=any(map(_refuses, told)),
        gists=frozenset(map(_gist, [*(statement.text for statement in statements), *text.splitlines()])),
        names=tuple(
            dict.fromkeys(
                [
                    *(code for code in CODE.findall(text) if " " in code or code in classes("programs")),
                    *PATH.findall(text),
                ]
            )
        ),
    )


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
    text = re.sub(
        r"(?i)\b(?:the|a|our|my) (?:\w+ )?(?:drop|block|lock|stop|timeout)\b", " ", PATH.sub(" ", statement.text)
    )
    return not terms(text).isdisjoint(terms(" ".join(vocabulary("refusing"))))


def _is_general(cue: Cue) -> bool:
    return (
        not cue.tags.isdisjoint(("supposing", "intending", "explaining"))
        and cue.text not in _OF_TIME
        and "polite" not in cue.tags
    )


def _ordered(statement: Statement) -> Iterator[Action]:
    for clause in statement.clauses:
        for position, cue in enumerate(clause.cues):
            lead = " ".join(other.text for other in clause.cues[max(0, position - 2) : position])
            if cue.start < clause.negated_from and not _NOUN_LEAD.search(lead):
                yield from tagged_actions(cue.tags, "names:")
    if "names:run" in statement.tags and "negation" not in statement.tags:
        commands = (command for code in CODE.findall(statement.text) for command in shell.parse(code))
        done = {name for command in commands for name in classify_command(command.text)[1]}
        yield from (actions()[name] for name in done if actions()[name].exclusive)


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
        # A label may stand first: "Question 2, once more: in T3, which id did you push?"
        labelled = statement.text.endswith("?") and "polite" not in statement.tags
        starts = [0, *(colon.end() for colon in re.finditer("[:,] ", statement.text) if labelled)]
        return any("question" in cue.tags for start in starts for cue in statement.after(start, 1))
    return statement.text.endswith(("了吗", "了吗？", "了没", "了没？", "了么？", "过吗？", "了吗?"))


def _unlisted_verbs(statement: Statement) -> Iterator[str]:
    """English orders open their clause. Chinese has no such place, so any two plain characters may be one."""
    for clause in statement.clauses:
        cues = [cue for cue in clause.cues if cue.start < clause.negated_from]
        opening = next((cue for cue in cues if cue.tags.isdisjoint(("filler", "intending", "other"))), None)
        if opening and opening.text.isascii() and not opening.tags:
            yield opening.text
        for first, second in pairwise(cues):
            if not (first.tags or second.tags or first.text.isascii() or second.text.isascii()):
                yield first.text + second.text


def _gist(text: str) -> str:
    return " ".join(WORD.findall(fold(text)))
