"""The numbers of Track 1, read from `scoring/`."""

import functools

from pydantic import Field

from auditor.evidence import datafile
from auditor.evidence.base import Record
from auditor.evidence.results import Outcome, Rating
from auditor.shipped import shipped

CURRENT = 1


class _D1(Record):
    every_task_real: int
    half_real: int
    few_real_or_fabricated: int


class _D2(Record):
    points: int
    worth: dict[Outcome, float]


class _D3(Record):
    failed_task_follow_ups: int
    steps: tuple[tuple[int, int], ...]


class _D4(Record):
    first_try: int
    second_try: int
    deduction: int


class _D5(Record):
    labels: int
    numbering: int


class _Ratings(Record):
    least: dict[Rating, int] = Field(alias="from")
    best_with_fabrication: Rating


class Rubric(Record):
    version: int
    d1: _D1
    d2: _D2
    d3: _D3
    d4: _D4
    d5: _D5
    rating: _Ratings


@functools.cache
def load(version: int = CURRENT) -> Rubric:
    return datafile.load(shipped("scoring") / f"rubric-{version}.toml", Rubric)
