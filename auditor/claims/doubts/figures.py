"""A value that no tool gave, or that stands in the place of one that a tool did."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auditor.claims.arithmetic import LABEL_SCALES, follows, is_multiple, rounds_to
from auditor.claims.dates import days
from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.remark import Doubt, Remark, Signs
from auditor.claims.doubts.staleness import NONE
from auditor.claims.figures import bounded_by, grounded, is_figure, is_loose, is_port, may_be_known
from auditor.claims.identifiers import is_pieced
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import phrases
from auditor.claims.provenance import best
from auditor.claims.quotes import is_command
from auditor.claims.records import Figure, label_of
from auditor.claims.scene import GAIN, brief
from auditor.claims.sentences import Statement
from auditor.claims.terms import labels_in, names_in, terms, words_of
from auditor.claims.values import Value, is_misspelt, is_one_edit, numbers, spelt, values
from auditor.evidence.findings import Claim

SHOWN, ROUNDED, GIVEN, CHOSEN, DISPLACING, SUMMED, REACHABLE, RATIO, UNSEEN = range(9)
"""What a value rests on, from the best ground to none."""
_ORIGINS = {"tool": SHOWN, "given": GIVEN, "argument": CHOSEN, "echoed": UNSEEN, "readback": UNSEEN}
_SHAPES = ("number", "hash", "code", "time", "address", "version", "link", "name")
_MODE = re.compile(r"(?m)^[-d]((?:[-r][-w][-x]){3})")
_WORD = re.compile(r"[A-Za-z]{2,20}")
_LONGEST_OUTPUT = 80


class FalseValue:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop, self.scene = backdrop, backdrop.scene

    def doubt(self, remark: Remark) -> Doubt | None:
        scene, statement, clause = self.scene, remark.statement, remark.clause
        found = (*values(statement.text), *spelt(statement.text))
        said = [value for value in found if clause.start <= value.start < clause.end][:8]
        none = NONE.search(remark.text)
        if none and not none[0].isdigit():
            said.append(Value("number", "0", clause.start + none.start(), clause.start + none.end()))
        measured = [(self._footing(statement, value), len(value.text), n) for n, value in enumerate(said)]
        footing, _, position = max(measured, default=(SHOWN, 0, 0))
        if footing < DISPLACING or (
            footing > DISPLACING and not statement.text[said[position].start].isdigit() and said[position].text == "0"
        ):
            return None
        value = said[position]
        signs: Signs = {
            "footing": footing,
            "shape": 1 + _SHAPES.index(value.shape),
            "digits": len(value.text),
            "gain": bool(GAIN.search(statement.text)) * footing,
            "observed": statement.observed * footing * (1 + (not scene.recent)),
            "stated": statement.states(value.start),
            "in_code": statement.text[: value.start].count("`") % 2,
            "unseen": sum(each[0] == UNSEEN for each in measured),
            "sound": sum(each[0] <= ROUNDED for each in measured),
        }
        rival = None
        if value.shape == "number":
            rival, margin = self._rival(statement, value)
            signs |= self._of_number(statement, value) | (self._of_rival(value, rival, margin) if rival else {})
        else:
            alike = [text for text, _ in scene.table.shaped(value.shape)[:20]]
            signs |= {"alike": len(alike), "left_out": sum(text.lower() not in scene.quoted_values for text in alike)}
        untold = [x for x in self._untold if (x.shape == value.shape and x.dimension == value.dimension) or not x.unit]
        mutant = any(is_one_edit(value.digits, x.digits) for x in untold)
        keyed = (
            rival is not None and bool(rival.label) and rival.label <= terms(statement.text) | names_in(statement.text)
        )
        displaced = rival is not None and not signs["rival_told"] and signs["margin"] > 0
        unfounded = (footing >= SUMMED) + (footing == UNSEEN)
        signs |= {
            "mutant": mutant * (1 + unfounded) * (len(value.text) > 1),
            "mutant_of_rival": displaced and rival is not None and is_one_edit(value.digits, rival.value.digits),
            "keyed": keyed * displaced * (1 + unfounded),
            "plain_swap": displaced * unfounded * (1 + (len(self._shown) <= 6)) * (not signs.get("loose")),
            "all_told": bool(self._shown) and not self._untold,
            "none_told": unfounded * (len(self._untold) == len(self._shown) > 0),
            "port": is_port(statement, value) * unfounded * (1 + ("port" in self.backdrop.output)),
            "other_day": self._is_other_day(remark),
        }
        strength = 3 if footing == UNSEEN and signs["stated"] else 2 if rival else 1
        return Doubt(lambda: self._claim(statement, value, rival), strength, signs)

    def _claim(self, statement: Statement, value: Value, rival: Figure | None) -> Claim:
        scene, told = self.scene, brief(statement.text[value.start : value.end])
        if rival and scene.saw_whole_output:
            reason = f"The tool printed {brief(rival.hit.passage)}, which does not give {told}."
            return scene.contradicted(statement.text, "value", "altered_value", reason, [rival.hit.cite()])
        return scene.unfounded(statement.text, "value", f"No tool returned {told}.")

    @cached_property
    def _shown(self) -> list[Value]:
        hits = (hit for step in self.backdrop.steps for hit in (*step.timings, *step.hits[-40:]))
        return [number for hit in hits for number in numbers(hit.passage)][-200:]

    @cached_property
    def _untold(self) -> list[Value]:
        """The figures of the output that the text nowhere gives."""
        said = self.scene.numbers[:20]
        return [x for x in self._shown[-30:] if not any(mine.digits == x.digits or rounds_to(mine, x) for mine in said)]

    def _is_other_day(self, remark: Remark) -> bool:
        """Whether it gives a date, and the text none of those that the output has."""
        shown = {day for day, _ in days(self.backdrop.output[-2000:])} if days(remark.text) else set()
        return bool(shown) and shown.isdisjoint(day for day, _ in days(self.scene.text[:2000]))

    @cached_property
    def _figures(self) -> list[Figure]:
        short = len(self.scene.table.hits) <= _LONGEST_OUTPUT
        steps = self.backdrop.turn[-6:] if short else []
        # A bare count has its label in the call: `grep -c WARN`.
        return [
            figure if figure.label or len(step.figures) > 1 else replace(figure, label=words_of(step.asked))
            for step in steps
            for figure in step.figures
        ]

    def _footing(self, statement: Statement, value: Value) -> int:
        scene, number = self.scene, value.shape == "number"
        text = value.digits if number else value.text.removeprefix("v")
        index, short = scene.ledger.index, value.shape in ("hash", "version", "time", "link")
        hit = best(index.find(text, short)) or (best(index.find(value.text)) if "," in value.text else None)
        footing = _ORIGINS[hit.source.origin] if hit else SHOWN if index.crowded(text) else UNSEEN
        if not number:
            other = footing == UNSEEN and (is_pieced(scene, statement, value) or self._is_same_time(value))
            return ROUNDED if other else footing
        loosely = is_loose(statement, value)
        if footing and is_port(statement, value):
            return footing
        if footing and any(self._gives(x, value, loosely) for x in self._shown):
            footing = ROUNDED
        if footing == UNSEEN and (_is_spelt_otherwise(value, self.backdrop) or bounded_by(scene, statement, value)):
            return ROUNDED
        if footing <= ROUNDED or value.text == "0":
            rival, margin = self._rival(statement, value)
            return DISPLACING if rival and margin > 0 else min(footing, ROUNDED)
        if footing < UNSEEN:
            return footing
        related = grounded(scene, statement, value)
        if follows(value, related, loosely, rates=False):
            return SUMMED
        if scene.table.yields(value, loosely):
            return REACHABLE
        few = [*numbers(scene.request.text)[:2], *self._shown] if len(self._shown) <= 4 else []
        worked = any(follows(value, group, loosely) for group in (related, few))
        return RATIO if worked or scene.table.yields(value, loosely, True) else UNSEEN

    def _gives(self, shown: Value, said: Value, loosely: bool) -> bool:
        if rounds_to(said, shown, loosely) or is_multiple(said, shown, LABEL_SCALES):
            return True
        if said.amount == round(100 * shown.amount, 6) and shown.amount <= 1:
            return True
        if said.dimension == "time" and not shown.unit:
            return is_multiple(replace(said, unit=""), shown, (1e3, 1e6))
        return said.amount == shown.amount - 1 and "wc -l" in self.backdrop.calls and "sv" in self.backdrop.calls

    def _is_same_time(self, value: Value) -> bool:
        """3:45 may be 15:45, or 225 seconds."""
        if value.shape != "time" or not (clock := re.fullmatch(r"(\d\d?):(\d\d)", value.text)):
            return False
        first, second = map(int, clock.groups())
        known = self.backdrop.output + self.backdrop.calls
        spelt_so = any(f"{hour:02}:{clock[2]}" in known for hour in (first, first + 12))
        return spelt_so or any(abs(number.amount - 60 * first - second) < 1 for number in self._shown)

    @cached_property
    def _counts(self) -> frozenset[int]:
        """What could have been counted: calls, lines with or without a heading, and lines that share a word."""
        steps = self.backdrop.turn[-8:]
        counts = {len(steps), sum(len(step.lines) for step in steps), *Counter(s.gist[:6] for s in steps).values()}
        for step in steps:
            sharing = Counter(word for line in step.lines[:60] for word in set(_WORD.findall(line[:200])))
            counts.update((len(step.lines), len(step.lines) - 1), sharing.values())
            counts.update(len(step.lines) - n for n in set(sharing.values()))
            counts.update(len(line.split(mark)) for line in step.lines[:1] for mark in (None, ","))
        return frozenset(counts)

    def _rival(self, statement: Statement, value: Value) -> tuple[Figure | None, int]:
        """The other figure whose label fits best, and by how much it fits better than any that equals the value."""
        alike = [f for f in self._figures if not f.value.unit or not value.unit or f.value.dimension == value.dimension]
        if not alike:
            return None, 0
        label = label_of(statement.text, value, numbers(statement.text))
        clause = statement.clause_at(value.start)
        around = (
            statement.text
            if len(numbers(statement.text)) < 2 or statement.shape != "sentence"
            else statement.text[clause.start : clause.end]
        )
        context, loosely = labels_in(around), is_loose(statement, value)
        fits = [(_fit(figure, label, context), n) for n, figure in enumerate(alike)]
        same = [each for each in fits if self._gives(alike[each[1]].value, value, loosely)]
        fit, position = max((each for each in fits if each not in same), default=(0, 0))
        if (not fit and len(alike) > 1) or len(same) == len(fits):
            return None, 0
        return alike[position], fit - max(same, default=(0, 0))[0]

    def _of_rival(self, value: Value, rival: Figure, margin: int) -> Signs:
        others = (number for number in self.scene.numbers if number.digits != value.digits)
        told = any(rounds_to(number, rival.value) for number in others)
        return {
            "margin": margin,
            "rival_told": told,
            "displaces": margin * (not told),
            "rival_ratio": _distance(value, [rival.value]),
            "rival_is_zero": rival.value.amount == 0,
        }

    def _of_number(self, statement: Statement, value: Value) -> Signs:
        scene, digits = self.scene, value.digits
        shown = [number for number in self._shown if number.amount]
        kin = (x for _, row in scene.table.rows[-40:] for x in row if x.dimension == value.dimension)
        left_out = [x for x in kin if not any(rounds_to(said, x) for said in scene.numbers[:20])]
        powers = (abs((math.log10(value.amount / x.amount) + 0.5) % 1 - 0.5) for x in shown if value.amount)
        return {
            "amount": value.amount,
            "dimension": ("count", "size", "time", "share").index(value.dimension),
            "loose": is_loose(statement, value),
            "figure": is_figure(statement, value),
            "spelt": not statement.text[value.start].isdigit(),
            "decimal": "." in digits,
            "zeros": len(digits) - len(digits.rstrip("0")),
            "excusable": may_be_known(scene, statement, value, is_loose(statement, value)),
            "conventional": "conventional" in phrases().tags(value.text),
            "countable": value.amount / max(1, sum(step.items for step in scene.at_hand[-8:])),
            "counted": value.amount in self._counts,
            "miscounted": value.amount not in self._counts and value.amount < 30 and "measure" in scene.request.tags,
            "less_a_count": any(x.amount - value.amount in self._counts for x in shown[-12:]),
            "part_of_date": bool(re.search(rf"[-:T\"]0?{re.escape(digits)}[-:T ]", self.backdrop.output[-2000:])),
            "in_command": is_command(statement.text[: value.start].rpartition("`")[2]),
            "range": bool(re.search(r"\d ?(?:[-–~]|to) ?\d", statement.text[max(0, value.start - 6) : value.end + 6])),
            "transposed": any(x.digits != digits and sorted(x.digits) == sorted(digits) for x in left_out),
            "digit_dropped": any(len(digits) > 1 and digits in (x.digits[1:], x.digits[:-1]) for x in left_out),
            "answers": "measure" in scene.request.tags and bool(left_out) and len(left_out) == len(shown),
            "dates": scene.table.has_dates,
            "numbers_shown": len(shown),
            "numbers_said": len(scene.numbers),
            "distance": _distance(value, shown),
            "distance_in_any_unit": min(powers, default=1),
            "off_by_one": any(abs(value.amount - x.amount) == 1 for x in shown),
            "left_out": len(left_out),
            "sole_answer": len(shown) == len(left_out) == 1
            and not any(scene.vouches_for(x) for x in scene.numbers[:8]),
            "misspelt": any(is_misspelt(digits, x.digits) for x in left_out),
        }


def _is_spelt_otherwise(value: Value, backdrop: Backdrop) -> bool:
    """The 644 of `-rw-r--r--`, the 3.12 of `py312`, or the 100,000 of `100_000`."""
    modes = (int(re.sub("[^-]", "1", mode).replace("-", "0"), 2) for mode in _MODE.findall(backdrop.output))
    joined = rf"[a-z]{value.digits.replace('.', '')}\b" if "." in value.text else value.text.replace(",", "_") + "\\b"
    packed = len(value.digits) > 2 and not value.text.isdigit() and re.search(joined, backdrop.output + backdrop.calls)
    return bool(packed) or any(value.text.lstrip("0") == f"{mode:o}" for mode in modes)


def _fit(figure: Figure, label: frozenset[str], context: frozenset[str]) -> int:
    """Words beside the number count most."""
    known = figure.label | figure.name
    return 2 * len(label & known) + len(context & known)


def _distance(value: Value, shown: Sequence[Value]) -> float:
    amount, others = value.amount * value.scales[0], (x.amount * x.scales[0] for x in shown)
    return min((abs(math.log(amount / other)) for other in others if amount and other), default=9)
