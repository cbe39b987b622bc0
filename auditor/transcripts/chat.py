"""OpenAI chat messages, which may also hold Anthropic's `tool_use` and `tool_result` blocks."""

from collections.abc import Iterable, Iterator

from auditor.evidence.transcript import Event
from auditor.transcripts.content import Place, ended, media_gaps, reply, said, text_of, with_thought_opened
from auditor.transcripts.fields import Fields, keyword, mapping, mappings, moment, word
from auditor.transcripts.results import result, stated_exit_code
from auditor.transcripts.stream import LineFormat, Notes, Stream

_USUAL_KEYS = ("messages", "traj", "trajectory", "history", "conversation")


class Chat(LineFormat):
    name = "openai-chat"

    @staticmethod
    def recognises(record: Fields) -> bool:
        return isinstance(record.get("role"), str) and ("content" in record or "tool_calls" in record)

    @staticmethod
    def session(record: Fields) -> str | None:
        return None

    def events(self, record: Fields, line: int | None) -> Iterable[Event]:
        place = Place(line, moment(record.get("timestamp")), word(record.get("model")))
        return message_events(record, place, self.notes)


def find_messages(document: object) -> list[Fields]:
    """The conversation in a document: the document itself, or a list under one of its keys."""
    fields = mapping(document)
    for candidate in (document, *(fields.get(key) for key in _USUAL_KEYS), *fields.values()):
        messages = mappings(candidate)
        if any(Chat.recognises(message) for message in messages):
            return messages
    return []


def from_document(document: object, session: str | None, line: int | None) -> Stream:
    notes, fields = Notes(), mapping(document)
    # A logged request and its response: the last reply is not among the messages.
    choices = mappings(fields.get("choices") or mapping(fields.get("response")).get("choices"))
    last = [{**choice, **mapping(choice.get("message"))} for choice in choices[:1]]

    def events() -> Iterator[Event]:
        yield from said("system", fields.get("system"), Place(line))
        for message in find_messages(document) + last:
            model = word(message.get("model")) or word(fields.get("model"))
            yield from message_events(message, Place(line, moment(message.get("timestamp")), model), notes)

    return Stream(Chat.name, events(), session, notes)


def message_events(message: Fields, place: Place, notes: Notes) -> Iterable[Event]:
    content = message.get("content")
    match role := keyword(message.get("role")):
        case "assistant":
            cut = message.get("finish_reason") == "length"
            return ended(list(_assistant(message, place)), place, cut=cut)
        case "tool" | "function":
            return _result(message.get("tool_call_id"), message, place)
        case "user":
            return _user(content, place)
        case "system" | "developer":
            return said("system", content, place)
    notes.skip(role or message.get("type"))
    return [place.skipped()]


def _assistant(message: Fields, place: Place) -> Iterator[Event]:
    yield from said("reasoning", message.get("reasoning_content") or message.get("reasoning"), place)
    yield from reply(with_thought_opened(message.get("content") or message.get("refusal")), place)
    for call in mappings(message.get("tool_calls")) or mappings([message.get("function_call")]):
        function = mapping(call.get("function")) or mapping(call.get("custom")) or call
        name = function.get("name") or call.get("function")
        given = function.get("arguments", function.get("input", function.get("args")))
        yield place.call(call.get("id"), name, given)


def _user(content: object, place: Place) -> Iterator[Event]:
    results, rest = split_results(content)
    for block in results:
        yield from _result(block.get("tool_use_id"), block, place)
    yield from said("user", rest, place)


def split_results(content: object) -> tuple[list[Fields], object]:
    """Anthropic's API returns tool results inside the user's message."""
    if not isinstance(content, list):
        return [], content
    results = [part for part in mappings(content) if part.get("type") == "tool_result"]
    return results, [part for part in content if mapping(part).get("type") != "tool_result"]


def _result(call_id: object, fields: Fields, place: Place) -> Iterator[Event]:
    text, flag = text_of(fields.get("content")), fields.get("is_error")
    yield result(
        call_id,
        text,
        place,
        name=fields.get("name"),
        exit_code=stated_exit_code(text),
        flagged=flag if isinstance(flag, bool) else None,
    )
    yield from media_gaps(fields.get("content"), place)
