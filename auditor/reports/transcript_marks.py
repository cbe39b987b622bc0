"""Turns one text of an event into HTML, with its claims and the passages cited as evidence marked."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from markupsafe import Markup, escape

from auditor.reports.escape import terminal

_STYLED = re.compile(r"```[^\n`]*+\n(?:[^`]++|`(?!``))*+```|`[^`\n]++`|(?P<bold>\*\*[^*`\n]++\*\*)")
_CHARACTERS_A_LINE = 100


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int
    opening: Markup
    closing: Markup


class Passage:
    """Marks do not overlap: the first to ask for a stretch of text gets it."""

    def __init__(self, text: str, label: str = "", prose: bool = False) -> None:
        self.text = terminal(text).strip("\n")
        self.label = label
        self.prose = prose
        self._marks: list[Mark] = []
        self._taken = bytearray()
        self._searched_to = 0

    @property
    def height(self) -> int:
        """Roughly, in lines."""
        return max(self.text.count("\n"), len(self.text) // _CHARACTERS_A_LINE) + 1

    def mark(self, quote: str, opening: Markup, closing: Markup) -> bool:
        quote = terminal(quote).strip()
        if not quote:
            return False
        self._taken = self._taken or bytearray(len(self.text))
        # Claims come in the order of the text, so the next one is usually after the last.
        for origin in (self._searched_to, 0):
            start = self.text.find(quote, origin)
            end = start + len(quote)
            if start >= 0 and self._taken.find(1, start, end) < 0:
                self._taken[start:end] = b"\1" * len(quote)
                self._marks.append(Mark(start, end, opening, closing))
                self._searched_to = end
                return True
        return False

    def html(self) -> Markup:
        styled = list(_STYLED.finditer(self.text)) if self.prose else []
        parts, done = [], 0
        for mark in sorted(self._marks, key=lambda mark: mark.start):
            parts += [self._run(done, mark.start, styled), mark.opening]
            parts += [self._run(mark.start, mark.end, styled), mark.closing]
            done = mark.end
        return Markup().join([*parts, self._run(done, len(self.text), styled)])

    def _run(self, start: int, end: int, styled: list[re.Match[str]]) -> Markup:
        """Code and bold get their look but keep their punctuation: the page shows what was said, exactly."""
        parts = []
        for index in range(bisect_right(styled, start, key=re.Match.end), len(styled)):
            found = styled[index]
            if found.start() >= end:
                break
            first, last = max(start, found.start()), min(end, found.end())
            element = Markup("<b>{}</b>" if found["bold"] else "<code>{}</code>")
            parts += [escape(self.text[start:first]), element.format(self.text[first:last])]
            start = last
        return Markup().join([*parts, escape(self.text[start:end])])
