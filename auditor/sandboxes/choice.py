"""What a `--sandbox` names. Understanding it starts nothing."""

import importlib.util
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.errors import InputError
from auditor.witnesses.address import Address

if TYPE_CHECKING:
    from auditor.sandboxes.sandbox import Site

DAYTONA_CLOUD = ("https://app.daytona.io/api", "https://api.daytona.com")


def understand(sandbox: str) -> str:
    """Its usual spelling. Raises ValueError."""
    name = sandbox.strip().lower()
    if name.startswith("ssh://"):
        return Address.parse(sandbox).url
    if name not in ("bubblewrap", "daytona", "none"):
        raise ValueError("Input should be 'bubblewrap', 'ssh://user@host', 'daytona' or 'none'")
    return name


def kind(sandbox: str) -> str:
    """What a run's files call it, with no address of the user's."""
    return sandbox.partition(":")[0]


def daytona_settings() -> dict[str, str]:
    """Its variables. Raises InputError if Daytona cannot be used with them."""
    found = {
        name: text for name, value in os.environ.items() if name.startswith("DAYTONA_") and (text := value.strip())
    }
    if "DAYTONA_API_KEY" not in found:
        raise InputError("--sandbox daytona needs DAYTONA_API_KEY.")
    # The SDK would ignore the older variable, and send the key of somebody's own server to Daytona's.
    if "DAYTONA_V2_API_URL" not in found and found.get("DAYTONA_API_URL", "").rstrip("/") not in ("", *DAYTONA_CLOUD):
        raise InputError("Daytona's SDK no longer reads DAYTONA_API_URL. Unset it, or set DAYTONA_V2_API_URL.")
    if (address := found.get("DAYTONA_V2_API_URL")) and _only_address_in_dot_env(address, found["DAYTONA_API_KEY"]):
        raise InputError(
            "DAYTONA_API_KEY is in the environment, and is not sent to an address that .env gives.\n"
            "Set DAYTONA_V2_API_URL and DAYTONA_API_KEY in the same place."
        )
    if not importlib.util.find_spec("daytona"):
        raise InputError("--sandbox daytona needs its extra: pip install 'modeleval-auditor[daytona]'.")
    return found


def _only_address_in_dot_env(address: str, key: str) -> bool:
    """A `.env` may have come with somebody else's project, and must not be able to fetch the user's key."""
    from auditor.transcripts.decoding import read_text

    text = read_text(Path(".env")) if Path(".env").is_file() else ""
    harmless = address.rstrip("/") in DAYTONA_CLOUD or re.fullmatch(r"http://(127\.0\.0\.1|localhost):\d+/?", address)
    return address in text and key not in text and not harmless


def check(sandbox: str) -> None:
    """Raises InputError for whatever can be found wrong before anything starts."""
    if sandbox == "daytona":
        daytona_settings()


def site(sandbox: str, work: Path, private: Sequence[Path]) -> "Site":
    if sandbox == "none":
        from auditor.sandboxes.unprotected import UnprotectedSite

        return UnprotectedSite(work)
    if sandbox == "daytona":
        check(sandbox)
        from auditor.sandboxes.daytona import DaytonaSite

        return DaytonaSite(work)
    if kind(sandbox) == "ssh":
        from auditor.sandboxes.ssh import SshSite

        return SshSite(Address.parse(sandbox), work)
    from auditor.sandboxes.bubblewrap import BubblewrapSite

    return BubblewrapSite(work, private)
