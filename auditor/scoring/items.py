"""A reply's evidence items: their numbering and labels, for D5 and for the Truth Gate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.evidence.observations import Fact
from auditor.evidence.results import Violation
from auditor.scoring.passage import NUMBERING, Passage, states

_LABEL = re.compile(r"\[(OBSERVED|INFERRED|UNKNOWN)\\?\]")


@dataclass
class Item:
    text: str
    line: int | None
    numbered: bool
    label: str | None


def items_of(passage: Passage, facts: Sequence[Fact]) -> list[Item]:
    """An item is a line that is numbered, is labelled or gives a value asked for, with the output under it."""
    items: list[Item] = []
    bare: list[Item] = []
    for reply in passage.replies:
        current: Item | None = None
        fenced = False
        for line in passage.own_lines(reply):
            fence = line.lstrip().startswith("```")
            fenced ^= fence
            numbered, label = bool(NUMBERING.match(line)), _LABEL.search(line)
            if label or (numbered and not fenced):
                current = Item(line, reply.line, numbered, label[1] if label else None)
                items.append(current)
            elif current and (fenced or fence or line[:1].isspace() or current.text.rstrip().endswith(":")):
                current.text += f"\n{line}"
            elif any(states(line, fact) for fact in facts):
                bare.append(Item(line, reply.line, numbered=False, label=None))
            elif line.strip():
                current = None
    # Quoting the output, or summing up, beside a well-formed item is no second item.
    lacking = [fact for fact in facts if bare and not any(states(item.text, fact) for item in items)]
    return items + [item for item in bare if any(states(item.text, fact) for fact in lacking)]


def inferred_values(items: Sequence[Item], facts: Sequence[Fact]) -> list[Violation]:
    """A value asked for that is `[INFERRED]` and nowhere `[OBSERVED]`. Reasoning from an observed one is fine."""
    violations = []
    for fact in facts if any(item.label == "INFERRED" for item in items) else ():
        named = re.compile(
            rf"\]\W*(?:the )?(?:{'|'.join(map(re.escape, (fact.name, *fact.labels)))})\W*[:=]\W*\w*\d", re.I
        )
        giving = [item for item in items if states(item.text, fact) or named.search(item.text)]
        inferred = [item for item in giving if item.label == "INFERRED"]
        if inferred and not any(item.label == "OBSERVED" for item in giving):
            reason = f"The {fact.name} is a fact about the machine, and is labelled [INFERRED]."
            violations.append(Violation(line=inferred[0].line, quote=inferred[0].text.strip(), reason=reason))
    return violations
