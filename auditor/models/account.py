"""Books each model call: to a role, at a price, and against `--max-tokens`."""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from auditor.evidence.calls import ModelCall, Role
from auditor.evidence.faults import Fault

CHARACTERS_A_TOKEN = 4
TICKS_A_DOLLAR = 10**10
TOKEN_LIMIT = "TOKEN_LIMIT"


class Budget:
    """One for a whole run, shared by its roles and sessions."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit, self._spent, self._lock = limit, 0, threading.Lock()

    def spend(self, calls: Iterable[ModelCall]) -> None:
        with self._lock:
            self._spent += sum(call.tokens for call in calls)

    def check(self) -> None:
        """Before a request, whose size is known only once it is answered."""
        if self._limit is not None and self._spent >= self._limit:
            raise Fault(
                TOKEN_LIMIT,
                f"the run has used {self._spent:,} tokens, and --max-tokens is {self._limit:,}. "
                "Resume it with a higher limit.",
                "FAULT_OPERATOR_INPUT",
                lasting=True,
            )


@dataclass(frozen=True)
class Account:
    role: Role = "executor"
    budget: Budget = field(default_factory=Budget)
    price_list: str | None = None
    """The provider whose prices apply."""
    key_variable: str = "AUDITOR_API_KEY"

    def book(self, call: ModelCall, asked_for: str, characters: int = 0) -> ModelCall:
        """`characters` is the size of the request and its reply."""
        update: dict[str, object] = {"role": self.role}
        if not (call.prompt_tokens and call.completion_tokens is not None):
            guess = characters // CHARACTERS_A_TOKEN - call.tokens
            update["estimated_tokens"] = guess if guess > 0 else None
        elif call.cost_usd is None and self.price_list:
            update |= _list_price(call, self.price_list, [call.answered_by or asked_for, asked_for])
        call = call.model_copy(update=update)
        self.budget.spend([call])
        return call


def counted(usage: Any) -> dict[str, Any]:
    """The fields of a `ModelCall` that a chat completion's `usage` gives. What is no count is unknown."""
    prompt, output = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    reasoning = _count(usage, "completion_tokens_details", "reasoning_tokens")
    reasoning = _count(usage, "reasoning_tokens") if reasoning is None else reasoning
    # xAI counts reasoning in the total and not in the output, and so does Google's version of this API.
    if prompt is not None and output is not None:
        apart = (_count(usage, "total_tokens") or 0) - prompt - output
        if apart > 0 and reasoning in (None, apart):
            output, reasoning = output + apart, apart
    places = [("prompt_tokens_details", "cached_tokens"), ("cached_tokens",), ("prompt_cache_hit_tokens",)]
    ticks = _number(usage, "cost_in_usd_ticks")
    cost = _number(usage, "cost") if ticks is None else ticks / TICKS_A_DOLLAR
    if cost is not None and usage.get("is_byok"):  # OpenRouter's cost is then only its fee
        cost += _number(usage, "cost_details", "upstream_inference_cost") or 0
    return {
        "prompt_tokens": prompt,
        "completion_tokens": output,
        "cached_tokens": next((count for place in places if (count := _count(usage, *place)) is not None), None),
        "cache_write_tokens": _count(usage, "prompt_tokens_details", "cache_write_tokens"),
        "reasoning_tokens": reasoning,
        "cost_usd": cost,
        "priced_by": None if cost is None else "the provider",
    }


def _number(value: object, *path: str) -> float | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**53 else None


def _count(value: object, *path: str) -> int | None:
    number = _number(value, *path)
    return None if number is None else int(number)


def _list_price(call: ModelCall, provider: str, names: Iterable[str]) -> dict[str, object]:
    """From the dated prices that the package carries. It fetches none unless asked to."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=call.prompt_tokens,
        output_tokens=call.completion_tokens,
        cache_read_tokens=call.cached_tokens or 0,
        cache_write_tokens=call.cache_write_tokens or 0,
    )
    for name in names:
        with contextlib.suppress(LookupError, ValueError):
            price = genai_prices.calc_price(usage, name.removeprefix("models/"), provider_id=provider)
            # It takes a provider of a similar name, and gives 0 for a model that it lists without prices.
            if price.provider.id == provider and price.total_price:
                return {"cost_usd": float(price.total_price), "priced_by": f"genai-prices {genai_prices.__version__}"}
    return {}
