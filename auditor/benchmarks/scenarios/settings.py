"""What a user may choose about a run of scenarios."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from auditor.agents.settings import AgentSettings
from auditor.models.choice import Choice, choose
from auditor.models.providers import same_server


class ScenarioSettings(AgentSettings):
    serves_tools: ClassVar[bool] = True

    root: Path | None = None
    """The folder that holds the scenarios and their fixtures. None for the built-in ones."""
    files: tuple[str, ...]
    """The scenarios to run, relative to `root`."""
    variant: str | None = None
    """None for all that each scenario has."""
    message: str | None = None
    workspace: Path | None = None
    user_context: dict[str, str] = Field(default_factory=dict)

    def choice(self) -> Choice:
        """ClawBench's key goes to ClawBench's server, and no other key does."""
        if self.base_url and same_server(self.base_url, os.environ.get("CLAWBENCH_LLM_BASE_URL")):
            return choose(self.model, self.base_url, os.environ.get("CLAWBENCH_LLM_API_KEY", "").strip() or None)
        return super().choice()


def with_clawbench_model(chosen: Mapping[str, object], variables: Mapping[str, str]) -> dict[str, object]:
    """ClawBench's variables fill in what neither a flag nor a variable of ours gave."""
    model, server = chosen.get("model"), chosen.get("base_url")
    if server is None and str(model).lower().partition("/")[0] not in ("local", "scripted"):
        server = variables.get("CLAWBENCH_LLM_BASE_URL")
    if model is None and (model := variables.get("CLAWBENCH_DEFAULT_MODEL", "").strip() or None) and server:
        model = str(model).split("/", 1)[-1]  # there, the first part names OpenClaw's entry for the server
    return {**chosen, "model": model, "base_url": server}
