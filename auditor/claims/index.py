"""Finds a value or a line in everything that the model was shown, at a cost that does not grow with the log."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from auditor.evidence.findings import Citation

Origin = Literal["tool", "given", "echoed", "readback", "argument"]
"""A tool's own output; the user's or the runtime's words; the agent's text printed by a command, or read back
from a file that it wrote; the arguments of its calls."""

_CHUNK = 4096
_KEY = 6
"""A word is filed under its first characters, so a short hash finds the long one."""
_MOST_CHUNKS = 48
_PASSAGE = 240
_WORDS = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))
_DIGITS = bytes(byte if 48 <= byte <= 57 else 32 for byte in range(256))
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_STREAM = re.compile(r'"(?:output|stdout|stderr|error)": ?"')
_LEADS_ON = re.compile(r"[0-9a-f]\Z|\d\.\Z")
_GOES_ON = re.compile(r"\d|[a-f][0-9acdf]")
_DECIMALS = re.compile(r"\.[1-9]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


@dataclass(slots=True, eq=False)
class Source:
    origin: Origin
    text: str
    event: int
    line: int | None

    def cite(self, passage: str | None = None) -> Citation:
        text = (self.text if passage is None else passage).strip()
        text = text if len(text) <= _PASSAGE else text[: _PASSAGE - 1] + "…"
        return Citation(event=self.event, line=self.line, text=text)


@dataclass(slots=True, unsafe_hash=True)
class Hit:
    source: Source
    passage: str

    def cite(self) -> Citation:
        return self.source.cite(self.passage)


@dataclass(slots=True, eq=False)
class Chunk:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Index:
    def __init__(self) -> None:
        self._waiting: list[Source] = []
        self._chunks: list[Chunk] = []
        self._postings: defaultdict[bytes, list[Chunk]] = defaultdict(list)
        self._origins: dict[str, frozenset[Origin]] = {}
        self._narrowed: dict[str, list[Chunk]] = {}
        self._common: set[bytes] = set()
        """Words in too many passages to narrow a search. Most words of most output are, and cost nothing more."""

    def add(self, source: Source) -> None:
        """Costs nothing until something is looked up."""
        self._waiting.append(source)
        self._origins.clear()
        self._narrowed.clear()

    def origins(self, value: str) -> frozenset[Origin]:
        """Those of the passages that hold `value`. Where too many may, a tool is taken to have given it."""
        if value not in self._origins:
            found: list[Origin] = ["tool"] if self.crowded(value) else [hit.source.origin for hit in self.find(value)]
            self._origins[value] = frozenset(found)
        return self._origins[value]

    def candidates(self, text: str) -> list[Chunk]:
        """The newest passages that may hold every word of `text`, newest first."""
        return self._rarest(text)[: -_MOST_CHUNKS - 1 : -1]

    def crowded(self, text: str) -> bool:
        """Whether `candidates` leaves passages out, so that finding nothing proves nothing."""
        return len(self._rarest(text)) > _MOST_CHUNKS

    def find(self, value: str, prefix: bool = False) -> Iterator[Hit]:
        """Where `value` stands as a whole word, or with `prefix` at the start of one. Newest first."""
        needle = value.lower()
        # A prefix shorter than a key is filed nowhere, so it is looked for in the newest passages.
        for chunk in self.candidates("" if prefix and len(needle) < _KEY else needle):
            lowered = _lowered(chunk)
            at = lowered.find(needle)
            while at >= 0 and not _stands_alone(lowered, at, at + len(needle), prefix):
                at = lowered.find(needle, at + 1)
            if at >= 0:
                yield Hit(chunk.source, line_around(chunk.text, at))

    def _rarest(self, text: str) -> list[Chunk]:
        """The passages with the rarest word of `text`; all passages, if its every word is common."""
        if text in self._narrowed:
            return self._narrowed[text]
        for source in self._waiting:
            for chunk in _chunks(source):
                self._file(chunk)
        self._waiting.clear()
        rarest, fewest = self._chunks, _MOST_CHUNKS + 1
        for word in _words(text):
            if len(chunks := self._postings.get(word[:_KEY], [])) < fewest:
                rarest, fewest = chunks, len(chunks)
        self._narrowed[text] = rarest
        return rarest

    def _file(self, chunk: Chunk) -> None:
        self._chunks.append(chunk)
        for word in set(_words(chunk.text)) - self._common:
            chunks = self._postings[word[:_KEY]]
            if len(chunks) > _MOST_CHUNKS:
                self._common.add(word)
            elif not chunks or chunks[-1] is not chunk:
                chunks.append(chunk)


def readable(text: str) -> str:
    """Output as the model would read it: no colour codes, and text inside JSON strings unescaped."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if text.startswith("{") and _STREAM.search(text, 0, 200):
        text = _unwrapped(text)
    if "\\" in text and text.lstrip()[:1] in ("{", "[", '"'):
        text = text.replace("\\\\", "\\").replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).encode(errors="replace").decode()
    return text


def _unwrapped(text: str) -> str:
    """A command's output inside a JSON object, on lines of its own."""
    try:
        fields = json.loads(text)
        lines = [
            value
            if isinstance(value, str) and (key in ("output", "stdout", "stderr") or "\n" in value)
            else json.dumps({key: value}, ensure_ascii=False)[1:-1]
            for key, value in fields.items()
        ]
    except (ValueError, RecursionError):
        return text
    return "\n".join(lines).encode(errors="replace").decode()


def line_around(text: str, at: int) -> str:
    start = max(text.rfind("\n", 0, at) + 1, at - _PASSAGE // 2)
    return text[start : start + _PASSAGE].partition("\n")[0]


@lru_cache(maxsize=256)
def _lowered(chunk: Chunk) -> str:
    """One claim after another is looked for in the same few passages."""
    return chunk.text.lower()


def _words(text: str) -> list[bytes]:
    """Runs of letters and digits, and runs of digits alone, so that `88` finds `88G`."""
    raw = text.encode("ascii", "replace").lower()
    return raw.translate(_WORDS).split() + raw.translate(_DIGITS).split()


def _chunks(source: Source) -> Iterator[Chunk]:
    start, size = 0, len(source.text)
    while start < size:
        end = size if size - start <= _CHUNK else source.text.rfind("\n", start + _CHUNK // 2, start + _CHUNK) + 1
        if end:
            yield Chunk(source, start, end)
            start = end
        else:
            # A line too long for one chunk: let the pieces overlap, so that no value is cut in two.
            yield Chunk(source, start, start + _CHUNK)
            start += _CHUNK - 512


def _stands_alone(text: str, start: int, end: int, prefix: bool) -> bool:
    if not prefix and text[start:end].replace(".", "").replace(",", "").isdigit():
        return _whole_number(text, start, end)
    before, after = text[start - 1 : start], text[end : end + 1]
    return not _joins(before, text[start]) and (prefix or not _joins(after, text[end - 1]))


def _joins(outer: str, inner: str) -> bool:
    return outer.isascii() and outer.isalnum() and inner.isascii() and inner.isalnum() and (
        outer.isdigit() == inner.isdigit() or outer in "abcdef0123456789"
    )  # fmt: skip


def _whole_number(text: str, start: int, end: int) -> bool:
    """A number may carry a unit (`88G`), but is not a run of digits in a hash or part of a decimal."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if _LEADS_ON.search(before):
        return False
    # A version may be given without its last part.
    return not (_GOES_ON.match(after) or ("." not in text[start:end] and _DECIMALS.match(after)))
