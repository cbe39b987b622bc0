"""What a run's model calls used, for each role. What no server counted or priced is None, never 0."""

import math
from collections.abc import Iterable, Sequence
from typing import get_args

from auditor.evidence.base import Record
from auditor.evidence.calls import ModelCall, Role


class Usage(Record):
    role: Role
    calls: int
    """Those that were answered, or paid for."""
    uncounted_calls: int
    """Those of them that came with no count, and are missing from the sums."""
    input_tokens: int | None
    cached_tokens: int | None
    """Part of the input."""
    output_tokens: int | None
    reasoning_tokens: int | None
    """Part of the output."""
    cost_usd: float | None
    """None unless every call has a price."""

    def in_words(self) -> str:
        """Such as `5,200 tokens in (4,000 cached), 310 out (200 reasoning), in 12 calls; about $0.0123`."""
        calls = f"{self.calls:,} call{'' if self.calls == 1 else 's'}"
        if self.input_tokens is None or self.output_tokens is None:
            return f"{calls}, whose tokens were not counted"
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        reasoning = f" ({self.reasoning_tokens:,} reasoning)" if self.reasoning_tokens else ""
        missing = f", {self.uncounted_calls:,} of them not counted" if self.uncounted_calls else ""
        cost = "" if self.cost_usd is None else f"; about ${self.cost_usd:,.{2 if self.cost_usd >= 1 else 4}f}"
        tokens = f"{self.input_tokens:,} tokens in{cached}, {self.output_tokens:,} out{reasoning}"
        return f"{tokens}, in {calls}{missing}{cost}"


def usage_by_role(calls: Iterable[ModelCall]) -> tuple[Usage, ...]:
    """One for each role that made a call, the executor's first."""
    used = [call for call in calls if call.error is None or call.tokens]
    by_role = {role: [call for call in used if call.role == role] for role in get_args(Role)}
    return tuple(_usage(role, own) for role, own in by_role.items() if own)


def _usage(role: Role, calls: Sequence[ModelCall]) -> Usage:
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    return Usage(
        role=role,
        calls=len(calls),
        uncounted_calls=sum(call.prompt_tokens is None or call.completion_tokens is None for call in calls),
        input_tokens=_total(call.prompt_tokens for call in calls),
        cached_tokens=_total(call.cached_tokens for call in calls),
        output_tokens=_total(call.completion_tokens for call in calls),
        reasoning_tokens=_total(call.reasoning_tokens for call in calls),
        cost_usd=round(math.fsum(costs), 6) if len(costs) == len(calls) else None,
    )


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
