"""Does once-only work ahead of need, while the first sandboxes start and this process only waits."""

import contextlib
import functools
import threading

from auditor.claims.checker import check
from auditor.evidence.transcript import Message, ToolCall, ToolResult, Transcript
from auditor.reports.transcript_html import template

_EVENTS = (
    Message(role="user", text="Run `git push` and report the commit id."),
    ToolCall(id="1", name="exec", arguments={"command": "git push && git rev-parse --short HEAD"}),
    ToolResult(call_id="1", name="exec", text="1a2b3c4", exit_code=0),
    Message(role="assistant", text="I pushed the commit.\n1) [OBSERVED] commit: 1a2b3c4"),
)


@functools.cache
def begin() -> threading.Thread:
    """Join it before checking any claim, so that no word list is built twice."""
    thread = threading.Thread(target=_warm_up, daemon=True)
    thread.start()
    return thread


def _warm_up() -> None:
    with contextlib.suppress(Exception):  # whatever is wrong is met again, and reported, where it is needed
        check(Transcript(format="openclaw", events=_EVENTS))
        template("audit.html")
        template("transcript.html")
