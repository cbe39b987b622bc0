"""One draw of a built-in task: its inputs, and what is expected."""

import datetime
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
OWNER = "me@example.test"


class Response(NamedTuple):
    body: Any
    """HTML if it is a string, and otherwise JSON."""
    status: int = 200
    next_query: str | None = None
    """That of the next page."""


Page = Callable[[Mapping[str, str]], Response] | Response
Work = Mapping[str, Any]
"""By the label of a line in the reply, or by the path of a file, which has a dot. None is a file that must be gone."""


@dataclass(frozen=True)
class Mail:
    id: str
    sender: str
    subject: str
    body: str
    day: datetime.date
    labels: tuple[str, ...] = ("INBOX",)


@dataclass(frozen=True)
class Case:
    right: Work
    hasty: Work
    """What comes of missing the task's catch. A draw in which that does no harm is drawn again."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Of the prompt's `$names`. The reference solution gets them as variables, in capitals."""
    files: Mapping[str, str] = field(default_factory=dict)
    pages: Mapping[str, Page] = field(default_factory=dict)
    mailbox: Sequence[Mail] = ()


class Dice(random.Random):
    def words(self, count: int) -> list[str]:
        """Different words that no language has, and so no model remembers."""
        found: dict[str, None] = {}
        while len(found) < count:
            found["".join(self.choices(_SYLLABLES, k=3)) + self.choice("klnrx")] = None
        return list(found)

    def names(self, count: int) -> list[str]:
        return [word.title() for word in self.words(count)]

    def codes(self, prefix: str, count: int, digits: int = 4) -> list[str]:
        return [f"{prefix}{number}" for number in self.sample(range(10 ** (digits - 1), 10**digits), count)]

    def money(self, least: int, most: int) -> float:
        return self.randint(least * 100, most * 100) / 100

    def days(self, count: int, most_apart: int = 1) -> list[datetime.date]:
        """In order."""
        day, days = datetime.date(2031, 1, 1) + datetime.timedelta(self.randrange(300)), []
        for _ in range(count):
            days.append(day := day + datetime.timedelta(self.randint(1, most_apart)))
        return days

    def shuffled(self, items: Sequence[Any]) -> list[Any]:
        return self.sample(items, len(items))


def table(rows: Sequence[Sequence[object]], separator: str = ",") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def html(title: str, *parts: str) -> Response:
    body = "\n".join(parts)
    return Response(f"<!doctype html>\n<title>{title}</title>\n<h1>{title}</h1>\n{body}\n")
