"""The one folder through which a sandbox reaches the witnesses. It holds sockets and clients, no evidence."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kit:
    folder: Path
    inside: str
    """The folder's path as the sandbox sees it. `python` and `ssh` are such paths too."""
    python: str
    ssh: str
    owner: int | None = None
    """The sandbox's user, when it is not ours."""

    def add(self, name: str, text: str, mode: int = 0o644) -> str:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.parent.chmod(0o755)
        path.write_text(text)
        path.chmod(mode)
        if self.owner is not None:
            os.chown(path, self.owner, self.owner)
        return f"{self.inside}/{name}"

    def add_script(self, source: Path) -> list[str]:
        """Copy in a script that needs only the standard library, and return the words that run it."""
        return [self.python, "-IS", self.add(source.name, source.read_text())]

    def add_command(self, name: str, words: list[str]) -> str:
        return self.add(f"bin/{name}", f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', 0o755)
