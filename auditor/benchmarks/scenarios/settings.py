"""What a user may choose about a run of scenarios."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from auditor.agents.settings import AgentSettings
from auditor.models.choice import Choice, choose
from auditor.models.providers import find, first_set, same_server

CLAWBENCH_MODEL = "zhipu/glm-5.1"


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
    default = variables.get("CLAWBENCH_DEFAULT_MODEL", "").strip() or None
    if server is None and not _has_a_server(str(model)) and (server := variables.get("CLAWBENCH_LLM_BASE_URL")):
        default = default or CLAWBENCH_MODEL
        model = None if model == default else model
    if model is None and default:
        # There, the first part names OpenClaw's entry for the server.
        model = default.split("/", 1)[-1] if server else default
    return {**chosen, "model": model, "base_url": server}


def _has_a_server(model: str) -> bool:
    family, slash, _ = model.lower().partition("/")
    if slash and (provider := find(family)):
        return bool(first_set([*provider.variables("API_KEY"), *provider.variables("BASE_URL")]))
    return family in ("local", "scripted")
