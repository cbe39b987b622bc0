"""Finds the data folders, which sit beside the package in a checkout and inside it in a wheel."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["workflows", "scoring"]) -> Path:
    package = Path(__file__).parent
    inside = package / "_shipped" / folder
    return inside if inside.is_dir() else package.parent / folder
