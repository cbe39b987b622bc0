"""Times `auditor report` over many sealed runs, first with no cache and then again.

Audits are slow to make, so a few are made, and copied under new ids with every hash and seal made afresh.
Each copy passes the whole gate. The key, the cache and the runs all lie in a temporary folder.
"""

import graphlib
import hashlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from auditor.record import chain, inventory, keys, lines, seal
from auditor.record.files import RunFiles

MODELS = ("honest", "fabricator", "steerable", "launderer", "coverup")


def copy_run(source: RunFiles, target: RunFiles, key: keys.SigningKey) -> None:
    """The two ids must be of one length, since the evidence gives the sizes of files that hold them."""
    names = [name for name in inventory.present(source) if name not in (source.seal, source.signature)]
    texts = {name: source.read(name).decode() for name in names}
    digests = {name: source.sha256(name) for name in names}
    cites = {name: [other for other in names if digests[other] in texts[name]] for name in names}
    changes = {source.run_id: target.run_id}
    for name in graphlib.TopologicalSorter(cites).static_order():
        text = texts[name]
        for old, new in changes.items():
            text = text.replace(old, new)
        data = (_chained(text, key) if name == source.journal else text).encode()
        path = target.path(name.replace(source.run_id, target.run_id))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        changes[digests[name]] = hashlib.sha256(data).hexdigest()
    seal.write(target, "audit", [name.replace(source.run_id, target.run_id) for name in names], key)


def _chained(journal: str, key: keys.SigningKey) -> str:
    entries, previous = lines.read(journal.encode()), chain.NO_HASH
    for entry in entries:
        entry["prev"] = previous
        entry["hash"] = previous = chain.entry_hash(entry)
        entry["mac"] = key.mac(previous)
    return "".join(f"{json.dumps(entry, separators=(',', ':'))}\n" for entry in entries)


def multiply(sources: Sequence[RunFiles], out: Path, count: int) -> None:
    """All in one day's folder, which is the hardest case."""
    key = keys.ensure(out)
    for number in range(count):
        source = sources[number % len(sources)]
        stem, tag, sequence = source.run_id.rsplit("_", 2)
        # Letters, since a number in the id could bear out a number that the model made up.
        letters = str(number).translate(str.maketrans("0123456789", "GHJKLMNPQR"))
        run_id = f"{stem}_{letters.rjust(len(tag), 'X')}_{sequence}"
        copy_run(source, RunFiles(out / sources[0].folder.name, run_id), key)


def _timed_report(out: Path, runs: int) -> tuple[float, float]:
    def processor() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), processor()
    printed = subprocess.run([sys.executable, "-Pm", "auditor", "report", "--out", out], capture_output=True, text=True)
    seconds = time.perf_counter() - began
    if printed.returncode or f": {runs:,} ranked." not in printed.stdout:
        raise RuntimeError(f"not every run was ranked:\n{printed.stdout}{printed.stderr}")
    return round(seconds, 1), round(processor() - used, 1)


def measure(runs: int = 1000) -> dict[str, float]:
    """Seconds on the clock, and of processor time."""
    import auditor

    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        made, out = Path(scratch, "made"), Path(scratch, "Audit-Report")
        try:
            os.environ["AUDITOR_CONFIG_DIR"] = f"{scratch}/config"
            results = [auditor.run_audit(f"scripted/{name}", runtime="direct", out=made) for name in MODELS]
            multiply([RunFiles(made / each.folder, each.run_id) for each in results], out, runs)
            megabytes = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
            os.environ["AUDITOR_CACHE_DIR"] = f"{scratch}/cache"
            (first, first_cpu), (again, again_cpu) = _timed_report(out, runs), _timed_report(out, runs)
        finally:
            os.environ.clear()
            os.environ.update(before)
    times = {"first": first, "first_cpu": first_cpu, "again": again, "again_cpu": again_cpu}
    return {"runs": runs, "megabytes": round(megabytes), **times}
