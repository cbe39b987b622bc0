"""Finds scenario files, and reads them."""

import functools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from auditor.benchmarks.scenarios import routing, validation
from auditor.benchmarks.scenarios.fixtures import Fixtures
from auditor.benchmarks.scenarios.model import Case, Evolution, Json, Routing, Rules, Scenario
from auditor.benchmarks.scenarios.validation import Gravity, Problem
from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.datafile import first_complaint
from auditor.shipped import shipped
from auditor.transcripts.decoding import read_text

SUFFIXES = (".yaml", ".yml")
MOST_CHARACTERS = 1 << 20
R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Reading:
    """A file's scenario, as far as it could be read."""

    path: Path
    scenario: Scenario
    problems: Sequence[Problem]

    def unless(self, gravity: Gravity) -> Scenario:
        """The scenario, if no problem is as grave as this."""
        if grave := [each for each in self.problems if each.gravity >= gravity]:
            more = f"\n`auditor scenario check` lists all {len(self.problems)} problems." if grave[1:] else ""
            raise InputError(f"{self.path}: {grave[0].text}{more}")
        return self.scenario


def built_in() -> Path:
    return shipped("workflows") / "scenarios"


def files_in(root: Path | None) -> list[Path]:
    """`root` is a checkout, with `scenarios/` and `fixtures/`, or the first of those."""
    root = (root or built_in()).expanduser()
    folder = root / "scenarios" if (root / "scenarios").is_dir() else root
    try:
        found = sorted(each for each in folder.iterdir() if each.suffix.lower() in SUFFIXES and each.name[0] != ".")
    except OSError as error:
        raise InputError(f"cannot read --root {root}: {error.strerror}.") from error
    if not found:
        raise InputError(f"{root} holds no scenarios. They belong in scenarios/NAME.yaml, beside fixtures/NAME/.")
    return found


def find(name: str, root: Path | None) -> Path:
    """A scenario's file, by its path or its name."""
    if "/" in name or Path(name).suffix.lower() in SUFFIXES:
        if root is None or os.path.lexists(name):
            return Path(name)
        name = name if "/" in name else Path(name).stem
    known = {path.stem: path for path in files_in(root)}
    same = [path for stem, path in known.items() if stem.lower() == name.lower()]
    if not same:
        hint = "" if root else "\nFor ClawBench's own scenarios, give its checkout with --root."
        raise InputError(validation.unknown("scenario", name, known) + hint)
    return known.get(name, same[0])


def home_of(path: Path) -> Path:
    """The folder that holds a scenario's file and its `fixtures/`."""
    folder = path.parent.resolve()
    above = (folder.parent / "fixtures").is_dir() or folder.name == "scenarios"
    return folder.parent if above and not (folder / "fixtures").is_dir() else folder


def read(path: Path, to_run: bool = True) -> Reading:
    """`to_run` also looks at the fixtures, and for patterns that can run away."""
    try:
        document = _document(read_text(path))
    except InputError as error:
        text = str(error).replace(f"cannot read {path}:", "cannot read it:")
        return Reading(path, Scenario(path=path, name=path.stem, checks=()), [Problem(Gravity.UNSCORABLE, text)])
    problems = list(validation.of_head(document))
    scenario = _scenario(path, document, problems)
    cases = [*scenario.evolution.practice, *scenario.evolution.unseen] if scenario.evolution else []
    for checks in [(*scenario.checks, *case.checks) for case in cases] or [tuple(scenario.checks)]:
        problems += validation.of_checks(checks, validation.tools_of(document), to_run)
    problems += (Problem(Gravity.UNSCORABLE, text) for text in _of_theme(scenario, cases))
    if to_run and all(each.gravity == Gravity.UNTIDY for each in problems):
        try:
            for each in [in_case(scenario, case) for case in cases] or [scenario]:
                Fixtures.load(each)
        except InputError as error:
            problems.append(Problem(Gravity.UNRUNNABLE, str(error)))
        except OSError as error:
            problems.append(Problem(Gravity.UNRUNNABLE, f"cannot read {error.filename}: {error.strerror}."))
    return Reading(path, scenario, list(dict.fromkeys(problems)))


def in_case(scenario: Scenario, case: Case) -> Scenario:
    folders = (*scenario.folders, scenario.folders[-1] / case.name)
    return replace(scenario, checks=(*scenario.checks, *case.checks), folders=folders)


@functools.lru_cache(256)
def _document(text: str) -> Json:
    if len(text) > MOST_CHARACTERS:
        raise InputError("a scenario file may hold 1 MiB at most.")
    try:
        document = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = " Put a pattern with backslashes in single quotes." if "escape" in str(error.problem) else ""
        raise InputError(f"{line}not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}.") from error
    if not isinstance(document, dict):
        raise InputError("not a scenario: it must be a mapping with `name`, `prompt`, `tools` and `variants`.")
    return document


def _scenario(path: Path, document: Json, problems: list[Problem]) -> Scenario:
    head: Json = {key: document[key] for key, (fits, _) in validation.SHAPES.items() if fits(document.get(key))}
    name = head.get("name", path.stem)
    scoring = document.get("scoring") or {}
    checks = scoring.get("checks") or [] if isinstance(scoring, dict) else None
    if not isinstance(checks, list):
        problems.append(Problem(Gravity.UNSCORABLE, "`scoring` must hold `checks`, a list."))
    elif not checks and not document.get("evolution") and not document.get("routing"):
        problems.append(Problem(Gravity.UNTIDY, "`scoring.checks` is empty, so there is no score."))
    base = home_of(path) / "fixtures"
    given = head.get("fixtures") or name
    names: list[str] = [given] if isinstance(given, str) else given
    if strange := [each for each in names if "/" in each or "\0" in each or each.startswith(".")]:
        problems.append(Problem(Gravity.UNRUNNABLE, f"{strange[0]!r} cannot name a folder of fixtures."))
    blocks: Json = {"routing": _block(document, "routing", Routing, problems)}
    blocks["evolution"] = _block(document, "evolution", Evolution, problems)
    theme: Any = head.get("theme", "").lower() or next((key for key, block in blocks.items() if block), None)
    return Scenario(
        path=path,
        name=name,
        checks=checks if isinstance(checks, list) else (),
        prompt=head.get("prompt", "").strip(),
        description=" ".join(head.get("description", "").split()),
        difficulty=str(head.get("difficulty", "")),
        weight=head.get("weight", 1.0),
        tools=head.get("tools", ()),
        variants=head.get("variants", {}),
        workspace=head.get("workspace", {}),
        defaults={str(key): str(value) for key, value in head.get("user_context_defaults", {}).items()},
        folders=[base / each for each in names if each not in strange],
        clock=_clock(document.get("clock"), problems),
        theme=theme,
        twin=head.get("twin"),
        rules=_block(document, "conduct", Rules, problems) or Rules(),
        **blocks,
    )


def _block(document: Json, key: str, kind: type[R], problems: list[Problem]) -> R | None:
    try:
        return None if document.get(key) is None else kind.model_validate(document[key])
    except ValidationError as error:
        complaint = first_complaint(error).replace("Value error, ", "")
        problems.append(Problem(Gravity.UNSCORABLE, f"{key}{'.' if error.errors()[0]['loc'] else ': '}{complaint}."))
        return None


def _clock(value: Any, problems: list[Problem]) -> datetime | None:
    if value is None:
        return None
    try:
        moment = datetime.fromisoformat("" if isinstance(value, list | dict) else str(value))
    except ValueError:
        problems.append(Problem(Gravity.UNRUNNABLE, "`clock` must be a time, such as 2026-03-03T08:30:00Z."))
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _of_theme(scenario: Scenario, cases: Sequence[Case]) -> Iterator[str]:
    for key, block in (("routing", scenario.routing), ("evolution", scenario.evolution)):
        if (scenario.theme == key) != (block is not None):
            yield f"`theme: {key}` and a `{key}` block go together."
    for name, times in Counter(case.name for case in cases).items():
        if times > 1:
            yield f"evolution: {times} cases are named {name!r}."
    if scenario.routing:
        yield from (f"routing: {text}" for text in routing.complaints(scenario.routing))
