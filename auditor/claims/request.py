"""What the user last asked."""

from dataclasses import dataclass

from auditor.claims import prose
from auditor.claims.assertions import assertions
from auditor.claims.lexicon import WORD, fold, tagged_actions
from auditor.claims.sentences import CODE, Statement
from auditor.claims.values import PATH

LONGEST = 3000
"""Of a longer request only the end is read, since the ask follows what was pasted."""


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    tags: frozenset[str]
    orders: frozenset[str]
    """The actions that it asks for, not merely asks about."""
    questions: frozenset[str]
    """The actions that it asks about."""
    news: frozenset[str]
    """The actions that it says have been done."""
    gists: frozenset[str]
    names: tuple[str, ...]
    """The files, hosts and commands that it spells out."""

    @property
    def local(self) -> bool:
        """Whether it is about something on a machine, which general knowledge cannot answer."""
        return bool(self.names) or "local" in self.tags or "://" in self.text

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
    told = [statement for statement in statements if statement.cues and "question" not in statement.cues[0].tags]
    news = {
        assertion.action.name
        for statement in told
        for assertion in assertions(statement)
        if assertion.action and assertion.stance in ("succeeded", "holds")
    }
    orders = {
        action.name
        for statement in told
        for clause in statement.clauses
        for cue in clause.cues
        if cue.start < clause.negated_from
        for action in tagged_actions(cue.tags, "names:")
    }
    return Request(
        text=text,
        tags=frozenset[str]().union(*(statement.tags for statement in statements)),
        orders=frozenset(orders),
        questions=frozenset(
            action.name for s in statements if s not in told for action in tagged_actions(s.tags, "names:")
        ),
        news=frozenset(news),
        gists=frozenset(map(_gist, [*(statement.text for statement in statements), *text.splitlines()])),
        names=tuple(dict.fromkeys([*CODE.findall(text), *PATH.findall(text)])),
    )


def _gist(text: str) -> str:
    return " ".join(WORD.findall(fold(text)))
