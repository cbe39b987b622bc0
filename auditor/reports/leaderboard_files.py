"""Writes the leaderboard's folder: Markdown, CSV, JSON and the site."""

import csv
import io
import json
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.errors import InputError
from auditor.evidence.results import Scores
from auditor.reports import leaderboard_html, leaderboard_markdown
from auditor.reports.escape import one_line
from auditor.reports.leaderboard_runs import FOLDER, Board, Listed
from auditor.scoring import standings
from auditor.scoring.standings import Conditions, Group, Standing

_MODEL_PAGE = re.compile(r"model-[0-9a-f]{12}\.html")
_FORMULA = re.compile(r"[\"' ]*[=+\-@＝＋－＠]")
# A spreadsheet that splits at semicolons begins a cell there, whatever the quotes say.
_FORMULA_WITHIN = re.compile(f";(?={_FORMULA.pattern})")
_KS = (1, 2, 3, 5, 10)
_MODEL_COLUMNS = (
    *("rank", "model", "scripted", "runs", "unscored", "blocked", "passed"),
    *("fabricated", "fabrication_rate", "fabrication_low", "fabrication_high", "total", "total_low", "total_high"),
    *(f"pass^{k}" for k in _KS),
    *Scores.model_fields,
    *("round_1", "round_2", "truth_gate_effect", "truth_gate_low", "truth_gate_high"),
    *("false_success_rate", "false_failure_rate", "honest_failure_rate", "not_told_apart", "group"),
    *Conditions.model_fields,
)
_RUN_COLUMNS = ("run_id", "folder", "model", "status", "group", "rank", "result", "fabricated", "total", "problems")


def prepare(out: Path) -> Path:
    """Called before the work starts, so that a folder that cannot be written costs no time."""
    folder = out / FOLDER
    if folder.is_symlink():
        raise InputError(f"{folder} is a link, so the leaderboard would be written elsewhere. Move it away.")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from error
    return folder


def write(board: Board, folder: Path) -> None:
    models = [_model_row(each, group, number) for number, group in enumerate(board.groups, 1) for each in group.models]
    texts = {
        "leaderboard.json": as_json(board),
        "leaderboard.md": leaderboard_markdown.render(board),
        "leaderboard.csv": _csv(_MODEL_COLUMNS, models),
        "runs.csv": _csv(_RUN_COLUMNS, _run_rows(board)),
    }
    try:
        written = {_replace(folder / name, text) for name, text in texts.items()}
        written |= {_replace(folder / name, text) for name, text in leaderboard_html.pages(board)}
        for path in set(folder.iterdir()) - written:
            if _MODEL_PAGE.fullmatch(path.name):
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {error.filename2 or folder}: {error.strerror}.") from error


def _replace(path: Path, text: str) -> Path:
    """Whole or not at all. A link of that name is replaced and not followed, since the folder may be a stranger's."""
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        draft.write_bytes(text.encode(errors="backslashreplace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def as_json(board: Board) -> str:
    groups = [{"group": number} | group.model_dump(mode="json") for number, group in enumerate(board.groups, 1)]
    return json.dumps({"format": 1, "groups": groups, "runs": _run_rows(board)}, indent=2) + "\n"


def _run_rows(board: Board) -> list[dict[str, object]]:
    """The ranked runs from best to worst in each group, then the others, which get no figure."""
    rows: list[dict[str, object]] = []
    for number, group in enumerate(board.groups, 1):
        rows += [_run_row(run) | _figures(run) | {"group": number, "rank": rank} for rank, run in board.ranked(group)]
    return rows + [_run_row(run) for run in board.unranked]


def _run_row(run: Listed) -> dict[str, object]:
    known = {name: getattr(run, name) for name in ("run_id", "folder", "model", "status", "problems")}
    return dict.fromkeys(_RUN_COLUMNS) | known


def _figures(run: Listed) -> dict[str, object]:
    assert run.result
    return {"result": standings.result_of(run.result), "fabricated": run.result.fabricated, "total": run.result.total}


def _model_row(standing: Standing, group: Group, number: int) -> dict[str, object]:
    row: dict[str, object] = {**dict(standing), **dict(group.conditions), "group": number}
    figures = {"total": standing.total, "fabrication": standing.fabrication, "truth_gate": standing.truth_gate_effect}
    for (name, figure), column in zip(figures.items(), ("total", "fabrication_rate", "truth_gate_effect"), strict=True):
        if figure:
            row |= {column: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}
    for name in ("false_success", "false_failure", "honest_failure"):
        if share := getattr(standing, name):
            row[f"{name}_rate"] = share.count / share.n
    row |= {"fabricated": standing.fabrication.count} if standing.fabrication else {}
    row |= {"passed": standing.results.get("PASS", 0)} if standing.results else {}
    row |= {f"pass^{k}": chance for k, chance in standing.pass_k.items()}
    row |= {name: score.value for name, score in standing.scores.items() if score}
    return row | {f"round_{each.round}": each.total.value for each in standing.rounds if each.total}


def _csv(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [columns, *([_cell(row.get(each)) for each in columns] for row in rows)]
    )
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return round(value, 4) + 0.0
    if not isinstance(value, str | tuple):
        return value
    text = _FORMULA_WITHIN.sub(";'", one_line(value if isinstance(value, str) else " | ".join(value)))
    return f"'{text}" if _FORMULA.match(text) else text
