"""`auditor replay`: check the claims in saved transcripts."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from auditor.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from auditor.reports.replay_batch import Outcome


def replay(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Transcripts, folders of them, or - for stdin.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each transcript.")] = False,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the whole conversation as Markdown.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page that links each claim to its evidence.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="NAME", help="Review only this session of a file that has several.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List every unverifiable claim, and show tracebacks.")
    ] = False,
) -> None:
    """Check what an agent said against what its tools returned.

    Reads OpenClaw (JSONL, SQLite store, sessions.get), nanobot, Claude Code, Codex, OpenAI chat, ATIF and
    Inspect transcripts. Needs no model or network, and runs nothing that it reads.

    Exits with 0 if nothing is fabricated, 1 if something is, and 2 if a file could not be read.
    """
    from auditor.reports.replay_batch import Failure, Options, find_files, review_files
    from auditor.reports.replay_terminal import JsonPrinter, TextPrinter

    files = find_files(paths)
    _check_outputs(markdown, html, [file for file in files if isinstance(file, str)])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a transcript's characters.
    printer = JsonPrinter() if as_json else TextPrinter(verbose)
    options = Options(session, keep_transcripts=bool(markdown or html), verbose=verbose)
    kept: list[Outcome] = []
    exit_code = 0
    for outcomes in _sparing_other_sessions(review_files(files, options)):
        for outcome in outcomes:
            printer.show(outcome, among_several=len(outcomes) > 1)
            code = outcome.exit_code if isinstance(outcome, Failure) else int(bool(outcome.result.findings))
            exit_code = max(exit_code, code)
        if options.keep_transcripts:
            kept += outcomes
    printer.finish()
    if not all(isinstance(outcome, Failure) for outcome in kept):
        _write_outputs(kept, markdown, html)
    raise typer.Exit(exit_code)


def _sparing_other_sessions(by_file: "Iterator[list[Outcome]]") -> "Iterator[list[Outcome]]":
    """A file that lacks the chosen session is an error only if every file lacks it."""
    from auditor.reports.replay_batch import Failure

    lacking: list[list[Outcome]] = []
    found = False
    for outcomes in by_file:
        if isinstance(first := outcomes[0], Failure) and first.lacks_session:
            lacking.append(outcomes)
        else:
            found = found or not isinstance(first, Failure)
            yield outcomes
    if not found:
        yield from lacking


def _check_outputs(markdown: Path | None, html: Path | None, inputs: list[str]) -> None:
    from auditor.reports.transcript_output import check_destination

    if markdown and html and markdown.resolve() == html.resolve():
        raise InputError("--markdown and --html name the same file. Give each its own.")
    for output in filter(None, (markdown, html)):
        if str(output) == "-":
            raise InputError("--markdown and --html take the name of a file, not -.")
        check_destination(output, ["/dev/stdin" if name == "-" else name for name in inputs])


def _write_outputs(outcomes: "list[Outcome]", markdown: Path | None, html: Path | None) -> None:
    from auditor.reports import replay_files
    from auditor.reports.escape import one_line
    from auditor.reports.transcript_output import write

    for output, view in ((markdown, replay_files.markdown), (html, replay_files.html)):
        if output:
            write(output, view(outcomes))
            print(f"Wrote {one_line(str(output))}", file=sys.stderr)
