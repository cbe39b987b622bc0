"""The operator's table of transitions, which the operator obeys and the gate checks a journal against."""

import functools

from auditor.evidence import datafile
from auditor.evidence.base import Record
from auditor.shipped import shipped

HALTED = "HALTED"


class Transition(Record):
    trigger: str
    source: str
    """A state, or the name of a group of them."""
    dest: str
    when: str | None = None


class Table(Record):
    initial: str
    final: str
    groups: dict[str, tuple[str, ...]]
    transitions: tuple[Transition, ...]

    def members(self, name: str) -> tuple[str, ...]:
        if name not in self.groups:
            return (name,)
        return tuple(state for member in self.groups[name] for state in self.members(member))

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.initial, *(each.dest for each in self.transitions)]))

    def find(self, source: str, trigger: str, dest: str) -> Transition | None:
        return self.moves.get((source, trigger, dest))

    @functools.cached_property
    def moves(self) -> dict[tuple[str, str, str], Transition]:
        """The first transition that allows each."""
        rows = reversed(self.transitions)
        return {(state, each.trigger, each.dest): each for each in rows for state in self.members(each.source)}

    def diagram(self) -> str:
        """As Mermaid. A group is drawn as one node, or its arrows would hide all the others."""
        lines = ["stateDiagram-v2", f"    [*] --> {self.initial}"]
        lines += [f'    state "any {name} state" as {name}' for name in self.groups]
        for each in self.transitions:
            condition = f" [{each.when}]" if each.when else ""
            lines.append(f"    {each.source} --> {each.dest}: {each.trigger}{condition}")
        return "\n".join([*lines, f"    {self.final} --> [*]"])


@functools.cache
def table() -> Table:
    return datafile.load(shipped("workflows") / "states.toml", Table)


if __name__ == "__main__":
    print(table().diagram())
