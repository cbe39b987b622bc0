"""OpenClaw sessions, versions 3 and 4: JSON Lines, and the messages that `sessions.get` returns."""

import re
from collections.abc import Iterable, Iterator

from auditor.evidence.transcript import Completeness, Event, Role
from auditor.transcripts.content import Place, ended, media_gaps, reply, said, text_of
from auditor.transcripts.fields import Fields, as_text, integer, keyword, mapping, moment, word
from auditor.transcripts.results import result, stated_exit_code
from auditor.transcripts.stream import LineFormat, Notes, Stream

_BOOKKEEPING = frozenset({"session", "model_change", "thinking_level_change", "label", "session_info", "leaf", "reset"})
_SHELLS = frozenset({"exec", "bash", "process"})
_DELEGATING = frozenset({"sessions_spawn", "sessions_send", "sessions_history"})
_FAILED = frozenset({"error", "failed", "forbidden"})
_RUNTIME_MODELS = frozenset({"delivery-mirror", "gateway-injected"})
_STAMP = r"(?:\[\w{3} \d{4}-[^\]\n]{1,40}\] )?"
_CHILD_REPORT = re.compile(
    _STAMP + r"(?:\[System Message\] (?:\[[^\]\n]*\] )?)?(?:A (?:subagent|background) task \""
    r"|\[Queued announce messages|\[Internal task completion event\]|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT)"
)
_RUNTIME_PROMPT = re.compile(_STAMP + r"(?:Agent-to-agent announce step\.|\[System Message\])")
_SYSTEM_LINES = re.compile(r"(?:System(?: \(untrusted\))?: [^\n]*\n*)+")


class OpenClaw(LineFormat):
    name = "openclaw"

    @staticmethod
    def recognises(record: Fields) -> bool:
        if record.get("type") == "session":
            return "version" in record or "cwd" in record
        return record.get("type") == "message" and "role" in mapping(record.get("message"))

    @staticmethod
    def session(record: Fields) -> str | None:
        return word(record.get("id")) if record.get("type") == "session" else None

    def events(self, record: Fields, line: int | None) -> Iterable[Event]:
        kind = keyword(record.get("type"))
        time = moment(record.get("timestamp"))
        if kind == "message":
            return _message(mapping(record.get("message")), line, time, self.notes)
        if not kind and "role" in record:
            return _message(record, line, None, self.notes)
        place = Place(line, time)
        if kind in ("compaction", "branch_summary"):
            return [place.compaction(record.get("summary"))]
        if kind == "custom_message":
            return said("runtime", record.get("content"), place)
        if kind == "custom":
            return _custom(record, place)
        if kind not in _BOOKKEEPING:
            self.notes.skip(kind)
        return [place.skipped()] if "message" in record else ()


def is_openclaw_message(message: Fields) -> bool:
    return message.get("role") == "toolResult" or "stopReason" in message or "__openclaw" in message


def from_messages(messages: list[Fields], session: str | None) -> Stream:
    notes = Notes()

    def events() -> Iterator[Event]:
        if (integer(mapping(messages[0].get("__openclaw")).get("seq")) or 1) > 1:
            yield Place().unrecorded("The session's earlier messages were not fetched.")
        for message in messages:
            yield from _message(message, None, None, notes)

    return Stream(OpenClaw.name, events(), session, notes)


def _custom(record: Fields, place: Place) -> Iterable[Event]:
    data = mapping(record.get("data"))
    if record.get("customType") == "auditor:shown":
        return said("runtime", data.get("text"), place)
    if record.get("customType") == "openclaw:prompt-error":
        return said("runtime", f"The prompt failed: {as_text(data.get('error'))}", place)
    return ()


def _message(message: Fields, line: int | None, time: str | None, notes: Notes) -> Iterable[Event]:
    place = Place(line, time or moment(message.get("timestamp")), word(message.get("model")))
    content = message.get("content")
    match role := keyword(message.get("role")):
        case "toolresult":
            return _result(message, place)
        case "assistant" if place.model not in _RUNTIME_MODELS:
            stop = message.get("stopReason")
            error = as_text(message.get("errorMessage") or stop) if stop in ("error", "aborted") else None
            return ended(list(reply(content, place)), place, error=error, cut=stop == "length")
        case "user":
            return _user(content, place)
        case "system":
            return said("system", content, place)
        case "assistant" | "custom":
            return said("runtime", content, place)
        case "bashexecution":
            return said("runtime", f"$ {as_text(message.get('command'))}\n{as_text(message.get('output'))}", place)
        case "compactionsummary" | "branchsummary":
            return [place.compaction(message.get("summary"))]
    notes.skip(role)
    return [place.skipped()]


def _user(content: object, place: Place) -> Iterator[Event]:
    """The runtime speaks in the user's name, and puts notices of finished jobs before the user's words."""
    text = text_of(content)
    if notices := _SYSTEM_LINES.match(text):
        yield place.message("runtime", notices[0].rstrip())
        text = text[notices.end() :]
    from_child = _CHILD_REPORT.match(text)
    role: Role = "runtime" if from_child or _RUNTIME_PROMPT.match(text) else "user"
    yield from said(role, text, place)
    yield from media_gaps(content, place)
    if from_child:
        yield place.subagent()


def _result(message: Fields, place: Place) -> Iterator[Event]:
    content = message.get("content")
    text, name, details = text_of(content), word(message.get("toolName")), mapping(message.get("details"))
    status = word(details.get("status"))
    code = integer(details.get("exitCode"))
    if code is None and name in _SHELLS and status != "running":
        code = stated_exit_code(as_text(details.get("error")) or text)
    completeness: Completeness | None = None
    if status == "running" and name in _SHELLS:
        completeness = "running"
    elif details.get("truncated") is True or mapping(details.get("truncation")).get("truncated") is True:
        completeness = "cut"
    flagged = message.get("isError") is True or status in _FAILED
    call_id = message.get("toolCallId")
    yield result(call_id, text, place, name=name, exit_code=code, flagged=flagged, completeness=completeness)
    yield from media_gaps(content, place)
    if name in _DELEGATING and not flagged:
        yield place.subagent()
