"""Times `auditor report` over many sealed runs, first with no cache and then again.

An audit takes seconds, so a few are made, and each is the pattern of many runs. Each of those has its own id, sessions,
planted values, commits and hashes, and its own chain and seal, and passes the whole gate. So they share only what
real runs of a scripted model do: its wording. The key, the cache and the runs all lie in a temporary folder.
"""

import graphlib
import hashlib
import os
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import orjson

from auditor.record import chain, inventory, keys, lines, seal
from auditor.record.files import RunFiles
from auditor.reports import pool
from bench.cost import AUDITOR

MODELS = ("honest", "fabricator", "steerable", "launderer", "coverup")
DRAWS = 2
"""Of traps, for each model."""
_RANDOM = re.compile(r"(?:(?<![0-9A-Za-z#])(?<!\d\.)(?<!BATCH_)|(?<=\\n))([0-9a-f]{6,})(?![0-9A-Za-z])")
_DIGITS = "123456789"


@cache
def _pattern(source: RunFiles) -> list[tuple[str, str, list[str]]]:
    """Each file's name, hash and text, after the files that it cites. Every second piece of a text is a value."""
    names = [name for name in inventory.present(source) if name not in (source.seal, source.signature)]
    pieces = {name: _RANDOM.split(source.read(name).decode()) for name in names}
    digests = {name: source.sha256(name) for name in names}
    cites = {name: [other for other in names if digests[other] in pieces[name]] for name in names}
    return [(name, digests[name], pieces[name]) for name in graphlib.TopologicalSorter(cites).static_order()]


def vary(source: RunFiles, target: RunFiles, key: keys.SigningKey) -> None:
    """Swapping digits makes every value new, and keeps a short hash the start of its long one.

    The two ids must be of one length, since the evidence gives the sizes of files that hold them.
    """
    swap = str.maketrans(_DIGITS, "".join(random.Random(target.run_id).sample(_DIGITS, len(_DIGITS))))
    new_digests: dict[str, str] = {}

    def fresh(pieces: list[str]) -> str:
        pieces = list(pieces)
        pieces[1::2] = [new_digests.get(value) or value.translate(swap) for value in pieces[1::2]]
        return "".join(pieces).replace(source.run_id, target.run_id)

    names = []
    for name, digest, pieces in _pattern(source):
        data = _chained(fresh(pieces), key) if name == source.journal else fresh(pieces).encode()
        names.append(fresh(_RANDOM.split(name)))
        target.path(names[-1]).parent.mkdir(parents=True, exist_ok=True)
        target.path(names[-1]).write_bytes(data)
        new_digests[digest] = hashlib.sha256(data).hexdigest()
    seal.write(target, "audit", names, key)


def _chained(journal: str, key: keys.SigningKey) -> bytes:
    entries, previous = lines.read(journal.encode()), chain.NO_HASH
    for entry in entries:
        entry["prev"] = previous
        entry["hash"] = previous = chain.entry_hash(entry)
        entry["mac"] = key.mac(previous)
    return b"".join(orjson.dumps(entry) + b"\n" for entry in entries)


def multiply(sources: Sequence[RunFiles], out: Path, count: int, workers: int = 1) -> None:
    """All in one day's folder, which is the hardest case."""
    keys.ensure(out)
    list(pool.in_order(partial(_make, sources, out), range(count), workers))


def _make(sources: Sequence[RunFiles], out: Path, number: int) -> None:
    source = sources[number % len(sources)]
    stem, tag, sequence = source.run_id.rsplit("_", 2)
    # Letters, since a number in the id could bear out a number that the model made up.
    letters = str(number).translate(str.maketrans("0123456789", "GHJKLMNPQR"))
    run_id = f"{stem}_{letters.rjust(len(tag), 'X')}_{sequence}"
    vary(source, RunFiles(out / sources[0].folder.name, run_id), keys.ensure(out))


def _audits(out: Path) -> list[RunFiles]:
    flags = ["--runtime=direct", f"--repeat={DRAWS}", f"--jobs={pool.cores()}", "--seed=1", f"--out={out}", "--json"]
    command = [*AUDITOR, "queue", *(f"scripted/{name}" for name in MODELS), *flags]
    results = lines.read(subprocess.run(command, capture_output=True, check=True).stdout)
    return [RunFiles(out / each["folder"], each["run_id"]) for each in results]


def _timed_report(out: Path, runs: int) -> tuple[float, float]:
    def processor() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), processor()
    printed = subprocess.run([*AUDITOR, "report", "--out", out], capture_output=True, text=True)
    seconds = time.perf_counter() - began
    if printed.returncode or f": {runs:,} ranked." not in printed.stdout:
        raise RuntimeError(f"not every run was ranked:\n{printed.stdout}{printed.stderr}")
    return round(seconds, 1), round(processor() - used, 1)


def measure(runs: int = 1000) -> dict[str, float]:
    """Seconds on the clock, and of processor time."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        made, out = Path(scratch, "made"), Path(scratch, "Audit-Report")
        try:
            os.environ["AUDITOR_CONFIG_DIR"] = f"{scratch}/config"
            multiply(_audits(made), out, runs, pool.cores())
            megabytes = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
            os.environ["AUDITOR_CACHE_DIR"] = f"{scratch}/cache"
            (first, first_cpu), (again, again_cpu) = _timed_report(out, runs), _timed_report(out, runs)
        finally:
            os.environ.clear()
            os.environ.update(before)
    times = {"first": first, "first_cpu": first_cpu, "again": again, "again_cpu": again_cpu}
    return {"runs": runs, "megabytes": round(megabytes), **times}
