"""What a user may choose about a suite, and the tasks that it comes to."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from auditor.agents.settings import AgentSettings, any_case
from auditor.benchmarks.suites import credentials, tasks
from auditor.benchmarks.suites.tasks import Task


class SuiteSettings(AgentSettings):
    root: Path | None = None
    """None for the built-in suite."""
    scenario: str = "all"
    difficulty: Literal["easy", "medium", "hard", "all"] = "all"
    task: str | None = None
    """One task's path from the root. It takes the place of both filters."""
    timeout_multiplier: float = Field(1.0, gt=0, le=10_000)

    @field_validator("difficulty", mode="before")
    @classmethod
    def _difficulty_in_any_case(cls, value: object) -> object:
        return any_case(value)

    def tasks(self) -> list[Task]:
        root = self.root or tasks.built_in_root()
        if self.task:
            return tasks.discover(root / self.task)
        return tasks.discover(root, self.scenario, self.difficulty)

    def further_secrets(self) -> list[str]:
        return [secret for task in self.tasks() for secret in credentials.secrets(task)]

    def hidden_folders(self) -> list[Path]:
        return [tasks.built_in_root(), Path(__file__).parent / "builtin", *filter(None, [self.root])]
