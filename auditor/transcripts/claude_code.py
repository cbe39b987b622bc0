"""Claude Code: its session files, and what `claude -p --output-format stream-json` prints."""

import re
from collections.abc import Iterable, Iterator

from auditor.evidence.transcript import Completeness, Event, ToolCall
from auditor.transcripts.chat import split_results
from auditor.transcripts.content import Place, ended, media_gaps, reply, said, text_of
from auditor.transcripts.fields import Fields, as_text, integer, keyword, mapping, moment, word
from auditor.transcripts.results import result
from auditor.transcripts.stream import LineFormat, Notes

_BOOKKEEPING = frozenset(
    {
        "agent-color",
        "agent-name",
        "agent-setting",
        "ai-title",
        "custom-title",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "pr-link",
        "progress",
        "queue-operation",
        "rate_limit_event",
        "result",
        "stream_event",
        "summary",
        "tag",
        "worktree-state",
    }
)
_SESSION_KEYS = ("sessionId", "session_id")
_DELEGATING = frozenset({"Task", "Agent"})
_SHELLS = frozenset({"Bash", "PowerShell"})
_JOB_READERS = frozenset({"TaskOutput", "BashOutput"})
_SHOWN_IN_ATTACHMENTS = ("prompt", "content", "snippet", "stdout", "stderr", "files")
_FROM_RUNTIME = re.compile(
    r"\s*(?:<(?:system-reminder|task-notification|local-command-\w+|bash-std\w+)>|\[Request interrupted)"
)
_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_JOB_EXIT = re.compile(r"<exit_code>(-?\d{1,10})</exit_code>")


class ClaudeCode(LineFormat):
    name = "claude-code"
    may_be_joined = False  # A resumed session opens with its history, under the earlier id.

    def __init__(self, notes: Notes) -> None:
        super().__init__(notes)
        self._tools: dict[str | None, str] = {}

    @staticmethod
    def recognises(record: Fields) -> bool:
        return record.get("type") in ("user", "assistant") and "content" in mapping(record.get("message"))

    @staticmethod
    def session(record: Fields) -> str | None:
        return next((name for key in _SESSION_KEYS if (name := word(record.get(key)))), None)

    def events(self, record: Fields, line: int | None) -> Iterable[Event]:
        message = mapping(record.get("message"))
        place = Place(line, moment(record.get("timestamp")), word(message.get("model")))
        match kind := keyword(record.get("type")):
            case "assistant":
                return self._assistant(record, message, place)
            case "user":
                return self._user(record, message.get("content"), place)
            case "attachment":
                attachment = mapping(record.get("attachment"))
                texts = [text_of(attachment[key]) for key in _SHOWN_IN_ATTACHMENTS if attachment.get(key)]
                return said("runtime", "\n".join(texts), place)
            case "system" if record.get("subtype") in ("compact_boundary", "microcompact_boundary"):
                return [place.compaction()]
            case "system":
                return said("runtime", record.get("content"), place)
        if kind not in _BOOKKEEPING:
            self.notes.skip(kind)
        return [place.skipped()] if "role" in message else ()

    def _assistant(self, record: Fields, message: Fields, place: Place) -> Iterable[Event]:
        content = message.get("content")
        if record.get("isApiErrorMessage"):
            return [Place(place.line, place.time).failure(text_of(content) or "API error")]
        if place.model == "<synthetic>":
            return said("runtime", content, place)
        events = list(reply(content, place))
        self._tools.update((event.id, event.name) for event in events if isinstance(event, ToolCall))
        return ended(events, place, cut=message.get("stop_reason") == "max_tokens")

    def _user(self, record: Fields, content: object, place: Place) -> Iterator[Event]:
        if record.get("isCompactSummary"):
            yield place.compaction(text_of(content))
            return
        results, rest = split_results(content)
        details = mapping(record.get("toolUseResult") or record.get("tool_use_result"))
        for block in results:
            yield from self._result(block, details if len(results) == 1 else {}, place)
        from_runtime = record.get("isMeta") or _FROM_RUNTIME.match(text_of(rest))
        yield from said("runtime" if from_runtime else "user", rest, place)

    def _result(self, block: Fields, details: Fields, place: Place) -> Iterator[Event]:
        call_id, text = word(block.get("tool_use_id")), text_of(block.get("content"))
        name, flagged = self._tools.get(call_id), block.get("is_error") is True
        code, completeness = None, None
        if name in _JOB_READERS:
            code, completeness = _job_state(text)
        elif name in _SHELLS or name is None:
            code, completeness = _shell_state(text, flagged, details, name)
        yield result(call_id, text, place, name=name, exit_code=code, flagged=flagged, completeness=completeness)
        yield from media_gaps(block.get("content"), place)
        if name in _DELEGATING and not flagged:
            yield place.subagent()


def _job_state(text: str) -> tuple[int | None, Completeness | None]:
    header = text.partition("<output>")[0].partition("<stdout>")[0]
    found = _JOB_EXIT.search(header)
    return integer(found[1]) if found else None, "running" if "<status>running<" in header else None


def _shell_state(text: str, flagged: bool, details: Fields, name: str | None) -> tuple[int | None, Completeness | None]:
    if flagged:
        found = _EXIT.match(text)
        return integer(found[1]) if found else None, None
    if details.get("backgroundTaskId") or text.startswith("Command running in background"):
        return None, "running"
    if details.get("interrupted"):
        return None, "cut"
    # grep and diff exit with 1 and are not flagged; the interpretation is all that shows it.
    return None if name is None or as_text(details.get("returnCodeInterpretation")) else 0, None
