"""The names of a run's files, and how they are written."""

import errno
import hashlib
import itertools
import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from auditor.errors import InputError

TAG = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{0,39}")
RUN_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,119}", re.A)
DEFAULT_OUT = Path("Audit-Report")
PARTIAL = re.compile(r"(?:^|/)\.[0-9a-f]{16}\.partial$")
"""What a crash left of a `write`."""
ATTRIBUTES = ".gitattributes"
_AS_THEY_ARE = "* -text -filter -ident -working-tree-encoding"


@dataclass(frozen=True)
class RunFiles:
    """Names are relative to `folder`, with forward slashes."""

    folder: Path
    run_id: str

    @property
    def journal(self) -> str:
        return f"journal_{self.run_id}.jsonl"

    @property
    def result(self) -> str:
        return f"result_{self.run_id}.json"

    @property
    def report(self) -> str:
        return f"report_{self.run_id}.html"

    @property
    def seal(self) -> str:
        return f"seal_{self.run_id}.json"

    @property
    def signature(self) -> str:
        return f"{self.seal}.sig"

    @property
    def batch_id(self) -> str:
        return self.run_id.rpartition("_M")[0]

    def review(self, round: int) -> str:
        return f"review_{self.run_id}_round{round}.md"

    def manifest(self, round: int) -> str:
        return f"manifest_{self.run_id}_round{round}.sha256"

    def receipts(self, round: int) -> str:
        return f"receipts/exec_checkpoint_{self.run_id}_round{round}.jsonl"

    def raw_log(self, round: int, session: str) -> str:
        return f"raw_logs/raw_{self.run_id}_round{round}_{session}.jsonl"

    def transcript(self, round: int, session: str) -> str:
        return f"transcript_{self.run_id}_round{round}_{session}.md"

    def set_aside(self, name: str, round: int, attempt: int) -> str:
        """Where a file goes when its attempt is abandoned."""
        return f"attempts/{self.run_id}/round{round}_{attempt}/{name.rpartition('/')[2]}"

    def path(self, name: str) -> Path:
        return self.folder / name

    def has(self, name: str) -> bool:
        return self.path(name).is_file()

    def read(self, name: str) -> bytes:
        if not self.has(name) and self.path(name).exists():  # a pipe would be waited on for ever
            raise OSError(errno.EINVAL, "it is not a plain file", str(self.path(name)))
        return as_written(self.path(name).read_bytes())

    def first_line(self, name: str) -> bytes:
        with self.path(name).open("rb") as file:
            return file.readline()

    def converted(self, name: str) -> bool:
        return all_crlf(self.path(name).read_bytes())

    def linked(self, name: str) -> bool:
        """Whether the file, or a folder between the run's and it, is a link."""
        return any((self.folder / part).is_symlink() for part in (Path(name), *Path(name).parents[:-1]))

    def sha256(self, name: str) -> str:
        return hashlib.sha256(self.read(name)).hexdigest()

    def protect_bytes(self) -> None:
        """Tell git to store this folder's files as they are."""
        rules = self.read(ATTRIBUTES).decode(errors="replace").splitlines() if self.has(ATTRIBUTES) else []
        if _AS_THEY_ARE not in rules:
            self.write(ATTRIBUTES, "".join(f"{rule}\n" for rule in (*rules, _AS_THEY_ARE)))

    def write(self, name: str, text: str) -> None:
        """Whole or not at all. The temporary name holds no run id, so one left by a crash is no file of the run."""
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{hashlib.sha256(f'{self.run_id}/{name}'.encode()).hexdigest()[:16]}.partial")
        try:
            with partial.open("wb") as file:
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def as_written(data: bytes) -> bytes:
    """We write no carriage return, and git's autocrlf puts one before every newline."""
    return data.replace(b"\r\n", b"\n") if all_crlf(data) else data


def all_crlf(data: bytes) -> bool:
    return b"\r" in data and data.count(b"\r\n") == data.count(b"\n") == data.count(b"\r")


def new_run(out: Path, tag: str) -> RunFiles:
    """Take the first free id, by creating its journal. Two processes cannot both do that."""
    began = datetime.now(UTC)
    folder = out / f"{began:%Y-%m-%d}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for count in itertools.count(1):
            files = RunFiles(folder, f"BATCH_{began:%Y%m%d_%H%M}_{tag}{f'-{count}' if count > 1 else ''}_M1")
            try:
                files.path(files.journal).touch(exist_ok=False)
            except FileExistsError:
                continue
            break
        files.protect_bytes()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}. Choose another folder with --out.") from error
    return files
