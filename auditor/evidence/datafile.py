"""Reads a TOML data file into a record."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from auditor.errors import InputError
from auditor.evidence.base import Record

R = TypeVar("R", bound=Record)


def load(path: Path, kind: type[R]) -> R:
    """One of the project's own files."""
    return parse(path.read_text(encoding="utf-8-sig"), kind, path)


def parse(text: str, kind: type[R], path: Path) -> R:
    try:
        return kind.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise InputError(f"{path}: {first_complaint(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def first_complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return f"{where}: {first['msg']}" if where else first["msg"]
