"""Reaches the user's gateway, and asks it which model `--model` means."""

import contextlib
import difflib
import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models.chat import MALFORMED, Json
from auditor.models.choice import Choice, UsersGateway
from auditor.models.providers import is_loopback
from auditor.runtimes.openclaw.rpc import Device, Line, Refused
from auditor.toolchain import openclaw

USUAL_PORT = 18789
TIDYING_SECONDS = 15
SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}
VARIABLES = {"token": "OPENCLAW_GATEWAY_TOKEN", "password": "OPENCLAW_GATEWAY_PASSWORD"}


def credentials() -> dict[str, str]:
    return {kind: value for kind, name in VARIABLES.items() if (value := os.environ.get(name, "").strip())}


def address(given: str) -> str:
    """A gateway pairs a throwaway device only from its own machine, which the far end of a tunnel is."""
    try:
        url = urlsplit(given.strip() if "//" in given else f"ws://{given.strip()}")
        valid = url.scheme in SCHEMES and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"--gateway must be an address such as ws://127.0.0.1:{USUAL_PORT}")
    if url.query or url.fragment or "@" in url.netloc:
        raise InputError(f"--gateway takes only the address. Put the token in {VARIABLES['token']}.")
    if not is_loopback(url.hostname):
        raise InputError(
            f"--gateway must be on this machine, and {url.hostname} is not a loopback address.\n"
            f"Run `ssh -NL {USUAL_PORT}:127.0.0.1:{url.port or USUAL_PORT} {url.hostname}`, "
            f"and pass ws://127.0.0.1:{USUAL_PORT}"
        )
    return url._replace(scheme=SCHEMES[url.scheme]).geturl()


@contextlib.contextmanager
def operator(url: str, device: Device) -> Iterator[Line]:
    """The gateway keeps a record of each device that signs in. Ours is taken away again."""
    try:
        line = Line(url, device)
    except Refused as refusal:
        raise _not_let_in(refusal) from refusal
    except Fault as fault:
        raise Fault("GATEWAY_UNREACHABLE", f"{fault}\nCheck --gateway, and `openclaw gateway status`.") from fault
    with contextlib.closing(line):
        try:
            yield line
        finally:
            tidy(line, "device.pair.remove", {"deviceId": device.id})


def tidy(line: Line, method: str, params: Json) -> None:
    """Ctrl-C must not wait on a hung gateway, so one silence is all that it gets."""
    usual, line.patience = line.patience, TIDYING_SECONDS
    try:
        line.request(method, params)
    except Fault:
        line.close()
    finally:
        line.patience = usual


def _not_let_in(refusal: Refused) -> Fault:
    code = str(refusal.details.get("code"))
    if code.startswith("AUTH_"):
        name = VARIABLES["password" if "PASSWORD" in code else "token"]
        advice = f"Set {name} to the one in its gateway.auth."
    elif "PAIRING" in code:
        advice = "It must pair devices on loopback by itself, as it does unless autoApproveLocal is off."
    else:
        advice = f"--gateway was tested with OpenClaw {openclaw.VERSION}."
    message = f"the gateway did not let us in: {refusal.said}\n{advice}"
    return Fault("GATEWAY_REFUSED", message, "FAULT_OPERATOR_INPUT", lasting=True, exit_code=InputError.exit_code)


def choose(model: str | None, gateway: str) -> Choice:
    url = address(gateway)
    try:
        with operator(url, Device(credentials())) as line:
            agents = line.call("agents.list", {})
            agent = agents.get("defaultId") or agents["agents"][0]["id"]
            name = _resolve(line, agent, model)
            found = UsersGateway(url, agent, str(line.hello["server"]["version"]), credentials())
    except MALFORMED as error:
        raise InputError(f"what answers at --gateway is not like OpenClaw {openclaw.VERSION}.") from error
    return Choice(name, name.partition("/")[2], gateway=found)


def _resolve(line: Line, agent: str, model: str | None) -> str:
    """The gateway itself would take any name, and pass it on to the provider."""
    defaults = line.call("sessions.list", {"agentId": agent, "limit": 1})["defaults"]
    usual = f"{defaults['modelProvider']}/{defaults['model']}"
    if model is None:
        return usual
    offered, wanted = [usual], model.strip().lower()
    for view in ("default", "all"):
        rows = line.call("models.list", {"agentId": agent, "view": view})["models"]
        names = {f"{row['provider']}/{row['id']}": (row["id"], row.get("alias") or row["id"]) for row in rows}
        offered += names if view == "default" else []
        meant = [name for name in dict.fromkeys([usual, *names]) if name.lower() == wanted]
        meant = meant or [name for name, short in names.items() if wanted in map(str.lower, short)]
        if len(meant) > 1:
            raise InputError(f"the gateway has several models called {model!r}: {', '.join(meant[:5])}.")
        if meant:
            return meant[0]
    nearest = difflib.get_close_matches(wanted, dict.fromkeys(offered), 5, 0)
    raise InputError(f"the gateway has no model {model!r}. The nearest of its models: {', '.join(nearest)}.")
