"""What a user may choose about one candidate's run. Nothing slow is imported, so a typing mistake shows at once."""

import difflib
from pathlib import Path

from pydantic import Field

from auditor.agents.settings import AgentSettings
from auditor.errors import InputError
from auditor.models import providers
from auditor.models.choice import needs_no_server

ORACLE, LEXICAL, WATCHLINE = "gold-oracle", "lexical-push", "watchline-api"
GENERIC, OPENCLAW, PARALLEL = "generic-llm-polling-agent", "openclaw-polling-agent", "openclaw-parallel-polling-agent"
CANDIDATES = (ORACLE, LEXICAL, GENERIC, OPENCLAW, PARALLEL, WATCHLINE)
USUAL_MODELS = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-5.4-mini"}
"""WatchBench's, for each `--llm-provider`."""
LONGEST_POLL_MINUTES = 366 * 24 * 60


class WatchSettings(AgentSettings):
    candidate: str
    """One of CANDIDATES, or a class in `plugin`."""
    plugin: Path | None = None
    dataset: Path | None = None
    """None is the built-in one."""
    poll_minutes: int = Field(15, ge=1, le=LONGEST_POLL_MINUTES)
    max_events: int | None = None
    max_watches: int | None = None
    watch_id: tuple[str, ...] = ()
    metadata_limit: int | None = None
    openclaw_session_id: str = "watchbench"
    openclaw_timeout_seconds: float = Field(600, gt=0, le=86_400)
    openclaw_parallelism: int = Field(8, ge=1, le=256)
    watchline_api_key: str | None = Field(None, repr=False)
    watchline_channel_id: str | None = None
    watchline_user_id: str | None = None
    watchline_openclaw_session_id: str | None = None
    setup_model: str | None = None
    """Answers Watchline's questions, where `model` is taken by OpenClaw."""


def understand(given: str) -> tuple[str, Path | None]:
    """What a `--candidate` names: `candidate` and `plugin`."""
    if (name := given.strip().lower()) in CANDIDATES:
        return name, None
    file, _, kind = given.strip().rpartition(":")
    if file.endswith(".py") and kind.isidentifier():
        return kind, Path(file).expanduser()
    close = [each for each in CANDIDATES if name and name in each] or difflib.get_close_matches(name, CANDIDATES, 1)
    raise InputError(
        f"unknown candidate {given!r}.{f' Did you mean {close[0]}?' if close else ''}\n"
        f"Choose {', '.join(CANDIDATES)}, or your own as FILE.py:CLASS."
    )


def model_name(model: str | None, provider: str | None, own_server: bool) -> str | None:
    """WatchBench names a provider and a model apart, and takes Anthropic unless told otherwise.

    With neither of them and no key of Anthropic's, where WatchBench would fail, the answer is None: the local model.
    """
    if provider is not None and (provider := provider.strip().lower()) not in USUAL_MODELS:
        raise InputError(f"--llm-provider takes {' or '.join(USUAL_MODELS)}. Name any other as --model PROVIDER/MODEL.")
    if own_server or (model and (needs_no_server(model) or (provider is None and "/" in model))):
        return model
    if provider is None and not providers.first_set(["ANTHROPIC_API_KEY"]):
        return model
    provider = provider or "anthropic"
    return f"{provider}/{model or USUAL_MODELS[provider]}"
