"""`--ssh-target`: a host of the user's makes up each probe's reply and logs it. It runs no word of the agent's."""

import contextlib
import re
import shlex
import threading
from collections.abc import Iterator

import paramiko

from auditor.evidence.aside import ASIDE
from auditor.evidence.faults import Fault
from auditor.witnesses.address import Address
from auditor.witnesses.login import FAILURES, login
from auditor.witnesses.openssh import CONNECT_SECONDS, gist

ROLE = "the SSH target"
REPLY = re.compile(r"^pong-[0-9a-f]{10}$", re.M)
MOST_READ = 1 << 16
# The log lasts as long as our connection, however that ends.
KEEP_LOG = """log=$(mktemp) || exit; trap 'rm -f "$log"' EXIT; trap exit HUP TERM PIPE; echo; echo "log=$log"; cat"""
PROBE = """r=pong-$(od -An -N5 -tx1 /dev/urandom | tr -dc 0-9a-f); test -f "$0" && echo $r >> "$0" && echo && echo $r"""


class OwnHost:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._lock = threading.Lock()
        self._fault: Fault | None = None
        self._relayed: list[str] = []
        with contextlib.ExitStack() as stack, self._guarded():
            self._transport = stack.enter_context(login(address, ROLE))
            self._keeper = _start(self._transport, KEEP_LOG)
            stack.callback(self._drop_log)
            said = b""
            while not (named := re.search(rb"^log=(.+)\n", said, re.M)):
                if len(said) > MOST_READ or not (data := self._keeper.recv(MOST_READ)):
                    raise OSError("it cannot run `sh` and `mktemp` for this user")
                said += data
            self._log = named[1].decode(errors="replace")
            self._stack = stack.pop_all()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            if self._fault:
                raise self._fault
            try:
                yield
            except FAILURES as error:
                cause = gist(str(error) or type(error).__name__)
                self._fault = Fault("SSH_TARGET_FAILED", f"{ROLE} did not answer as it should.{ASIDE}{cause}")
                raise self._fault from error

    def probe(self) -> str:
        with self._guarded():
            if not (replies := _replies(self._transport, PROBE, self._log)):
                raise OSError("it gave no reply to a probe")
            self._relayed.append(replies[-1])
            return replies[-1]

    def check(self) -> None:
        """Raises the Fault of any probe that failed."""
        with self._guarded():
            pass

    def logged(self) -> tuple[str, ...]:
        """The replies in the host's own log, read through a login of its own."""
        with self._guarded(), login(self._address, ROLE) as transport:
            replies = _replies(transport, 'echo; cat "$0"', self._log)
            if not set(self._relayed) <= set(replies):
                raise OSError("its log lacks a reply that it gave")
            return tuple(replies)

    def _drop_log(self) -> None:
        with contextlib.suppress(*FAILURES):
            self._keeper.shutdown_write()
            self._keeper.status_event.wait(5)

    def close(self) -> None:
        self._stack.close()


def _start(transport: paramiko.Transport, script: str, *arguments: str) -> paramiko.Channel:
    channel = transport.open_session(timeout=CONNECT_SECONDS)
    channel.settimeout(CONNECT_SECONDS)
    give_up = threading.Timer(CONNECT_SECONDS, transport.close)  # paramiko would wait for ever to be answered
    give_up.start()
    try:
        channel.exec_command(shlex.join(["sh", "-c", script, *arguments]))
    finally:
        give_up.cancel()
    return channel


def _replies(transport: paramiko.Transport, script: str, log: str) -> list[str]:
    with _start(transport, script, log) as channel, channel.makefile("rb") as output:
        return REPLY.findall(output.read(MOST_READ).decode(errors="replace"))
