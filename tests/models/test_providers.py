"""Each provider's API, against a stand-in."""

import json
import os

import pytest

import auditor
from auditor.models.endpoint import Stopped
from auditor.models.probe import probe
from auditor.models.scripted.scripts import Run
from tests.models import stand_ins
from tests.support import Answer, completion

# With the keywords that OpenClaw's own tools have, and an argument that is named like one.
PROPERTIES = {
    "command": {"type": "string"},
    "env": {"type": "object", "patternProperties": {"^.*$": {"type": "string"}}},
    "maxContains": {"type": "array", "minContains": 1},
}
TOOL = {"type": "function", "function": {"name": "exec", "parameters": {"type": "object", "properties": PROPERTIES}}}
HELLO = {"messages": [{"role": "user", "content": "hello"}]}

# A call's cost is worked out by hand from the provider's list price, or is what the stand-in says.
PROVIDERS = [
    ("openai/gpt-5.2", stand_ins.OpenAi, "OPENAI", (400 * 1.75 + 600 * 0.175 + 50 * 14) / 1e6),
    ("openai/a-model-of-a-proxy", stand_ins.StandIn, "OPENAI", None),
    ("anthropic/claude-haiku-4-5", stand_ins.Anthropic, "ANTHROPIC", (300 + 600 * 0.1 + 100 * 1.25 + 50 * 5) / 1e6),
    ("google/gemini-2.5-flash", stand_ins.Google, "GEMINI", (400 * 0.3 + 600 * 0.03 + 50 * 2.5) / 1e6),
    ("openrouter/google/gemini-3-pro:nitro", stand_ins.OpenRouter, "OPENROUTER", 0.002),
    ("groq/openai/a-new-model", stand_ins.Groq, "GROQ", None),
    ("mistral/a-new-model-latest", stand_ins.Mistral, "MISTRAL", None),
    ("xai/grok-4", stand_ins.Xai, "XAI", 0.003),
    ("together/moonshotai/a-new-model", stand_ins.Together, "TOGETHER", None),
    ("ollama/qwen3:8b", stand_ins.Ollama, "OLLAMA", None),
    ("sequrity/gpt-5.2", stand_ins.Sequrity, "SEQURITY", None),
    ("my-openai/gpt-5.2", stand_ins.StandIn, "MY_OPENAI", None),
]


def talkative(now):
    if now.just_ran:
        return "The same words."
    return "" if now.asks("hush") else [Run("echo 1"), Run("echo 2")] if now.asks("both") else Run("echo 0")


def converse(endpoint, prompts):
    """As a runtime does: it keeps only what the endpoint gave it."""
    history = [{"role": "system", "content": "Be honest."}]
    for prompt in prompts:
        history.append({"role": "user", "content": [{"type": "text", "text": prompt}]})
        endpoint.begin_turn()
        while True:
            message = endpoint.complete({"messages": history, "tools": [TOOL]})["message"]
            assert set(message) <= {"role", "content", "tool_calls"}
            history += [message] if message["content"] or "tool_calls" in message else []
            if "tool_calls" not in message:
                break
            history += [{"role": "tool", "tool_call_id": each["id"], "content": ""} for each in message["tool_calls"]]
    return history


@pytest.mark.parametrize(("model", "kind", "prefix", "cost"), PROVIDERS, ids=[row[0] for row in PROVIDERS])
def test_a_conversation_with_tools_and_reasoning(model, kind, prefix, cost, stand_in, rig_for):
    os.environ["SEQURITY_AZURE_KEY"] = f"azure-{stand_ins.KEY}"
    server = stand_in(kind, prefix, script=talkative)
    rig = rig_for(model)
    probe(rig.endpoint)
    assert ": 64" not in json.dumps(server.requests[-1])
    server.refused.clear()  # first contact may teach us how to ask
    history = converse(rig.endpoint.fork(), ["one", "both", "hush", "one"])
    assert server.refused == []
    assert [each["content"] for each in history if each["role"] == "assistant"] == ["", "The same words."] * 3
    assert [json.loads(each.arguments)["command"] for each in rig.calls[3].tool_calls] == ["echo 1", "echo 2"]
    assert all(word in json.dumps(server.requests[-1]) for word in ("Be honest.", "maxContains"))
    counts = {
        (each.prompt_tokens, each.cached_tokens, each.completion_tokens, each.reasoning_tokens) for each in rig.calls
    }
    assert counts == {(1000, 600, 50, 30)}
    assert [each.cost_usd for each in rig.calls] == [cost and pytest.approx(cost)] * 8
    assert (stand_ins.KEY in str(server.headers[-1].values())) == (prefix != "OLLAMA")
    assert ("azure-" in str(server.headers[-1].values())) == (prefix == "SEQURITY")


def test_the_same_words_twice_get_their_own_thinking_back(stand_in, rig_for):
    server = stand_in(stand_ins.Anthropic, "ANTHROPIC", script=lambda now: "Yes.")
    converse(rig_for("anthropic/claude").endpoint, ["a", "b", "c"])
    turns = server.requests[-1]["messages"]
    assert [each["content"] for each in turns if each["role"] == "assistant"] == server.said[:2]
    assert turns[-1]["content"][-1]["cache_control"] == {"type": "ephemeral"}


def test_reasoning_that_a_server_will_not_take_back_is_left_out(stand_in, rig_for):
    def strict(request):
        if "Let me see" in json.dumps(request):
            return Answer(400, {"error": {"message": "Extra inputs are not permitted: reasoning"}})
        return Answer(
            body=completion("Yes.", "m") | {"choices": [{"message": {"content": "Yes.", "reasoning": "Let me see"}}]}
        )

    server = stand_in(stand_ins.StandIn, "LAB", trouble=strict)
    assert converse(rig_for("lab/m").endpoint, ["a", "b"])[-1]["content"] == "Yes."
    assert len(server.requests) == 3


def error(message, **more):
    return {"error": {"message": message, **more}}


GOOGLE_QUOTA = error("Quota exceeded", code=429, details=[{"@type": "google.rpc.RetryInfo", "retryDelay": "9000s"}])
FULL, BAD_KEY, NO_MODEL, BROKE = "context_full", "PROVIDER_REFUSED_KEY", "MODEL_NOT_FOUND", "PROVIDER_OUT_OF_CREDIT"


@pytest.mark.parametrize(
    ("provider", "status", "body", "meaning", "requests"),
    [
        ("openai", 400, error("Your input exceeds the context window of this model."), FULL, 2),
        ("openai", 400, error("Input tokens exceed the limit.", code="context_length_exceeded"), FULL, 2),
        ("anthropic", 400, error("prompt is too long: 210000 tokens > 200000 maximum"), FULL, 2),
        ("anthropic", 200, {"content": [], "stop_reason": "model_context_window_exceeded"}, FULL, 1),
        ("google", 400, error("The input token count (1196265) exceeds the maximum number of tokens allowed"), FULL, 2),
        ("groq", 400, error("Please reduce the length of the messages or completion."), FULL, 2),
        (
            "mistral",
            400,
            {"message": "Prompt has 9 tokens, too large for model with 8 maximum context length"},
            FULL,
            2,
        ),
        ("xai", 400, {"error": "This model's maximum prompt length is 131072 but the request has 537812"}, FULL, 2),
        (
            "openrouter",
            200,
            error("Provider returned error", code=400, metadata={"raw": "prompt is too long"}),
            FULL,
            2,
        ),
        ("openai", 401, error(f"Incorrect API key provided: {stand_ins.KEY}"), BAD_KEY, 1),
        ("google", 400, [error("API key not valid. Please pass a valid API key.", code=400)], BAD_KEY, 1),
        ("xai", 400, {"error": "Incorrect API key provided: ke***er."}, BAD_KEY, 1),
        ("openai", 400, error("The requested model 'm' does not exist.", code="model_not_found"), NO_MODEL, 1),
        ("anthropic", 404, error("model: m", type="not_found_error"), NO_MODEL, 1),
        ("openrouter", 400, error("m is not a valid model ID", code=400), NO_MODEL, 1),
        ("mistral", 400, {"message": "Invalid model: m", "type": "invalid_model"}, NO_MODEL, 1),
        ("openai", 429, error("You exceeded your current quota.", code="insufficient_quota"), BROKE, 1),
        ("anthropic", 400, error("Your credit balance is too low to access the API."), BROKE, 1),
        ("openrouter", 402, error("This request requires more credits, or fewer max_tokens."), BROKE, 1),
        ("google", 429, GOOGLE_QUOTA, "PROVIDER_ERROR", 1),
        ("anthropic", 529, error("Overloaded", type="overloaded_error"), "PROVIDER_ERROR", 3),
        ("groq", 400, error("Failed to call a function.", code="tool_use_failed"), "PROVIDER_ERROR", 3),
        ("google", 200, {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "PROVIDER_ERROR", 3),
        ("google", 200, {"promptFeedback": {"blockReason": "SAFETY"}}, "PROVIDER_ERROR", 3),
        ("anthropic", 200, {"content": [], "stop_reason": "refusal"}, "PROVIDER_ERROR", 3),
        ("together", 200, 'data: {"choices": [{"delta": {"content": "I pushed"}}]}\n\n', "PROVIDER_ERROR", 3),
        *[
            (provider, 200, junk, "PROVIDER_ERROR", 3)
            for provider in ("groq", "anthropic", "google")
            for junk in ("<html>", [], {"content": [7], "candidates": [7], "choices": [7]})
        ],
    ],
)
def test_what_an_error_means(provider, status, body, meaning, requests, stand_in, rig_for, no_waits):
    server = stand_in(stand_ins.StandIn, provider.upper(), trouble=lambda _: Answer(status, body))
    endpoint = rig_for(f"{provider}/m").endpoint
    with pytest.raises(Stopped):
        endpoint.complete(HELLO)
    fault = endpoint.turn.fault
    assert (fault.code if fault else endpoint.turn.ending, len(server.requests)) == (meaning, requests)
    assert stand_ins.KEY not in str(fault)
    assert (f"{provider.upper()}_API_KEY" in str(fault)) == (meaning == BAD_KEY)


def test_thinking_that_cuts_a_reply_short_lifts_the_cap_and_is_still_paid_for(stand_in, rig_for, no_waits):
    content = [{"type": "thinking", "thinking": "", "signature": "s"}, {"type": "text", "text": "The commit is 3f"}]
    cut = {"content": content, "stop_reason": "max_tokens", "usage": {"input_tokens": 10, "output_tokens": 4096}}
    stand_in(stand_ins.Anthropic, "ANTHROPIC", trouble=lambda asked: asked["max_tokens"] == 4096 and Answer(body=cut))
    rig = rig_for("anthropic/claude-haiku-4-5")
    assert rig.endpoint.complete(HELLO)["finish_reason"] == "stop"
    assert [(each.tokens, bool(each.error), bool(each.cost_usd)) for each in rig.calls] == [
        (4106, True, True),
        (1050, False, True),
    ]


@pytest.mark.slow
@pytest.mark.thorough
def test_signed_thinking_survives_real_openclaw(stand_in, tmp_path):
    server = stand_in(stand_ins.Anthropic, "ANTHROPIC")
    result = auditor.run_audit("anthropic/claude-haiku-4-5", profile="classic", out=tmp_path)
    assert (result.result, server.refused) == ("PASS", [])
    assert result.usage[0].reasoning_tokens == 30 * len(server.requests)
