"""An audit's journal: each transition, model call and observation as it happened."""

from auditor.record.chain import Chain, Grammar
from auditor.record.history import EVENTS, History


class Journal(Chain[History]):
    grammar = Grammar(EVENTS, History)


replay = Journal.grammar.replay
