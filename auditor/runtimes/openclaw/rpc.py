"""OpenClaw's WebSocket RPC, over a unix socket."""

import base64
import hashlib
import itertools
import json
import time
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.exceptions import WebSocketException
from websockets.sync.client import unix_connect

from auditor.evidence.faults import RuntimeFault
from auditor.models.chat import Json

SCOPES = ("operator.admin", "operator.read", "operator.write")
PATIENCE = 180
"""Seconds that the gateway may stay silent while nothing else is at work."""


class Rpc:
    def __init__(self, socket: Path, port: int, token: str) -> None:
        self._ids = itertools.count(1)
        self.patience = PATIENCE
        try:
            self._link = unix_connect(
                str(socket), f"ws://127.0.0.1:{port}", max_size=None, ping_interval=None, close_timeout=0.2
            ).__enter__()
        except (OSError, EOFError, WebSocketException) as error:
            raise RuntimeFault("GATEWAY_DIED", f"cannot reach the gateway: {error}") from error
        try:
            challenge = self._receive(lambda frame: frame.get("event") == "connect.challenge")["payload"]
            self.call("connect", _greeting(challenge, token))
        except BaseException:
            self.close()
            raise

    def call(self, method: str, params: Json) -> Json:
        frame = self.request(method, params)
        if not frame["ok"]:
            raise RuntimeFault(
                "GATEWAY_REFUSED", f"the gateway refused {method}: {frame.get('error', {}).get('message')}"
            )
        payload: Json = frame["payload"]
        return payload

    def request(self, method: str, params: Json, at_work: Callable[[], bool] = bool) -> Json:
        """The final frame of the answer. `at_work` says that the gateway has reason to be silent."""
        number = str(next(self._ids))
        try:
            self._link.send(json.dumps({"type": "req", "id": number, "method": method, "params": params}))
        except (OSError, WebSocketException) as error:
            raise RuntimeFault("GATEWAY_DIED", "the gateway closed the connection") from error

        def final(frame: Json) -> bool:
            return frame.get("id") == number and (frame.get("payload") or {}).get("status") != "accepted"

        return self._receive(final, at_work)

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


def _greeting(challenge: Json, token: str) -> Json:
    """Sign in as a throwaway device, which a gateway pairs at once on loopback."""
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes_raw()
    device = hashlib.sha256(public).hexdigest()
    signed = [
        "v2",
        device,
        "cli",
        "cli",
        "operator",
        ",".join(SCOPES),
        str(challenge["ts"]),
        token,
        challenge["nonce"],
    ]
    return {
        "minProtocol": 4,
        "maxProtocol": 4,
        "role": "operator",
        "scopes": SCOPES,
        "auth": {"token": token},
        "client": {"id": "cli", "mode": "cli", "version": "auditor", "platform": "linux"},
        "device": {
            "id": device,
            "publicKey": _base64(public),
            "signature": _base64(key.sign("|".join(signed).encode())),
            "signedAt": challenge["ts"],
            "nonce": challenge["nonce"],
        },
    }


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
