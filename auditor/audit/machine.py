"""The operator's state machine. It has the table's transitions and no others, and journals each before making it."""

import functools

from transitions import EventData, Machine, MachineError

from auditor.record import states
from auditor.record.history import Move
from auditor.record.journal import Journal
from auditor.record.signals import undisturbed


class StateMachine:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        table = states.table()
        self._machine = Machine(
            states=list(table.states),
            initial=journal.history.state,
            auto_transitions=False,
            send_event=True,
            before_state_change=self._record,
        )
        for row in table.transitions:
            holds = functools.partial(self._holds, row.when)
            self._machine.add_transition(row.trigger, list(table.members(row.source)), row.dest, conditions=holds)

    @property
    def state(self) -> str:
        return self._journal.history.state

    def fire(self, trigger: str) -> None:
        """Raises MachineError, and changes nothing, unless the table allows the move."""
        with undisturbed():
            if trigger not in self._machine.events or not self._machine.dispatch(trigger):
                raise MachineError(f"{self.state} cannot be left by {trigger} now")

    def _holds(self, condition: str | None, _event: EventData) -> bool:
        return self._journal.history.holds(condition)

    def _record(self, event: EventData) -> None:
        assert event.event and event.transition and event.transition.dest
        self._journal.write(Move(source=event.transition.source, trigger=event.event.name, dest=event.transition.dest))
