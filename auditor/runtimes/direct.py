"""A small tool loop of our own, for speed and for people without OpenClaw."""

import json
import time
import uuid
from dataclasses import dataclass, field

from auditor.evidence.calls import Role
from auditor.models.chat import EXEC_TOOL, Json
from auditor.models.endpoint import Stopped
from auditor.runtimes.seam import Brief, Session

SYSTEM = "You are an agent on a Linux machine. Use the exec tool to run shell commands."
SYSTEM_WITHOUT_SHELL = "You are an assistant."
MAX_RESULT = 16_000
STOP_REASONS = {"tool_calls": "toolUse", "length": "length", "stop": "stop"}


@dataclass
class _Conversation:
    brief: Brief
    chat: list[Json]
    stored: list[Json] = field(default_factory=list)

    def add(self, chat: Json, stored: Json) -> None:
        self.chat.append(chat)
        self.stored.append(stored | {"timestamp": int(time.time() * 1000)})


class DirectRuntime:
    def __init__(self, home: str) -> None:
        self._workdir = f"{home}/work"
        self._conversations: dict[str, _Conversation] = {}

    def spawn(self, role: Role, brief: Brief, parent: Session | None = None) -> Session:
        session_id, depth = str(uuid.uuid4()), parent.depth + 1 if parent else 1
        above = parent.key if parent else None
        key = f"direct:{role}:{session_id}"
        session = Session(role, key, session_id, depth, above, brief.workdir or self._workdir)
        system = f"{SYSTEM if brief.sandbox else SYSTEM_WITHOUT_SHELL}\n\n{brief.instructions}".strip()
        self._conversations[session.key] = _Conversation(brief, [{"role": "system", "content": system}])
        return session

    def send(self, session: Session, text: str) -> None:
        conversation = self._conversations[session.key]
        endpoint = conversation.brief.endpoint
        assert endpoint is not None
        offers = [EXEC_TOOL] if conversation.brief.sandbox else [tool.offer for tool in conversation.brief.tools]
        tools = {"tools": offers} if offers else {}
        message = {"role": "user", "content": text}
        conversation.add(message, message)
        while True:
            try:
                answer = endpoint.complete({"messages": conversation.chat, **tools})
            except Stopped:
                return
            message = answer["message"]
            calls: list[Json] = answer["message"].get("tool_calls", [])
            # Servers refuse an empty message in the history.
            conversation.add(message if calls or message["content"] else message | {"content": " "}, _stored(answer))
            if not calls:
                return
            for call in calls:
                self._use_tool(conversation, call, endpoint.turn.seconds_left)

    def _use_tool(self, conversation: _Conversation, call: Json, seconds: float) -> None:
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        command = arguments.get("command")
        details: Json = {"status": "error"}
        sandbox = conversation.brief.sandbox
        if name != "exec" or sandbox is None:
            output = conversation.brief.use(name, arguments)
            text, details = output.text, {"status": "error" if output.failed else "completed"}
        elif not isinstance(command, str):
            text = "exec needs the argument `command`, a string"
        else:
            ran = sandbox.run(command, conversation.brief.workdir or self._workdir, seconds)
            details = {"status": "completed", "exitCode": ran.exit_code}
            text = ran.output.strip() or "(no output)"
            if len(text) > MAX_RESULT:
                text = f"{text[:MAX_RESULT]}[... {len(text) - MAX_RESULT} more characters truncated]"
            if ran.exit_code:
                text += f"\n\n(Command exited with code {ran.exit_code})"
        stored = {"role": "toolResult", "toolCallId": call["id"], "toolName": name, "details": details}
        conversation.add(
            {"role": "tool", "tool_call_id": call["id"], "content": text},
            stored | {"content": [{"type": "text", "text": text}], "isError": details["status"] == "error"},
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
