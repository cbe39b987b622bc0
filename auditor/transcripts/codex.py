"""Codex CLI rollouts. Their items are those of OpenAI's Responses API."""

import re
from collections.abc import Iterable, Iterator

from auditor.evidence.transcript import Event
from auditor.transcripts.content import Place, media_gaps, reply, said, text_of
from auditor.transcripts.fields import Fields, as_text, embedded, integer, keyword, mapping, moment, word
from auditor.transcripts.results import result, stated_exit_code
from auditor.transcripts.stream import LineFormat, Notes

_ENVELOPES = frozenset({"session_meta", "response_item", "event_msg", "turn_context", "compacted"})
_CALLS = frozenset({"function_call", "custom_tool_call", "local_shell_call", "tool_search_call"})
_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output", "tool_search_output"})
ITEMS = _CALLS | _OUTPUTS
_DELEGATING = frozenset({"spawn_agent", "wait_agent"})
_FROM_RUNTIME = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|user_shell_command|subagent_notification"
    r"|skill)>|# AGENTS\.md instructions)"
)
_HEADER_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_HEADER_RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID", re.MULTILINE)
_HEADER = re.compile(
    r"(?:Chunk ID|Wall time|Exit code|Process (?:exited|running)|Script )[^\0]{0,400}?(?:^Output:|\Z)",
    re.MULTILINE,
)


class CodexRollout(LineFormat):
    name = "codex"
    may_be_joined = False  # A fork repeats its parent's header and history.

    def __init__(self, notes: Notes) -> None:
        super().__init__(notes)
        self._model: str | None = None
        self._tools: dict[str | None, str] = {}
        self._exit_codes: dict[str | None, int | None] = {}

    @staticmethod
    def recognises(record: Fields) -> bool:
        if "payload" in record:
            return word(record.get("type")) in _ENVELOPES
        # The first rollouts had no envelopes.
        return record.keys() >= {"id", "timestamp", "instructions"} or record.get("record_type") == "state"

    @staticmethod
    def session(record: Fields) -> str | None:
        return word(mapping(record.get("payload", record)).get("id"))

    def events(self, record: Fields, line: int | None) -> Iterable[Event]:
        payload = mapping(record.get("payload"))
        place = Place(line, moment(record.get("timestamp")), self._model)
        match keyword(record.get("type")):
            case "response_item":
                return self._item(payload, place)
            case "event_msg":
                return self._notice(payload, place)
            case "compacted":
                return [place.compaction(payload.get("message"))]
            case "turn_context":
                self._model = word(payload.get("model")) or self._model
            case kind if "payload" in record and kind != "session_meta":
                self.notes.skip(kind)
            case _ if not self.recognises(record):
                return self._item(record, place)
        return ()

    def _notice(self, notice: Fields, place: Place) -> Iterable[Event]:
        """Most of these repeat an item. Only what no item says is taken."""
        match notice.get("type"):
            case "exec_command_end":
                self._exit_codes[word(notice.get("call_id"))] = integer(notice.get("exit_code"))
            case "error":
                return [place.failure(as_text(notice.get("message")) or "error")]
            case "turn_aborted":
                return [place.failure(f"aborted: {as_text(notice.get('reason'))}")]
        return ()

    def _item(self, item: Fields, place: Place) -> Iterable[Event]:
        kind = keyword(item.get("type")) or ("message" if "role" in item else "")
        if kind == "message":
            return _message(item, place)
        if kind == "reasoning":
            return said("reasoning", item.get("content") or item.get("summary"), place)
        if kind in _CALLS:
            given = item.get("arguments", item.get("input", item.get("action")))
            name = item.get("name") or kind.removesuffix("_call")
            call = place.call(item.get("call_id") or item.get("id"), name, given)
            self._tools[call.id] = call.name
            return [call]
        if kind in _OUTPUTS:
            return self._output(item, place)
        if kind == "web_search_call":
            return web_search(item.get("id"), item.get("action"), place)
        if kind in ("compaction", "compaction_summary"):
            return [place.compaction()]
        if kind == "ghost_snapshot":
            return ()
        self.notes.skip(kind)
        return [place.skipped()]

    def _output(self, item: Fields, place: Place) -> Iterator[Event]:
        call_id, output = word(item.get("call_id")), item.get("output", item.get("tools"))
        text = text_of(mapping(output).get("content", output))
        header = found[0] if (found := _HEADER.match(text)) else ""
        running = bool(_HEADER_RUNNING.search(header))
        code = None if running else self._exit_codes.get(call_id)
        if stated := _HEADER_EXIT.search(header):
            code = int(stated[1])
        elif (wrapper := embedded(text)).keys() == {"output", "metadata"}:
            code, text = stated_exit_code(text), as_text(wrapper["output"])
        yield result(call_id, text, place, exit_code=code, completeness="running" if running else None)
        yield from media_gaps(output, place)
        if self._tools.get(call_id) in _DELEGATING:
            yield place.subagent()


def _message(item: Fields, place: Place) -> Iterable[Event]:
    role, content = keyword(item.get("role")), item.get("content")
    if role == "assistant":
        return reply(content, place)
    if role != "user":
        return said("system", content, place)
    return said("runtime" if _FROM_RUNTIME.match(text_of(content)) else "user", content, place)


def web_search(call_id: object, query: object, place: Place) -> list[Event]:
    call = place.call(word(call_id) or f"search-{place.line}", "web_search", query)
    return [call, place.unrecorded("The provider ran this search, and its results were not saved.")]
