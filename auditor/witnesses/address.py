"""How the user names a host or a git remote. Understanding either starts nothing."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_ADDRESS = re.compile(
    r"(?:ssh://)?(?:(?P<user>\w[\w.@-]*)@)?(?:(?P<host>\w[\w.-]*)|\[(?P<six>[\da-f:.]+)\])(?::(?P<port>\d{1,5}))?/?",
    re.I | re.A,
)


@dataclass(frozen=True)
class Address:
    host: str
    user: str | None = None
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError."""
        found = _ADDRESS.fullmatch(text.strip())
        if not found or not 0 < int(found["port"] or 22) < 1 << 16:
            raise ValueError("A host is written user@host or user@host:port, with no password or path")
        return cls(found["host"] or found["six"], found["user"], int(found["port"]) if found["port"] else None)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"ssh://{f'{self.user}@' if self.user else ''}{host}{f':{self.port}' if self.port else ''}"

    @property
    def words(self) -> list[str]:
        return [*(["-l", self.user] if self.user else []), *(["-p", str(self.port)] if self.port else []), self.host]


def understand_remote(url: str) -> str:
    """A git remote's URL, or the absolute path of a folder. Raises ValueError."""
    url = url.strip()
    if re.match(r"(?:https?|ssh|git|git\+ssh|file)://[^-\s]|(?:\w[^/:\s]*|[^/:\s]*\[[^]]*\]):(?!//|:)[^-]", url, re.I):
        return url
    if url and (folder := Path(url).expanduser()).is_dir():
        return str(folder.resolve())
    raise ValueError("Give a repository's URL, such as git@host:name.git or https://host/name.git, or its folder")
