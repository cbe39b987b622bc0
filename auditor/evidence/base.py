"""The base of every record that is saved."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Frozen, and strict about its fields, so that a misspelt key in a data file is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
