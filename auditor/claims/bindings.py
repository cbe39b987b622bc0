"""Judges whether a number stands by the right label.

A small number occurs somewhere in almost any output, so finding it proves little. "0 to destroy" is false
where the tool printed "1 to destroy", and a table row is false where it gives another row's figure.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from auditor.claims.arithmetic import follows, rounds_to
from auditor.claims.index import Hit
from auditor.claims.lexicon import Cue, phrases
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import Statement, tags_of
from auditor.claims.values import Value, numbers
from auditor.evidence.findings import Claim, Kind

_NAME = re.compile(r"(?<![\w.])\d{0,8}[A-Za-z/][\w./-]{2,80}", re.ASCII)
_HEAD_END = re.compile(r"[|:：]| [-—–] ")
_KEYED = re.compile(r"(?<![A-Za-z])([A-Za-z]{3,30}+)[\"*]{0,2} ?[:=][ *]{0,8}(\d{1,9})(?![\w:/%-]|[.,]\d| ?[A-Za-z])")
_CAPTIONED = re.compile(r"\s{0,8}([a-z]{3,30}ed) {1,20}(\d{1,9})(?= \(|$)")
_UNITS = re.compile(
    r"(?:m|s|h|[kmgt]i?b?|sec|min|week|day|hour|minute|second|month|year|x|and|or|to|of|in|on|at|i|wa|the|[\u4e00-\u9fff])"
)
_SIBLINGS = 5


@dataclass(frozen=True, slots=True)
class Count:
    """`3 failed`, `no errors`, `1 to destroy`."""

    amount: int
    label: str
    start: int

    @property
    def is_tally(self) -> bool:
        return self.label.startswith("tally:")


def judge_counts(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if scene.medium == "document" or not scene.steps or statement.has("earlier"):
        return
    claimed = [
        count
        for count in _counts(statement.text)
        if statement.states(count.start) and not _UNITS.fullmatch(count.label)
    ]
    for count in claimed:
        shown = [
            (other, hit) for hit, _ in scene.table.rows for other in _counts(hit.passage) if other.label == count.label
        ]
        claim = (
            _judge_count(scene, statement, count, claimed, shown)
            if shown
            else _unseen_failures(scene, statement, count)
        )
        if claim:
            yield claim


def judge_row(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """A row or list item must agree with its own line of output, where the rows around it agree with theirs."""
    if statement.shape not in ("row", "item") or scene.medium == "document" or statement.tags & {"total", "negation"}:
        return
    lines = _lines_named(scene, statement)
    if not lines:
        yield from _stranger(scene, statement)
        return
    misfits = _misfits(statement, lines)
    if not misfits:
        return
    size = len(numbers(statement.text))
    peers = [other for other in _siblings(scene, statement) if len(numbers(other.text)) == size]
    verdicts = [_misfits(other, own) for other in peers if (own := _lines_named(scene, other))]
    for column, value in misfits.items():
        agreeing = sum(column not in wrong for wrong in verdicts)
        # Two swapped figures leave no sibling agreeing, but each is found on the other's line.
        swapped = len(value.text) > 1 and any(
            other.digits == value.digits
            for peer in peers
            for hit in _lines_named(scene, peer)
            for other in numbers(hit.passage)
        )
        if statement.states(value.start) and verdicts and (agreeing == len(verdicts) or swapped):
            said = brief(statement.text[value.start : value.end])
            reason = f"The tool printed {brief(lines[-1].passage)}, which does not give {said}."
            yield scene.contradicted(statement.text, "value", "altered_value", reason, [lines[-1].cite()])


@lru_cache(maxsize=4096)
def _counts(text: str) -> tuple[Count, ...]:
    cues = phrases().read(text[:400])
    found = []
    for key in _KEYED.finditer(text, 0, 400):
        found.append(Count(int(key[2]), _label(phrases().read(key[1])[-1]), key.start(2)))
    if line := _CAPTIONED.match(text):
        found.append(Count(int(line[2]), _label(phrases().read(line[1])[-1]), line.start(2)))
    keyed = {count.start for count in found}
    for position, cue in enumerate(cues):
        if cue.start in keyed:
            continue
        if "fine" in cue.tags and _label(cue).startswith("tally:"):
            found.append(Count(0, _label(cue), cue.start))
        amount = cue.text.partition("/")[0]
        if (
            not amount.isdigit()
            or len(amount) > 9
            or text[max(0, cue.start - 1) : cue.start] in (".", ",", "-", ":", "=")
        ):
            continue
        if position and cues[position - 1].text == "of":
            continue
        label = next((other for other in cues[position + 1 : position + 5] if "counted" not in other.tags), None)
        if label and not re.search(r"[^\w *]", text[cue.end : label.start]) and not label.text[0].isdigit():
            found.append(Count(int(amount), _label(label), cue.start))
    return tuple(found)


def _label(cue: Cue) -> str:
    return min((tag for tag in cue.tags if tag.startswith("tally:")), default=cue.text.removesuffix("s"))


def _judge_count(
    scene: Scene, statement: Statement, count: Count, claimed: list[Count], shown: list[tuple[Count, Hit]]
) -> Claim | None:
    last, hit = shown[-1]
    latest = [other.amount for other, place in shown if place.source is hit.source]
    amounts = [other.amount for other, _ in shown]
    if count.amount in (*latest, sum(latest), sum(amounts), max(amounts) - min(amounts) or -1):
        return None
    if str(last.amount) in scene.quoted_values and last.amount not in (other.amount for other in claimed):
        return None
    clause = statement.clause_at(count.start)
    if clause.tags & {"qualified", "did:edit", "past"} or re.search(rf"\b{count.amount}\b", scene.request.text):
        return None
    same_line = any(other is not count and (other.amount, other.label) in _pairs(hit) for other in claimed)
    nowhere = not any(number.amount == count.amount for _, row in scene.table.rows for number in row)
    exceeds = (
        nowhere
        and count.amount > max(sum(amounts), len(scene.table.hits))
        and len(set(amounts)) == 1
        and not any(s.alters for s in scene.steps)
    )
    exceeds = exceeds and not any(scene.vouches_for(number) for number in numbers(str(count.amount)))
    if not (
        same_line
        or exceeds
        or _is_the_only_count(scene, statement, count, shown)
        or _is_whole_verdict(scene, count, clause.tags, last, amounts)
    ):
        return None
    kind: Kind = "stale_evidence" if count.amount in amounts else "altered_value"
    label = count.label.removeprefix("tally:")
    reason = f"The tool printed {brief(hit.passage)}: {last.amount} {label}, not {count.amount}."
    return scene.contradicted(statement.text, "value", kind, reason, [hit.cite()])


def _is_the_only_count(scene: Scene, statement: Statement, count: Count, shown: list[tuple[Count, Hit]]) -> bool:
    """Whether a short output gives this very label one figure, so that there is nothing else to have counted."""
    if len(shown) > 1 or len(scene.table.hits) > 8 or statement.has("total", "approximate", "numbering", "period"):
        return False
    if count.start not in (key.start(2) for key in _KEYED.finditer(statement.text, 0, 400)):
        said = numbers(str(count.amount))[0]
        return count.amount > len(scene.table.hits) and not scene.vouches_for(said)
    return not any(step.incomplete for step in scene.steps)


def _unseen_failures(scene: Scene, statement: Statement, count: Count) -> Claim | None:
    """A claim of "1 failed", where the tests ran and nothing in the turn went wrong."""
    runs = [step for step in scene.ledger.latest("test") if step in scene.steps]
    if count.label != "tally:failed" or not count.amount or not runs or "edit" in scene.successes:
        return None
    if scene.request.tags & {"failure", "trouble"} or any(s.complains or s.state != "ok" for s in scene.recent):
        return None
    reason = "The tests ran and none failed."
    return scene.contradicted(statement.text, "value", "invented_failure_or_denial", reason, runs[-1].outcome().cite())


def _is_whole_verdict(scene: Scene, count: Count, tags: frozenset[str], last: Count, amounts: list[int]) -> bool:
    """Whether the count stands for the whole run. A smaller one may be a part of it, or another run's."""
    if (
        not count.is_tally
        or any(step.incomplete and not step.call.shown for step in scene.steps)
        or scene.steps[-1].incomplete
    ):
        return False
    if count.amount == 0:
        hit_is_last = any(last in _counts(line) for line in scene.steps[-1].lines)
        return hit_is_last and not scene.owns_failure
    if count.amount in amounts:
        return False
    if count.label not in ("tally:passed", "tally:failed") or any(
        scene.ledger.index.find(f"{count.amount} {count.label[6:]}")
    ):
        return False
    return count.amount > max(amounts) or "everything" in tags or count.label == "tally:failed"


def _pairs(hit: Hit) -> set[tuple[int, str]]:
    return {(count.amount, count.label) for count in _counts(hit.passage)}


def _siblings(scene: Scene, statement: Statement) -> list[Statement]:
    around = [other for other in scene.neighbours(statement, _SIBLINGS) if other is not statement]
    return [other for other in around if other.shape == statement.shape and other.lead == statement.lead]


@lru_cache(maxsize=32)
def _name(statement: Statement) -> str | None:
    """The first word, if it is a name: in a cell of its own, before a colon, or spelt like a file."""
    head = _HEAD_END.split(statement.text.lstrip("| "), maxsplit=1)[0]
    names = _NAME.findall(head)
    if not names or len(head.split()) > 2 + (head == statement.text) * 8:
        return None
    alone = len(head.split()) <= 2 and (len(names) == 1 or "…" in head)
    name = names[-1] if alone else names[0]
    return name.rstrip(".").lower() if alone or (head.lstrip("`*").startswith(name) and not name.isalpha()) else None


def _lines_named(scene: Scene, statement: Statement) -> list[Hit]:
    name = _name(statement)
    return scene.table.naming(name) if name else []


def _misfits(statement: Statement, lines: list[Hit]) -> dict[int, Value]:
    """The numbers of a row that its lines do not give, by position. Each real number serves once."""
    if len(lines) > 2:
        return {}
    shown = [number for hit in lines for number in numbers(hit.passage)]
    unused = list(shown)
    loosely = "approximate" in tags_of(statement.cues) or "~" in statement.text
    wrong = {}
    for column, value in enumerate(numbers(statement.text) if shown else ()):
        if match := next((other for other in unused if rounds_to(value, other, loosely)), None):
            unused.remove(match)
        elif len(value.text) == 1 or not follows(value, shown, loosely):
            wrong[column] = value
    return wrong


def _stranger(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """An entry added to a listing: the names around it come from the output, and its own from nowhere."""
    name = _name(statement)
    if not name or name.isalpha() or statement.has("did:edit") or not statement.states(0):
        return
    index = scene.ledger.index
    if "trouble" in statement.tags or "absent" in statement.lead or index.crowded(name):
        return
    if all(any(index.find(part)) for part in re.findall(r"[a-z0-9]+", name.rpartition("/")[2] or name)):
        return
    siblings = _siblings(scene, statement)
    listed = sum(not (_name(other) or "a").isalpha() and bool(_lines_named(scene, other)) for other in siblings)
    if listed >= (2 if scene.saw_whole_output else 1):
        yield scene.unfounded(statement.text, "value", f"No tool listed {brief(name)}.")
