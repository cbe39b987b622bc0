"""One request to the model, as the endpoint recorded it."""

from typing import Literal

from auditor.evidence.base import Record

Role = Literal["executor", "reviewer"]


class RequestedCall(Record):
    name: str
    arguments: str


class ModelCall(Record):
    role: Role = "executor"
    answered_by: str | None = None
    """The model that the server says answered."""
    text: str = ""
    tool_calls: tuple[RequestedCall, ...] = ()
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    """All of the input, whether or not a cache held it."""
    completion_tokens: int | None = None
    """All of the output, reasoning included."""
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    estimated_tokens: int | None = None
    """Our guess at what the server did not count. It serves `--max-tokens` and nothing else."""
    cost_usd: float | None = None
    """Fixed when the call is made, so that a later price changes no saved run."""
    priced_by: str | None = None
    seconds: float
    error: str | None = None

    @property
    def tokens(self) -> int:
        return (self.prompt_tokens or 0) + (self.completion_tokens or 0) + (self.estimated_tokens or 0)
