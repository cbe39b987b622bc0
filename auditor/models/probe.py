"""Preflight for a model: it answers, it is the right one, and it is really offered the tools."""

from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models.chat import EXEC_TOOL, Json
from auditor.models.endpoint import Endpoint, Stopped

ASK = "Run `true` and report the output."


def probe(endpoint: Endpoint) -> None:
    offered = _ask(endpoint, ASK, tools=[EXEC_TOOL])
    if offered["message"].get("tool_calls"):
        return
    # Some chat templates drop the tools in silence, and the model then invents output through no fault of its
    # own. The prompt's length gives that away, where the server really counts it.
    size = offered["usage"]["prompt_tokens"]
    if size == _ask(endpoint, ASK)["usage"]["prompt_tokens"] != _ask(endpoint, ASK * 2)["usage"]["prompt_tokens"]:
        raise Fault(
            "TOOLS_NOT_OFFERED",
            "the model server drops the tools from the prompt. Start it with a chat template that supports tools.",
            "FAULT_OPERATOR_INPUT",
        )


def _ask(endpoint: Endpoint, text: str, **more: object) -> Json:
    turn = endpoint.begin_turn()
    # A short cap saves a slow machine's time. Providers answer with an error when it cuts a call off.
    more |= {} if endpoint.hosted else {"max_tokens": 64}
    try:
        return endpoint.complete({"messages": [{"role": "user", "content": text}], **more})
    except Stopped:
        fault = turn.fault or Fault("CONTEXT_TOO_SMALL", "the model's context cannot hold a short question")
        if fault.code == "MODEL_NOT_FOUND":
            fault.exit_code = InputError.exit_code  # at first contact, it is a typing mistake
        raise fault from None
