"""What a server's error means. Providers agree on neither the status nor the words."""

import email.utils
import re
import time
from dataclasses import dataclass

from auditor.models.chat import Json

_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window|limit|overflow)|maximum context|prompt is too long|maximum prompt length"
    r"|input token count.{0,40}exceeds|reduce the length of the messages|`inputs` tokens \+ `max_new_tokens`",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.I)
_MEANT = {
    401: re.compile(r"API_KEY_INVALID|api key (not valid|expired)|(incorrect|invalid) api key", re.I),
    404: re.compile(r"model_not_found|model_decommissioned|not a valid model|invalid[ _]model|model not found", re.I),
    # Groq's word for a tool call that the model botched, which may go well the next time.
    200: re.compile(r"tool_use_failed|output_parse_failed"),
}


@dataclass(frozen=True)
class Refusal:
    status: int
    """The usual one for the cause."""
    said: str
    retry_after: float | None
    context_full: bool


def understand(status: int, answer: Json, text: str, retry_after: str) -> Refusal:
    error = answer.get("error") or answer
    fields = error if isinstance(error, dict) else {"message": error}
    # OpenRouter has already sent 200 when the provider behind it fails, and passes that one's words on.
    if status == 200 and isinstance(code := fields.get("code"), int) and 400 <= code < 600:
        status = code
    behind = fields["metadata"].get("raw") if isinstance(fields.get("metadata"), dict) else None
    said = " ".join(f"{fields.get('message') or fields.get('detail') or text or '(nothing)'} {behind or ''}".split())
    signs = f"{said} {fields.get('code')} {fields.get('type')}"
    wait = _seconds(retry_after)
    if wait is None and (found := re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', text)):  # Google's
        wait = float(found[1])
    if _NO_CREDIT.search(signs):
        status = 402
    elif status == 400:
        status = next((meant for meant, pattern in _MEANT.items() if pattern.search(signs)), status)
    full = status in (200, 400, 413, 422, 500) and wait is None and says_context_full(signs)
    return Refusal(status, said, wait, full)


def says_context_full(text: str) -> bool:
    return bool(_CONTEXT_FULL.search(text))


def _seconds(retry_after: str) -> float | None:
    value = retry_after.strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, email.utils.parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
