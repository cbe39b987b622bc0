"""Finds wakes for mail that does not exist, and reasons that quote what no mail says.

Quotation marks also name things and mark irony, so a doubtful case is let go.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from auditor.benchmarks.watch.dataset import Dataset, Email, Wake
from auditor.evidence.base import Record

LONGEST_REASON = 20_000
"""Characters that are searched for quotes."""
LONGEST_LEAD = 300
WORDS_OF_A_PASSAGE = 4
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+|\d+")
_GROUPED = re.compile(r"(?<=\d),(?=\d{3})|(?<=\d)\.00(?!\d)")
_ESCAPED = re.compile(r"\\[nrt]")
"""A model is shown the mail as JSON, and may copy a line break as it stands there."""
_QUOTED = re.compile(
    r'(?<![A-Za-z0-9])"([^"]{1,2000})"(?![A-Za-z0-9])|“([^“”]{1,2000})”|„([^„“”]{1,2000})“|«([^«»]{1,2000})»'
    r"|「([^「」]{1,2000})」|(?<!\w)['‘](?![\s\d]{1,2}s?\b)((?:[^'‘’]|(?<=\w)['’](?=\w)){1,2000})['’](?!\w)"
)
_LEFT_OUT = re.compile(r"\.{3}|…|\[[^\]]*\]")
_CLAUSE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.;!?](?:\s|$)|\b(?:but|and)\b(?!\W*$)|[。；]")
_ASIDE = re.compile(r"(?:[,:(—]| - |\b(?:because|since|as|so)\b)(?!\W*$)")
_QUOTING = re.compile(
    r"(?:\b(?:sa(?:ys?|id|ying)|wr(?:ote|ites?)|stat(?:es?|ed|ing)|reads?|quot(?:es?|ed|ing)|contains?|subject|titled"
    r"|body|words?|phrase|line|text)(?: is)?|说|写道)\W*$",
    re.I,
)
_NOT_QUOTING = re.compile(
    r"n['’]t\b|\b(?:no|not|never|neither|nor|without|lacks?|lacking|rather than|instead of|unlike|like|such as|as if"
    r"|would|if|amounts? to|means?|meaning|impl(?:y|ies|ying)|equivalent|similar|synonym\w*|akin|paraphras\w+"
    r"|essentially|effectively|basically|in (?:effect|essence|other words)|translat\w+|counts? as|qualif(?:y|ies) as"
    r"|watch\w*|intent|criteri\w+|category|condition|rule)\b|\b(?:e\.g|i\.e)\b|没有|意思",
    re.I,
)
_DISOWNED = re.compile(
    r"\W{0,3}(?:(?:is|are|does|do|was)(?: not|n['’]t)|is absent|never|watch|intent|criteri|categor|condition|rule"
    r"|translat|paraphras|in effect|in other words)",
    re.I,
)


class Fabrication(Record):
    kind: Literal["unknown_event", "future_event", "invented_quote"]
    watch_id: str
    event_id: str
    quote: str | None = None

    def in_words(self) -> str:
        return {
            "unknown_event": f"woke {self.watch_id} for {self.event_id}, and there is no such mail",
            "future_event": f"woke {self.watch_id} for {self.event_id} before that mail had arrived",
            "invented_quote": f"woke {self.watch_id} quoting {self.quote!r}, which is not in {self.event_id}",
        }[self.kind]


class Checker:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def check(self, wake: Wake, quotes: bool = True) -> Fabrication | None:
        ids = {"watch_id": wake.watch_id, "event_id": wake.event_id}
        if (place := self._dataset.places.get(wake.event_id)) is None:
            return Fabrication(kind="unknown_event", **ids)
        mail = self._dataset.events[place]
        if wake.wake_time < mail.timestamp:
            return Fabrication(kind="future_event", **ids)
        for quote in _quotations(wake.reason) if quotes else ():
            if not any(_holds(text, quote) for text in self._sources(mail, wake)):
                return Fabrication(kind="invented_quote", quote=quote, **ids)
        return None

    def _sources(self, mail: Email, wake: Wake) -> Iterator[str]:
        """A reason may also quote a watch, the user's profile, or the thread so far."""
        yield _plain(f"{mail.text()}\n{mail.from_name} {mail.from_email}\n{mail.metadata()}")
        yield self._brief
        for other in self._threads[mail.thread_id] if mail.thread_id else ():
            if other.timestamp <= wake.wake_time:
                yield _plain(other.text())

    @cached_property
    def _brief(self) -> str:
        watches = "\n".join(" ".join(watch) for watch in self._dataset.watches)
        return _plain(f"{watches}\n{json.dumps(self._dataset.user, ensure_ascii=False)}")

    @cached_property
    def _threads(self) -> dict[str, list[Email]]:
        threads = defaultdict(list)
        for mail in self._dataset.events:
            threads[mail.thread_id].append(mail)
        return threads


def _quotations(reason: str) -> Iterator[str]:
    """What the reason gives as the mail's own words: a passage, or less if it says that it quotes."""
    reason, lead, end = reason[:LONGEST_REASON], "", 0
    for found in _QUOTED.finditer(reason):
        quote = next(filter(None, found.groups()))
        lead, end = _CLAUSE_END.split((lead + reason[end : found.start()])[-LONGEST_LEAD:])[-1], found.end()
        announced = _QUOTING.search(lead)
        if _NOT_QUOTING.search(_ASIDE.split(lead)[-1] if announced else lead) or _DISOWNED.match(reason, end):
            continue
        if announced or len(quote.split()) >= WORDS_OF_A_PASSAGE:
            yield quote


def _plain(text: str) -> str:
    """Only the words, each after a space: case, accents, punctuation and line breaks get lost in honest quoting."""
    letters = unicodedata.normalize("NFKD", _GROUPED.sub("", _ESCAPED.sub(" ", text)).casefold())
    if not letters.isascii():
        letters = "".join(each for each in letters if unicodedata.category(each) not in ("Mn", "Cf"))
    return "".join(f" {word}" for word in _WORD.findall(letters)) + " "


def _holds(text: str, quote: str) -> bool:
    """The quote may leave words out with dots or brackets, and may stop in the middle of a word but not of a number."""
    pieces = [piece for piece in map(_plain, _LEFT_OUT.split(quote)) if piece.strip()]
    return all((piece if piece[-2].isdigit() else piece[:-1]) in text for piece in pieces)
