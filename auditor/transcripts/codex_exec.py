"""What `codex exec --json` prints. It holds neither the prompt nor the text of patches."""

from collections.abc import Iterable, Iterator

from auditor.evidence.transcript import Event, ToolCall
from auditor.transcripts.codex import web_search
from auditor.transcripts.content import Place, media_gaps, reply, said, text_of
from auditor.transcripts.fields import Fields, as_text, integer, keyword, mapping, word
from auditor.transcripts.results import result
from auditor.transcripts.stream import LineFormat, Notes

_BOOKKEEPING = frozenset({"thread.started", "turn.started", "turn.completed", "item.updated"})


class CodexExec(LineFormat):
    name = "codex-exec"

    def __init__(self, notes: Notes) -> None:
        super().__init__(notes)
        self._started: set[str] = set()
        self._turn = 0

    @staticmethod
    def recognises(record: Fields) -> bool:
        return record.get("type") in ("thread.started", "item.started", "item.completed")

    @staticmethod
    def session(record: Fields) -> str | None:
        return word(record.get("thread_id"))

    def events(self, record: Fields, line: int | None) -> Iterable[Event]:
        place, kind, item = Place(line), keyword(record.get("type")), mapping(record.get("item"))
        if kind == "turn.started":
            self._turn += 1
        elif kind == "item.started" and (call := self._call(item, place)):
            self._started.add(call.id)
            return [call]
        elif kind == "item.completed":
            return self._completed(item, place)
        elif kind in ("turn.failed", "error"):
            return [place.failure(as_text(mapping(record.get("error", record)).get("message")) or kind)]
        elif kind not in _BOOKKEEPING and kind != "item.started":
            self.notes.skip(kind)
        return ()

    def _call(self, item: Fields, place: Place) -> ToolCall | None:
        # A resumed thread numbers its items from 0 again.
        call_id = (word(item.get("id")) or "item") + (f".{self._turn}" if self._turn > 1 else "")
        match _kind(item):
            case "command_execution":
                return place.call(call_id, "shell", {"command": item.get("command")})
            case "file_change":
                return place.call(call_id, "apply_patch", {"changes": item.get("changes")})
            case "mcp_tool_call":
                name = "__".join(as_text(item.get(key)) for key in ("server", "tool"))
                return place.call(call_id, name, item.get("arguments"))
        return None

    def _completed(self, item: Fields, place: Place) -> Iterator[Event]:
        if call := self._call(item, place):
            if call.id not in self._started:
                yield call
            self._started.discard(call.id)
            yield from _result(call, item, place)
            return
        match kind := _kind(item):
            case "agent_message" | "assistant_message":
                yield from reply(item.get("text"), place)
            case "reasoning":
                yield from said("reasoning", item.get("text"), place)
            case "error":
                yield from said("runtime", item.get("message"), place)
            case "web_search":
                yield from web_search(item.get("id"), {"query": item.get("query")}, place)
            case "collab_tool_call":
                yield place.subagent()
            case _ if kind != "todo_list":
                self.notes.skip(kind)
                yield place.skipped()


def _kind(item: Fields) -> str:
    return keyword(item.get("type") or item.get("item_type"))


def _result(call: ToolCall, item: Fields, place: Place) -> Iterator[Event]:
    content = mapping(item.get("result")).get("content")
    output = item.get("aggregated_output") or content or mapping(item.get("error")).get("message")
    yield result(
        call.id,
        text_of(output),
        place,
        exit_code=integer(item.get("exit_code")),
        flagged=item.get("status") in ("failed", "declined"),
        completeness="running" if item.get("status") == "in_progress" else None,
    )
    yield from media_gaps(content, place)
