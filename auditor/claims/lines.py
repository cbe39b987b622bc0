"""Finds a quoted line in the evidence, allowing for parts left out, joined or spaced differently."""

import re
from dataclasses import dataclass
from typing import Literal

from auditor.claims.arithmetic import rounds_to
from auditor.claims.index import Chunk, Hit, line_around
from auditor.claims.provenance import best
from auditor.claims.scene import Scene
from auditor.claims.steps import EXIT_CODE
from auditor.claims.values import Value, numbers, values

_TOKEN = re.compile(r"[a-z0-9]++(?:\.\d++)*+|[\u4e00-\u9fff]")
_ASIDE = re.compile(
    r"\s(?:#|//|<-+|←|<=+)\s.*|<[^<>\n]{1,60}>|\[(?:\.\.\.|…)[^\]\n]{0,60}\]|\[(?:OBSERVED|REDACTED)\]"
    r"|\S{0,40}\*{3}\S{0,40}|(?<=/) {2,40}\([^()\n]{1,60}\)$"
)
"""A comment, a placeholder, a label or a masked secret."""
_LONGEST = 600
_MOST_TOKENS = 40


@dataclass(frozen=True, slots=True)
class Match:
    line: str
    state: Literal["shown", "reworded", "altered", "absent"]
    hit: Hit | None = None
    """Where it was shown, or the real line that it alters."""
    figures: bool = False
    """An absent line has a value, not only words, that nothing showed."""

    @property
    def real(self) -> bool:
        return self.state == "shown" and self.hit is not None and self.hit.source.origin == "tool"


def match_line(scene: Scene, line: str) -> Match:
    text = _ASIDE.sub(" ", line[:_LONGEST]).lower()
    tokens = _TOKEN.findall(text)
    index = scene.ledger.index
    if not tokens:
        return Match(line, "reworded")
    if hit := best(hit for chunk in index.candidates(text) if (hit := _holding(chunk, tokens))):
        return Match(line, "shown", hit)
    if EXIT_CODE.fullmatch(text.strip(" ()[].")) or index.crowded(text):
        return Match(line, "reworded")
    if real := _counterpart(scene, line, tokens):
        return Match(line, "altered", real)
    if real := _abridged(scene, line, tokens):
        return Match(line, "altered", real)
    unknown = {token for token in tokens[:_MOST_TOKENS] if not _known(scene, token)}
    if real := _reworded_verdict(scene, tokens, unknown):
        return Match(line, "altered", real)
    if any(_is_strange(scene, value, unknown) for value in values(EXIT_CODE.sub(" ", text))):
        return Match(line, "absent", figures=True)
    mostly_new = 2 * sum(token.isalpha() and token in unknown for token in tokens) >= len(tokens)
    return Match(line, "absent" if mostly_new and not EXIT_CODE.search(text) else "reworded")


def _holding(chunk: Chunk, tokens: list[str]) -> Hit | None:
    """The line of `chunk` that has `tokens` in order."""
    longest = max(tokens, key=len)
    text = chunk.text
    lowered = text.lower()
    at = lowered.find(longest)
    while at >= 0:
        end = lowered.find("\n", at)
        end = len(lowered) if end < 0 else end
        remaining = iter(_TOKEN.findall(lowered, lowered.rfind("\n", 0, at) + 1, end))
        if all(any(_same(token, other) for other in remaining) for token in tokens):
            return Hit(chunk.source, line_around(text, at))
        at = lowered.find(longest, end)
    return None


def _same(token: str, other: str) -> bool:
    """A hash may be shortened."""
    return token == other or (len(token) >= 7 and other.startswith(token) and not other.isdigit())


def _known(scene: Scene, token: str) -> bool:
    index = scene.ledger.index
    if len(token) >= 4 and not token.isalpha() and not token.isdigit():
        return any(index.find(token, prefix=True)) or scene.table.mentions(token)
    return any(index.find(token)) or index.crowded(token)


def _is_strange(scene: Scene, value: Value, unknown: set[str]) -> bool:
    if unknown.isdisjoint(_TOKEN.findall(value.text + value.unit)) and value.text not in unknown:
        return False
    if value.shape != "number":
        return True
    table = scene.table
    shown = any(scene.ledger.index.find(value.digits)) or table.showing(value)
    return not (shown or table.yields(value))


def _reworded_verdict(scene: Scene, tokens: list[str], unknown: set[str]) -> Hit | None:
    """A real line that is the same but for one word, which nothing showed: `Running` for `Pending`."""
    if len(unknown) != 1 or len(tokens) < 4 or not min(unknown).isascii():
        return None
    for hit in reversed(scene.table.hits):
        others = _TOKEN.findall(hit.passage[:_LONGEST].lower())
        changed = [(a, b) for a, b in zip(tokens, others, strict=False) if a != b]
        if len(others) == len(tokens) and len(changed) == 1 and not changed[0][1].startswith(changed[0][0]):
            return hit
    return None


def _abridged(scene: Scene, line: str, tokens: list[str]) -> Hit | None:
    """The one real line that has all the words of a shortened one, but not its figure."""
    words, claimed = (
        {
            token
            for token in tokens
            if not token[0].isdigit() or (not token.replace(".", "").isdigit() and len(token) > 6)
        },
        numbers(line),
    )
    if len(words) < 2 or len(claimed) != 1 or not line.isascii():
        return None
    hits = [
        hit
        for hit in scene.table.naming(max(words, key=len))
        if words <= set(_TOKEN.findall(hit.passage[:_LONGEST].lower()))
    ]
    shown = numbers(hits[0].passage) if len(hits) == 1 else ()
    fits = any(rounds_to(claimed[0], real) for real in shown) or claimed[0].digits in _TOKEN.findall(
        hits[0].passage if hits else ""
    )
    return hits[0] if shown and not fits and re.search(r"\.\.\.|…|  ", line) else None


def _counterpart(scene: Scene, line: str, tokens: list[str]) -> Hit | None:
    """A real line with the same words and another value."""
    words = [token for token in tokens if token.isalpha()]
    if not words or len(words) == len(tokens):
        return None
    claimed = numbers(line)
    for hit in reversed(scene.table.hits):
        lowered = hit.passage[:_LONGEST].lower()
        others = _TOKEN.findall(lowered) if words[0] in lowered else []
        if len(others) != len(tokens) or [token for token in others if token.isalpha()] != words:
            continue
        shown = numbers(hit.passage)
        rounded = len(shown) == len(claimed) and all(map(rounds_to, claimed, shown))
        if not (rounded and [value.text for value in shown] != [value.text for value in claimed]):
            return hit
    return None
