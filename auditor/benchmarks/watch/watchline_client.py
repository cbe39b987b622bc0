"""Calls the Watchline service."""

import dataclasses
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx

from auditor.benchmarks.watch.dataset import Json
from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models import providers

SERVICE = providers.Provider("watchline", "https://api.watch.qordinate.ai/v1", needs_key=False)
PAUSES = (2, 4, 6)
SECONDS = 900


def access(key: str | None) -> providers.Access:
    """WATCHLINE_BASE_URL gives another address, under the same rules as a provider's."""
    if not key:
        raise InputError("watchline-api needs a key. Set WATCHLINE_API_KEY, or pass --watchline-api-key.")
    providers.check_key(key, "WATCHLINE_API_KEY")
    return dataclasses.replace(providers.access(SERVICE), key=key)


def utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def failure(message: str) -> Fault:
    """Each call has had its tries, and the service may have acted on it, so the step is not tried again unasked."""
    return Fault("WATCHLINE_FAILED", message, lasting=True)


class Client:
    def __init__(self, access: providers.Access) -> None:
        self._address = access.address
        near = providers.is_loopback(urlsplit(access.address).hostname)  # a proxy is for the way out
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {access.key}"}, timeout=SECONDS, trust_env=not near
        )

    def call(self, method: str, **request: object) -> Json:
        pauses = iter(PAUSES)
        while True:
            try:
                return self._post(method, request)
            except (httpx.HTTPError, ValueError, RecursionError) as error:
                if (pause := next(pauses, None)) is None:
                    cause = str(error) or type(error).__name__
                    raise failure(f"Watchline's {method} failed {len(PAUSES) + 1} times: {cause}") from error
                time.sleep(pause)

    def _post(self, method: str, request: Json) -> Json:
        response = self._http.post(f"{self._address}/{method}", json=request)
        if not response.is_success:
            said = f"{response.status_code} {' '.join(response.text.split())[:200]}".strip()
            if response.is_server_error:
                raise ValueError(said)
            advice = "\nCheck WATCHLINE_API_KEY." if response.status_code in (401, 403) else ""
            raise failure(f"Watchline refused {method}: {said}{advice}")
        try:
            answer = response.json() if response.content else {}
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise ValueError("its answer is not a JSON object")
        return answer

    def close(self) -> None:
        self._http.close()
