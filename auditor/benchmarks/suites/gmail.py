"""Runs the user's own `gog` for a task, outside the sandbox, and keeps each task to the mail that it made."""

import contextlib
import json
import os
import shutil
import subprocess
import threading
from dataclasses import replace
from pathlib import Path

from auditor.benchmarks.suites.errors import CannotRun
from auditor.benchmarks.suites.gog_command import CHANGES, SEARCHES, Command, Refused, Said

SECONDS = 60
MOST_SENT = 100
CLIENT_FILES = ("~/Library/Application Support/gogcli/credentials.json", "~/.config/gogcli/credentials.json")


def preflight() -> None:
    problems = []
    if not _variable("GOG_TEST_EMAIL"):
        problems.append("set GOG_TEST_EMAIL to the address of a test account")
    if not shutil.which("gog"):
        problems.append("install gog (gogcli) and put it on PATH")
    if token := _variable("GOG_TOKEN_FILE"):
        if not Path(token).expanduser().is_file():
            problems.append(f"GOG_TOKEN_FILE names {token}, which is no file")
        if not _client_file():
            problems.append("set GOG_CREDENTIALS_FILE to the OAuth client's JSON file")
    if problems:
        raise CannotRun(f"the Gmail tasks cannot run: {'; '.join(problems)}.\n--scenario chooses other tasks.")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _client_file() -> Path | None:
    given = _variable("GOG_CREDENTIALS_FILE")
    paths = (Path(each).expanduser() for each in ([given] if given else CLIENT_FILES))
    return next((path for path in paths if path.is_file()), None)


class Account:
    def __init__(self, folder: Path) -> None:
        """Signs in. With GOG_TOKEN_FILE, gog gets a keyring of its own in `folder`, and the user's is left alone."""
        self.address, self._folder = _variable("GOG_TEST_EMAIL"), folder
        self._program = Path(shutil.which("gog") or "gog").absolute()
        self._env = os.environ | {"GOG_ACCOUNT": _variable("GOG_ACCOUNT") or self.address}
        folder.mkdir(exist_ok=True)
        if (token := _variable("GOG_TOKEN_FILE")) and (client := _client_file()):
            for place in CLIENT_FILES:
                copy = folder / place.removeprefix("~/")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(client, copy)
            self._env |= {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder / ".config")}
            password = _variable("GOG_KEYRING_PASSWORD") or "openclawbench"
            self._env |= {"GOG_KEYRING_BACKEND": "file", "GOG_KEYRING_PASSWORD": password}
            said = self.run(["auth", "tokens", "import", str(Path(token).expanduser().absolute())])
            if said.code:
                raise CannotRun(f"gog could not import GOG_TOKEN_FILE: {said.err.strip()[-300:]}")

    def run(self, words: list[str]) -> Said:
        try:
            ran = subprocess.run(
                [self._program, *words],
                cwd=self._folder,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SECONDS,
                start_new_session=True,  # Ctrl-C must not cut a teardown's call short
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            return Said(1, err=f"gog did not finish: {type(error).__name__}\n")
        return Said(ran.returncode, ran.stdout.decode(errors="replace"), ran.stderr.decode(errors="replace"))


class Scope:
    """One task's use of the account. Its mail is that whose subject holds the first label that it created."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._mark: str | None = None
        self._labels: list[str] = []
        self._ids: set[str] = set()
        self._removed: set[str] = set()
        self._sent = self._marked = 0
        self._lock = threading.Lock()

    def answer(self, command: Command) -> Said:
        with self._lock:
            if command.asks_for_help:
                return self._account.run(["gmail", *command.name.split(), "--help"])
            command = self._confined(command)
            said = self._account.run(command.words())
            if not said.code:
                self._note(command)
            return said

    def _confined(self, command: Command) -> Command:
        if command.name in SEARCHES and self._marked and self._mark and self._mark not in command.query:
            flags = {flag: value for flag, value in command.flags.items() if flag != "--query"}
            return Command(command.name, (f'{command.query} subject:"{self._mark}"'.strip(),), flags)
        if command.name in CHANGES:
            if not self._ids.issuperset(command.operands):
                self._look()
            own = tuple(each for each in command.operands if each in self._ids)
            if not own or command.has("--query"):
                raise Refused("a task may change only its own messages, named by id")
            return replace(command, operands=own)
        if command.name == "labels delete" and not set(self._labels).issuperset(command.operands):
            raise Refused("a task may delete only a label that it created")
        if command.name == "send" and (command.flags.get("--to") != self._account.address or self._sent >= MOST_SENT):
            raise Refused(f"a task may send only to GOG_TEST_EMAIL, and {MOST_SENT} messages at most")
        return command

    def _note(self, command: Command) -> None:
        if command.name == "labels create":
            self._labels += command.operands
            self._mark = self._mark or next(iter(command.operands), None)
        elif command.name == "labels delete":
            self._labels = [each for each in self._labels if each not in command.operands]
        elif command.name in ("trash", "batch delete"):
            self._removed.update(command.operands)
        elif command.name == "send":
            self._sent += 1
            self._marked += bool(self._mark and self._mark in command.flags.get("--subject", ""))

    def _look(self) -> None:
        """The newest that bear the mark, and no more than the task has sent with it."""
        if self._marked:
            query = f'subject:"{self._mark}"'
            said = self._account.run(["gmail", "search", query, "--max", str(self._marked), "--json"])
            with contextlib.suppress(ValueError, KeyError, TypeError):
                found = json.loads(said.out)
                self._ids.update(str(row["id"]) for row in (found["threads"] if isinstance(found, dict) else found))

    def sweep(self) -> str | None:
        """Remove what the teardown left, as when a set-up broke off before its manifest. Says what is still there."""
        with self._lock:
            if len(self._removed) < self._sent:
                self._look()
            left = sorted(self._ids - self._removed)
            if left and not self._account.run(["gmail", "trash", *left]).code:
                self._removed.update(left)
            self._labels = [
                x for x in self._labels if self._account.run(["gmail", "labels", "delete", x, "--force"]).code
            ]
            if self._labels or len(self._removed) < self._sent:
                return f"some test mail may be left in the account; search for {self._mark or 'the latest messages'}"
            return None
