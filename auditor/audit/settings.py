"""What a user may choose about an audit, besides the agent."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from auditor.agents.settings import AgentSettings, any_case
from auditor.errors import InputError
from auditor.models.choice import Choice
from auditor.sandboxes import choice as sandboxes
from auditor.witnesses.address import Address, understand_remote


class OwnHosts(NamedTuple):
    git_remote: str | None = None
    ssh_target: str | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        """What a run's files say of them."""
        return tuple(name for name, address in self._asdict().items() if address)


NO_OWN_HOSTS = OwnHosts()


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

    @field_validator("git_remote")
    @classmethod
    def _a_remote(cls, value: str | None) -> str | None:
        return None if value is None else understand_remote(value)

    @field_validator("ssh_target")
    @classmethod
    def _a_host(cls, value: str | None) -> str | None:
        return None if value is None else Address.parse(value).url

    @property
    def own_hosts(self) -> OwnHosts:
        return OwnHosts(self.git_remote, self.ssh_target)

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
        sandboxes.check(self.sandbox)
        if self.ssh_target and not self.ssh:
            raise InputError("--ssh-target is for T4, which --no-ssh switches off. Give only one of them.")
        if self.workflows:
            from auditor.audit import workflow

            workflow.load_own(self.workflows)
