import contextlib
import email.utils
import time

import pytest

from auditor.evidence.calls import ModelCall, RequestedCall
from auditor.evidence.faults import Fault
from auditor.models.endpoint import MAX_REPEATS, Endpoint, Stopped
from auditor.models.identity import same_model
from auditor.models.probe import probe
from auditor.models.scripted.scripts import idle
from auditor.models.server import ServerModel
from tests.support import Answer, completion, failure

HELLO = {"messages": [{"role": "user", "content": "hello"}]}


@pytest.fixture
def endpoint(serve, monkeypatch):
    """An endpoint that notes how long it would wait, and does not."""
    with contextlib.ExitStack() as stack:

        def make(trouble):
            model = stack.enter_context(contextlib.closing(ServerModel("lab-model", serve(idle, trouble).url, 30)))
            made = Endpoint(model, ["lab-model"], lambda call: None)
            made.waits = []
            monkeypatch.setattr(made._closed, "wait", made.waits.append)
            return made

        yield make


def first(*answers):
    left = iter(answers)
    return lambda *_: next(left, None)


def test_retry_after_is_honoured_in_seconds_and_as_a_date(endpoint):
    later = email.utils.formatdate(time.time() + 200, usegmt=True)
    made = endpoint(
        first(failure(429, Retry_After=17), failure(429, Retry_After=later), failure(429, Retry_After="soon"))
    )
    assert made.complete(HELLO)["message"]["content"] == idle(None)
    assert (made.waits[0], 30 < made.waits[1] <= 200, made.waits[2]) == (17, True, 5)


def test_a_wait_of_hours_is_a_fault_and_no_hang(endpoint):
    made = endpoint(first(failure(429, Retry_After=7200)))
    with pytest.raises(Stopped):
        made.complete(HELLO)
    assert (made.waits, made.turn.fault.code) == ([], "PROVIDER_ERROR")


@pytest.mark.parametrize(("seconds", "ending"), [(600, "looped"), (-1, "timed_out")])
def test_retries_after_the_time_is_up_are_no_loop(endpoint, seconds, ending):
    made = endpoint(first())
    turn = made.begin_turn(seconds)
    for _ in range(MAX_REPEATS):
        made.hear(ModelCall(seconds=0, tool_calls=(RequestedCall(name="exec", arguments='{"command": "sleep 600"}'),)))
    assert (made.goes_on(), turn.ending) == (False, ending)


def test_a_rate_limit_that_speaks_of_tokens_is_no_full_context(endpoint):
    made = endpoint(first(failure(429, "Too many tokens, please wait.")))
    made.complete(HELLO)
    assert made.turn.ending == "replied"


def test_a_server_that_wants_the_newer_name_for_the_limit_gets_it(endpoint):
    made = endpoint(lambda _, asked: "max_tokens" in asked and failure(400, "Use 'max_completion_tokens' instead."))
    assert made.complete(HELLO)["finish_reason"] == "stop"


def counting(count):
    return lambda _, asked: Answer(body=completion("Hello.") | {"usage": {"prompt_tokens": count(asked)}})


def test_preflight_finds_a_template_that_drops_the_tools(endpoint):
    with pytest.raises(Fault, match="drops the tools"):
        probe(endpoint(counting(lambda asked: len(str(asked["messages"])))))


@pytest.mark.parametrize("count", [lambda asked: len(str(asked)), lambda asked: 100, lambda asked: None])
def test_preflight_accuses_no_server_that_counts_the_tools_or_cannot_count(endpoint, count):
    made = endpoint(counting(count))
    probe(made)
    assert made.turn.fault is None


@pytest.mark.parametrize(
    ("asked", "answered", "same"),
    [
        ("gpt-4o", "GPT-4o-2024-08-06", True),
        ("openai/gpt-4o", "gpt-4o", True),
        ("claude-sonnet-4-5", "anthropic/claude-sonnet-4-5-20250929", True),
        ("mistral-large-latest", "mistral-large-2411", True),
        ("llama3", "llama3:latest", True),
        ("qwen", "/models/Qwen.gguf", True),
        ("gpt-4o", "gpt-4o-mini", False),
        ("gpt-5", "gpt-5.1", False),
        ("llama3:70b", "llama3:8b", False),
        ("claude-sonnet-4-5", "claude-sonnet-4", False),
    ],
)
def test_identity(asked, answered, same):
    assert same_model(asked, answered) == same
