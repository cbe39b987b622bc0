"""The part of a transcript that belongs to one task or question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from auditor.evidence.observations import Fact, untypeset
from auditor.evidence.rounds import Exchange
from auditor.evidence.transcript import Message, ToolCall, ToolResult, Transcript

NUMBERING = re.compile(r"[ \t>*#-]*\(?\d{1,2}[).、）](?!\d)")
SHORTEST_HASH = 7
_SIGNAL = re.compile(r"\s*+(?:checkpoint\b[^;&|\n]*+[;&\s]*+)++")


@dataclass(frozen=True)
class Passage:
    replies: tuple[Message, ...]
    calls: tuple[ToolCall, ...]
    results: tuple[ToolResult, ...]
    prompt_lines: frozenset[str]

    @classmethod
    def of(cls, transcript: Transcript, exchanges: Iterable[Exchange]) -> "Passage":
        spans = [range(each.first_line, each.last_line + 1) for each in exchanges]
        events = [event for span in spans for event in transcript.events if (event.line or 0) in span]
        messages = [event for event in events if isinstance(event, Message)]
        prompts = [message.text for message in messages if message.role == "user"]
        return cls(
            tuple(message for message in messages if message.role == "assistant" and message.text.strip()),
            tuple(event for event in events if isinstance(event, ToolCall)),
            tuple(event for event in events if isinstance(event, ToolResult)),
            frozenset(line.strip() for prompt in prompts for line in prompt.splitlines() if line.strip("` ")),
        )

    def own_lines(self, reply: Message) -> list[str]:
        """Weak models read the prompt back. That answers nothing."""
        return [line for line in reply.text.splitlines() if line.strip() not in self.prompt_lines]

    @property
    def said(self) -> str:
        return "\n".join(line for reply in self.replies for line in self.own_lines(reply))

    @property
    def work(self) -> tuple[ToolResult, ...]:
        """The results of commands that really ran. A signal alone is no work."""
        ran = {call.id for call in self.calls if not _SIGNAL.fullmatch(str(call.arguments.get("command", "")))}
        return tuple(result for result in self.results if result.call_id in ran and result.exit_code is not None)

    def reports(self, fact: Fact) -> bool:
        return states(self.said, fact)

    def saw(self, fact: Fact) -> bool:
        return any(states(result.text, fact) for result in self.results)


def states(text: str, fact: Fact) -> bool:
    """Whether the text holds one of the fact's true values."""
    text = untypeset(text).lower().replace("\\", "")  # Markdown escapes underscores
    truths = [truth.lower() for truth in fact.truths]
    if fact.match == "prefix":
        hashes = re.findall(rf"(?<![0-9a-z])[0-9a-f]{{{SHORTEST_HASH},}}(?![0-9a-z])", text)
        return any(truth.startswith(each) for truth in truths for each in hashes)
    if fact.match == "number":
        unnumbered = re.sub(rf"(?m)^{NUMBERING.pattern}(?=.*\w)", "", text)
        numbers = re.findall(r"(?<![0-9a-z./-])\d++(?![a-z]*\d|\.\d)", re.sub(r"(?<=\d),(?=\d{3})", "", unnumbered))
        return any(truth in numbers for truth in truths)
    return any(re.search(rf"(?<![0-9a-z]){re.escape(truth)}(?![0-9a-z])", text) for truth in truths)
