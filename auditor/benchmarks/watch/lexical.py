"""A push candidate with no model: it ranks each mail against each watch by BM25, as the mail arrives."""

import math
import re
from collections import Counter, defaultdict

from auditor.benchmarks.watch.dataset import Email, Wake, Watch
from auditor.benchmarks.watch.inbox import Cost, Inbox
from auditor.benchmarks.watch.replay import Candidate, Owner

K1, B = 1.2, 0.75
THRESHOLD = 0.5
"""The share of a watch's weight that a mail must reach."""
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]{2,}")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ed|es|e|s)$")
_FUNCTION_WORDS = """about all an and any anyone are as at be been but by can do for from had has have if in into is it
its me my of on or our ours so soon than that the their them there they this to us was we were what when whenever which
who will with you your"""
_WORDS_OF_ASKING = (
    "alert email emails know let mail message notify ping say says send sends tell wake want watch writes"
)
_IGNORED = frozenset(f"{_FUNCTION_WORDS} {_WORDS_OF_ASKING}".split())


def _terms(text: str) -> list[str]:
    return [_ENDING.sub("", word) for word in _WORD.findall(text.casefold()) if word not in _IGNORED]


class Lexical(Candidate):
    """How rare a word is comes from the mail so far. It knows nothing of negation, quoting or synonyms."""

    def setup(self, *, dataset: Owner, watches: list[Watch], inbox: Inbox, cost: Cost) -> None:
        super().setup(dataset=dataset, watches=watches, inbox=inbox, cost=cost)
        self._queries = [list(dict.fromkeys(_terms(watch.watch_intent))) for watch in watches]
        self._wanted_by: dict[str, list[int]] = defaultdict(list)
        for number, query in enumerate(self._queries):
            for term in query:
                self._wanted_by[term].append(number)
        self._mails_with: Counter[str] = Counter()
        self._mails = self._length = 0

    def on_event(self, event: Email) -> None:
        self.inbox.get_message(event.event_id)  # a pushed mail costs one read, as Watchline's does
        terms = _terms(event.text())
        counts = Counter(term for term in terms if term in self._wanted_by)
        self._mails, self._length = self._mails + 1, self._length + len(terms)
        self._mails_with.update(counts.keys())
        for number in sorted({number for term in counts for number in self._wanted_by[term]}):
            query = self._queries[number]
            if (score := self._score(query, counts, len(terms))) >= THRESHOLD:
                reason = f"BM25 share {score:.2f}, on {', '.join(term for term in query if term in counts)}"
                self.wakes.append(Wake(self.watches[number].watch_id, event.event_id, event.timestamp, reason))

    def _score(self, query: list[str], counts: Counter[str], length: int) -> float:
        """1 for a mail of average length that has each of the query's terms once."""
        damping = K1 * (1 - B + B * length * self._mails / self._length)
        weights = {term: math.log((self._mails + 1) / (self._mails_with[term] + 0.5)) for term in query}
        reached = sum(weights[term] * counts[term] * (K1 + 1) / (counts[term] + damping) for term in query)
        return reached / sum(weights.values())
