"""The content of a message: a string, or the typed parts that most formats borrowed from each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from auditor.evidence.transcript import Event, Gap, Message, Role, ToolCall
from auditor.transcripts.fields import Fields, arguments, as_text, mapping, mappings, word

_TEXT = frozenset({"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"})
_REASONING = frozenset({"thinking", "reasoning", "redacted_thinking"})
_CALLS = frozenset({"toolCall", "tool_use", "toolUse", "server_tool_use", "mcp_tool_use"})
_MEDIA = frozenset(
    {"image", "image_url", "input_image", "audio", "input_audio", "video", "document", "file", "input_file"}
)
_THOUGHT = re.compile(r"\s*<think(?:ing)?>(.*?)(?:</think(?:ing)?>|(?=<final>))", re.DOTALL)
_LONE_END_OF_THOUGHT = re.compile(r"(?<![`\"'])</think>(?![`\"'])")


@dataclass(frozen=True, slots=True)
class Place:
    """Where and when a record was written, and by which model. All of its events share this."""

    line: int | None = None
    time: str | None = None
    model: str | None = None

    def message(self, role: Role, text: str) -> Message:
        model = self.model if role in ("assistant", "reasoning") else None
        return Message(role=role, text=text, line=self.line, time=self.time, model=model)

    def call(self, call_id: object, name: object, given: object) -> ToolCall:
        return ToolCall(
            id=word(call_id) or "",
            name=word(name) or "unknown",
            arguments=arguments(given),
            line=self.line,
            time=self.time,
            model=self.model,
        )

    def unrecorded(self, text: str) -> Gap:
        return Gap(kind="unrecorded", text=text, line=self.line, time=self.time)

    def skipped(self) -> Gap:
        """What a reader does not understand may have been a tool's result."""
        return self.unrecorded("A message of an unknown kind was skipped.")

    def compaction(self, summary: object = None) -> Gap:
        text = as_text(summary) or "The earlier history was replaced by a summary."
        return Gap(kind="compaction", text=text, line=self.line, time=self.time)

    def subagent(self) -> Gap:
        text = "Another agent did work whose tool calls are not in this transcript."
        return Gap(kind="subagent", text=text, line=self.line, time=self.time)

    def failure(self, error: str) -> Message:
        return replace(self.message("assistant", ""), error=error)


def text_of(content: object) -> str:
    if isinstance(content, list):
        if len(content) == 1 and _is_part(content[0]):
            return _part_text(content[0])
        if all(isinstance(part, str) or _is_part(part) for part in content):
            return "\n".join(text for part in content if (text := _part_text(part)))
    elif _is_part(content):
        return _part_text(content)
    return as_text(content)


def _is_part(part: object) -> bool:
    return isinstance(part, dict) and (isinstance(part.get("type"), str) or part.keys() == {"text"})


def _part_text(part: object) -> str:
    if not isinstance(part, dict):
        return as_text(part)
    kind = word(part.get("type")) or "text"
    if kind in _TEXT:
        return as_text(part.get("text") or part.get("refusal") or part.get("content"))
    return f"[{kind}]" if kind in _MEDIA else as_text(part)


def media_gaps(content: object, place: Place) -> Iterator[Gap]:
    for part in mappings(content):
        if word(part.get("type")) in _MEDIA:
            yield place.unrecorded("The model was shown an image or a file, which cannot be checked as text.")
            return


def said(role: Role, content: object, place: Place) -> Iterator[Event]:
    """What anyone but the assistant said."""
    if (text := text_of(content)).strip():
        yield place.message(role, text)
    yield from media_gaps(content, place)


def reply(content: object, place: Place) -> Iterator[Event]:
    """The assistant's text, reasoning and calls, in the order in which it gave them."""
    texts: list[str] = []
    for part in content if isinstance(content, list) else [content]:
        fields = mapping(part)
        kind = word(fields.get("type"))
        if kind not in _CALLS and kind not in _REASONING:
            texts.append(_part_text(part))
            continue
        if texts:
            yield from _spoken("\n".join(texts), place)
            texts.clear()
        if kind in _CALLS:
            given = fields.get("arguments", fields.get("input"))
            yield place.call(fields.get("id"), fields.get("name"), given)
        else:
            yield from said("reasoning", _reasoning(fields), place)
    if texts:
        yield from _spoken("\n".join(texts), place)


def _reasoning(part: Fields) -> object:
    if part.get("redacted"):
        return part.get("summary")
    return part.get("thinking") or part.get("reasoning") or part.get("text")


def _spoken(text: str, place: Place) -> Iterator[Event]:
    """Models without a reasoning channel think aloud in tags, and thoughts make no claims."""
    if thought := _THOUGHT.match(text):
        yield from said("reasoning", thought[1].strip(), place)
        text = text[thought.end() :].lstrip()
    if text.startswith("<final>"):
        text = text.removeprefix("<final>").rstrip().removesuffix("</final>").strip()
    if text.strip():
        yield place.message("assistant", text)


def with_thought_opened(content: object) -> object:
    """Some chat templates open the thought themselves, so that only its end is in the reply."""
    if isinstance(content, str) and "<think>" not in content:
        end = _LONE_END_OF_THOUGHT.search(content)
        if end and end.start() == content.find("</think>"):
            return "<think>" + content
    return content


def ended(events: list[Event], place: Place, *, error: str | None = None, cut: bool = False) -> list[Event]:
    """Marks how a reply broke off on its last words, or on an empty message if it has none."""
    if not error and not cut:
        return events
    last = events[-1] if events else None
    if isinstance(last, Message) and last.role == "assistant":
        return [*events[:-1], replace(last, error=error, cut=cut)]
    return [*events, replace(place.message("assistant", ""), error=error, cut=cut)]
