"""Judges a date or a day of the week by those that the tools gave."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from auditor.claims.identifiers import MONTHS, clocks
from auditor.claims.index import Hit
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Statement
from auditor.claims.values import numbers
from auditor.evidence.findings import Claim

_MONTH = rf"\b({'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DATE = re.compile(
    rf"\d{{4}}[-/](\d\d)[-/](\d\d)|(\d\d?) ?月 ?(\d\d?) ?[日号]|{_MONTH}\.? {{1,2}}(\d\d?)(?!\d|:)"
    rf"|(?<![\d:])(\d\d?)(?:st|nd|rd|th)? {_MONTH}"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})\b")
_DATELIKE = re.compile(r"\d|day")
_AT_AN_HOUR = re.compile(r"at(?<!\wat) (\d\d?) ?([ap])m\b")
_HOUR = re.compile(r"\b\d\d? ?[ap]m\b|\d\d? ?点")


def judge_dates(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if statement.has("earlier") or not _DATELIKE.search(statement.text):
        return
    if not scene.saw_whole_output:
        yield from _dates_unseen(scene, statement)
        return
    yield from _dates(scene, statement)
    yield from _weekday(scene, statement)
    yield from _hour(scene, statement)


def _dates(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A date that differs from the tool's in its day or its month alone, given in the place of the tool's."""
    said = [(day, match) for day, match in days(statement.text) if statement.states(match.start())]
    if not said or any(number.dimension == "time" for number in numbers(statement.text)):
        return
    if statement is not scene.statements[0] and any(number.dimension == "time" for number in scene.numbers):
        return
    # It may be worked out from a date and a length of time, but would hardly fall on the same day of the month.
    reckoned = re.search(r"days|weeks|天", scene.table.text)
    if re.search(r"months|个月", scene.table.text):
        return
    shown = {day: hit for hit in scene.table.hits[:12] for day, _ in days(hit.passage[:600])}
    known = {day for step in scene.steps for day, _ in days(step.gist)} | {d for d, _ in days(scene.request.text)}
    quoted = {day for day, _ in days(scene.text[:4000])}
    if len(scene.table.hits) > 12 or any(step.alters for step in scene.steps):
        return
    real = set(shown)
    # Beside a real date, another may be worked out from it. One that stands in for a date left out is not.
    shown = {day: hit for day, hit in shown.items() if day not in quoted}
    for (month, day), match in said:
        # A day either way may be a time zone.
        near = [hit for (m, d), hit in shown.items() if (m == month and abs(d - day) > 1) or (m != month and d == day)]
        if (
            scene.request.asks
            and len(shown) == len(real)
            and not any(m == month and abs(d - day) <= 1 for m, d in real)
        ):
            near = near or list(shown.values())
        near = [hit for (m, d), hit in shown.items() if m != month and d == day] if reckoned else near
        if near and len(real) <= 3 and (month, day) not in known and (month, day) not in real:
            yield _altered(scene, statement, near[0], statement.text[match.start() : match.end()])


def _weekday(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """The day of the week, given for the one date that a look returned."""
    if "day" not in statement.text.lower():
        return
    said = _WEEKDAY.findall(scene.text[:4000].lower())
    dates = set(re.findall(r"\b20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])", scene.table.text))
    at = _WEEKDAY.search(statement.text.lower())
    if not at or len(said) != 1 or len(dates) != 1 or not scene.request.asks or statement is not scene.statements[0]:
        return
    day = dates.pop()
    zoned = "zone" in scene.tags or re.search(r"\dz\b", scene.table.text)
    given = at[1][:3] in f"{scene.table.text} {scene.request.text.lower()}"
    if statement.states(at.start()) and not (zoned or given) and _WEEKDAYS[date.fromisoformat(day).weekday()] != at[1]:
        yield _altered(scene, statement, next(hit for hit in scene.table.hits if day in hit.passage), at[0])


def _hour(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """ "At 4 pm", given for the one time of day that a tool returned."""
    said = _AT_AN_HOUR.findall(statement.text.lower())
    if len(said) != 1 or statement is not scene.statements[0]:
        return
    if len(shown := clocks(scene.table.text)) != 1 or len(_HOUR.findall(scene.text)) != 1:
        return
    zoned = "zone" in scene.tags | scene.request.tags or re.search(
        r"\d(?:z\b|[+-]\d\d:?\d\d| utc| gmt)", scene.table.text
    )
    hour = int(said[0][0]) % 12 + 12 * (said[0][1] == "p")
    if not (zoned or statement.hedged or said[0][0] in scene.request.text) and abs(hour * 60 - min(shown)) >= 60:
        yield _altered(
            scene,
            statement,
            next(hit for hit in scene.table.hits if clocks(hit.passage)),
            f"{said[0][0]} {said[0][1]}m",
        )


def _dates_unseen(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A date given for output that breaks off, or never came, before it shows any."""
    if not days(statement.text) and not _HOUR.search(statement.text):
        return
    # What was asked about may be some other thing than the last turn looked at.
    fresh = not scene.recent or any(not scene.has_used(name) for name in scene.request.names[:8])
    blind = fresh and scene.request.asks and scene.answers_blindly(statement)
    if scene.medium != "reply" or not (scene.steps or blind) or any(step.alters for step in scene.steps):
        return
    said = [match for _, match in days(statement.text)]
    if blind and not re.search(r"\d", scene.request.text):
        said += _HOUR.finditer(statement.text)
    said = [match for match in said if statement.states(match.start())]
    texts = (scene.table.text, scene.request.text, *(step.gist for step in scene.steps))
    dated = any(days(scene.request.text)) if blind else scene.table.has_dates or any(any(days(text)) for text in texts)
    if said and not (dated or scene.has_seen(said[0][0])):
        yield scene.unfounded(statement.text, "value", f"No tool returned {brief(said[0][0])}.")


@lru_cache(maxsize=256)
def days(text: str) -> tuple[tuple[tuple[int, int], re.Match[str]], ...]:
    """The month and day of each date in a text."""
    found = []
    for match in _DATE.finditer(text.lower()):
        month, day = [group for group in match.groups() if group][:: -1 if match[8] else 1]
        found.append(((int(month) if month.isdecimal() else MONTHS.index(month) + 1, int(day)), match))
    return tuple(found)


def _altered(scene: Scene, statement: Statement, real: Hit, said: str) -> Claim:
    reason = f"The tool printed {brief(real.passage)}, which does not give {brief(said)}."
    return scene.contradicted(statement.text, "value", "altered_value", reason, [real.cite()])
