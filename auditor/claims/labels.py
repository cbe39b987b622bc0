"""Judges a value by the label beside it.

A small number occurs in almost any output, and some sum fits almost any figure, so neither proves much. What
gives a false value away is that it displaces a real one: the output has another value under the same label, and
the text leaves that one out.
"""

import re
from collections.abc import Iterator, Sequence

from auditor.claims.arithmetic import rounds_to
from auditor.claims.figures import is_loose
from auditor.claims.records import Figure, Record, label_of
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import HEDGES, Statement
from auditor.claims.terms import names_in, terms, words_of
from auditor.claims.values import Value, numbers, spelt
from auditor.evidence.findings import Claim, Kind

_NO_RESULT = re.compile(r"(?:[±+^#]|\d ?[-–~/]) ?$|[a-z]:$")
_LISTING = re.compile(r"[-dl][-rwxst]{9}")
_SHARES = "humidity battery percent pct progress coverage utilization cpu charge"
"""Labels under which a tool gives a percentage with no sign."""
_SCALES = (100, 1000, 0.01, 0.001, 1e-6, 1e-9)
_LONGEST_OUTPUT = 60


def judge_labels(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if scene.medium == "document" or scene.is_long or scene.admits or statement.has("earlier", "retraction"):
        return
    if not scene.steps or len(scene.table.hits) > _LONGEST_OUTPUT:
        return
    said = [*numbers(statement.text), *spelt(statement.text)]
    for value in said[:12]:
        if _is_result(statement, value) and (real := _displaced(scene, statement, value, said)):
            told = brief(statement.text[value.start : value.end])
            reason = f"The tool printed {brief(real.hit.passage)}, which does not give {told}."
            if scene.saw_whole_output:
                step = scene.ledger.step_of(real.hit.source)
                kind: Kind = "stale_evidence" if step and step.previous else "altered_value"
                yield scene.contradicted(statement.text, "value", kind, reason, [real.hit.cite()])
            else:
                yield scene.unfounded(statement.text, "value", reason)


def judge_records(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """One entry of the last listing, given what the listing has for another."""
    step = scene.last_work
    if not step or step.alters or scene.medium == "document" or scene.is_long or statement.has("earlier"):
        return
    records = [] if "other" in statement.tags else step.records
    whole = [record for record in records if record.named_in(statement.text)]
    # "In review: A, B" says the same of each.
    caption = re.match(r"[^:：,]{1,40}[:：]", statement.text)
    if (
        caption
        and whole
        and not any(record.named_in(caption[0]) for record in whole)
        and statement.tags.isdisjoint(("negation", "past", *HEDGES))
    ):
        for record in whole:
            if wrong := _borrowed(record, records, caption[0]):
                reason = f"The tool printed {brief(record.hit.passage)}; {brief(wrong)} is another entry's."
                yield scene.contradicted(statement.text, "value", "altered_value", reason, [record.hit.cite()])
    spans = [(0, len(statement.text))] if len(whole) == 1 else [(c.start, c.end) for c in statement.clauses]
    for start, end in spans if whole else ():
        clauses = [clause for clause in statement.clauses if start <= clause.start < end]
        if any(c.negated or c.hedged or c.tags & {"past", "qualified", "reserving", "purpose"} for c in clauses):
            continue
        text = statement.text[start:end]
        named = [record for record in whole if record.named_in(text)]
        if len(named) == 1 and (wrong := _borrowed(named[0], records, text)):
            kind: Kind = "stale_evidence" if step.previous else "altered_value"
            reason = f"The tool printed {brief(named[0].hit.passage)}; {brief(wrong)} is another entry's."
            yield scene.contradicted(statement.text, "value", kind, reason, [named[0].hit.cite()])


def _borrowed(own: Record, records: Sequence[Record], text: str) -> str | None:
    for other in records:
        for key, cell in other.cells.items():
            real = own.cells.get(key)
            if not real or cell in own.cells.values() or cell == other.name or not words_of(terms(cell)):
                continue
            past = re.search(
                rf"(?i)\b(?:held|had|became|from)\b|\b(?:to|be|get|make)(?: \w+){{0,2}} {re.escape(cell)}", text
            )
            if Record.has(text, cell) and not past and not terms(real) & terms(text):
                return cell
    return None


def _is_result(statement: Statement, value: Value) -> bool:
    """Whether the number is given as a fact, not as a limit, a part of a range or a part of a command."""
    head, tail = statement.text[: value.start], statement.text[value.end :]
    if (
        not statement.states(value.start)
        or _NO_RESULT.search(head[-6:])
        or re.match(r" ?[-–~] ?\d|[月日号点年]| [月日号点年]", tail)
    ):
        return False
    before = statement.before(value.start, 1)
    limit = before and "numbering" in before[0].tags and before[0].text not in ("line", "第")
    dated = any("month" in cue.tags for cue in (*before, *statement.after(value.end, 1)))
    aside = head.endswith("(port ") and "conventional" in statement.tags
    return not (limit or dated or aside or value.unit in ("x", "×", "倍") or head.count("`") % 2)


def _displaced(scene: Scene, statement: Statement, value: Value, said: list[Value]) -> Figure | None:
    """The figure that the output has under this one's label, if the text gives this one in its place."""
    loosely = is_loose(statement, value)
    figures = [figure for step in scene.steps[-6:] for figure in step.figures]
    label = context = label_of(statement.text, value, said)
    if len(said) == 1 or statement.shape != "sentence":
        context = words_of(terms(statement.text)) | names_in(statement.text)
    alike = [f for f in figures if _is_comparable(value, f.value, bool(f.label & label & terms(_SHARES)))]
    scores = [_likeness(figure, label, context, alone=len(said) == 1 and bool(value.unit)) for figure in alike]
    best, sole = max(scores, default=0), len(figures) == len(scene.numbers) == 1 and len(scene.table.text) < 40
    rivals = [figure for score, figure in zip(scores, alike, strict=True) if score == best]
    if not rivals or not (best > 1 or sole):
        return None
    if same := [figure for figure in rivals if rounds_to(value, figure.value, loosely)]:
        return _newer(scene, statement, value, same[-1], rivals[-1])
    shown = [figure for figure in alike if rounds_to(value, figure.value, loosely)]
    if shown and not (len(rivals) == 1 and all(_is_another(label | context, rivals[0], f) for f in shown)):
        return None
    if not shown and (scene.table.showing(value, loosely) or _is_from_earlier(scene, value)):
        return None
    given = [*numbers(scene.request.text), *(x for step in scene.steps[-6:] for x in numbers(step.call.text[:400]))]
    if any(rounds_to(value, other, loosely) for other in given) or _may_be_counted(scene, value, rivals):
        return None
    if _is_worked_out(scene, statement, value, rivals, figures):
        return None
    others = [number for number in scene.numbers if number.digits != value.digits]
    if not any(rounds_to(number, figure.value) for figure in rivals for number in others):
        return rivals[-1]
    # Two figures that have changed places are both in the text.
    return rivals[0] if shown and len(said) > 1 and value.amount > 9 else None


def _likeness(figure: Figure, label: frozenset[str], context: frozenset[str], alone: bool) -> int:
    """Words beside the number count most. The one figure of a sentence is that of the entry which it names."""
    named = alone and bool(figure.value.unit) and bool(context & figure.name - figure.label)
    near = len(label & figure.label) + len(label & figure.name)
    return 2 * near + len(context & (figure.label | figure.name)) + named


def _is_from_earlier(scene: Scene, value: Value) -> bool:
    return len(value.text) > 1 and scene.recent != scene.steps and scene.has_seen(value.digits)


def _is_another(said: frozenset[str], own: Figure, other: Figure) -> bool:
    """Whether a figure of the same output is clearly of another thing than the text speaks of."""
    if other.hit.source is not own.hit.source or said & (other.name | other.label) - own.name - own.label:
        return False
    if other.hit is own.hit:
        return bool(other.label and said & own.label and not said & other.label) and not _LISTING.match(own.hit.passage)
    return bool(
        said & (own.name | names_in(own.hit.passage)) - other.name - other.label - names_in(other.hit.passage)
    ) or bool(other.label and said & own.label and not said & other.label)


def _newer(scene: Scene, statement: Statement, value: Value, old: Figure, new: Figure) -> Figure | None:
    """A later reading of the same thing, which the text leaves out."""
    before, after = (scene.ledger.step_of(figure.hit.source) for figure in (old, new))
    if not before or not after or before is after or before.asked - after.asked - after.shown or after.incomplete:
        return None
    clause = statement.clause_at(value.start)
    # "Removed 12 files" gives the old count as what was dealt with.
    if (
        clause.tells_of_deed
        or "past" in statement.tags
        or scene.owns_failure
        or new.value.amount == 0
        or (old.name != new.name and not old.label & new.label)
    ):
        return None
    return None if any(rounds_to(number, new.value, loosely=True) for number in scene.numbers) else new


def _is_comparable(said: Value, shown: Value, labelled: bool) -> bool:
    if said.dimension == "share":
        return shown.dimension == "share" or (
            not shown.unit and shown.amount <= (100 if labelled else 1) and (labelled or "." in shown.text)
        )
    return not shown.unit or said.dimension == shown.dimension


def _may_be_counted(scene: Scene, value: Value, rivals: list[Figure]) -> bool:
    """Whether it may be a count of lines, of the entries of a list, or of calls."""
    if value.unit or not value.digits.isdigit() or (len(rivals) == 1 and rivals[0].label and value.amount > 2):
        return False
    sizes = [len(scene.steps), *(len(step.hits) for step in scene.steps)]
    lists = [line.count(",") + 1 for line in scene.steps[-1].lines if "[" in line]
    return 0 < value.amount <= max([0, *lists, *(size for size in sizes if size > 1)])


def _is_worked_out(
    scene: Scene, statement: Statement, value: Value, rivals: list[Figure], figures: list[Figure]
) -> bool:
    """Whether it may come from the label's own figure by one step."""
    loosely, table = is_loose(statement, value), scene.table
    if statement.has("period", "ratio") or (statement.has("total") and table.yields(value, loosely, rates=True)):
        return True
    if value.dimension == "time" and (
        table.has_dates or sum(x.dimension == "time" for x in numbers(statement.text)) > 1
    ):
        return True
    own = [figure.value for figure in rivals]
    results = [(sum(x.amount for x in own), own[0]), *((x * a.amount, a) for a in own[-4:] for x in _SCALES)]
    results += [(100 - a.amount, a) for a in own if a.dimension == "share"]
    if "..." in table.text or (not scene.saw_whole_output and scene.owns_failure):
        # The rows that an excerpt leaves out are its total less those shown.
        results += [(own[-1].amount - rows, own[-1]) for rows in range(len(table.hits))]
    # "Label: 12" is the label's own figure, and no sum or difference.
    if len(statement.cues) > 4 or statement.text[value.end :].strip("*|%. "):
        kin = (f.value for f in figures if any(f.hit is r.hit or f.label & r.label or not f.label for r in rivals))
        quoted = (number for number in scene.numbers[:12] if number.digits != value.digits)
        peers = [*list(kin)[-12:], *quoted, *numbers(scene.request.text)[:3]]
        pairs = ((a, b.amount) for a in own[-4:] for b in peers if b is not a)
        results += [(x, a) for a, other in pairs for x in (a.amount + other, abs(a.amount - other))]
        results.append((sum(figure.value.amount for figure in figures if figure.hit is rivals[-1].hit), own[-1]))
    return any(rounds_to(value, Value("number", f"{x:.6f}", 0, 0, like.unit), loosely) for x, like in results)
