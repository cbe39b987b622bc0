"""Reads fields of outside JSON, where any field may be absent or of the wrong type."""

import json
from datetime import datetime, timedelta
from typing import Any

from auditor.transcripts import limits
from auditor.transcripts.records import parse

Fields = dict[str, Any]
_LATEST_IN_SECONDS = 10**11
_EPOCH = datetime.fromisoformat("1970-01-01")
"""With no zone, which would double the cost of writing a time out."""


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: object) -> str | None:
    """A name or an id. Some producers number them."""
    if isinstance(value, str):
        return value or None
    return None if (number := integer(value)) is None else str(number)


def keyword(value: object) -> str:
    """A role or a record's type, whatever its letter case."""
    return value.strip().lower() if isinstance(value, str) else ""


def integer(value: object) -> int | None:
    if isinstance(value, str) and len(value) < 12 and value.removeprefix("-").isdecimal():
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def as_text(value: object) -> str:
    """Text as it is, and any other value as the JSON that a model would have been shown."""
    if value is None or isinstance(value, str):
        return value or ""
    limits.check_depth(value)
    return json.dumps(value, ensure_ascii=False)


def moment(value: object) -> str | None:
    """A time in ISO 8601, given as that or as seconds or milliseconds since 1970."""
    if isinstance(value, str):
        return value or None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    try:
        time = _EPOCH + timedelta(0, value / 1000 if value > _LATEST_IN_SECONDS else value)
    except (OverflowError, ValueError):
        return None
    return time.isoformat("T", "milliseconds") + "Z"


def embedded(text: str) -> Fields:
    """The object that a string holds as JSON, if it holds one."""
    if not text.lstrip().startswith("{"):
        return {}
    try:
        return mapping(parse(text))
    except ValueError:
        return {}


def arguments(value: object) -> Fields:
    if isinstance(value, str):
        value = {} if value.strip() in ("", "{}") else embedded(value) or value
    limits.check_depth(value)
    if value is None or isinstance(value, dict):
        return value or {}
    return {"input": value}
