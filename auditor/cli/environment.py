"""Settings that no flag gave: first the environment, then `.env` in the current folder."""

import io
import os
from pathlib import Path

from auditor.errors import InputError

# Not the sandbox, nor where programs are installed: a `.env` may have come with somebody else's project.
SETTINGS = ("model", "base_url", "api_key", "expect_model", "timeout", "runtime", "tag", "out")


def with_defaults(flags: dict[str, object]) -> dict[str, object]:
    found = _dot_env() | {name: value for name, value in os.environ.items() if value.strip()}
    defaults = {name: found[key].strip() for name in SETTINGS if (key := f"AUDITOR_{name.upper()}") in found}
    model = flags.get("model")
    if isinstance(model, str) and model.lower().partition("/")[0] in ("local", "scripted"):
        defaults.pop("base_url", None)  # the server is the usual one, and this run is not for it
    return {**flags, **{name: value for name, value in defaults.items() if flags.get(name) is None}}


def out_folder(flag: Path | None) -> Path:
    from auditor.record.files import DEFAULT_OUT

    return flag or Path(str(with_defaults({}).get("out", DEFAULT_OUT)))


def _dot_env() -> dict[str, str]:
    path = Path(".env")
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    from auditor.transcripts.decoding import read_text

    values = {}
    for row in parse_stream(io.StringIO(read_text(path))):
        if (row.error or row.value is None) and row.original.string.strip().upper().startswith("AUDITOR_"):
            line = row.original.line + row.original.string[: -len(row.original.string.lstrip())].count("\n")
            raise InputError(f".env, line {line}: write the setting as NAME=value.")
        if row.key and row.value and row.value.strip():
            values[row.key.upper()] = row.value
    return values
