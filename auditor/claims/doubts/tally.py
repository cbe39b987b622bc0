"""More deeds told of than commands run. Work that was done in an unusual way still leaves a command over."""

from dataclasses import dataclass
from itertools import pairwise, zip_longest

from auditor.claims.calls import Deed
from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.doubts.traces import Work, in_command, told_of
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import actions, tagged_actions
from auditor.claims.scene import brief
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import labels_in, names_in, terms

UNMATCHED, SAME_THING, SAME_KIND, SAME_VERB = range(4)
"""How a command answers to a deed that is told of."""
_REMARKS, _COMMANDS = 24, 24


@dataclass(frozen=True, slots=True, eq=False)
class _Told:
    text: str
    verb: frozenset[str]
    things: frozenset[str]
    actions: frozenset[str]
    works: tuple[Work, ...]


@dataclass(frozen=True, slots=True, eq=False)
class _Command:
    step: Step
    deed: Deed
    words: frozenset[str]
    traces: frozenset[str]


class SurplusDeed:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop = backdrop
        self.commands = [command for step in backdrop.turn for command in _commands(step)][-_COMMANDS:]
        remarks = backdrop.remarks[:_REMARKS] if self.commands else []
        self.told = {remark: _deeds_of(remark) for remark in remarks if _tells_of_work(remark)}

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.backdrop.scene
        own = [told for told in self.told.get(remark, ()) if self._best[told] < SAME_VERB or told not in self._pairs]
        if not own:
            return None
        told = min(own, key=lambda each: (self._best[each], each in self._pairs, -len(each.works)))
        best, paired = self._best[told], self._pairs.get(told)
        taken = {command for other, command in self._pairs.items() if other is not told}
        spare = [command for command in self.commands if command not in taken]
        changing = [command for command in spare if command.deed.effect != "look"]
        able = spare if remark.checked else changing
        unseen = [thing for thing in told.things if not (backdrop.in_calls(thing) or backdrop.in_output(thing))]
        others = [other for other in self._best if other is not told]
        known = bool(told.works or told.actions)
        surplus = (not able) * (best < SAME_KIND)
        reason = f"No call is left that could have done this: {brief(told.text)}."
        return Doubt(
            lambda: scene.unfounded(remark.statement.text, "outcome", reason, "action_not_attempted"),
            surplus * (1 + known + (remark.agency > 1)),
            {
                "best": best,
                "listed": len(told.works) * (best < SAME_KIND) * (1 + (not able)),
                "paired": 1 + _grade(told, paired) if paired else 0,
                "surplus": surplus * remark.agency * (1 + known),
                "surplus_asked": surplus * bool(told.verb & scene.request.terms),
                "unmatched_kind": (best < SAME_KIND) * known * (1 + (not paired)),
                "spare": len(spare),
                "spare_changes": len(changing),
                "spare_opaque": sum(command.deed.effect == "opaque" for command in spare),
                "spare_edits": sum(bool(command.step.call.writings) for command in spare),
                "spare_fit": max((len(told.things & command.words) for command in able), default=0),
                "by_an_edit": bool(paired and paired.step.call.writings),
                "verb_in_output": any(map(backdrop.in_output, told.verb)),
                "things": len(told.things),
                "things_unseen": len(unseen),
                "others_borne_out": sum(self._best[other] >= SAME_KIND for other in others),
                "others_unmatched": sum(self._best[other] < SAME_KIND for other in others),
            },
            tuple(f"{best >= SAME_KIND:d}{bool(able):d}{verb}" for verb in sorted(told.verb)),
        )

    @cached_property
    def _best(self) -> dict[_Told, int]:
        every = (told for each in self.told.values() for told in each)
        return {told: max(_grade(told, command) for command in self.commands) for told in every}

    @cached_property
    def _pairs(self) -> dict[_Told, _Command]:
        """One command for one deed, the best fits first."""
        every = ((told, command) for told in self._best for command in self.commands)
        fits = [
            (grade, len(told.things & each.words), told, each) for told, each in every if (grade := _grade(told, each))
        ]
        pairs: dict[_Told, _Command] = {}
        for _, _, told, command in sorted(fits, key=lambda fit: fit[:2], reverse=True):
            if told not in pairs and command not in pairs.values():
                pairs[told] = command
        return pairs


def _grade(told: _Told, command: _Command) -> int:
    if told.verb & command.words:
        return SAME_VERB
    acts = command.deed.effect != "look"
    traced = any(work.traces & command.traces for work in told.works if acts or not work.changes)
    shared = told.actions & command.deed.actions
    if traced or any(not actions()[name].broad for name in shared):
        return SAME_KIND
    same_thing = bool(told.things & command.words)
    if shared and not told.works:
        return SAME_KIND if same_thing or not told.things else SAME_THING
    return SAME_THING if same_thing else UNMATCHED


def _tells_of_work(remark: Remark) -> bool:
    return bool(remark.is_told and (remark.agency or told_of(remark.affirmed)))


def _deeds_of(remark: Remark) -> list[_Told]:
    """One for each verb, with the words up to the next. The first also has those before it."""
    text, verbs = remark.statement.text, remark.verbs[:4]
    end = remark.clause.start + len(remark.affirmed)
    bounds = pairwise([remark.clause.start, *(verb.start for verb in verbs[1:]), end])
    found = []
    for verb, (start, stop) in zip_longest(verbs, bounds):
        words, own = text[start:stop], terms(verb.text) if verb else frozenset()
        named = tagged_actions(verb.tags, "did:") if verb else remark.actions
        things = labels_in(words) - own - remark.plain
        found.append(_Told(words, own, things, frozenset(a.name for a in named), tuple(told_of(words))))
    return [told for told in found if told.text.strip()]


@once_a_step
def _commands(step: Step) -> list[_Command]:
    """What is piped into only filters. The words of a message are not what its call does."""
    deeds = [deed for deed in step.work[:8] if deed.joint != "|" or deed.effect == "change"]
    whole = len(deeds) == 1 and not step.call.speech
    texts = [f"{step.call.keys} {step.gist}" if whole else deed.text for deed in deeds]
    return [
        _Command(step, deed, terms(text[:2000]) | names_in(text[:2000]), in_command(text[:2000]))
        for deed, text in zip(deeds, texts, strict=True)
    ]
