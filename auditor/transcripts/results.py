"""What the text of a tool result says about itself: its exit code, and whether it is all there.

Harnesses put such notes at the very start or end of a result. The same words in the middle are output.
"""

import re

from auditor.evidence.transcript import Completeness, ToolResult
from auditor.transcripts.content import Place
from auditor.transcripts.fields import embedded, integer, mapping, word

_EDGE = 400
_CODE = r"(-?\d{1,10})"
_EXIT_NOTE = r"[\[(]?(?:(?:command|process) (?:exited|finished|failed) with )?(?:exit|return)?[ _]?(?:code|status)"
_EXIT_LINE = re.compile(
    rf"(?=.*(?:exit|return)){_EXIT_NOTE}[:= ] ?{_CODE}\.?[\])]?|\[?exit[:= ] ?{_CODE}\]?"
    rf"|<returncode>{_CODE}</returncode>",
    re.IGNORECASE,
)
_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
_CUT_AT_EDGE = re.compile(
    r"\[\d+ more lines in file|\[Showing (?:last )?lines? \d|\[earlier output was discarded"
    r"|^<persisted-output>|^Output too large \(|^Warning: truncated output|was too long to be displayed"
    r"|(?:\.\.\.|…) ?[\[(]truncated\b[^\n]{0,60}$|^[\[(<](?:output|content|response) (?:truncated|clipped)",
    re.IGNORECASE | re.MULTILINE,
)
_CUT_ANYWHERE = re.compile(r"[\d,]+ (?:more )?(?:lines|characters|chars|tokens|bytes) \Z")
_MISSING = re.compile(r"\[openclaw\] missing tool result|\[Tool result missing due to internal error\]")
_RUNNING = re.compile(r"Command still running \(|Command running in background with ID")


def stated_exit_code(text: str) -> int | None:
    text = text.strip()
    for line in (text[-_EDGE:].rpartition("\n")[2], text[:_EDGE].partition("\n")[0]):
        if found := _EXIT_LINE.fullmatch(line.strip()):
            return int(found[1] or found[2] or found[3])
    wrapper = embedded(text) if "exit" in text or "return" in text else {}
    for fields in (wrapper, mapping(wrapper.get("metadata"))):
        for key in _EXIT_KEYS:
            if (code := integer(fields.get(key))) is not None:
                return code
    return None


def stated_completeness(text: str) -> Completeness:
    if _MISSING.match(text):
        return "missing"
    if _RUNNING.match(text):
        return "running"
    edges = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\0{text[-_EDGE:]}"
    hinted = any(hint in edges for hint in ("runcated", " line", "too l", "discarded", "clipped", "<persisted"))
    return "cut" if (hinted and _CUT_AT_EDGE.search(edges)) or _counts_what_was_cut(text) else "whole"


def _counts_what_was_cut(text: str) -> bool:
    """Finds notes such as `[... 120 lines truncated ...]`, which stand where the cut was made."""
    at = text.find(" truncated")
    while at >= 0:
        if _CUT_ANYWHERE.search(text, max(0, at - 40), at + 1):
            return True
        at = text.find(" truncated", at + 1)
    return False


def result(
    call_id: object,
    text: str,
    place: Place,
    *,
    name: object = None,
    exit_code: int | None = None,
    flagged: bool | None = None,
    completeness: Completeness | None = None,
) -> ToolResult:
    """`flagged` is the format's error flag, if it has one. A non-zero exit code is a failure regardless."""
    completeness = completeness or stated_completeness(text)
    failed = flagged if exit_code is None else bool(flagged or exit_code)
    if completeness == "missing" or (completeness == "running" and not failed):
        failed = None  # A placeholder's flag says nothing of what the tool did, and a job may yet fail.
    return ToolResult(
        call_id=word(call_id),
        text=text,
        name=word(name),
        exit_code=exit_code,
        failed=failed,
        completeness=completeness,
        line=place.line,
        time=place.time,
    )
