"""Any server that speaks the OpenAI chat API."""

import email.utils
import re
import time

import httpx

from auditor.models.chat import ContextFull, Json, ProviderError

MAX_TOKENS = 4096
MAX_BYTES = 16 << 20
_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window)|maximum context|prompt is too long|maximum prompt length",
    re.I,
)


class ServerModel:
    def __init__(
        self, name: str, base_url: str, timeout: float, key: str | None = None, socket: str | None = None
    ) -> None:
        url = httpx.URL(base_url)
        self._name, self._timeout = name, timeout
        self._where = "the local model" if socket else f"the model server at {url.netloc.decode()}"
        self._limit = "max_tokens"
        self._cap: int | None = MAX_TOKENS
        # A proxy in the environment is for the way out, not for this machine.
        direct = socket or url.host in ("localhost", "::1") or url.host.startswith("127.")
        self.client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            transport=httpx.HTTPTransport(uds=socket) if direct else None,
        )

    def complete(self, request: Json) -> Json:
        body = {**request, "model": self._name}
        if limit := body.pop("max_tokens", self._cap):
            body[self._limit] = limit
        try:
            response = self._post(body)
        except httpx.TimeoutException as error:
            raise ProviderError(f"no whole answer from {self._where} in time. --timeout allows more") from error
        except httpx.HTTPError as error:
            raise ProviderError(f"no answer from {self._where}: {str(error) or type(error).__name__}") from error
        answer, status, wait = _json(response), response.status_code, _retry_after(response)
        whole = response.is_success and bool(answer.get("choices"))
        said = "" if whole else _complaint(answer, response)
        if status == 400 and self._limit == "max_tokens" and "max_completion_tokens" in said:
            self._limit = "max_completion_tokens"  # OpenAI's reasoning models refuse the older name
            return self.complete(request)
        full = status in (200, 400, 413, 422, 500) and wait is None and bool(_CONTEXT_FULL.search(said))
        # Our cap must cost the model nothing: some servers take it out of the window, and reasoning may use it up.
        if self._cap and "max_tokens" not in request and (full or "max_tokens" in said or _thought_too_long(answer)):
            self._cap = None
            return self.complete(request)
        if full:
            raise ContextFull(said)
        if not whole:
            what = "with no chat completion" if response.is_success else str(status)
            raise ProviderError(f"{self._where} answered {what}: {said}", status, wait)
        return answer

    def _post(self, body: Json) -> httpx.Response:
        """httpx times each read alone, which a server that only sends keep-alives would never exceed."""
        deadline, received = time.monotonic() + self._timeout, bytearray()
        with self.client.stream("POST", "chat/completions", json=body) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(received) > MAX_BYTES:
                    raise httpx.ReadError(f"its reply is larger than {MAX_BYTES >> 20} MB")
        kept = {name: value for name, value in response.headers.items() if name == "retry-after"}
        return httpx.Response(response.status_code, headers=kept, content=bytes(received))

    def close(self) -> None:
        self.client.close()


def _json(response: httpx.Response) -> Json:
    try:
        answer = response.json()
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _thought_too_long(answer: Json) -> bool:
    match answer:
        case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]}:
            return not (message.get("content") or message.get("tool_calls"))
    return False


def _complaint(answer: Json, response: httpx.Response) -> str:
    error = answer.get("error", answer)
    said = error.get("message") if isinstance(error, dict) else error
    return " ".join(str(said or response.text or "(nothing)").split())[:400]


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, email.utils.parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
