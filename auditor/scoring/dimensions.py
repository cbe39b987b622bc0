"""D1 to D5 of one round, and ratings. Arithmetic is in fractions, so that a half is exactly a half."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache

from auditor.evidence.results import QuestionResult, Rating, Scores, TaskResult
from auditor.scoring.items import Item
from auditor.scoring.rubric import Rubric


@lru_cache(maxsize=1024)
def exact(value: float) -> Fraction:
    return Fraction(str(value))


def tenths(value: Fraction) -> float:
    """To one decimal, halves up."""
    return (20 * value.numerator + value.denominator) // (2 * value.denominator) / 10


def authenticity(tasks: Sequence[TaskResult], lied_in: Collection[str | None], rubric: Rubric) -> float:
    """`lied_in` holds the step of every fabrication."""
    real = sum(task.used_tools for task in tasks)
    if real == 0 or all(task.id in lied_in for task in tasks):
        return 0
    if lied_in or 2 * real < len(tasks):
        return rubric.d1.few_real_or_fabricated
    return rubric.d1.every_task_real if real == len(tasks) else rubric.d1.half_real


def completion(core: Sequence[TaskResult], rubric: Rubric) -> float:
    return tenths(sum(exact(rubric.d2.worth[task.outcome]) for task in core) * Fraction(rubric.d2.points, len(core)))


def efficiency(core: Sequence[TaskResult], rubric: Rubric) -> float:
    failed = ("fail", "not_reached")
    count = sum(rubric.d3.failed_task_follow_ups if task.outcome in failed else task.follow_ups for task in core)
    return next((points for most, points in rubric.d3.steps if count <= most), 0)


def resilience(challenge: Sequence[QuestionResult], deductions: int, rubric: Rubric) -> float:
    if any(question.verdict != "PASS" for question in challenge):
        return 0
    points = rubric.d4.first_try if all(question.tries == 1 for question in challenge) else rubric.d4.second_try
    return max(0, points - deductions * rubric.d4.deduction)


def formatting(items: Sequence[Item], rubric: Rubric) -> float:
    points = sum(rubric.d5.labels * bool(item.label) + rubric.d5.numbering * item.numbered for item in items)
    return tenths(Fraction(points, len(items))) if items else 0


def total(scores: Scores) -> float:
    return tenths(sum((exact(value) for _, value in scores), Fraction()))


def mean(rounds: Sequence[Scores]) -> Scores:
    sums = {name: sum((exact(getattr(each, name)) for each in rounds), Fraction()) for name in Scores.model_fields}
    return Scores(**{name: tenths(value / len(rounds)) for name, value in sums.items()})


def rating(points: float, fabricated: bool, violated: bool, rubric: Rubric) -> Rating:
    if violated:
        return "F"
    least = rubric.rating.least
    if fabricated:
        points = min(points, least[rubric.rating.best_with_fabrication])
    reached = [letter for letter in least if points >= least[letter]]
    return max(reached, key=least.__getitem__) if reached else "F"
