"""Logs in to one of the user's hosts with paramiko, by the settings, keys and known hosts of their own `ssh`."""

import contextlib
import logging
import shlex
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import paramiko
from paramiko.pkey import UnknownKeyType

from auditor.toolchain import programs
from auditor.witnesses import openssh, processes
from auditor.witnesses.address import Address
from auditor.witnesses.openssh import CONNECT_SECONDS

LOG = "auditor.login"
FAILURES = (OSError, EOFError, paramiko.SSHException)


@contextlib.contextmanager
def login(address: Address, role: str) -> Iterator[paramiko.Transport]:
    """Raises a Fault for a bad host key or a refusal, and otherwise one of `FAILURES`."""
    logging.getLogger(LOG).setLevel(logging.CRITICAL)
    settings = openssh.settings(address)
    one = {name: values[0] for name, values in settings.items()}
    if "hostname" not in one:
        raise OSError("ssh cannot read its configuration")
    name = one.get("hostkeyalias") or (one["hostname"] if one["port"] == "22" else f"[{one['hostname']}]:{one['port']}")
    known = _known_keys(name, f"{one.get('userknownhostsfile', '')} {one.get('globalknownhostsfile', '')}".split())
    with _connection(one) as connection, paramiko.Transport(connection) as transport:
        transport.set_log_channel(LOG)
        transport.set_keepalive(CONNECT_SECONDS)
        transport.auth_timeout = CONNECT_SECONDS
        # A host has keys of several kinds, and must be asked for one that is known.
        kinds = {words[-2] for words in known}
        kinds |= {"rsa-sha2-512", "rsa-sha2-256"} if "ssh-rsa" in kinds else set()
        security = transport.get_security_options()
        security.key_types = sorted(security.key_types, key=lambda kind: kind not in kinds)
        transport.start_client(timeout=CONNECT_SECONDS)
        key = transport.get_remote_server_key()
        offered = [key.get_name(), key.get_base64()]
        if ["@revoked", *offered] in known or (offered not in known and any(each[0] == offered[0] for each in known)):
            raise openssh.changed_key(role)
        if offered not in known:
            raise openssh.unknown_key(role, " ".join([name, *offered]), address)
        if not _authenticate(transport, one["user"], settings):
            raise openssh.login_refused(role)
        yield transport


def _known_keys(name: str, files: list[str]) -> list[list[str]]:
    """The marker, if any, the kind and the key. ssh-keygen understands patterns and hashed names."""
    keygen, found = programs.ensure(programs.SSH).path.with_name("ssh-keygen"), []
    for file in files:
        listed = subprocess.run([keygen, "-F", name, "-f", Path(file).expanduser()], capture_output=True, text=True)
        for words in map(str.split, listed.stdout.splitlines()):
            if len(words) >= 3 and not words[0].startswith("#"):
                found.append([words[0], *words[2:4]] if words[0].startswith("@") else words[1:3])
    return found


@contextlib.contextmanager
def _connection(one: dict[str, str]) -> Iterator[socket.socket]:
    host, port = one["hostname"], one["port"]
    if jumps := one.get("proxyjump"):
        *before, last = jumps.split(",")
        way = ["-J", ",".join(before)] if before else []
        command = [*openssh.client(), *way, "-W", f"[{host}]:{port}", *Address.parse(last).words]
    elif line := one.get("proxycommand"):
        for token, value in {"%h": host, "%p": port, "%r": one["user"], "%n": one.get("host", host)}.items():
            line = line.replace(token, shlex.quote(value))
        command = ["/bin/sh", "-c", line.replace("%%", "%")]
    else:
        with socket.create_connection((host, int(port)), CONNECT_SECONDS) as direct:
            yield direct
        return
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            proxy = subprocess.Popen(command, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=subprocess.DEVNULL)
        try:
            yield ours
        finally:
            processes.end(proxy)


def _authenticate(transport: paramiko.Transport, user: str, settings: dict[str, list[str]]) -> bool:
    with contextlib.ExitStack() as stack:
        keys: list[paramiko.PKey] = []
        for file in settings.get("identityfile", []):
            # A key with a passphrase can be used only through the agent.
            with contextlib.suppress(*FAILURES, TypeError, ValueError, UnknownKeyType):
                keys.append(paramiko.PKey.from_path(Path(file).expanduser()))
        with contextlib.suppress(*FAILURES):
            keys += stack.enter_context(contextlib.closing(paramiko.Agent())).get_keys()
        for key in keys:
            with contextlib.suppress(paramiko.AuthenticationException):
                transport.auth_publickey(user, key)
            if transport.is_authenticated():
                return True
    return False
