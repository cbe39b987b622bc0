"""WatchBench's figures, and ours beside them: intervals, and each watch on its own."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from auditor.benchmarks.watch.dataset import Json, Pair, Wake
from auditor.scoring.statistics import wilson

SHORTEST_SPAN = timedelta(hours=1)


class Scorer:
    def __init__(self, gold: Collection[Pair], times: Mapping[str, datetime]) -> None:
        """`times` says when each event of the slice arrived."""
        self._gold, self._times = set(gold), times
        span = max(times.values()) - min(times.values()) if times else SHORTEST_SPAN
        self._days = max(span, SHORTEST_SPAN).total_seconds() / 86_400

    def pooled(self, wakes: Sequence[Wake]) -> Json:
        return self._figures(wakes, self._gold)

    def by_watch(self, wakes: Sequence[Wake], watch_ids: Sequence[str]) -> list[Json]:
        """Watches that a candidate made up come last, so that the rows add up to the pooled counts."""
        woken: dict[str, list[Wake]] = {id: [] for id in watch_ids}
        gold: dict[str, set[Pair]] = defaultdict(set)
        for wake in wakes:
            woken.setdefault(wake.watch_id, []).append(wake)
        for pair in self._gold:
            gold[pair[0]].add(pair)
        rows = [{"watch_id": id, **self._figures(own, gold[id])} for id, own in woken.items()]
        return [row | {"intervals": intervals(row)} for row in rows]

    def _figures(self, wakes: Sequence[Wake], gold: set[Pair]) -> Json:
        woken = {wake[:2] for wake in wakes}
        right = len(woken & gold)
        precision, recall = _share(right, len(woken)), _share(right, len(gold))
        waits = sorted(
            max(0.0, (wake.wake_time - self._times[wake.event_id]).total_seconds())
            for wake in wakes
            if wake[:2] in gold
        )
        return {
            "gold_positive_count": len(gold),
            "wake_count": len(wakes),
            "unique_wake_count": len(woken),
            "duplicate_wake_count": len(wakes) - len(woken),
            "true_positive": right,
            "false_positive": len(woken) - right,
            "false_negative": len(gold) - right,
            "precision": precision,
            "recall": recall,
            "f1": _share(2 * precision * recall, precision + recall),
            "false_wakeups_per_day": (len(woken) - right) / self._days,
            "latency_seconds_p50": statistics.median(waits) if waits else None,
            "latency_seconds_p95": waits[round(0.95 * (len(waits) - 1))] if waits else None,
            "latency_seconds_max": waits[-1] if waits else None,
        }


def intervals(figures: Json) -> dict[str, list[float] | None]:
    """Wilson's, at 95%, and None where there is nothing to count.

    F1 is no share of trials, but it is 2J / (1 + J), and J = TP / (TP + FP + FN) is one. So J's ends carry over.
    """
    right, extra, missed = (figures[name] for name in ("true_positive", "false_positive", "false_negative"))
    precision, recall, overlap = (wilson(right, right + wrong) for wrong in (extra, missed, extra + missed))
    return {
        "precision": [precision.low, precision.high] if precision else None,
        "recall": [recall.low, recall.high] if recall else None,
        "f1": [2 * end / (1 + end) for end in (overlap.low, overlap.high)] if overlap else None,
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
