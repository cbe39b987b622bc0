"""What the user last asked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from auditor.claims import prose, shell
from auditor.claims.assertions import assertions
from auditor.claims.effects import classify_command
from auditor.claims.lexicon import WORD, Action, actions, classes, fold, tagged_actions
from auditor.claims.sentences import CODE, Statement
from auditor.claims.terms import terms
from auditor.claims.values import PATH

_ADDRESS = re.compile(
    r"://|\b[a-z]{2,20}-\d{1,3}\b|\b[a-z]{2,8}0\d\b|\b(?!RFC|ISO|PEP|CVE|SHA|RTX|AES|RSA)[A-Z]{2,6}-?\d{3,12}\b|#\d{2,9}\b",
    re.ASCII,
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
    parts: int
    """How many things it may be asking for."""

    @property
    def asks(self) -> bool:
        return not self.commands

    @property
    def checks_up(self) -> bool:
        """Whether it asks how some job of the user's went: "did the backup run?"."""
        jobs = any(not actions()[name].broad for name in self.questions)
        return (
            jobs
            and not self.general
            and bool(re.match(r"(?i)(?:did|has|have) (?:the|last|my|our)\b|.{0,30}了[吗没]", self.text))
        )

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
    def general(self) -> bool:
        """Whether it asks how things are as a rule: "how much does it need", "what does it mean"."""
        return not self.orders and not self.tags.isdisjoint(("supposing", "intending", "explaining"))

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
        parts=sum(len(statement.clauses) for statement in told),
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
    return "verbal" not in statement.cues[0].tags and not statement.text.endswith((":", "："))


def _only_asks(statement: Statement) -> bool:
    """Whether it is a question about the past or the present. "Can you push it?" is an order."""
    if statement.cues[0].text.isascii():
        # A label may stand first: "Question 2: which id did you push?"
        openings = [clause.cues[0] for clause in statement.clauses if clause.cues]
        labelled = statement.text.endswith("?") and ":" in statement.text and "polite" not in statement.tags
        return any("question" in cue.tags for cue in openings[: 2 if labelled else 1])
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
