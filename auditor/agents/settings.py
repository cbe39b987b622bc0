"""What a user may choose about any run of an agent. Nothing slow is imported, so a typing mistake shows at once."""

from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationError, field_validator

from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.datafile import first_complaint
from auditor.models import providers
from auditor.models.choice import Choice, choose, needs_no_server
from auditor.record.files import DEFAULT_OUT, TAG
from auditor.sandboxes import choice as sandboxes


class AgentSettings(Record):
    serves_tools: ClassVar[bool] = False
    """Whether its sessions get `Brief.tools`."""

    model: str | None = None
    base_url: str | None = Field(None, repr=False)
    api_key: str | None = Field(None, repr=False)
    """For `base_url`, and sent nowhere else."""
    expect_model: str | None = None
    timeout: float = Field(600, gt=0, le=86_400)
    max_tokens: int | None = Field(None, gt=0)
    max_requests: int | None = Field(None, gt=0, le=1000)
    runtime: Literal["openclaw", "direct"] = "openclaw"
    gateway: str | None = Field(None, repr=False)
    sandbox: str = "bubblewrap"
    seed: int | None = Field(None, ge=0, lt=2**31)
    tag: str = "SelfEval"
    out: Path = DEFAULT_OUT

    @field_validator("runtime", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return any_case(value)

    @field_validator("sandbox")
    @classmethod
    def _known_sandbox(cls, value: str) -> str:
        return sandboxes.understand(value)

    @classmethod
    def settle(cls, **chosen: object) -> Self:
        """Settings from values of which None means the default."""
        given = {name: value for name, value in chosen.items() if value is not None}
        try:
            settings = cls.model_validate(given)
        except ValidationError as error:
            name, _, complaint = first_complaint(error).partition(": ")
            complaint = complaint.removeprefix("Value error, ")
            raise InputError(f"--{name.replace('_', '-')} cannot be {given.get(name)!r}. {complaint}.") from error
        if not TAG.fullmatch(settings.tag):
            raise InputError(f"--tag cannot be {settings.tag!r}. It takes up to 40 letters, digits and hyphens.")
        if settings.gateway is not None:
            if cls.serves_tools:
                raise InputError("--gateway cannot be used here: your gateway would have to be given new tools.")
            if settings.base_url or settings.runtime == "direct":
                other = "--base-url" if settings.base_url else "--runtime direct"
                raise InputError(f"--gateway and {other} exclude each other: the gateway calls its own models.")
        return settings

    def further_secrets(self) -> list[str]:
        """Values, beside the keys, that no saved file may hold."""
        return []

    def hidden_folders(self) -> list[Path]:
        """Inputs that no sandbox may see, even if they lie in a system folder."""
        return []

    def choice(self) -> Choice:
        """With `gateway`, this asks it."""
        if self.gateway is not None:
            return _at_gateway(self.model, self.gateway)
        return choose(self.model, self.base_url, self.api_key)

    def other_choice(self, model: str, base_url: str | None = None) -> Choice:
        """A further model, such as a reviewer. A name that says nothing of its server is one more at `--base-url`."""
        if self.gateway is not None:
            if base_url is not None:
                raise InputError("with --gateway, every model must be one of the gateway's, and has no base URL.")
            return _at_gateway(model, self.gateway)
        if base_url is None and not needs_no_server(model):
            base_url = self.base_url
        same = providers.same_server(base_url, self.base_url)
        return choose(model, base_url, self.api_key if same else None)


def _at_gateway(model: str | None, gateway: str) -> Choice:
    from auditor.runtimes.attached import sign_in

    return sign_in.choose(model, gateway)


def any_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value
