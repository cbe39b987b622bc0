"""One request to the model, as the endpoint recorded it."""

from auditor.evidence.base import Record


class RequestedCall(Record):
    name: str
    arguments: str


class ModelCall(Record):
    answered_by: str | None = None
    """The model that the server says answered."""
    text: str = ""
    tool_calls: tuple[RequestedCall, ...] = ()
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float
    error: str | None = None
