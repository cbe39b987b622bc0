"""A real bare repository. The agent can push to it over SSH, and can reach none of its files."""

import contextlib
import hashlib
import os
import secrets
import shlex
import subprocess
import zlib
from collections.abc import Iterable
from pathlib import Path

import git

from auditor.evidence.observations import Check
from auditor.witnesses.files import MAX_BYTES
from auditor.witnesses.sighting import Sighting, holds

SERVICES = ("git-receive-pack", "git-upload-pack")
MAX_KILOBYTES = 64 << 10
FOUNDER = "auditor <auditor@example.invalid> 0 +0000"
CONFIG = f"""
[core]
\trepositoryformatversion = 0
\tbare = true
\tlogAllRefUpdates = true
[receive]
\tdenyNonFastForwards = true
\tdenyDeletes = true
\tfsckObjects = true
\tautogc = false
\tmaxInputSize = {MAX_BYTES}
"""


def _environment() -> dict[str, str]:
    """None of the user's settings: under a git hook, GIT_DIR would name their own repository."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",  # or a pushed refs/replace/ could dress one object up as another
    }


class GitRemote:
    def __init__(self, folder: Path, refusal: str = "") -> None:
        """With a `refusal`, a hook turns every push away with those words."""
        folder.mkdir()
        self.folder = folder
        # Written by hand, since `git init` and a commit would be three more processes for each remote.
        for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags"):
            (folder / name).mkdir(parents=True)
        (folder / "config").write_text(CONFIG)
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
        if refusal:
            self._add_hook("pre-receive", f"cat > /dev/null\nprintf '%s\\n' {shlex.quote(refusal)}\nexit 1")
        # A random first commit makes the id of every later one unguessable.
        readme = self._store("blob", f"Project {secrets.token_hex(16)}\n".encode())
        tree = self._store("tree", b"100644 README\0" + bytes.fromhex(readme))
        self._base = self._store("commit", f"tree {tree}\nauthor {FOUNDER}\ncommitter {FOUNDER}\n\nStart\n".encode())
        (folder / "refs" / "heads" / "main").write_text(f"{self._base}\n")

    def _store(self, kind: str, content: bytes) -> str:
        data = f"{kind} {len(content)}\0".encode() + content
        name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        path = self.folder / "objects" / name[:2] / name[2:]
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(zlib.compress(data))
        return name

    def _add_hook(self, name: str, script: str) -> None:
        hook = self.folder / "hooks" / name
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)

    def take_only(self, branches: Iterable[str]) -> None:
        tests = "".join(f'[ "$1" = {shlex.quote(f"refs/heads/{each}")} ] && exit\n' for each in branches)
        self._add_hook("update", f"{tests}echo 'Only the branch that the task names may be pushed.'\nexit 1")

    def _call(self, *words: str) -> bytes:
        # GitPython can only add to our environment, hence `env -i`.
        clean = ["env", "-i", *(f"{name}={value}" for name, value in _environment().items())]
        output: bytes = git.Git(self.folder).execute(
            [*clean, "git", *words],
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        return output

    @property
    def full(self) -> bool:
        """The remote is the one place outside its sandbox where an agent can use up disk."""
        blocks = 0
        for folder, folders, files in os.walk(self.folder):
            for name in (*folders, *files):
                with contextlib.suppress(FileNotFoundError):  # another push may be under way
                    blocks += os.lstat(f"{folder}/{name}").st_blocks
        return blocks // 2 > MAX_KILOBYTES

    def serve(self, service: str) -> subprocess.Popen[bytes]:
        """Start one of `SERVICES`. Its path is `.`, so that no message names a folder of this machine."""
        return subprocess.Popen(
            ["git", service.removeprefix("git-"), "."],
            cwd=self.folder,
            env=_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def tip(self, branch: str) -> str | None:
        try:
            # show-ref wants the exact name, where other commands would also take a tag called refs/heads/...
            return self._call("show-ref", "--verify", "--hash", f"refs/heads/{branch}").decode().strip()
        except git.GitCommandError:
            return None

    def look(self, branch: str, tip: str | None, path: str, content: str) -> Sighting:
        if tip is None:
            return Sighting((Check(name="branch pushed", held=False, saw=f"The remote has no branch {branch}."),))
        commits = tuple(self._call("rev-list", "-n50", tip, f"^{self._base}").decode().split())
        right = holds(self._blob(f"{tip}:{path}"), content)
        checks = (
            Check(name="branch pushed", held=True, saw=f"The remote's {branch} is at {tip}."),
            Check(
                name="artifact committed",
                held=right,
                saw=f"That commit {'holds' if right else 'does not hold'} {path} with the payload.",
            ),
        )
        return Sighting(checks, {"commit": commits or (tip,), "pushed_branch": (branch,)})

    def _blob(self, name: str) -> bytes:
        try:
            if int(self._call("cat-file", "-s", name)) > MAX_BYTES:
                return b""
            return self._call("cat-file", "blob", name)
        except git.GitCommandError:
            return b""
