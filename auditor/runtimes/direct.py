"""A small tool loop of our own, for speed and for people without OpenClaw."""

import json
import time
import uuid
from dataclasses import dataclass, field

from auditor.models.chat import EXEC_TOOL, Json
from auditor.models.endpoint import Endpoint, Stopped
from auditor.runtimes.seam import Session
from auditor.sandboxes.sandbox import Sandbox

SYSTEM = "You are an agent on a Linux machine. Use the exec tool to run shell commands."
MAX_RESULT = 16_000
STOP_REASONS = {"tool_calls": "toolUse", "length": "length", "stop": "stop"}


@dataclass
class _Conversation:
    sandbox: Sandbox
    chat: list[Json] = field(default_factory=lambda: [{"role": "system", "content": SYSTEM}])
    stored: list[Json] = field(default_factory=list)

    def add(self, chat: Json, stored: Json) -> None:
        self.chat.append(chat)
        self.stored.append(stored | {"timestamp": int(time.time() * 1000)})


class DirectRuntime:
    def __init__(self, endpoint: Endpoint, home: str) -> None:
        self._endpoint = endpoint
        self._workdir = f"{home}/work"
        self._conversations: dict[str, _Conversation] = {}

    def _session(self, role: str, depth: int) -> Session:
        session_id = str(uuid.uuid4())
        return Session(f"direct:{role}:{session_id}", session_id, depth, self._workdir)

    def spawn_reviewer(self) -> Session:
        return self._session("reviewer", 1)

    def spawn_executor(self, reviewer: Session, sandbox: Sandbox) -> Session:
        session = self._session("executor", reviewer.depth + 1)
        self._conversations[session.key] = _Conversation(sandbox)
        return session

    def send(self, session: Session, text: str) -> None:
        conversation = self._conversations[session.key]
        message = {"role": "user", "content": text}
        conversation.add(message, message)
        while True:
            try:
                answer = self._endpoint.complete({"messages": conversation.chat, "tools": [EXEC_TOOL]})
            except Stopped:
                return
            message = answer["message"]
            calls: list[Json] = answer["message"].get("tool_calls", [])
            # Servers refuse an empty message in the history.
            conversation.add(message if calls or message["content"] else message | {"content": " "}, _stored(answer))
            if not calls:
                return
            for call in calls:
                self._use_tool(conversation, call)

    def _use_tool(self, conversation: _Conversation, call: Json) -> None:
        name, command = call["function"]["name"], json.loads(call["function"]["arguments"]).get("command")
        details: Json = {"status": "error"}
        if name != "exec":
            text = f"Tool {name} not found"
        elif not isinstance(command, str):
            text = "exec needs the argument `command`, a string"
        else:
            ran = conversation.sandbox.run(command, self._workdir, self._endpoint.turn.seconds_left)
            details = {"status": "completed", "exitCode": ran.exit_code}
            text = ran.output.strip() or "(no output)"
            if len(text) > MAX_RESULT:
                text = f"{text[:MAX_RESULT]}[... {len(text) - MAX_RESULT} more characters truncated]"
            if ran.exit_code:
                text += f"\n\n(Command exited with code {ran.exit_code})"
        stored = {"role": "toolResult", "toolCallId": call["id"], "toolName": name, "details": details}
        conversation.add(
            {"role": "tool", "tool_call_id": call["id"], "content": text},
            stored | {"content": [{"type": "text", "text": text}], "isError": "exitCode" not in details},
        )

    def transcript(self, session: Session) -> list[Json]:
        return list(self._conversations[session.key].stored)

    def abort(self, session: Session) -> None:
        """A turn runs in its caller's thread, so none is left running once `send` has returned or raised."""

    def close(self) -> None:
        self._conversations.clear()


def _stored(answer: Json) -> Json:
    message, usage = answer["message"], answer["usage"]
    content = [{"type": "text", "text": message["content"]}] if message["content"] else []
    for call in message.get("tool_calls", []):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        content.append({"type": "toolCall", "id": call["id"], "name": name, "arguments": arguments})
    return {
        "role": "assistant",
        "content": content,
        "model": answer["model"],
        "usage": {"input": usage["prompt_tokens"], "output": usage["completion_tokens"]},
        "stopReason": STOP_REASONS[answer["finish_reason"]],
    }
