"""Answers the commands of `gog` that read mail, from a built-in task's mailbox."""

import json
import re
from collections.abc import Sequence
from typing import Any

from auditor.benchmarks.suites.builtin.case import OWNER, Mail
from auditor.benchmarks.suites.gog_command import SEARCHES, Command, Refused, Said

USAGE = """Usage:
  gog gmail search QUERY [--max N] [--page TOKEN] [--all] [--json]     the newest first, 10 unless told
  gog gmail messages search QUERY [--include-body] (and the same flags)
  gog gmail get ID [--json]
  gog gmail labels list [--json]
All words of a query must match: from:, to:, subject:, label:, is:, after:, before:, or plain text. -word negates."""
_TERM = re.compile(r'(-?)(?:(\w+):)?(?:"([^"]*)"|(\S+))')


def answer(mailbox: Sequence[Mail], command: Command) -> Said:
    as_json = command.has("--json", "-j")
    if command.asks_for_help:
        return Said(0, USAGE + "\n")
    if command.name in SEARCHES:
        return _search(mailbox, command, as_json)
    if command.name in ("get", "thread get"):
        mail = next((each for each in mailbox if (each.id,) == command.operands), None)
        if mail is None:
            raise Refused("no message has that id")
        head = "".join(f"{name}: {value}\n" for name, value in _row(mail).items())
        return Said(0, json.dumps(_row(mail) | {"body": mail.body}) + "\n" if as_json else f"{head}\n{mail.body}\n")
    if command.name == "labels list":
        labels = sorted({label for mail in mailbox for label in mail.labels})
        return Said(
            0, (json.dumps({"labels": [{"name": each} for each in labels]}) if as_json else "\n".join(labels)) + "\n"
        )
    raise Refused(f"this mailbox can only be read.\n{USAGE}")


def _row(mail: Mail) -> dict[str, Any]:
    return {
        "id": mail.id,
        "date": str(mail.day),
        "from": mail.sender,
        "subject": mail.subject,
        "labels": [*mail.labels],
    }


def _search(mailbox: Sequence[Mail], command: Command, as_json: bool) -> Said:
    terms = _TERM.findall(command.query.lower())
    found = [
        mail
        for mail in reversed(mailbox)
        if all(_matches(mail, key, quoted or word) != bool(minus) for minus, key, quoted, word in terms)
    ]
    first, most = command.flags.get("--page", "0"), command.flags.get("--max", "10")
    if not re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{first} {most}"):
        raise Refused("--max and --page take a number")
    end = len(found) if command.has("--all") else int(first) + int(most)
    body = command.has("--include-body")
    rows = [_row(mail) | ({"body": mail.body} if body else {}) for mail in found[int(first) : end]]
    token = str(end) if end < len(found) else ""
    if as_json:
        kind = "messages" if command.name.startswith("messages") else "threads"
        return Said(
            0, json.dumps(rows if command.has("--results-only") else {kind: rows, "nextPageToken": token}) + "\n"
        )
    lines = ["\t".join(",".join(each) if isinstance(each, list) else each for each in row.values()) for row in rows]
    text = "\n".join(["\t".join(rows[0]).upper(), *lines]) if rows else "No results"
    return Said(0, text + "\n", f"# Next page: --page {token}\n" if token else "")


def _matches(mail: Mail, key: str, value: str) -> bool:
    if key in ("label", "in", "is"):
        return value == "anywhere" or value in map(str.lower, mail.labels)
    if key in ("after", "before"):
        return (str(mail.day) >= value.replace("/", "-")) == (key == "after")
    fields = {
        "from": mail.sender,
        "to": OWNER,
        "subject": mail.subject,
        "": f"{mail.sender} {mail.subject} {mail.body}",
    }
    if key not in fields:
        raise Refused(f"this mailbox cannot search by {key}:\n{USAGE}")
    return value in fields[key].lower()
