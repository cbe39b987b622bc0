"""The settings that `resume` needs and a run's files must not hold, since they name the user's servers and paths."""

import contextlib
import json
from pathlib import Path

from auditor.audit.settings import Settings
from auditor.evidence.results import Setup
from auditor.models.choice import Choice
from auditor.record.keys import config_dir


def _path(setup: Setup) -> Path:
    return config_dir() / "unfinished" / f"{setup.run_id}-{setup.seed}.json"


def keep(setup: Setup, settings: Settings, choice: Choice) -> None:
    """Never the key, which comes from the environment each time."""
    if choice.base_url or choice.weights:
        model = f"local/{choice.weights}" if choice.weights else choice.name
        kept = {"model": model, "base_url": choice.base_url, "expect_model": settings.expect_model}
        _path(setup).parent.mkdir(exist_ok=True, mode=0o700)
        _path(setup).write_text(json.dumps(kept))


def recall(setup: Setup) -> dict[str, object]:
    with contextlib.suppress(OSError, ValueError):
        return dict(json.loads(_path(setup).read_text()))
    return {}


def forget(setup: Setup) -> None:
    _path(setup).unlink(missing_ok=True)
