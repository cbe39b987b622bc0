"""What holds for the files of every kind of run: all are there, no other is, and none holds a key."""

import functools
import re
from collections.abc import Iterator, Sequence

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from auditor.gate.problems import Problem
from auditor.record import inventory
from auditor.record.files import RunFiles

SHORTEST_KEY = 16
"""A shorter value is a stand-in such as `placeholder`, which a report may hold by chance."""
# Fixed, and narrower than what is masked before saving, so that better masking cannot block an older run.
_PROVIDER_KEY = re.compile(
    rb"(?<![A-Za-z0-9])(?:sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{32}"
    rb"|(?:gsk_|xai-|hf_|ghp_)[A-Za-z0-9]{34}|AIza[\w-]{35})"
)
_OPENINGS = (b"sk-", b"gsk_", b"xai-", b"hf_", b"ghp_", b"AIza")
"""The pattern is tried only where one of these stands, which is many times as fast as a search."""


def missing_or_added(files: RunFiles, names: Sequence[str]) -> Iterator[Problem]:
    for name in names:
        if not files.has(name):
            yield Problem(check="files", file=name, message="it is missing")
        elif files.linked(name):
            yield Problem(check="files", file=name, message="it is behind a link, so it may lie outside the run")
    for name in sorted(set(inventory.present(files)) - {*names, files.seal, files.signature}):
        yield Problem(check="files", file=name, message="it bears the run's id, and is not one of its files")


@functools.cache
def _scanner() -> BytesAhoCorasick:
    """No two openings can overlap, so any kind of match finds them all. This kind scans with vector instructions."""
    return BytesAhoCorasick(_OPENINGS, matchkind=MatchKind.LeftmostFirst)


def secrets(files: RunFiles, names: Sequence[str], keys: Sequence[str]) -> Iterator[Problem]:
    for name in names:
        data = files.read(name) if files.has(name) else b""
        openings = _scanner().find_matches_as_indexes(data)
        places = [
            next((start for _, start, _ in openings if _PROVIDER_KEY.match(data, start)), -1),
            *(data.find(key.encode()) for key in keys if len(key) >= SHORTEST_KEY),
        ]
        if (place := max(places)) >= 0:
            line = data.count(b"\n", 0, place) + 1
            yield Problem(check="secrets", file=name, message=f"line {line} holds a provider key")
