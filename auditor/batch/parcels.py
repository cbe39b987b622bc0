"""Inputs and evidence as bytes, for machines that share no file system."""

import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

import zstandard

from auditor.errors import InputError
from auditor.record import inventory
from auditor.record.files import PARTIAL, RunFiles
from auditor.sandboxes.inside import trees
from auditor.sandboxes.inside.trees import Entry, Tree

LEFT_AT_HOME = (".env", ".git", ".venv", "node_modules")
"""At the top of an input folder, which may be a whole checkout. Deeper down they can be a task's own."""


def wrap(tree: Tree) -> bytes:
    return zstandard.compress(b"".join(trees.pack(tree)))


def unwrap(parcel: bytes, folder: Path) -> None:
    """Writes only files and folders, all below `folder`. Raises ValueError."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        tree = trees.unpack(zstandard.decompress(parcel))
    except (zstandard.ZstdError, TypeError) as error:
        raise ValueError(f"it is damaged: {error}") from error
    for name, entry in tree.items():
        path = folder / name
        (path if entry.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if entry.kind == "file":
            path.write_bytes(entry.data)
            path.chmod(entry.mode & 0o777 | 0o600)


def input_name(number: int, path: Path) -> str:
    """Its own name is kept, since a benchmark may show it."""
    return f"{number}/{path.resolve().name}"


def inputs(paths: Sequence[Path], out: Path) -> bytes:
    """Links are followed, since what they lead to is not on the worker."""
    tree: Tree = {}
    size = 0
    for number, top in enumerate(paths):
        try:
            for path in _walk(top, {out.resolve(), *((top / name).resolve() for name in LEFT_AT_HOME)}):
                about = path.stat()
                size += about.st_size
                if size > trees.MAX_BYTES or len(tree) >= trees.MAX_ENTRIES:
                    most = f"{trees.MAX_BYTES >> 20} MiB in {trees.MAX_ENTRIES:,} files"
                    raise InputError(f"{top} is too large to send to workers, who take {most}.")
                name = Path(input_name(number, top), path.relative_to(top)).as_posix()
                plain = stat.S_ISREG(about.st_mode)
                tree[name] = Entry(path.read_bytes(), "file", about.st_mode & 0o777) if plain else Entry(kind="folder")
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}.") from error
    return wrap(tree)


def _walk(path: Path, left_out: set[Path]) -> Iterator[Path]:
    yield path
    if path.is_dir():
        left_out = left_out | {path.resolve()}  # a link may lead back up
        for each in sorted(path.iterdir()):
            if (each.is_file() or each.is_dir()) and each.name != "__pycache__" and each.resolve() not in left_out:
                yield from _walk(each, left_out)


def evidence(files: RunFiles) -> bytes | None:
    """A run's files but for the seal, as a crash would leave them. None if the run moved on while they were read."""
    try:
        journal = files.read(files.journal)
        names = [name for name in inventory.present(files) if name not in (files.seal, files.signature)]
        tree = {name: Entry(files.read(name)) for name in names if not PARTIAL.search(name)}
        return wrap(tree) if files.read(files.journal) == journal else None
    except FileNotFoundError:
        return None
