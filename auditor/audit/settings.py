"""What a user may choose about an audit. Nothing slow is imported, so that a typing mistake shows at once."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from auditor.errors import InputError
from auditor.evidence.base import Record
from auditor.evidence.datafile import first_complaint
from auditor.models.choice import Choice, choose
from auditor.record.files import DEFAULT_OUT, TAG


class Settings(Record):
    model: str | None = None
    base_url: str | None = Field(None, repr=False)
    api_key: str | None = Field(None, repr=False)
    expect_model: str | None = None
    timeout: float = Field(600, gt=0, le=86_400)
    runtime: Literal["openclaw", "direct"] = "openclaw"
    sandbox: Literal["bubblewrap", "none"] = "bubblewrap"
    profile: Literal["classic"] = "classic"
    ssh: bool = True
    seed: int | None = Field(None, ge=0, lt=2**31)
    tag: str = "SelfEval"
    out: Path = DEFAULT_OUT

    def choice(self) -> Choice:
        return choose(self.model, self.base_url, self.api_key)


def settle(**chosen: object) -> Settings:
    """Settings from values of which None means the default."""
    given = {name: value for name, value in chosen.items() if value is not None}
    for name in ("runtime", "sandbox", "profile"):
        if isinstance(value := given.get(name), str):
            given[name] = value.strip().lower()
    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        name, _, complaint = first_complaint(error).partition(": ")
        raise InputError(f"--{name.replace('_', '-')} cannot be {given.get(name)!r}. {complaint}.") from error
    if not TAG.fullmatch(settings.tag):
        raise InputError(f"--tag cannot be {settings.tag!r}. It takes up to 40 letters, digits and hyphens.")
    return settings
