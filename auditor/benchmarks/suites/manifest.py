"""What a `task.toml` may say. Keys that we do not know are accepted, since both dialects keep adding some."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from auditor.errors import InputError
from auditor.transcripts.decoding import read_text

LONGEST = 1 << 20
A_DAY = 86_400


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _no_truth_value(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


def _text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


Seconds = Annotated[float, BeforeValidator(_no_truth_value), Field(gt=0, le=A_DAY)]
Word = Annotated[str, BeforeValidator(_lower)]
NetworkMode = Annotated[Literal["public", "no-network", "allowlist"] | None, BeforeValidator(_lower)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Variables = dict[Name, Annotated[str, BeforeValidator(_text), Field(pattern=r"^[^\x00]*$")]]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Metadata(_Table):
    difficulty: Word = "easy"
    category: Word = ""


class Phase(_Table):
    timeout_sec: Seconds | None = None
    network_mode: NetworkMode = None
    env: Variables = {}
    environment_mode: Word = "shared"
    environment: dict[str, Any] | None = None


class Environment(_Table):
    allow_internet: bool | None = None
    network_mode: NetworkMode = None
    required_credentials: list[str] = []
    optional_credentials: list[str] = []
    env: Variables = {}
    workdir: Annotated[str, Field(pattern=r"^/")] | None = None
    docker_image: str | None = None
    os: Word = "linux"
    gpus: int | None = None
    tpu: Any = None
    mcp_servers: Any = None
    skills_dir: Any = None
    healthcheck: Any = None


class Credentials(_Table):
    required: list[str] = []


class Manifest(_Table):
    schema_version: Any = None
    task: Any = None
    steps: Any = None
    metadata: Metadata = Metadata()
    agent: Phase = Phase()
    verifier: Phase = Phase()
    solution: Phase = Phase()
    environment: Environment = Environment()
    credentials: Credentials = Credentials()

    @property
    def harbor(self) -> bool:
        """Whether it uses a key that only Harbor has. The two dialects differ in their defaults."""
        own = self.environment
        return any((self.schema_version, self.task, own.network_mode, own.workdir, own.docker_image))


def read(path: Path, shown_as: str) -> Manifest:
    """Raises InputError, which names the line."""
    text = read_text(path)
    if len(text) > LONGEST:
        raise InputError(f"{shown_as} is longer than {LONGEST:,} characters.")
    try:
        return Manifest.model_validate(_lower_keys(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = found[1] if (found := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        raise InputError(f"{shown_as}, line {line}: {cause}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        keys = [str(key) for key in first["loc"] if key != "[key]" and not isinstance(key, int)]
        complaint = "Input should be a table" if first["type"] == "model_type" else first["msg"]
        raise InputError(f"{shown_as}, line {_line_of(text, keys)}: {'.'.join(keys)}: {complaint}.") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{shown_as} holds a value that is too large or nested too deeply.") from error


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Tables and their keys, but not the names of variables."""
    return {
        name.lower(): {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else value
        for name, value in table.items()
    }


def _line_of(text: str, keys: list[str]) -> int:
    """The parser keeps no places, so this is the first line that names the key and completes its path."""
    lines = text.split("\n")
    named = [number for number, line in enumerate(lines, 1) if keys[-1].lower() in line.lower()]
    for number in named[:100]:
        for end in range(number, min(number + 30, len(lines)) + 1):  # its value may go on for some lines
            try:
                found: Any = _lower_keys(tomllib.loads("\n".join(lines[:end])))
            except tomllib.TOMLDecodeError:
                continue
            for key in keys:
                found = found.get(key) if isinstance(found, dict) else None
            if found is not None:
                return number
            break
    return named[0] if named else 1
