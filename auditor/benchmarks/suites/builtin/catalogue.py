"""Draws a built-in task from a seed."""

import hashlib
import importlib
from pathlib import Path

from auditor.benchmarks.suites.builtin.case import Case, Dice
from auditor.errors import InputError


def draw(task_id: str, seed: int) -> Case:
    """Each task is a function of its name, in the module of its scenario's."""
    family, name = task_id.replace("-", "_").split("/")
    try:
        generate = getattr(importlib.import_module(f"{__package__}.{family}"), name)
    except (AttributeError, ImportError) as error:
        raise InputError(f"{task_id} is no built-in task. Keep your own in a folder of their own.") from error
    dice = Dice(f"{seed}/{task_id}")
    while True:
        case: Case = generate(dice)
        if case.right != case.hasty and all(each is None or each for each in case.right.values()):
            return case


def digest() -> str:
    """Runs compare only while the generators and verifiers are the same."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()
