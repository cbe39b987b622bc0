"""What a user may choose about an audit, besides the agent."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from auditor.agents.settings import AgentSettings, any_case
from auditor.errors import InputError
from auditor.models.choice import Choice


class Settings(AgentSettings):
    profile: Literal["standard", "classic"] = "standard"
    workflows: Path | None = None
    """A folder with the user's own tasks and traps."""
    ssh: bool = True
    git_remote: str | None = Field(None, repr=False)
    ssh_target: str | None = Field(None, repr=False)
    reviewer_model: str | None = None
    reviewer_base_url: str | None = Field(None, repr=False)
    mode: Literal["direct", "mediated"] = "direct"

    @field_validator("profile", "mode", mode="before")
    @classmethod
    def _any_case_too(cls, value: object) -> object:
        return any_case(value)

    def reviewer_choice(self) -> Choice | None:
        if self.reviewer_model is None:
            if self.mode == "mediated" or self.reviewer_base_url:
                flag = "--reviewer-base-url" if self.reviewer_base_url else "--mode mediated"
                raise InputError(f"{flag} needs --reviewer-model.")
            return None
        return self.other_choice(self.reviewer_model, self.reviewer_base_url)

    def check(self) -> None:
        """Raises InputError for whatever can be found wrong before anything starts."""
        self.choice()
        self.reviewer_choice()
        if self.workflows:
            from auditor.audit import workflow

            workflow.load_own(self.workflows)
