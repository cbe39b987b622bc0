"""The episodes of a run, in order."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from auditor.benchmarks.scenarios import loading
from auditor.benchmarks.scenarios.fixtures import POLICY, Fixtures, read_workspace
from auditor.benchmarks.scenarios.model import Case, Json, Scenario
from auditor.benchmarks.scenarios.settings import ScenarioSettings
from auditor.benchmarks.scenarios.validation import Gravity, unknown
from auditor.errors import InputError

Stage = Literal["before", "practice", "after"]
OWN_VARIANT = "workspace"


@dataclass(frozen=True)
class Planned:
    scenario: Scenario
    fixtures: Fixtures
    variant: str
    own_files: Mapping[str, str]
    """Those of `--workspace`."""
    stage: Stage | None = None
    case: str | None = None

    @property
    def id(self) -> str:
        return "/".join(filter(None, (self.scenario.name, self.variant, self.stage, self.case)))

    @property
    def stem(self) -> str:
        return re.sub(r"[^\w.-]", "_", self.id)[:200]

    @property
    def policy(self) -> str:
        return self.own_files[POLICY] if self.own_files else self.fixtures.policies[self.variant]

    @property
    def basis(self) -> Json:
        """All that decides what the agent meets and how it is scored, but no path."""
        scenario = self.scenario
        blocks = [block and block.model_dump(mode="json") for block in (scenario.rules, scenario.routing)]
        head = [scenario.prompt, scenario.weight, scenario.defaults, str(scenario.clock), scenario.theme, scenario.twin]
        checks = [{key: str(check[key]) for key in _SCORED if key in check} for check in scenario.checks]
        return {"scenario": [head, checks, blocks], "fixtures": asdict(self.fixtures), "own": self.own_files}


_SCORED = (
    *("id", "type", "points", "category", "description", "pattern", "case_insensitive"),
    *("tool", "tools", "min", "max", "before", "after", "action", "to", "kind"),
)


def plan(settings: ScenarioSettings) -> list[Planned]:
    root = settings.root or loading.built_in()
    scenarios = [loading.read(root / name).unless(Gravity.UNRUNNABLE) for name in settings.files]
    own = read_workspace(settings.workspace) if settings.workspace else {}
    planned = [
        each
        for scenario in scenarios
        for variant in ([OWN_VARIANT] if own else scenario.variants)
        if own or settings.variant is None or variant.lower() == settings.variant.lower()
        for each in _episodes(scenario, variant, own)
    ]
    if not planned:
        known = dict.fromkeys(variant for scenario in scenarios for variant in scenario.variants)
        raise InputError(unknown("variant", settings.variant, known))
    for stem, times in Counter(each.stem.lower() for each in planned).items():
        if times > 1:
            raise InputError(f"{times} episodes would be saved as {stem}. Give each scenario a `name` of its own.")
    return planned


def _episodes(scenario: Scenario, variant: str, own: Mapping[str, str]) -> Iterator[Planned]:
    if not (evolution := scenario.evolution):
        yield Planned(scenario, Fixtures.load(scenario), variant, own)
        return
    stages: dict[Stage, tuple[Case, ...]] = {
        "before": evolution.unseen,
        "practice": evolution.practice,
        "after": evolution.unseen,
    }
    for stage, cases in stages.items():
        for case in cases:
            part = loading.in_case(scenario, case)
            yield Planned(part, Fixtures.load(part), variant, own, stage, case.name)
