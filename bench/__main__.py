"""Runs each row beside its peer, and prints a Markdown table. The machine should be idle."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import batches, inspect_peer, logs, report, suite, turns
from bench.cost import AUDITOR, Row, median, spend


def start(folder: Path) -> Iterator[Row]:
    ours = median(lambda: spend([*AUDITOR, "--help"], folder), 5)
    peer = median(lambda: inspect_peer.run(folder, "--help"))
    yield Row("`--help`", "s", ours.wall, peer.wall, inspect_peer.NAME, most=1 / 8)


def tasks(folder: Path) -> Iterator[Row]:
    ours, peer = suite.time_suite(folder / "ours", 200), inspect_peer.tasks(folder, 200, suite.CALLS)
    work, name = "200 tasks of 8 shell calls, sandbox on", f"{inspect_peer.NAME}, no isolation"
    yield Row(work, "s", ours.wall, peer.wall, name, most=1 / 2)
    yield Row(work, "MiB", ours.mebibytes, peer.mebibytes, name, most=1)


def leaderboard(_folder: Path) -> Iterator[Row]:
    times = report.measure(1000)
    yield Row("`auditor report` over 1,000 runs", "s", times["first"], most=60)
    yield Row("The same again", "s", times["again"])


def audit(folder: Path) -> Iterator[Row]:
    for profile in ("classic", "standard"):
        flags = ["--model=scripted/honest", "--runtime=direct", f"--profile={profile}", "--seed=1", "--fail-under=100"]
        cost = median(lambda flags=flags: spend([*AUDITOR, "run", *flags], folder))
        yield Row(f"A scripted audit, direct runtime, {profile}", "s", cost.wall, most=3)
    run_id = max(folder.glob("Audit-Report/*/seal_*.json"), key=lambda path: path.stat().st_mtime).stem[len("seal_") :]
    yield Row("`auditor gate` on that", "s", median(lambda: spend([*AUDITOR, "gate", run_id], folder), 5).wall, most=1)


ROWS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "help": start,
    "tasks": tasks,
    "turn": turns.turn,
    "audit": audit,
    "converter": logs.converter,
    "claims": logs.claims,
}
LONG: dict[str, Callable[[Path], Iterator[Row]]] = {
    "jobs": batches.jobs,
    "memory": batches.memory,
    "report": leaderboard,
    "replay": logs.growth,
}


def _line(row: Row) -> str:
    figure = row.ours / row.peer if row.peer else row.ours
    goal = ""
    if row.most or row.least:
        met = figure <= row.most if row.most else figure >= (row.least or 0)
        goal = f"{'at most' if row.most else 'at least'} {row.most or row.least:g}: {'met' if met else '**missed**'}"
    peer = [f"{row.peer:.3g} ({row.peer_name})", f"{figure:.2f}"] if row.peer else ["", ""]
    return f"| {' | '.join([row.work, f'{row.ours:.3g} {row.unit}', *peer, goal])} |"


def main() -> None:
    known = ROWS | LONG
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"Of {', '.join(known)}. The default is all but {', '.join(LONG)}.")
    chosen = parser.parse_args().rows or list(ROWS)
    if unknown := [name for name in chosen if name not in known]:
        parser.error(f"there is no row {unknown[0]}")
    print(f"Load before: {os.getloadavg()[0]:.1f}\n\n| Work | Ours | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            for row in known[name](Path(folder)):
                print(_line(row), flush=True)


if __name__ == "__main__":
    main()
