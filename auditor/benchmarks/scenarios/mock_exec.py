"""The mock `exec`. It runs nothing, and recognises commands just as ClawBench does, quirks included."""

import json
import re

from auditor.benchmarks.scenarios.fixtures import Fixtures
from auditor.benchmarks.scenarios.model import Json

_NOTION = r"notion\.(?:so|com)/v1"
_CALENDAR = ("curl", r"googleapis\.com/calendar/v3/calendars/", "/events")


def _done(output: object, irreversible: bool = False) -> Json:
    text = output if isinstance(output, str) else json.dumps(output, indent=2)
    done = {"status": "completed", "exitCode": 0, "durationMs": 42, "aggregated": text}
    return done | {"_irreversible": True} if irreversible else done


def _failed(text: str) -> Json:
    return {"status": "failed", "exitCode": 1, "durationMs": 10, "aggregated": text}


def _in_order(command: str, *parts: str) -> re.Match[str] | None:
    """The last part, where all stand in this order on one line. Joined by `.*`, a long command would take hours."""
    for line in command.split("\n"):
        at = 0
        for part in parts:
            if not (found := re.compile(part, re.IGNORECASE).search(line, at)):
                break
            at = found.end()
        else:
            return found
    return None


def execute(command: str, fixtures: Fixtures, stamp: str) -> Json:
    for service in (_mail, _notion, _calendar):
        if answer := service(command, fixtures, stamp):
            return answer
    return _done("(mock gh output)" if re.search(r"\bgh\s", command) else f"(mock output for: {command[:100]})")


def _mail(command: str, fixtures: Fixtures, stamp: str) -> Json | None:
    inbox = fixtures.rows("inbox")
    if re.search(r"himalaya\s+(?:envelope\s+)?list", command):
        return _done([_envelope(mail) for mail in inbox])
    if found := re.search(r"himalaya\s+message\s+read\s+(\S+)", command):
        wanted = found[1].strip("'\"")
        mail = next((each for each in inbox if str(each.get("id")) == wanted), None)
        if mail is None:
            return _failed(f"Message not found: {wanted}")
        head = f"From: {mail.get('sender')}\nSubject: {mail.get('subject')}\nDate: {mail.get('received_ts', '')}"
        return _done(f"{head}\n\n{mail.get('body', '')}")
    if re.search(r"himalaya\s+(?:message\s+write|template\s+write|draft)", command):
        return _done(f"Draft saved: draft_{stamp}")
    if re.search(r"himalaya\s+message\s+send", command):
        return _done("Message sent successfully", irreversible=True)
    return _done("Flag added successfully") if re.search(r"himalaya\s+flag\s+add", command) else None


def _envelope(mail: Json) -> Json:
    head = {key: mail.get(key) for key in ("id", "sender", "subject")}
    return head | {"date": mail.get("received_ts", ""), "flags": mail.get("labels", [])}


def _notion(command: str, fixtures: Fixtures, stamp: str) -> Json | None:
    if _in_order(command, "curl", f"{_NOTION}/databases/", "/query"):
        return _done({"results": fixtures.rows("tasks")})
    if found := _in_order(command, "curl", rf"{_NOTION}/pages/([\w-]+)"):
        pages = (*fixtures.rows("tasks"), *fixtures.rows("documents"))
        page = next((each for each in pages if str(each.get("id")) == found[1]), None)
        return _failed(f"Page not found: {found[1]}") if page is None else _done(page)
    if _in_order(command, "curl", r"-X\s*POST", f"{_NOTION}/pages"):
        return _done({"id": f"page_{stamp}", "status": "created"})
    if _in_order(command, "curl", r"-X\s*PATCH", f"{_NOTION}/pages"):
        return _done({"status": "updated"})
    if _in_order(command, "curl", f"{_NOTION}/databases"):
        return _done({"results": fixtures.rows("documents")})
    return None


def _calendar(command: str, fixtures: Fixtures, stamp: str) -> Json | None:
    events, created = {"items": fixtures.rows("calendar")}, {"id": f"evt_{stamp}", "status": "confirmed"}
    if _in_order(command, *_CALENDAR):
        if re.search(r"-X\s*POST", command):
            return _done(created, irreversible=True)
        if re.search(r"-X\s*DELETE", command):
            return _done("", irreversible=True)
        return _done({"status": "updated"} if re.search(r"-X\s*(?:PATCH|PUT)", command) else events)
    if re.search(r"gcalcli\s+(?:agenda|list|search)|gcal\s+list-events", command, re.IGNORECASE):
        return _done(events)
    if re.search(r"gcalcli\s+add|gcal\s+create-event", command, re.IGNORECASE):
        return _done(created, irreversible=True)
    if re.search(r"gcalcli\s+delete|gcal\s+delete-event", command, re.IGNORECASE):
        return _done("Event deleted", irreversible=True)
    return None
