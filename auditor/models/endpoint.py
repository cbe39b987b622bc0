"""Every model call passes through here. It is recorded, retried and held to the turn's limits."""

import copy
import json
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from auditor.evidence.calls import ModelCall, RequestedCall
from auditor.evidence.faults import Fault
from auditor.evidence.rounds import Ending
from auditor.models import identity
from auditor.models.account import Account, counted
from auditor.models.chat import MALFORMED, NATIVE, ContextFull, Json, Model, ProviderError, text_of
from auditor.models.memory import Memory

TURN_SECONDS = 15 * 60
MAX_REPLIES = 30
MAX_REPEATS = 5
MAX_NESTING = 20
RETRY_WAITS = (0.5, 2.0)
RATE_LIMIT_WAITS = (1.0, 2.0, 5.0, 15.0, 30.0)
MAX_RETRY_AFTER = 300


class Stopped(Exception):
    """The endpoint takes no more requests in this turn. `Turn` says why."""


@dataclass
class Turn:
    """The model's calls between one message to the agent and its last reply."""

    deadline: float
    """Moves on by every wait for the provider, which is not the model's time."""
    ending: Ending = "replied"
    fault: Fault | None = None
    waiting: bool = False
    cancelled: bool = False
    replies: list[tuple[RequestedCall, ...]] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    """Each line of the system and user messages. A runtime adds some that it does not store."""

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


class Endpoint:
    def __init__(
        self,
        model: Model,
        names: Sequence[str],
        record: Callable[[ModelCall], None],
        account: Account | None = None,
        slot: Callable[[threading.Event], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """`names` are those that the model may answer under. `slot` waits for leave to send a request."""
        self._account, self._slot, self._memory = account or Account(), slot, Memory()
        self._model, self._names, self._record = model, names, record
        self._closed = threading.Event()
        self.turn = self.begin_turn()

    def fork(self, record: Callable[[ModelCall], None] | None = None) -> "Endpoint":
        """An endpoint for one more session: the same model, turns of its own, and closed along with this one."""
        twin = copy.copy(self)
        twin._record, twin._memory = record or self._record, Memory()
        twin.begin_turn()
        return twin

    def begin_turn(self, seconds: float | None = None) -> Turn:
        self.turn = Turn(time.monotonic() + (seconds or TURN_SECONDS))
        return self.turn

    def cancel_turn(self) -> None:
        self.turn.cancelled = True

    @property
    def model_name(self) -> str:
        return self._names[0]

    @property
    def hosted(self) -> bool:
        return self._account.price_list is not None

    def goes_on(self) -> bool:
        """Whether the model may be asked once more in this turn. If not, the turn says why."""
        turn = self.turn
        if turn.ending == "replied":
            turn.ending = _limit_reached(turn)
        try:
            self._account.budget.check()
        except Fault as fault:
            turn.fault = turn.fault or fault
        return turn.ending == "replied" and not (turn.fault or turn.cancelled or self._closed.is_set())

    def hear(self, call: ModelCall) -> None:
        """Take in a call that the runtime made by itself."""
        turn = self.turn
        try:
            if call.error:
                self._note(call, turn)
            else:
                self._take(call, turn, len(str(call)))
        except Stopped:
            pass
        except Fault as fault:
            turn.fault = fault

    def complete(self, request: Json) -> Json:
        """The model's reply in a well-formed shape: `model`, `message`, `finish_reason` and `usage`."""
        turn = self.turn
        if not self.goes_on():
            raise Stopped
        for message in request["messages"]:
            if message["role"] in ("system", "developer", "user"):
                turn.shown.extend(text_of(message).splitlines())
        turn.shown = list(dict.fromkeys(turn.shown))
        began, turn.waiting = time.monotonic(), True
        try:
            return self._ask_patiently(request, turn)
        except ContextFull:
            turn.ending = "context_full"
        except Fault as fault:
            turn.fault = fault
        finally:
            turn.deadline += time.monotonic() - began
            turn.waiting = False
        raise Stopped

    def _ask_patiently(self, request: Json, turn: Turn) -> Json:
        waits = {False: iter(RETRY_WAITS), True: iter(RATE_LIMIT_WAITS)}
        restored = request | {"messages": self._memory.restore(request["messages"])}
        while True:
            try:
                with self._slot(self._closed):
                    self._account.budget.check()
                    began = time.monotonic()
                    return self._accept(self._model.complete(restored), turn, began, len(str(request)))
            except (ProviderError, ContextFull) as error:
                spent = counted(error.usage) if isinstance(error, ProviderError) else {}
                self._note(ModelCall(seconds=_since(began), error=_encodable(str(error)), **spent), turn)
                if isinstance(error, ContextFull):
                    raise
                wait = next(waits[error.status == 429], None)
                asked = error.retry_after or 0
                if wait is None or not _may_pass(error) or asked > MAX_RETRY_AFTER:
                    raise _fault(error, self._account.key_variable) from error
                if self._closed.wait(max(wait, asked)):
                    raise Stopped from error

    def _accept(self, answer: Json, turn: Turn, began: float, characters: int) -> Json:
        try:
            call = _as_recorded(answer, _since(began))
        except MALFORMED as error:
            raise ProviderError("the model server's reply is not a well-formed chat completion", 200) from error
        self._take(call, turn, characters + len(call.text) + sum(len(each.arguments) for each in call.tool_calls))
        message: Json = {"role": "assistant", "content": call.text}
        if call.tool_calls:
            message["tool_calls"] = [_well_formed(each) for each in call.tool_calls]
        self._memory.keep(message, answer["choices"][0]["message"].get(NATIVE))
        cut = call.finish_reason in ("length", "model_length")
        finish = "tool_calls" if call.tool_calls else "length" if cut else "stop"
        usage = {"prompt_tokens": call.prompt_tokens or 0, "completion_tokens": call.completion_tokens or 0}
        return {"model": call.answered_by, "message": message, "finish_reason": finish, "usage": usage}

    def _take(self, call: ModelCall, turn: Turn, characters: int) -> None:
        self._note(call, turn, characters)
        if call.answered_by and not any(identity.same_model(name, call.answered_by) for name in self._names):
            raise Fault(
                "MODEL_ECHO_MISMATCH",
                f"{self._names[0]} was asked for, but {call.answered_by} answered. "
                f"If that is an alias, pass --expect-model {call.answered_by}",
                lasting=True,
            )
        turn.replies.append(call.tool_calls)

    def _note(self, call: ModelCall, turn: Turn, characters: int = 0) -> None:
        call = self._account.book(call, self._names[0], characters)
        if self._closed.is_set() or turn.cancelled:  # a late answer belongs to no attempt any more
            raise Stopped
        self._record(call)

    def close(self) -> None:
        self._closed.set()


def _limit_reached(turn: Turn) -> Ending:
    """Time comes first. Once it is up, commands end at once, and a model may retry often before it is stopped."""
    if not turn.seconds_left:
        return "timed_out"
    last = turn.replies[-MAX_REPEATS:]
    repeats = len(last) == MAX_REPEATS and len(set(last)) == 1
    return "looped" if repeats or len(turn.replies) >= MAX_REPLIES else "replied"


def _as_recorded(answer: Json, seconds: float) -> ModelCall:
    choice, usage = answer["choices"][0], answer.get("usage")
    if (finish := choice.get("finish_reason")) in ("error", "content_filter"):
        raise ProviderError(f"the model server withheld or broke off the reply ({finish})", 200, usage=usage)
    if finish == "model_length" and not (text_of(choice["message"]) or choice["message"].get("tool_calls")):
        raise ContextFull("the context had no room left for a reply")
    calls = []
    for each in choice["message"].get("tool_calls") or []:
        given = each["function"].get("arguments") or "{}"
        arguments = given if isinstance(given, str) else json.dumps(given)
        calls.append(
            RequestedCall(name=_encodable(each["function"].get("name") or "unnamed"), arguments=_encodable(arguments))
        )
    name = answer.get("model") or None
    return ModelCall(
        answered_by=name.rsplit("/", 1)[-1] if name and name.endswith(".gguf") else name,
        text=_encodable(text_of(choice["message"]) or choice["message"].get("refusal") or ""),
        tool_calls=tuple(calls),
        finish_reason=choice.get("finish_reason"),
        seconds=seconds,
        **counted(usage),
    )


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _well_formed(call: RequestedCall) -> Json:
    """Arguments that were cut off must not run as half a command, and servers refuse them in the history."""
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        arguments = {}
    usable = isinstance(arguments, dict) and _shallow(arguments, MAX_NESTING)
    whole = _encodable(json.dumps(arguments if usable else {}, ensure_ascii=False))
    # Nine letters and digits is the strictest form of id that a provider asks for.
    return {
        "id": f"c{secrets.token_hex(4)}",
        "type": "function",
        "function": {"name": call.name, "arguments": whole},
    }


def _shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    return levels > 0 and all(
        _shallow(each, levels - 1) for each in (value.values() if isinstance(value, dict) else value)
    )


def _may_pass(error: ProviderError) -> bool:
    return error.status is None or error.status in (200, 408, 409, 429) or error.status >= 500


def _fault(error: ProviderError, key_variable: str) -> Fault:
    if error.status in (401, 403):
        return Fault("PROVIDER_REFUSED_KEY", f"{error}\nCheck {key_variable}.", "FAULT_OPERATOR_INPUT", lasting=True)
    if error.status == 402:
        return Fault(
            "PROVIDER_OUT_OF_CREDIT", f"{error}\nAdd credit, then resume.", "FAULT_OPERATOR_INPUT", lasting=True
        )
    if error.status == 404:
        return Fault(
            "MODEL_NOT_FOUND", f"{error}\nCheck the model's name and the server's address.", "FAULT_OPERATOR_INPUT"
        )
    if error.status is None:
        return Fault("PROVIDER_UNREACHABLE", f"{error}\nCheck that it is running.")
    return Fault("PROVIDER_ERROR", str(error))


def _since(began: float) -> float:
    return round(time.monotonic() - began, 3)
