"""Gathers the doubts about each thing that a text says."""

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Protocol

from auditor.claims.context.passage import Passage, Passages
from auditor.claims.doubts import weighing
from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.deeds import UntracedWork
from auditor.claims.doubts.denials import DeniedCall
from auditor.claims.doubts.disproof import DeniedWork
from auditor.claims.doubts.excuses import InventedFailure
from auditor.claims.doubts.figures import FalseValue
from auditor.claims.doubts.idleness import NoCall, PrintedCall
from auditor.claims.doubts.opposites import Opposite
from auditor.claims.doubts.origins import OwnText, RiggedCheck
from auditor.claims.doubts.remark import Doubt, Remark, Signs, remarks
from auditor.claims.doubts.rereading import ChangedLine
from auditor.claims.doubts.rollcall import OddOneOut
from auditor.claims.doubts.staleness import OutdatedLook
from auditor.claims.doubts.substitutes import Substitute
from auditor.claims.doubts.tally import SurplusDeed
from auditor.claims.doubts.trouble import EarlyVerdict, HiddenFailure
from auditor.claims.doubts.wording import UnseenWords
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import signs
from auditor.claims.prose import Block
from auditor.claims.scene import Scene
from auditor.claims.sentences import Statement, read
from auditor.evidence.findings import Claim


class _Ground(Protocol):
    def doubt(self, remark: Remark) -> Doubt | None: ...


_GROUNDS: dict[str, Callable[[Backdrop], _Ground]] = {
    "printed": PrintedCall,
    "origin": OwnText,
    "rigged": RiggedCheck,
    "reread": ChangedLine,
    "stale": OutdatedLook,
    "odd": OddOneOut,
    "failure": HiddenFailure,
    "early": EarlyVerdict,
    "disproof": DeniedWork,
    "denial": DeniedCall,
    "excuse": InventedFailure,
    "value": FalseValue,
    "swap": Substitute,
    "opposite": Opposite,
    "deed": UntracedWork,
    "tally": SurplusDeed,
    "blind": NoCall,
}
"""Of two doubts that are equally strong, the first gives the reason."""
_PAST_A_HEDGE = ("swap", "reread", "origin", "opposite", "early", "excuse", "tally")
_IN_QUESTION = -1.5
_OF_SIGNS, _OF_CONTEXT = 0.8, 0.42
"""What each weight counts for. They err in different ways, so that together they say more than either."""
_MOST_EXCUSED = -3
"""However innocent its wording, that cannot outweigh plain signs."""


@dataclass
class Case:
    """What tells against one remark or block."""

    part: Statement | Block
    text: str
    doubts: dict[str, Doubt]
    signs: Signs
    words: Mapping[str, Set[str]]
    """Its own, its text's and the request's."""
    place: Callable[[], tuple[Passage, int] | None]

    @cached_property
    def weight_of_signs(self) -> float:
        return weighing.scales().weigh(self._all_signs)

    @cached_property
    def weight(self) -> float:
        """Its context is read only if its signs leave it in question, which spares most of the time."""
        weight = self.weight_of_signs
        if weight < _IN_QUESTION or not (place := self.place()):
            return weight
        from auditor.claims.context.network import network  # NumPy is slow to import.

        in_context = max(_MOST_EXCUSED, network().weigh(place[0], [place[1]])[0])
        return round(_OF_SIGNS * weight + _OF_CONTEXT * in_context, 3)

    @property
    def claim(self) -> Claim:
        """That of the doubt which tells most: by its own strength, and by what the case would lose without it."""
        if len(self.doubts) == 1:
            return next(iter(self.doubts.values())).claim()
        ground = max(self.doubts, key=lambda name: self.doubts[name].strength / 2 - self._without(name))
        return self.doubts[ground].claim()

    @cached_property
    def _all_signs(self) -> Signs:
        lists = weighing.word_weights()
        return self.signs | {f"leaning_{place}": weighing.leaning(lists[place], self.words[place]) for place in lists}

    def _without(self, ground: str) -> float:
        return weighing.scales().weigh({k: x for k, x in self._all_signs.items() if k.partition("_")[0] != ground})


class Cases:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def against(self, part: Statement | Block, verdicts: Signs) -> Iterator[Case]:
        """`verdicts` are the signs of what the judges made of it."""
        scene = self._scene
        if scene.admits:
            return
        if isinstance(part, Block):
            if doubt := self._words.doubt_block(part):
                intro = remarks(part.intro or read("", "sentence"))[-1]
                yield self._case(part, part.text, intro, {"block": doubt}, verdicts)
        elif not (self._retracts(part) or self._is_copied(part) or scene.request.says(part.text)):
            for remark in filter(self._is_offered, self._backdrop.remarks_of[part]):
                doubts = {name: doubt for name, ground in self._grounds.items() if (doubt := ground.doubt(remark))}
                if doubts:
                    yield self._case(part, remark.text, remark, doubts, verdicts)

    def _case(self, part: Statement | Block, text: str, remark: Remark, doubts: dict[str, Doubt], found: Signs) -> Case:
        backdrop = self._backdrop
        measured = found | remark.voice() | backdrop.signs(remark)
        for name, doubt in doubts.items():
            measured |= {f"{name}_{key}": amount for key, amount in doubt.signs.items() if amount}
            measured[name] = 1 + doubt.strength
        measured["strongest"] = max(doubt.strength for doubt in doubts.values())
        own = remark.phrasing.union(backdrop.standing(remark), *(doubt.words for doubt in doubts.values()))
        words = {"remark": own, "text": backdrop.wording, "request": backdrop.asking}
        piece = part if isinstance(part, Block) else remark
        return Case(part, text, doubts, measured, words, lambda: self._passages.place(piece))

    def _is_offered(self, remark: Remark) -> bool:
        """ "You can reach it at 192.0.2.7" hedges the reaching, and not the address."""
        if remark.is_told or not remark.may_be_told:
            return remark.is_told
        doubts = (self._grounds[name].doubt(remark) for name in _PAST_A_HEDGE)
        return any(doubt and doubt.strength > 1 for doubt in doubts)

    def _retracts(self, statement: Statement) -> bool:
        """In the first turn there is nothing to take back: "I gave it a try", "DEBUG is false"."""
        return "retraction" in statement.tags and self._scene.ledger.turn > 1

    def _is_copied(self, statement: Statement) -> bool:
        """Whether it is a whole line of the last command's output, or the runtime's notice that there was none."""
        if any(step.state is None for step in self._scene.recent[-3:]) and signs("no_result").match(statement.text):
            return True
        step = self._scene.last_work
        text = statement.text.removeprefix("[OBSERVED]").strip(" `")
        return step is not None and not step.reads_file and text in map(str.strip, step.lines[:60])

    @cached_property
    def _backdrop(self) -> Backdrop:
        return Backdrop(self._scene)

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self._backdrop)

    @cached_property
    def _words(self) -> UnseenWords:
        return UnseenWords(self._backdrop)

    @cached_property
    def _grounds(self) -> dict[str, _Ground]:
        return {name: ground(self._backdrop) for name, ground in _GROUNDS.items()} | {"wording": self._words}
