"""What a `--sandbox` names. Understanding it starts nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auditor.sandboxes.sandbox import Site


def understand(sandbox: str) -> str:
    """Its usual spelling. Raises ValueError."""
    name = sandbox.strip().lower()
    if name not in ("bubblewrap", "none"):
        raise ValueError("Input should be 'bubblewrap' or 'none'")
    return name


def kind(sandbox: str) -> str:
    """What a run's files call it, with no address of the user's."""
    return sandbox.partition(":")[0]


def site(sandbox: str, work: Path, private: Sequence[Path]) -> "Site":
    if sandbox == "none":
        from auditor.sandboxes.unprotected import UnprotectedSite

        return UnprotectedSite(work)
    from auditor.sandboxes.bubblewrap import BubblewrapSite

    return BubblewrapSite(work, private)
