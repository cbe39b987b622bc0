"""The one way that times are written."""

from datetime import UTC, datetime

_latest = [""]


def now() -> str:
    """ISO 8601 in UTC, of fixed width, so that text order is time order. It never runs backward."""
    reading = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    _latest[0] = max(_latest[0], reading)
    return _latest[0]
