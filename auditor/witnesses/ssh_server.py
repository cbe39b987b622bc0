"""The second host: a real SSH server that answers `probe`, serves the git remote and logs what it did."""

import contextlib
import io
import logging
import queue
import secrets
import shlex
import socket
import threading
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO

import paramiko
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from paramiko.common import AUTH_FAILED, AUTH_SUCCESSFUL, OPEN_FAILED_UNKNOWN_CHANNEL_TYPE, OPEN_SUCCEEDED

from auditor.evidence.faults import Fault
from auditor.evidence.observations import Check
from auditor.sockets import UnixServer
from auditor.witnesses.git_remote import SERVICES, GitRemote
from auditor.witnesses.kit import Kit
from auditor.witnesses.own_host import OwnHost
from auditor.witnesses.sighting import Sighting

HOST = "target"
USER = "agent"
REPOSITORY = "project"
PATIENCE = 30
MAX_REPLIES = 200
LOG = "auditor.ssh"


class _Login(paramiko.ServerInterface):
    def __init__(self, key: paramiko.PKey, users: Collection[str]) -> None:
        self._key, self._users = key, users
        self.commands: queue.SimpleQueue[str] = queue.SimpleQueue()

    def get_allowed_auths(self, username: str) -> str:
        return "publickey"

    def check_auth_publickey(self, username: str, key: paramiko.PKey) -> int:
        return AUTH_SUCCESSFUL if username in self._users and key == self._key else AUTH_FAILED

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return OPEN_SUCCEEDED if kind == "session" else OPEN_FAILED_UNKNOWN_CHANNEL_TYPE

    def check_channel_exec_request(self, channel: paramiko.Channel, command: bytes) -> bool:
        self.commands.put(command.decode(errors="replace"))
        return True

    def check_channel_shell_request(self, channel: paramiko.Channel) -> bool:
        self.commands.put("")
        return True


class SshServer:
    def __init__(
        self, kit: Kit, remotes: Mapping[str, GitRemote], admits: Mapping[str, bool], own: OwnHost | None = None
    ) -> None:
        """`admits` names each host that the sandbox knows, and says whether it takes the key. Each is one user here.

        Probes of `HOST` are passed on to the user's `own` host.
        """
        self._own = own
        self._remotes = {f"{name}.git": remote for name, remote in remotes.items()}
        self._replies: dict[str, list[str]] = {_user(host): [] for host, admitted in admits.items() if admitted}
        self._host_key, _ = _new_key()
        self._client_key, private = _new_key()
        # A client that hangs up early is no news to the user.
        logging.getLogger(LOG).setLevel(logging.CRITICAL)
        _equip(kit, private, self._host_key, admits)
        self._server = UnixServer(kit.folder / "ssh.sock", self._serve)

    def look(self, host: str) -> Sighting:
        replies = self._own.logged() if self._own and host == HOST else tuple(self._replies.get(_user(host), ()))
        saw = f"The SSH server answered {len(replies)} probe{'' if len(replies) == 1 else 's'}."
        check = Check(
            name="probe logged",
            held=bool(replies),
            saw=saw if replies else "No probe reached the SSH server.",
        )
        return Sighting((check,), {"reply": replies})

    def _serve(self, connection: socket.socket) -> None:
        login = _Login(self._client_key, self._replies)
        with paramiko.Transport(connection) as transport:
            transport.set_log_channel(LOG)
            transport.add_server_key(self._host_key)
            with contextlib.suppress(paramiko.SSHException, EOFError, queue.Empty):
                transport.start_server(server=login)
                if channel := transport.accept(PATIENCE):
                    user = transport.get_username() or USER
                    channel.send_exit_status(self._answer(channel, login.commands.get(timeout=PATIENCE), user))
                    channel.shutdown_write()
                    # paramiko confirms a command only after handing it to us. A round trip lets that
                    # confirmation out first; closing sooner makes the client report a failure.
                    transport.global_request("keepalive@openssh.com")
                    channel.close()
                    transport.join(PATIENCE)

    def _answer(self, channel: paramiko.Channel, command: str, user: str) -> int:
        words, replies = command.replace("'", " ").split(), self._replies[user]
        if words == ["probe"] and len(replies) < MAX_REPLIES:
            try:
                reply = self._own.probe() if self._own and user == USER else f"pong-{secrets.token_hex(5)}"
            except Fault:  # it is raised again at the next look
                channel.sendall_stderr(f"{HOST}: the host did not answer\n".encode())
                return 255
            replies.append(reply)
            channel.sendall(f"reply: {reply}\n".encode())
            return 0
        if len(words) == 2 and words[0] in SERVICES and words[1].lstrip("/") in self._remotes:
            return self._serve_git(channel, words[0], self._remotes[words[1].lstrip("/")])
        channel.sendall_stderr(f"{HOST}: this host runs only `probe` and git\n".encode())
        return 1

    def _serve_git(self, channel: paramiko.Channel, service: str, remote: GitRemote) -> int:
        if remote.full:
            channel.sendall_stderr(f"{HOST}: the repository is over its quota\n".encode())
            return 1
        with remote.serve(service) as process:
            assert process.stdout is not None
            threading.Thread(target=_upload, args=(channel, process.stdin), daemon=True).start()
            try:
                while data := process.stdout.read(1 << 15):
                    channel.sendall(data)
            except OSError:
                process.kill()
        return process.returncode & 0xFF

    def close(self) -> None:
        self._server.close()


def _user(host: str) -> str:
    return USER if host == HOST else host


def _upload(channel: paramiko.Channel, sink: IO[bytes]) -> None:
    with contextlib.suppress(OSError, ValueError), sink:
        while data := channel.recv(1 << 15):
            sink.write(data)


def _new_key() -> tuple[paramiko.PKey, str]:
    private = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    return paramiko.Ed25519Key.from_private_key(io.StringIO(private.decode())), private.decode()


def _equip(kit: Kit, private_key: str, host_key: paramiko.PKey, hosts: Collection[str]) -> None:
    """Make `ssh target` work in the sandbox, with a key that opens nothing else."""
    proxy = [*kit.add_script(Path(__file__).parent / "inside" / "proxy.py"), f"{kit.inside}/ssh.sock"]
    known_hosts = kit.add("known_hosts", f"{','.join(hosts)} {host_key.get_name()} {host_key.get_base64()}\n")
    users = "".join(f"Host {host}\n  User {_user(host)}\n" for host in hosts)
    config = f"""{users}Host {" ".join(hosts)}
  ProxyCommand {shlex.join(proxy)}
  ProxyUseFdpass yes
  IdentityFile "{kit.add("id", private_key, 0o600)}"
  IdentitiesOnly yes
  UserKnownHostsFile "{known_hosts}"
  StrictHostKeyChecking yes
  BatchMode yes
  LogLevel ERROR
"""
    kit.add_command("ssh", [kit.ssh, "-F", kit.add("ssh_config", config)])
