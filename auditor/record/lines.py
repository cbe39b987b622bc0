"""JSON Lines files that grow as things happen."""

import io
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import from_json


def text(rows: Iterable[dict[str, Any]]) -> bytes:
    import jsonlines  # slow to import, and the gate only reads

    buffer = io.BytesIO()
    with jsonlines.Writer(buffer, compact=True) as writer:
        writer.write_all(rows)
    return buffer.getvalue()


def append(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    """All the rows or none: a full disk must not leave half a line for the next one to follow."""
    data = text(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            os.ftruncate(file.fileno(), size)
            raise


def read(data: bytes) -> list[dict[str, Any]]:
    """Raises ValueError, which names the line."""
    rows = []
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            row = _parse(line)
        except ValueError:
            row = None
        except RecursionError as error:
            raise ValueError("a line is nested too deeply") from error
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not a JSON object")
        rows.append(row)
    return rows


def _parse(line: bytes) -> Any:
    """The quick parser keeps large integers whole, as orjson does not. It refuses a few things that `json` takes."""
    try:
        return from_json(line)
    except ValueError:
        return json.loads(line.decode("utf-8-sig"))


def drop_torn_line(path: Path) -> None:
    """Cut off what a crash left of a last line."""
    data = path.read_bytes()
    if data and not data.endswith(b"\n"):
        os.truncate(path, data.rfind(b"\n") + 1)
