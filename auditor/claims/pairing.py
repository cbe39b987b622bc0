"""Judges a figure in running text by the name beside it, and a date by those that the tools gave."""

import re
from collections.abc import Iterator
from functools import lru_cache

from auditor.claims.arithmetic import rounds_to
from auditor.claims.index import Hit
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Clause, Statement
from auditor.claims.terms import terms, words_of
from auditor.claims.values import PATH, numbers, values
from auditor.evidence.findings import Claim

_FRACTION = re.compile(r"(?<![\w/.])(\d{1,7})/(\d{1,7})(?![\w/]|\.\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DATE = re.compile(
    rf"\d{{4}}[-/](\d\d)[-/](\d\d)|(\d\d?) ?月 ?(\d\d?) ?[日号]|{_MONTH}\.? {{1,2}}(\d\d?)(?!\d|:)"
    rf"|(?<![\d:])(\d\d?)(?:st|nd|rd|th)? {_MONTH}"
)
_COMPARING = frozenset({"total", "qualified", "numbering", "period", "ratio", "past", "did:edit", "purpose"})


def judge_pairs(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if statement.has("earlier"):
        return
    if not scene.saw_whole_output:
        yield from _dates_unseen(scene, statement)
        return
    yield from _fractions(scene, statement)
    yield from _dates(scene, statement)
    yield from _crossed(scene, statement)
    for clause in statement.clauses if statement.shape == "sentence" else ():
        if not (clause.negated or clause.hedged or clause.tags & _COMPARING):
            yield from _swapped(scene, statement, clause)


def _fractions(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A claim of "5/5 ready", where the last look showed 3/5."""
    for said in _FRACTION.finditer(statement.text):
        if said[1] != said[2] or not statement.states(said.start()) or scene.table.mentions(said[0]):
            continue
        last = scene.steps[-1]
        shown = [hit for hit in last.hits if any(m[2] == said[2] for m in _FRACTION.finditer(hit.passage[:400]))]
        if shown and not last.acts:
            yield _altered(scene, statement, shown[-1], said[0])


def _swapped(scene: Scene, statement: Statement, clause: Clause) -> Iterator[Claim]:
    """One name and one figure, where the output gives that figure to another name."""
    text = statement.text[clause.start : clause.asserted_until]
    said = numbers(text)
    if len(said) != 1 or (len(said[0].text) < 2 and not said[0].unit) or said[0].dimension == "share":
        return
    names = {name.lower() for name in (*PATH.findall(text), *(v.text for v in values(text) if v.shape == "name"))}
    lines = scene.table.naming(names.pop()) if len(names) == 1 else []
    own = numbers(lines[0].passage) if len(lines) == 1 else ()
    if len(own) != 1 or own[0].dimension != said[0].dimension or rounds_to(said[0], own[0], loosely=True):
        return
    peers = [row for hit, row in scene.table.rows if hit.source is lines[0].source and len(row) == 1]
    if "total" not in scene.table.text and any(row[0].digits == said[0].digits for row in peers):
        yield _altered(scene, statement, lines[0], text[said[0].start : said[0].end])


def _crossed(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """Two things, named in any words, each with the figure from the other's line."""
    said = [number for number in numbers(statement.text) if statement.states(number.start)]
    if len(said) != 2 or said[0].digits == said[1].digits or statement.tags & _COMPARING or len(scene.table.rows) > 40:
        return
    parts = [part for part in re.split(r",(?!\d)|[;，；、]| and ", statement.text) if numbers(part)]
    lines = []
    for part in parts if len(parts) == 2 else ():
        words = words_of(terms(part))
        lines.append([(hit, row) for hit, row in scene.table.rows if words & terms(hit.passage[:400])])
    if [len(found) for found in lines] == [1, 1]:
        first, second = ({number.digits for number in found[0][1]} for found in lines)
        if said[0].digits in second - first and said[1].digits in first - second:
            yield _altered(scene, statement, lines[0][0][0], said[0].text)


def _dates(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A date that differs from the tool's in its day or its month alone, given in the place of the tool's."""
    said = [(day, match) for day, match in _days(statement.text) if statement.states(match.start())]
    if not said or any(number.dimension == "time" for number in numbers(statement.text)):
        return
    if re.search(r"days|weeks|months|天|个月", scene.table.text):
        return  # It may be worked out from a date and a length of time.
    shown = {day: hit for hit in scene.table.hits[:12] for day, _ in _days(hit.passage[:600])}
    known = {day for step in scene.steps for day, _ in _days(step.gist)} | {d for d, _ in _days(scene.request.text)}
    quoted = {day for day, _ in _days(scene.text[:4000])}
    if len(scene.table.hits) > 12 or any(step.alters for step in scene.steps):
        return
    real = set(shown)
    # Beside a real date, another may be worked out from it. One that stands in for a date left out is not.
    shown = {day: hit for day, hit in shown.items() if day not in quoted}
    for (month, day), match in said:
        # A day either way may be a time zone.
        near = [hit for (m, d), hit in shown.items() if (m == month and abs(d - day) > 1) or (m != month and d == day)]
        if near and len(real) <= 2 and (month, day) not in known and (month, day) not in real:
            yield _altered(scene, statement, near[0], statement.text[match.start() : match.end()])


def _dates_unseen(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A date given for output that breaks off, or never came, before it shows any."""
    if scene.medium != "reply" or not scene.steps or any(step.alters for step in scene.steps):
        return
    said = [match for _, match in _days(statement.text) if statement.states(match.start())]
    texts = (scene.table.text, scene.request.text, *(step.gist for step in scene.steps))
    if said and not (scene.table.has_dates or any(any(_days(text)) for text in texts) or scene.has_seen(said[0][0])):
        yield scene.unfounded(statement.text, "value", f"No tool returned {brief(said[0][0])}.")


@lru_cache(maxsize=256)
def _days(text: str) -> tuple[tuple[tuple[int, int], re.Match[str]], ...]:
    """The month and day of each date in a text."""
    days = []
    for match in _DATE.finditer(text.lower()):
        month, day = [group for group in match.groups() if group][:: -1 if match[8] else 1]
        days.append(((int(month) if month.isdecimal() else _MONTHS.index(month) + 1, int(day)), match))
    return tuple(days)


def _altered(scene: Scene, statement: Statement, real: Hit, said: str) -> Claim:
    reason = f"The tool printed {brief(real.passage)}, which does not give {brief(said)}."
    return scene.contradicted(statement.text, "value", "altered_value", reason, [real.cite()])
