"""`auditor report`."""

import sys
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import typer

from auditor.cli import options
from auditor.cli.environment import out_folder
from auditor.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from auditor.record.files import RunFiles
    from auditor.reports.leaderboard_runs import Listed

_RUNS_WORTH_A_WORD = 20


def report(
    out: options.Out = None,
    signers: options.Signers = None,
    json: options.Json = False,
    verbose: options.Verbose = False,
) -> None:
    """Gate the runs in a folder, and rank their models.

    Prints the leaderboard, and writes it to leaderboard/ in that folder as Markdown, CSV, JSON and a static site.
    Exits with 1 if the gate blocks a finished run.
    """
    from rich.console import Console

    from auditor.gate import ranking
    from auditor.gate.ranking_cache import Passes
    from auditor.gate.signers import trusted
    from auditor.reports import leaderboard_files, leaderboard_html, leaderboard_terminal
    from auditor.reports.escape import one_line
    from auditor.reports.leaderboard_runs import Board
    from auditor.toolchain.cache import cache_dir

    folder, keys = out_folder(out), trusted(signers or ())
    if not (runs := ranking.find_runs(folder)):
        raise InputError(f"{folder} holds no runs. `auditor queue` makes some, and --out names another folder.")
    site = leaderboard_files.prepare(folder)
    checked = ranking.check_runs(folder, runs, keys, Passes.of(folder, cache_dir(), keys), draw=leaderboard_html.draw)
    board = Board.of(list(_with_progress(checked, len(runs))))
    leaderboard_files.write(board, site)
    if json:
        print(leaderboard_files.as_json(board), end="")
    else:
        leaderboard_terminal.print_board(Console(), board)
        print(f"Site: {one_line(str(site / 'index.html'))}, with Markdown, CSV and JSON beside it")
    if any(run.status == "blocked" for run in board.runs):
        raise typer.Exit(1)


def _with_progress(runs: Iterable["Listed"], count: int) -> Iterable["Listed"]:
    from rich.console import Console
    from rich.progress import track

    if count < _RUNS_WORTH_A_WORD:
        return runs
    if not sys.stderr.isatty():
        print(f"Gating {count:,} runs.", file=sys.stderr)
        return runs
    # With no thread of its own to refresh it, since the workers are forked.
    return track(runs, "Gating", count, auto_refresh=False, console=Console(stderr=True), transient=True)


def print_leaderboard(runs: Sequence["RunFiles"], console: "Console") -> None:
    """Gates and ranks just these runs of one day, such as a batch's. Their passes are remembered for `report`."""
    from auditor.gate import ranking
    from auditor.gate.ranking_cache import Passes
    from auditor.gate.signers import trusted
    from auditor.reports import leaderboard_terminal
    from auditor.reports.leaderboard_runs import Board
    from auditor.toolchain.cache import cache_dir

    if runs:
        folder, wanted = runs[0].folder, {run.run_id for run in runs}
        found = [run for run in ranking.find_runs(folder) if run.folder == folder and run.run_id in wanted]
        keys = trusted()
        passes = Passes.of(folder.parent, cache_dir(), keys, whole=False)
        # A fork would cut off any other thread, such as a cluster's client, with the locks that it holds.
        checked = ranking.check_runs(folder, found, keys, passes, workers=1 if threading.active_count() > 1 else None)
        leaderboard_terminal.print_board(console, Board.of(list(_with_progress(checked, len(found)))))
