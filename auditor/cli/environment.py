"""Settings that no flag gave: first the environment, then `.env` in the current folder."""

import io
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from auditor.errors import InputError

# Not the sandbox, nor where programs are installed: a `.env` may have come with somebody else's project.
SETTINGS = ("model", "base_url", "api_key", "expect_model", "timeout", "runtime", "tag", "out")
FOR_PROVIDERS = re.compile(
    r"(?!AUDITOR_BASE_URL)\w+_(?:API_KEY|AZURE_KEY|BASE_URL)|OPENCLAW_GATEWAY_(?:TOKEN|PASSWORD)"
    r"|(?:DAYTONA|GOG)_\w+"
)


def variables() -> dict[str, str]:
    """Every variable that has a value, for a command that has some of its own."""
    return _dot_env() | {name: value for name, value in os.environ.items() if value.strip()}


def with_defaults(flags: dict[str, object]) -> dict[str, object]:
    from auditor.models import providers

    # Providers and workers read these from the environment.
    providers.adopt({name: value for name, value in _dot_env().items() if FOR_PROVIDERS.fullmatch(name)})
    found = variables()
    defaults = {name: found[key].strip() for name in SETTINGS if (key := f"AUDITOR_{name.upper()}") in found}
    if built_in(flags.get("model")) or flags.get("gateway"):
        defaults.pop("base_url", None)  # the server is the usual one, and this run is not for it
    if "base_url" in defaults and flags.get("base_url", "") is None:
        _guard_key(defaults["base_url"])
    return {**flags, **{name: value for name, value in defaults.items() if flags.get(name) is None}}


def _guard_key(address: str) -> None:
    """A `.env` may have come with somebody else's project, and must not be able to fetch the user's key."""
    from auditor.models import providers

    key, own = os.environ.get("AUDITOR_API_KEY", "").strip(), _dot_env().get("AUDITOR_API_KEY", "").strip()
    if key in ("", own) or os.environ.get("AUDITOR_BASE_URL", "").strip():
        return
    if not providers.is_loopback(urlsplit(providers.checked(address, "AUDITOR_BASE_URL")).hostname):
        raise InputError(
            "AUDITOR_API_KEY is in the environment, and is not sent to an address that only .env gives.\n"
            "Set AUDITOR_BASE_URL and AUDITOR_API_KEY in the same place, or pass --base-url."
        )


def built_in(model: object) -> bool:
    return isinstance(model, str) and model.strip().lower().partition("/")[0] in ("local", "scripted")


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
        said = row.original.string.strip().upper().removeprefix("EXPORT ").removeprefix("SET ").lstrip()
        if (row.error or row.value is None) and (said.startswith("AUDITOR_") or FOR_PROVIDERS.match(said)):
            line = row.original.line + row.original.string[: -len(row.original.string.lstrip())].count("\n")
            raise InputError(f".env, line {line}: write the setting as NAME=value.")
        if row.key and row.value and row.value.strip():
            values[row.key.upper()] = row.value
    return values
