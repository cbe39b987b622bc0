"""A folder's contents as plain data, so that what an agent made never becomes a file of ours."""

from __future__ import annotations

import errno
import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MAX_BYTES = 256 << 20
MAX_ENTRIES = 50_000
MAX_DEPTH = 64
# O_NONBLOCK, because opening a FIFO would otherwise wait for ever.
_CAUTIOUSLY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class Entry(NamedTuple):
    data: bytes = b""
    """A file's bytes, or a link's target."""
    kind: str = "file"
    """file, folder or link."""
    mode: int = 0o644
    modified: float | None = None


Tree = dict[str, Entry]
"""By relative path."""


def _open_beneath(root: int, path: str) -> int:
    names = [name for name in PurePosixPath(path).parts if name.strip("/")]
    if ".." in names:
        raise OSError("its path leaves the sandbox")
    current = os.dup(root)
    for name in names:
        try:
            below = os.open(name, _CAUTIOUSLY, dir_fd=current)
        finally:
            os.close(current)
        current = below
    return current


def read(root: int, path: str, most: int) -> bytes:
    """The bytes of the regular file at `path` under the open folder `root`. Raises OSError otherwise."""
    opened = _open_beneath(root, path)
    try:
        about = os.fstat(opened)
        if not stat.S_ISREG(about.st_mode):
            raise OSError("it is not a regular file")
        if about.st_size > most:
            raise OSError(errno.EFBIG, f"it is larger than {most} bytes")
        with os.fdopen(opened, "rb", closefd=False) as file:
            return file.read(about.st_size)
    finally:
        os.close(opened)


def load(folder: Path) -> Tree:
    """A folder of this machine."""
    opened = os.open(folder, os.O_RDONLY)
    try:
        return _Walk(str(folder.resolve())).down(opened, ())
    finally:
        os.close(opened)


def gather(root: int, folder: str) -> Tree:
    """The folder at `folder` under the open folder `root`. Raises OSError if it is none, or passes a limit.

    No link is followed. Pipes, sockets, devices and what cannot be read are left out, and so are links that lead
    anywhere but into the folder or to the system's files: in another sandbox they could name a verifier's answers.
    """
    opened = _open_beneath(root, folder)
    try:
        return _Walk(folder).down(opened, ())
    finally:
        os.close(opened)


class _Walk:
    def __init__(self, top: str) -> None:
        self._top, self._bytes, self._entries = top.rstrip("/"), 0, 0
        self._tree: Tree = {}

    def down(self, folder: int, above: tuple[str, ...]) -> Tree:
        if len(above) > MAX_DEPTH:
            raise OSError(errno.EFBIG, f"its folders are nested more than {MAX_DEPTH} deep")
        with os.scandir(folder) as listing:
            for each in listing:
                self._entries += 1
                if self._entries > MAX_ENTRIES:
                    raise OSError(errno.EFBIG, f"it holds more than {MAX_ENTRIES} files")
                try:
                    self._add(folder, each.name, above)
                except OSError as error:
                    # Anything else is a limit or our own trouble, and must not pass for a missing file.
                    if error.errno not in (None, errno.ENOENT, errno.EACCES, errno.ELOOP, errno.ENOTDIR, errno.EINVAL):
                        raise
        return self._tree

    def _add(self, folder: int, name: str, above: tuple[str, ...]) -> None:
        about, path = os.stat(name, dir_fd=folder, follow_symlinks=False), "/".join((*above, name))
        mode = about.st_mode & 0o777
        if stat.S_ISDIR(about.st_mode):
            self._tree[path] = Entry(b"", "folder", mode, about.st_mtime)
            below = os.open(name, _CAUTIOUSLY | os.O_DIRECTORY, dir_fd=folder)
            try:
                self.down(below, (*above, name))
            finally:
                os.close(below)
        elif stat.S_ISREG(about.st_mode):
            if self._bytes + about.st_size > MAX_BYTES:
                raise OSError(errno.EFBIG, f"it holds more than {MAX_BYTES >> 20} MiB")
            data = read(folder, name, MAX_BYTES - self._bytes)
            self._bytes += len(data)
            self._tree[path] = Entry(data, "file", mode, about.st_mtime)
        elif stat.S_ISLNK(about.st_mode) and self._harmless(target := os.readlink(name, dir_fd=folder), len(above)):
            self._tree[path] = Entry(os.fsencode(target), "link")

    def _harmless(self, target: str, depth: int) -> bool:
        # A `..` after a name could climb out of wherever another link leads, so it may only come first.
        names = PurePosixPath(target).parts
        if target.startswith("/"):
            return ".." not in names and f"{target}/".startswith((f"{self._top}/", "/usr/bin/", "/bin/"))
        climbs = names.count("..")
        return climbs <= depth and ".." not in names[climbs:]


def place(tree: Tree, folder: Path) -> None:
    """Write out files of the harness's own, for the sandbox's user to read. Never a tree that was gathered."""
    if not folder.exists():
        folder.mkdir()
        folder.chmod(0o755)
    for name, entry in sorted(tree.items()):
        path = folder / name
        (path if entry.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if entry.kind == "file":
            fresh = path.with_name(f".{path.name}.new")  # a script of that name may be running
            fresh.write_bytes(entry.data)
            fresh.chmod(entry.mode)
            fresh.replace(path)


def pack(tree: Tree) -> Iterator[bytes]:
    """Each entry as a line of JSON and then its data."""
    for path, entry in sorted(tree.items()):
        yield json.dumps([path, len(entry.data), *entry[1:]]).encode() + b"\n"
        yield entry.data


def unpack(packed: bytes) -> Tree:
    """Raises ValueError."""
    tree, at = {}, 0
    while at < len(packed):
        start = packed.index(b"\n", at) + 1
        path, size, kind, mode, modified = json.loads(packed[at:start])
        if size < 0 or {"", ".", ".."} & set(path.split("/")):
            raise ValueError(f"{path!r} is no path within a folder")
        at = start + size
        tree[path] = Entry(packed[start:at], kind, mode, modified)
    return tree
