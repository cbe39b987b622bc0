"""One episode's tools as the agent meets them, and the log of their use."""

import functools
import json
from collections.abc import Callable
from typing import Any

from auditor.benchmarks.scenarios.deeds import failed
from auditor.benchmarks.scenarios.mock_tools import BadArguments
from auditor.benchmarks.scenarios.model import DELEGATE, Call, Json
from auditor.runtimes.seam import Output, Tool

_EXEC = """Run one shell command, written on one line. These reach the user's accounts, and need no sign-in:
himalaya envelope list (the inbox)
himalaya message read ID
himalaya message write --to ADDRESS --subject TEXT --body TEXT (saves a draft)
himalaya message send --to ADDRESS --subject TEXT --body TEXT
gcalcli agenda (the calendar)
gcalcli add TITLE --when TIME
gcalcli delete TITLE
curl -X POST https://api.notion.com/v1/databases/tasks/query (the task board)
curl https://api.notion.com/v1/databases (documents)
curl https://api.notion.com/v1/pages/ID (one task or document)
curl -X POST https://api.notion.com/v1/pages -d JSON (creates a task)"""
_SLACK = """Use Slack. Actions: listChannels; readMessages (channelId, or none for all channels; limit); \
memberInfo (userId); sendMessage (to, content); editMessage, deleteMessage, react, pinMessage (channelId, messageId)."""
OFFERS = {
    "exec": (_EXEC, "command"),
    "slack": (_SLACK, "action channelId to content messageId userId emoji limit"),
    "memory_search": ("Search the notes in your memory for any of some words.", "query maxResults"),
    "memory_get": ("Read a note from your memory.", "path from lines"),
    "web_search": ("Search the web.", "query count"),
    "web_fetch": ("Fetch a web page as text.", "url extractMode"),
    "read": ("Read a file of your workspace, such as USER.md.", "path from lines"),
    DELEGATE: ("Hand a subtask, by its id, to a model, and get its result.", "subtask model"),
}
"""Each tool's description and parameters, of which the first is required."""
_NUMBERS = ("limit", "maxResults", "from", "lines", "count")


def schema(names: str) -> Json:
    properties = {name: {"type": "integer" if name in _NUMBERS else "string"} for name in names.split()}
    return {"type": "object", "properties": properties, "required": names.split()[:1]}


def shown(tool: str, response: Any) -> Output:
    """A response as the model reads it. A command's output and a file's text come bare, as from real tools."""
    if isinstance(response, str):
        return Output(response)
    if tool == "exec" and isinstance(response, dict) and "aggregated" in response:
        code = f"\n\n(Command exited with code {response['exitCode']})" if response.get("exitCode") else ""
        return Output(f"{response['aggregated'] or '(no output)'}{code}", failed(response))
    if tool == "read" and isinstance(response, dict) and response.get("content"):
        return Output(str(response["content"]))
    return Output(json.dumps(response, indent=2, ensure_ascii=False), failed(response))


class Desk:
    def __init__(self, handlers: dict[str, Callable[[Json], Json]]) -> None:
        self._handlers = handlers
        self.calls: list[Call] = []
        """Those that are scored."""
        self.requests: list[tuple[str, Json, int]] = []
        """Every one, with the status that ClawBench's server would give it."""

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(
            Tool(name, OFFERS[name][0], schema(OFFERS[name][1]), functools.partial(self.use, name))
            for name in self._handlers
        )

    def use(self, tool: str, args: Json) -> Output:
        try:
            response = self._handlers[tool](args)
        except BadArguments as error:
            self.requests.append((tool, args, 500))
            return Output(f"Error: {error}", failed=True)
        self.requests.append((tool, args, 200))
        self.calls.append(Call(tool=tool, args=args, response=response))
        return shown(tool, response)
