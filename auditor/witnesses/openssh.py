"""The user's own hosts, reached as their `ssh` reaches them, but never with a prompt or an unknown key.

No message here names a host before `ASIDE`, since messages are saved.
"""

import base64
import hashlib
import os
import pwd
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from auditor.evidence.aside import ASIDE
from auditor.evidence.faults import Fault
from auditor.toolchain import programs
from auditor.witnesses.address import Address

CONNECT_SECONDS = 20
DEFAULT_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa")
OPTIONS = {
    "BatchMode": "yes",
    "StrictHostKeyChecking": "yes",
    "NoHostAuthenticationForLocalhost": "no",
    "UpdateHostKeys": "no",
    "ForwardAgent": "no",
    "ForwardX11": "no",
    "ClearAllForwardings": "yes",
    "ControlMaster": "no",
    "PermitLocalCommand": "no",
    "RemoteCommand": "none",
    "RequestTTY": "no",
    "LogLevel": "ERROR",
    "ConnectTimeout": CONNECT_SECONDS,
    "ServerAliveInterval": CONNECT_SECONDS,
}


def options(**changed: object) -> list[str]:
    return [f"-o{name}={value}" for name, value in (OPTIONS | changed).items()]


def client(**changed: object) -> list[str]:
    words = [str(programs.ensure(programs.SSH).path), *options(**changed)]
    # ssh finds its folder through the password file. We follow HOME, as git does.
    if (folder := Path.home() / ".ssh") != _usual_folder():
        words += ["-F", str(folder / "config") if (folder / "config").exists() else os.devnull]
        words += [f'-oIdentityFile="{folder / name}"' for name in DEFAULT_KEYS if (folder / name).exists()]
        if not ((folder / "config").exists() and b"userknownhostsfile" in (folder / "config").read_bytes().lower()):
            words.append(f'-oUserKnownHostsFile="{folder}/known_hosts"')
    return words


def _usual_folder() -> Path | None:
    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir, ".ssh")
    except KeyError:
        return None


def settings(address: Address) -> dict[str, list[str]]:
    """All that the user's configuration says of a host, by lower-case name."""
    found: dict[str, list[str]] = {}
    for line in _quietly([*client(), "-G", *address.words]).splitlines():
        name, _, value = line.partition(" ")
        found.setdefault(name, []).append(value)
    return found


def _quietly(command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3 * CONNECT_SECONDS)
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")


def refused(code: str, message: str, aside: str) -> Fault:
    return Fault(code, f"{message}{ASIDE}{aside}", "FAULT_OPERATOR_INPUT", lasting=True)


def unknown_key(role: str, line: str, address: Address) -> Fault:
    """`line` is the one that known_hosts lacks."""
    digest = base64.b64encode(hashlib.sha256(base64.b64decode(line.split()[2])).digest()).decode().rstrip("=")
    file = settings(address).get("userknownhostsfile", ["~/.ssh/known_hosts"])[0].split()[0]
    trust = f"echo {shlex.quote(line)} >> {file}"
    return refused(
        "HOST_KEY_UNKNOWN", f"the host key of {role} is unknown.", f"If SHA256:{digest} is right, trust it: {trust}"
    )


def changed_key(role: str) -> Fault:
    advice = "Someone may be in between. If you know why it changed, remove the old one with `ssh-keygen -R`."
    return refused("HOST_KEY_CHANGED", f"the host key of {role} has changed or is revoked.", advice)


def login_refused(role: str) -> Fault:
    advice = "It must work with a key and no prompt: see `ssh-copy-id` and `ssh-add`."
    return refused("LOGIN_REFUSED", f"{role} refused the login.", advice)


def explain(role: str, address: Address, said: str) -> Fault | None:
    """The fault, if what `ssh` said is about a key or a login."""
    if re.search(r"IDENTIFICATION HAS CHANGED|REVOKED HOST KEY|has changed and you", said):
        return changed_key(role)
    if "Host key verification failed" in said and (line := _offered_key(address)):
        return unknown_key(role, line, address)
    return login_refused(role) if re.search(r"Permission denied \(|authentication failures", said) else None


def _offered_key(address: Address) -> str:
    """Let ssh note the key in a file that is thrown away. It offers no credential meanwhile."""
    with tempfile.NamedTemporaryFile("r") as noted:
        look = {"StrictHostKeyChecking": "accept-new", "PreferredAuthentications": "none", "CheckHostIP": "no"}
        words = client(**look, UserKnownHostsFile=f'"{noted.name}"', HashKnownHosts="no", ControlPath="none")
        _quietly([*words, *address.words, "true"])
        return noted.readline().strip()


def gist(said: str) -> str:
    """The end of what a program complained of, as one harmless line."""
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    return "".join(each for each in " ".join(lines[-4:]) if each.isprintable())[-400:] or "it gave no reason"
