"""OpenClaw's WebSocket RPC."""

import base64
import hashlib
import itertools
import json
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from auditor.evidence.faults import RuntimeFault
from auditor.models.chat import Json

SCOPES = ("operator.admin", "operator.read", "operator.write")
PATIENCE = 180
"""Seconds that the gateway may stay silent while nothing else is at work."""


class Refused(RuntimeFault):
    def __init__(self, method: str, error: Json) -> None:
        self.said = str(error.get("message"))
        self.details: Json = error.get("details") or {}
        super().__init__("GATEWAY_REFUSED", f"the gateway refused {method}: {self.said}")


@dataclass(frozen=True)
class Device:
    """A throwaway identity, which a gateway pairs at once on loopback."""

    auth: Json = field(repr=False)
    """The gateway's `token` or `password`."""
    key: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate)

    @property
    def id(self) -> str:
        return hashlib.sha256(self.key.public_key().public_bytes_raw()).hexdigest()

    def greeting(self, challenge: Json, commands: Sequence[str] = ()) -> Json:
        """As an operator, or as a node that offers `commands`."""
        client, mode, role, scopes = (
            ("node-host", "node", "node", ()) if commands else ("cli", "cli", "operator", SCOPES)
        )
        signed_at, nonce = challenge["ts"], challenge["nonce"]
        signed = (
            f"v2|{self.id}|{client}|{mode}|{role}|{','.join(scopes)}|{signed_at}|{self.auth.get('token', '')}|{nonce}"
        )
        return {
            "minProtocol": 4,
            "maxProtocol": 4,
            "role": role,
            "scopes": scopes,
            "auth": self.auth,
            "client": {"id": client, "mode": mode, "displayName": "auditor", "version": "auditor", "platform": "linux"},
            "device": {
                "id": self.id,
                "publicKey": _base64(self.key.public_key().public_bytes_raw()),
                "signature": _base64(self.key.sign(signed.encode())),
                "signedAt": signed_at,
                "nonce": nonce,
            },
        } | ({"caps": ["system"], "commands": list(commands)} if commands else {})


class Line:
    """One signed-in connection. One thread at a time may wait on it."""

    def __init__(self, url: str, device: Device, commands: Sequence[str] = (), via: Path | None = None) -> None:
        """`via` is a unix socket that leads to the URL."""
        self._ids = itertools.count(1)
        self.patience: float = PATIENCE
        try:
            self._link = _open(url, via)
        except (OSError, EOFError, WebSocketException) as error:
            raise RuntimeFault("GATEWAY_DIED", f"cannot reach the gateway: {error}") from error
        try:
            challenge = self._receive(lambda frame: frame.get("event") == "connect.challenge")["payload"]
            self.hello = self.call("connect", device.greeting(challenge, commands))
        except BaseException:
            self.close()
            raise

    def call(self, method: str, params: Json) -> Json:
        frame = self.request(method, params)
        if not frame["ok"]:
            raise Refused(method, frame.get("error") or {})
        payload: Json = frame["payload"]
        return payload

    def request(self, method: str, params: Json, at_work: Callable[[], bool] = bool) -> Json:
        """The final frame of the answer. `at_work` says that the gateway has reason to be silent."""
        number = self.tell(method, params)

        def final(frame: Json) -> bool:
            return frame.get("id") == number and (frame.get("payload") or {}).get("status") != "accepted"

        return self._receive(final, at_work)

    def tell(self, method: str, params: Json) -> str:
        """Send a request, from any thread, and return its id."""
        number = str(next(self._ids))
        try:
            self._link.send(json.dumps({"type": "req", "id": number, "method": method, "params": params}))
        except (OSError, WebSocketException) as error:
            raise RuntimeFault("GATEWAY_DIED", "the gateway closed the connection") from error
        return number

    def events(self) -> Iterator[Json]:
        """Raises a Fault when the connection ends."""
        while True:
            yield self._receive(lambda frame: "event" in frame, lambda: True)

    def _receive(self, wanted: Callable[[Json], bool], at_work: Callable[[], bool] = bool) -> Json:
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            try:
                frame: Json = json.loads(self._link.recv(timeout=0.25))
                if wanted(frame):
                    return frame
            except TimeoutError:
                pass
            except (OSError, WebSocketException) as error:
                raise RuntimeFault("GATEWAY_DIED", "the gateway closed the connection") from error
            if at_work():
                deadline = time.monotonic() + self.patience
        raise RuntimeFault("GATEWAY_HUNG", f"the gateway did nothing for {self.patience} s")

    def close(self) -> None:
        self._link.close()


class Rpc(Line):
    """To a private gateway."""

    def __init__(self, socket: Path, port: int, token: str) -> None:
        super().__init__(f"ws://127.0.0.1:{port}", Device({"token": token}), via=socket)


def _open(url: str, via: Path | None) -> ClientConnection:
    """On a socket of our own, so that neither a proxy nor a redirect can lead the token elsewhere."""
    if via:
        way = socket.socket(socket.AF_UNIX)
    else:
        place = urlsplit(url)
        way = socket.create_connection((place.hostname, place.port or (443 if place.scheme == "wss" else 80)), 10)
        way.settimeout(None)
    try:
        if via:
            way.connect(str(via))
        # With a bounded queue, a line that is not being read would stop answering the gateway's pings.
        return connect(url, sock=way, max_size=None, max_queue=None, ping_interval=None, close_timeout=0.2).__enter__()
    except BaseException:
        way.close()
        raise


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
