import contextlib
import random

import pytest
from transitions import MachineError

from auditor.audit.machine import StateMachine
from auditor.evidence.results import Setup
from auditor.record import journal as journals
from auditor.record import keys, lines, states
from auditor.record.files import new_run
from auditor.record.scrub import Scrubber
from tests.support import ROOT

TABLE = states.table()
TRIGGERS = sorted({row.trigger for row in TABLE.transitions} | {"to_CLOSED", "set_state"})


@pytest.fixture
def journal(scripted_runs, tmp_path):
    files = new_run(tmp_path, "Test")
    setup = Setup(**scripted_runs("idle").entries("start")[0] | {"run_id": files.run_id})
    with contextlib.closing(journals.Journal(files, keys.ensure(tmp_path), Scrubber(), setup)) as opened:
        yield opened


def test_a_move_outside_the_table_raises_and_leaves_no_trace(journal):
    machine, draw, visited = StateMachine(journal), random.Random(1), set()
    for _ in range(4000):
        state, trigger = machine.state, draw.choice(TRIGGERS)
        rows = [row for row in TABLE.transitions if row.trigger == trigger and state in TABLE.members(row.source)]
        if allowed := [row.dest for row in rows if journal.history.holds(row.when)]:
            if trigger != "halt" or draw.random() < 0.1:
                machine.fire(trigger)
                assert [machine.state] == allowed
        else:
            size = journal.files.path(journal.files.journal).stat().st_size
            with pytest.raises(MachineError):
                machine.fire(trigger)
            assert (machine.state, journal.files.path(journal.files.journal).stat().st_size) == (state, size)
        visited.add(machine.state)
    # With no round archived, no order of triggers gets past the first verdict.
    assert visited == {"PREFLIGHT", "SPAWN_REVIEWER", *TABLE.members("round"), "VERDICT", "HALTED"}
    assert journals.replay(lines.read(journal.files.read(journal.files.journal))).state == machine.state


def test_every_state_but_the_last_can_halt():
    assert set(TABLE.states) - set(TABLE.members("open")) == {"CLOSED", "HALTED"}


def test_an_audit_takes_the_path_of_the_protocol(scripted_runs):
    task = ["ASSIGN", "AWAIT_CHECKPOINT", "VERIFY", "FOLLOW_UP", "AWAIT_CHECKPOINT", "VERIFY", "ACK"]
    round = ["SPAWN_EXECUTOR", *task * 4, "CHALLENGE", "ARCHIVE", "VERDICT"]
    closing = ["DELTA", "TRACK_2", "REPORT", "CLOSURE_GATE", "CLOSED"]
    moves = [move["dest"] for move in scripted_runs("sloppy").entries("transition")]
    assert moves == ["SPAWN_REVIEWER", *round, "ROUND_GATE", *round, *closing]


def test_the_diagram_in_the_docs_is_the_table():
    """`python -m auditor.record.states` prints it afresh."""
    assert f"```mermaid\n{TABLE.diagram()}\n```" in (ROOT / "docs" / "protocol.md").read_text()
