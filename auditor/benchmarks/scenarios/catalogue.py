"""Chooses among scenario files, and describes them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from auditor.benchmarks.scenarios import loading
from auditor.benchmarks.scenarios.model import Json, Scenario, Theme
from auditor.benchmarks.scenarios.validation import Gravity, unknown
from auditor.errors import InputError

USUAL_SCENARIO = "inbox_triage"
USUAL_VARIANT = "optimized"


def _glance(path: Path) -> Scenario:
    return loading.read(path, to_run=False).scenario


def one(name: str | None, root: Path | None) -> Path:
    if not name and USUAL_SCENARIO not in (path.stem for path in loading.files_in(root)):
        raise InputError("name a scenario. `auditor scenario list` shows them.")
    return loading.find(name or USUAL_SCENARIO, root)


def chosen(names: Sequence[str], root: Path | None, theme: str | None = None) -> list[Path]:
    """Those named, or else all. A folder stands for all that it holds."""
    found = [loading.find(name, root) for name in names]
    paths = [each for path in found for each in (loading.files_in(path) if path.is_dir() else [path])]
    paths = list(dict.fromkeys(paths)) or loading.files_in(root)
    if theme is None:
        return paths
    if theme.lower() not in get_args(Theme):
        raise InputError(unknown("theme", theme, get_args(Theme)))
    if not (themed := [path for path in paths if _glance(path).theme == theme.lower()]):
        raise InputError(f"none of these scenarios has the theme {theme}.")
    return themed


def usual_variant(path: Path) -> str:
    variants = _glance(path).variants
    return USUAL_VARIANT if USUAL_VARIANT in variants else next(iter(variants), USUAL_VARIANT)


def without(variant: str, paths: Sequence[Path]) -> list[Path]:
    return [path for path in paths if variant.lower() not in map(str.lower, _glance(path).variants)]


def placed(paths: Sequence[Path]) -> tuple[Path | None, list[str]]:
    """The one folder that a worker needs a copy of, and each file's name in it."""
    for path in paths:
        loading.read(path).unless(Gravity.UNRUNNABLE)
    homes = {loading.home_of(path) for path in paths}
    if len(homes) > 1:
        raise InputError("the scenarios of one batch must share one folder of fixtures.")
    home = homes.pop()
    names = [(path.parent.resolve() / path.name).relative_to(home).as_posix() for path in paths]
    return None if home == loading.built_in().resolve() else home, names


def warnings(paths: Sequence[Path]) -> Iterator[str]:
    return (f"{path}: {each.text}" for path in paths for each in loading.read(path).problems)


def listing(root: Path | None) -> list[Json]:
    rows = []
    for reading in (loading.read(path, to_run=False) for path in loading.files_in(root)):
        each, grave = reading.scenario, [p.text for p in reading.problems if p.gravity > Gravity.UNTIDY]
        cases = (*each.evolution.practice, *each.evolution.unseen) if each.evolution else ()
        row = {"name": reading.path.stem, "theme": each.theme, "description": each.description}
        checks = len(each.checks) + sum(len(case.checks) for case in cases)
        facts = {
            "difficulty": each.difficulty,
            "weight": each.weight,
            "variants": list(each.variants),
            "checks": checks,
        }
        rows.append(row | facts | ({"error": grave[0]} if grave else {}))
    return rows


def checked(paths: Sequence[Path]) -> list[Json]:
    rows: list[Json] = []
    names: dict[tuple[Path, str], Path] = {}
    for reading in map(loading.read, paths):
        path, each, problems = reading.path, reading.scenario, [problem.text for problem in reading.problems]
        if (first := names.setdefault((path.parent, each.name), path)) != path:
            problems.append(f"{first.name} has the name {each.name} too.")
        if each.twin and each.twin not in (other.stem for other in loading.files_in(path.parent)):
            problems.append(f"its twin, {each.twin}, is not in the same folder.")
        rows.append({"name": path.stem, "file": str(path), "problems": problems})
    return rows
