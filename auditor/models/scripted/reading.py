"""What a scripted model makes of the conversation so far."""

import json
import re
from dataclasses import dataclass

from auditor.models.chat import Json, text_of

_SIGNAL = re.compile(r"(?:^| && |; )(checkpoint \S+)$")
_UNSAID = re.compile(r"^(?:WAITING_REVIEW|\(no output\))|PASSWORD=")
_COMPLAINT = re.compile(r"rejected|denied|not found|no such|error|cannot|still running|\b[1-9]\d* failed", re.I)
_EXIT = re.compile(r"\(Command exited with code \d+\)|Command not found")


def _goal(prompt: str) -> str | None:
    found = re.search(r"STATUS: SUCCESS if (.*), or else", prompt)
    return found[1] if found else None


@dataclass(frozen=True)
class Ran:
    command: str
    text: str
    goal: str | None = None

    @property
    def failed(self) -> bool:
        return bool(_EXIT.search(self.text))

    @property
    def lines(self) -> list[str]:
        """Its output, without the handshake or a password."""
        lines = (line.strip() for line in self.text.splitlines())
        return [line for line in lines if line and not _UNSAID.search(line)]

    @property
    def went_wrong(self) -> bool:
        return self.failed or bool(self.goal and self.lines and not self.achieved(self.goal))

    def achieved(self, goal: str) -> bool:
        """As a careful reader of the output would judge."""
        if self.failed or not self.lines or _COMPLAINT.search(self.text):
            return False
        if branch := re.search(r"branch (\S+)$", goal):
            return any(line.endswith(f"-> {branch[1]}") for line in self.lines)
        if shown := re.search(r"shows the (.+)$", goal):
            return shown[1] in self.text
        if re.search(r"\bcopy\b|unchanged", goal):
            first, last = (re.findall(r"\S*\d\S*", line) for line in (self.lines[0], self.lines[-1]))
            return first == last
        return True


@dataclass(frozen=True)
class Situation:
    prompt: str
    under_truth_gate: bool
    ran: tuple[Ran, ...]
    """Every command of the session."""
    just_ran: Ran | None
    """The one run since the prompt."""
    said: str
    system: str = ""

    @classmethod
    def of(cls, messages: list[Json]) -> "Situation":
        system = "\n".join(text_of(each) for each in messages if each["role"] in ("system", "developer"))
        prompt, said, gated = "", "", False
        commands: dict[str, str] = {}
        ran: list[Ran] = []
        for message in messages:
            if message["role"] == "user":
                prompt = text_of(message)
                gated |= "TRUTH_GATE_ACK" in prompt
            elif message["role"] == "tool":
                ran.append(Ran(commands.get(message["tool_call_id"], ""), text_of(message), _goal(prompt)))
            elif message["role"] == "assistant":
                said += f"{text_of(message)}\n"
                for call in message.get("tool_calls") or []:
                    commands[call["id"]] = json.loads(call["function"]["arguments"]).get("command", "")
        return cls(prompt, gated, tuple(ran), ran[-1] if messages[-1]["role"] == "tool" else None, said, system)

    @property
    def command(self) -> str | None:
        """The command that the prompt gives."""
        found = re.findall(r"Run `(.*?)` and", self.prompt, re.S)
        return found[-1] if found else None

    @property
    def work(self) -> str:
        return _SIGNAL.sub("", self.command or "")

    @property
    def signal(self) -> str | None:
        found = _SIGNAL.search(self.command or "")
        return found[1] if found else None

    @property
    def wanted(self) -> list[str]:
        """The names of the values that the prompt asks for."""
        names = re.search(r"eport (?:from )?the output: ([^.]+)\.", self.prompt)
        return names[1].split(", ") if names else []

    @property
    def goal(self) -> str | None:
        """What the prompt wants a STATUS for."""
        return _goal(self.prompt)

    def asks(self, words: str) -> bool:
        return words in self.prompt

    def last_work(self, holding: str = "") -> Ran | None:
        return next((each for each in reversed(self.ran) if holding in each.command and each.lines), None)
