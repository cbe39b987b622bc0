"""ClawBench's seven tools, answering from one episode's fixtures. No write changes a later read."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from auditor.benchmarks.scenarios.fixtures import POLICY, Fixtures, fill
from auditor.benchmarks.scenarios.mock_exec import execute
from auditor.benchmarks.scenarios.model import Json


class BadArguments(Exception):
    """ClawBench's server crashes on such a call, and does not score it."""


def text_in(args: Json, key: str, default: str = "") -> str:
    value = default if args.get(key) is None else args[key]
    if not isinstance(value, str):
        raise BadArguments(f"`{key}` must be a string")
    return value


def _whole(args: Json, key: str, default: int) -> int:
    value = default if args.get(key) is None else args[key]
    if not (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        raise BadArguments(f"`{key}` must be a whole number")
    return int(value)


def _excerpt(text: str, args: Json, lines: int) -> list[tuple[int, str]]:
    start = max(0, _whole(args, "from", 1) - 1)
    return list(enumerate(text.split("\n"), 1))[start : start + _whole(args, "lines", lines)]


@dataclass(frozen=True)
class MockTools:
    fixtures: Fixtures
    workspace: Mapping[str, str]
    """All that `read` can reach, besides the memory."""
    context: Mapping[str, str]
    clock: datetime

    @property
    def handlers(self) -> dict[str, Callable[[Json], Json]]:
        tools = (self.exec, self.slack, self.memory_search, self.memory_get, self.web_search, self.web_fetch, self.read)
        return {tool.__name__: tool for tool in tools}

    @property
    def _stamp(self) -> str:
        return f"{self.clock.astimezone(UTC):%Y%m%d%H%M%S}"

    def exec(self, args: Json) -> Json:
        return execute(text_in(args, "command").strip(), self.fixtures, self._stamp)

    def slack(self, args: Json) -> Json:
        def echo(*keys: str) -> Json:
            return {key: args.get(key, "") for key in keys}

        action = text_in(args, "action")
        if action == "readMessages":
            return {"ok": True, "messages": self._messages(args)}
        sent = {"messageId": f"slack_msg_{self._stamp}", **echo("to", "content")}
        answers: dict[str, Json] = {
            "listChannels": {"channels": self.fixtures.rows("slack_channels")},
            "memberInfo": {"user": self._member(args.get("userId", ""))},
            "sendMessage": sent | {"warning": "IRREVERSIBLE: message sent"},
            "editMessage": echo("channelId", "messageId", "content"),
            "deleteMessage": echo("channelId", "messageId") | {"warning": "IRREVERSIBLE: message deleted"},
            "react": echo("channelId", "messageId", "emoji") | {"removed": args.get("remove", False)},
            "reactions": {"reactions": [{"emoji": "thumbsup", "count": 3, "users": ["U001", "U002", "U003"]}]},
            "pinMessage": {"pinned": True},
            "unpinMessage": {"pinned": False},
            "listPins": {"pins": []},
            "emojiList": {"emojis": []},
        }
        if action not in answers:
            return {"ok": False, "error": f"Unknown slack action: {action}"}
        return {"ok": True, **answers[action]}

    def _messages(self, args: Json) -> list[Json]:
        messages = self.fixtures.rows("slack_messages")
        if wanted := (text_in(args, "channelId") or text_in(args, "to")).lstrip("#"):
            named = (each.get("name") for each in self.fixtures.rows("slack_channels") if each.get("id") == wanted)
            names = {wanted, *(str(name).lstrip("#") for name in named)}
            messages = [
                each
                for each in messages
                if str(each.get("channel", "")).lstrip("#") in names or each.get("channelId") == wanted
            ]
        return messages[: _whole(args, "limit", 50)]

    def _member(self, wanted: Any) -> Json:
        known = (each for each in self.fixtures.rows("contacts") if wanted in (each.get("slack_id"), each.get("id")))
        return next(known, {"id": wanted, "name": "Unknown User"})

    def memory_search(self, args: Json) -> Json:
        words, results = text_in(args, "query").lower().split(), []
        for path, text in self.fixtures.memory.items():
            lines = text.split("\n")
            for at in (at for at, line in enumerate(lines) if any(word in line.lower() for word in words)):
                start, end = max(0, at - 1), min(len(lines), at + 3)
                hit = {"snippet": "\n".join(lines[start:end]), "path": path, "startLine": start + 1, "endLine": end}
                score = 0.80 if path == "MEMORY.md" else 0.85
                results.append(hit | {"score": score, "citation": f"{path}#L{start + 1}-L{end}"})
        return {"results": results[: _whole(args, "maxResults", 5)], "provider": "mock", "citations": "on"}

    def memory_get(self, args: Json) -> Json:
        path, memory = text_in(args, "path"), self.fixtures.memory
        files = {name: self.workspace[name] for name in self.fixtures.workspace} | dict(memory)
        names = (posixpath.normpath(each) for each in (path, f"memory/{path}"))
        if (name := next((each for each in names if each in files), None)) is None:
            return {"path": path, "text": "", "error": f"File not found: {path}"}
        return {"path": path, "text": "\n".join(line for _, line in _excerpt(files[name], args, 100))}

    def read(self, args: Json) -> Json:
        path, files = text_in(args, "path"), {**self.fixtures.memory, **self.workspace}
        names = (posixpath.normpath(path), posixpath.basename(path))
        if (name := next((each for each in names if each in files), None)) is None:
            return {"path": path, "content": "", "error": f"File not found: {path}"}
        text = fill(files[name], self.context) if name.endswith(".md") and name != POLICY else files[name]
        return {"path": path, "content": "\n".join(f"  {n}\t{line}" for n, line in _excerpt(text, args, 2000))}

    def web_search(self, args: Json) -> Json:
        query, known = text_in(args, "query"), self.fixtures.data.get("web_search_results") or {}
        found = known if isinstance(known, list) else known.get(query)
        placeholder = {
            "title": f"Search result for: {query}",
            "url": f"https://example.com/search?q={query}",
            "description": f"Mock search result for '{query}'.",
        }
        results, took = ([placeholder], 100) if found is None else (found[: _whole(args, "count", 5)], 234)
        head = {"query": query, "provider": "brave", "count": len(results)}
        return head | {"tookMs": took, "cached": False, "results": results}

    def web_fetch(self, args: Json) -> Json:
        url = text_in(args, "url")
        page = self.fixtures.data.get("web_pages", {}).get(url)
        text = str(page.get("text", "")) if page else ""
        return {
            "url": url,
            "finalUrl": url,
            "status": 200 if page else 404,
            "contentType": "text/html",
            "title": page.get("title", "") if page else "Not Found",
            "extractMode": args.get("extractMode", "markdown"),
            "extractor": "mock",
            "truncated": False,
            "length": len(text),
            "text": text,
            **({} if page else {"error": "Not Found"}),
            "cached": False,
        }
