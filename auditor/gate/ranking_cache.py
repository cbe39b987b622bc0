"""Remembers which runs passed the gate, so that a second report need only hash their files.

A pass is kept as a token: a MAC over every byte of the run and all else that the verdict depends on. So nothing that
changed is taken for known, and nobody without the user's secret can plant a token. Sizes and times are never trusted.
"""

import contextlib
import hashlib
import hmac
import json
import os
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from auditor.errors import InputError
from auditor.record import keys
from auditor.reports.transcript_output import write
from auditor.shipped import shipped

_SECRET_BYTES = 32


@dataclass(frozen=True)
class Passes:
    path: Path | None = None
    """None where nothing can be kept safely."""
    key: bytes = b""
    known: frozenset[str] = frozenset()
    whole: bool = True
    """Whether every run of the folder is being checked, so that passes which none of them has can be forgotten."""

    @classmethod
    def of(cls, out: Path, cache: Path, trusted: Collection[str], whole: bool = True) -> Self:
        out = out.resolve()
        if any(folder.resolve().is_relative_to(out) for folder in (cache, keys.config_dir())):
            return cls()
        path, known = cache / "gate" / hashlib.sha256(os.fsencode(out)).hexdigest()[:32], []
        try:
            key = hmac.digest(_secret(), _circumstances(trusted), "sha256")
        except OSError:
            return cls()
        with contextlib.suppress(OSError, ValueError):
            known = path.read_text(encoding="ascii").split()
        return cls(path, key, frozenset(known), whole)

    def token(self, fingerprint: str) -> str:
        return hmac.digest(self.key, fingerprint.encode(), "sha256").hex()[:32]

    def keep(self, tokens: Iterable[str]) -> None:
        """A cache that cannot be written costs only time."""
        kept = frozenset(tokens) if self.whole else self.known.union(tokens)
        if self.path and kept != self.known:
            with contextlib.suppress(InputError):
                write(self.path, (f"{token}\n" for token in sorted(kept)))


def _secret() -> bytes:
    """Kept apart from the cache, which CI systems pass from job to job."""
    path = keys.config_dir() / "cache_key"
    if path.is_file() and len(secret := path.read_bytes()) == _SECRET_BYTES:
        return secret
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.touch(0o600)
    path.write_bytes(secret := secrets.token_bytes(_SECRET_BYTES))
    return secret


def _circumstances(trusted: Collection[str]) -> bytes:
    """The signers, the keys that the gate looks for, and the gate's source, which can change within a version."""
    provider_keys = sorted(value for name, value in os.environ.items() if name.endswith("_API_KEY"))
    digest = hashlib.sha256(json.dumps([sorted(trusted), provider_keys]).encode())
    for folder in (Path(__file__).parents[1], shipped("scoring"), shipped("workflows")):
        for path in sorted(folder.rglob("*")):
            if "__pycache__" not in path.parts and path.is_file():
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()
