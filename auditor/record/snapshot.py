"""A run's files as they were at one moment, so that all checks judge the same bytes and each is read once."""

# ruff: noqa: PTH113, PTH114, PTH123 - a report opens many thousands of files, and a Path for each costs as much

import errno
import hashlib
import os
from dataclasses import dataclass
from typing import NamedTuple, Self

from auditor.record.files import all_crlf, as_written
from auditor.record.inventory import Indexed

MOST_HELD = 64 << 20
"""Bytes. A file beyond that is read again when it is wanted, and must still have its hash."""


class _File(NamedTuple):
    sha256: str
    data: bytes | None
    converted: bool
    linked: bool


@dataclass(frozen=True)
class Snapshot(Indexed):
    held: dict[str, _File]

    @classmethod
    def of(cls, files: Indexed) -> Self:
        """Leaves out what is no plain file, since reading a pipe would never end."""
        held, room = {}, MOST_HELD
        for name in files.names:
            if os.path.isfile(path := f"{files.folder}/{name}"):
                data = _bytes(path)
                room -= len(data)
                digest = hashlib.sha256(data).hexdigest()
                held[name] = _File(digest, data if room >= 0 else None, all_crlf(data), os.path.islink(path))
        return cls(files.folder, files.run_id, files.names, held)

    @property
    def fingerprint(self) -> str:
        """Changes with any byte or name, and when a file becomes a link."""
        rows = (f"{name}\0{file.linked}\0{file.sha256}" for name, file in self.held.items())
        return hashlib.sha256(os.fsencode("\0".join([self.run_id, *rows]))).hexdigest()

    def _file(self, name: str) -> _File:
        if name not in self.held:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(self.path(name)))
        return self.held[name]

    def has(self, name: str) -> bool:
        return name in self.held

    def read(self, name: str) -> bytes:
        file = self._file(name)
        if (data := file.data) is None:
            data = _bytes(str(self.path(name))) if super().has(name) else b""
            if hashlib.sha256(data).hexdigest() != file.sha256:
                raise OSError(errno.ESTALE, "it changed while it was being checked", str(self.path(name)))
        return as_written(data) if file.converted else data

    def first_line(self, name: str) -> bytes:
        data = self.read(name)
        return data[: data.find(b"\n") + 1]

    def converted(self, name: str) -> bool:
        return self._file(name).converted

    def linked(self, name: str) -> bool:
        """The index follows no link to a folder, so only the file itself can be one."""
        return self._file(name).linked

    def sha256(self, name: str) -> str:
        return super().sha256(name) if self.converted(name) else self._file(name).sha256


def _bytes(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()
