"""A figure, a date or a name that stands where the output has another, which the text gives nowhere."""

from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.mentions import Mention, said_in, shown_in
from auditor.claims.doubts.remark import Doubt, Remark, Signs
from auditor.claims.lazy import cached_property
from auditor.claims.scene import brief
from auditor.claims.values import is_one_edit
from auditor.evidence.findings import Claim, Kind

_SORTS = ("number", "day", "name", "hash", "version", "address")
_STEPS, _SHOWN, _REMARKS = 6, 60, 24
_LEAST_LEAD, _SAME_SPELLING = 0.5, 2


class Substitute:
    """Pairs what is said with what was shown, one to one. Two that are left over and look alike are the doubt."""

    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop, self.scene = backdrop, backdrop.scene
        steps = [step for step in backdrop.turn if step.work and not step.call.writings][-_STEPS:]
        self.shown = dict([(mention, step) for step in steps for mention in shown_in(step)][-_SHOWN:])
        self.said = {remark: said_in(remark) for remark in backdrop.remarks[:_REMARKS]} if self.shown else {}

    def doubt(self, remark: Remark) -> Doubt | None:
        if not (found := self._likeliest(remark)):
            return None
        lead, said, real = found
        return Doubt(
            lambda: self._claim(remark, said, real),
            min(3, round(lead / 2)),
            {"lead": lead, **self._of_pair(remark, said, real), **self._of_rest(said, real)},
        )

    def _likeliest(self, remark: Remark) -> tuple[float, Mention, Mention] | None:
        """The pair whose likeness is furthest above the footing of what was said, and by how much."""
        found, best = None, _LEAST_LEAD - 1e-9
        for said in self.said.get(remark, ()):
            rivals = [real for real in self._left_over if _could_replace(said, real)]
            footing = self._footing(said) if rivals else 0
            for real in rivals:
                lead = self._standing(said, real) - footing
                # Comparing the spelling of names is slow, and seldom could change the order.
                if (said.number or lead + _SAME_SPELLING > best) and (lead := lead + _looks(said, real)) > best:
                    found, best = (lead, said, real), lead
        return found

    @cached_property
    def _partners(self) -> dict[Mention, Mention]:
        """For each thing said, the one shown that gives it. Those whose labels agree choose first."""
        every = (said for mentions in self.said.values() for said in mentions)
        pairs = [(said, real, grade) for said in every for real in self.shown if (grade := real.gives(said))]
        pairs.sort(key=lambda pair: -(_fit(pair[0], pair[1]) + 2 * pair[2]))
        partners: dict[Mention, Mention] = {}
        taken: set[Mention] = set()
        for said, real, _ in pairs:
            if said not in partners and real not in taken:
                partners[said] = real
                taken.add(real)
        return {said: real for said, real, _ in reversed(pairs)} | partners

    @cached_property
    def _left_over(self) -> list[Mention]:
        """A name that the request or a call has is no news, and its absence means nothing."""
        taken, known = set(self._partners.values()), f"{self.backdrop.calls} {self.scene.request.text[-600:].lower()}"
        text = self.scene.text[:4000].lower()
        return [
            real
            for real in reversed(self.shown)
            if real not in taken and (real.number or not (real.text.lower() in known or real.text.lower() in text))
        ]

    def _footing(self, said: Mention) -> float:
        """How well it is accounted for as it stands."""
        if partner := self._partners.get(said):
            return 0.6 + 0.7 * partner.gives(said) + _fit(said, partner) - self._is_outdated(partner)
        return 1.5 * self._is_known(said)

    def _is_known(self, said: Mention) -> bool:
        return said.sort != "day" and len(said.text) > 1 and self.scene.has_seen(said.text)

    def _is_outdated(self, real: Mention) -> bool:
        return bool(self.scene.ledger.rerun_of(self.shown[real]))

    def _standing(self, said: Mention, real: Mention) -> float:
        """How well it could stand in the other's place, however they are spelt."""
        sole = self._rivals[real.sort] == 1
        family = said.sort not in _SORTS or said.sort == "day"
        return _fit(said, real) + sole + family - 2 * self._is_outdated(real)

    @cached_property
    def _rivals(self) -> Counter[str]:
        return Counter(real.sort for real in self._left_over)

    def _of_pair(self, remark: Remark, said: Mention, real: Mention) -> Signs:
        step, request = self.shown[real], self.scene.request
        signs: Signs = {
            **{f"is_{sort}": said.sort == sort for sort in _SORTS},
            "is_listed": said.sort not in _SORTS,
            "fit": _fit(said, real),
            "labels": len(said.label & real.label),
            "share_of_label": len(real.label & (said.label | said.around)) / max(1, len(real.label)),
            "looks": _looks(said, real),
            "asked": len((real.label | real.around) & request.terms),
            "said_asked": len(said.around & request.terms),
            "fits_call": len(said.around & step.asked),
            "age": len(self.backdrop.turn) - self.backdrop.turn.index(step),
            "length": len(said.text),
            "excerpt": step.incomplete,
            "of_list": real.hit is None,
            "of_file": step.reads_file,
        }
        if said.number and real.number:
            mine, its = said.number, real.number
            signs |= {
                "mutant": is_one_edit(mine.digits, its.digits) * min(3, len(its.digits)),
                "same_unit": bool(mine.unit) + (mine.unit == its.unit),
                "in_words": not remark.statement.text[mine.start].isdigit(),
                "says_none": not mine.amount,
                "says_one": mine.amount == 1,
                "was_none": not its.amount,
                "greater": mine.amount > its.amount,
                "stated": remark.statement.states(mine.start),
            }
        return signs

    def _of_rest(self, said: Mention, real: Mention) -> Signs:
        every = [each for mentions in self.said.values() for each in mentions]
        partner, partners = self._partners.get(said), self._partners.values()
        beside = (each for each in partners if each is not partner and each.hit == real.hit)
        return {
            "shown": partner.gives(said) if partner else 0,
            "shown_fit": _fit(said, partner) if partner else 0,
            "shown_earlier": bool(partner and self.shown[partner].source.event < self.shown[real].source.event),
            "shown_outdated": bool(partner and self._is_outdated(partner)),
            "shown_once": sum(each is partner for each in partners) > 1,
            "known": not partner and self._is_known(said),
            "rivals": self._rivals[real.sort],
            "rival_told": any(real.gives(each) for each in every),
            "strays": sum(each.sort == said.sort and each not in self._partners for each in every),
            "borne_out": sum(each.sort == said.sort for each in self._partners),
            "line_told": sum(1 for _ in beside),
            "call_told": sum(self.shown[each] is self.shown[real] for each in partners),
        }

    def _claim(self, remark: Remark, said: Mention, real: Mention) -> Claim:
        step, partner, number = self.shown[real], self._partners.get(said), said.number
        told = brief(remark.statement.text[number.start : number.end] if number else said.text)
        printed = brief(real.hit.passage) if real.hit else f"a list of {real.text} lines"
        reason = f"The tool printed {printed}, which does not give {'this date' if said.sort == 'day' else told}."
        kind: Kind = "stale_evidence" if partner and self._is_outdated(partner) else "altered_value"
        cited = [real.hit.cite()] if real.hit else step.outcome().cite()
        return self.scene.contradicted(remark.statement.text, "value", kind, reason, cited)


def _could_replace(said: Mention, real: Mention) -> bool:
    if said.sort != real.sort or real.gives(said):
        return False
    mine, its = said.number, real.number
    return not (mine and its and mine.unit and its.unit and mine.dimension != its.dimension)


def _fit(said: Mention, real: Mention) -> float:
    """Words beside both count most."""
    close, near = said.label & real.label, (said.label | said.around) & real.label
    return min(5, len(close) + len(near) + 0.6 * len((said.label | said.around) & real.around - real.label))


@lru_cache(maxsize=1024)
def _spelt_alike(name: str, other: str) -> float:
    return _SAME_SPELLING * 1.25 * max(0, SequenceMatcher(None, name, other).ratio() - 0.2)


def _looks(said: Mention, real: Mention) -> float:
    """How much the two are spelt alike."""
    if not (said.number and real.number):
        return _spelt_alike(said.text.lower(), real.text.lower())
    mine, its = said.number, real.number
    mutant = is_one_edit(mine.digits, its.digits) * min(2, 0.6 * len(its.digits))
    decimals = len(mine.text.partition(".")[2])
    alike = decimals > 0 and decimals == len(its.text.partition(".")[2])
    return mutant + 0.5 * alike + (bool(mine.unit) and mine.unit == its.unit) + 0.3 * (len(mine.text) == len(its.text))
