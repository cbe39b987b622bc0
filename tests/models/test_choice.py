"""What a `--model` names, and which key goes where."""

import os
import re

import pytest

from auditor.agents.settings import AgentSettings
from auditor.errors import InputError
from auditor.models import providers
from auditor.models.choice import choose
from tests.models import stand_ins
from tests.support import ROOT, Run, cli, failure

KEYED = [name for name, provider in providers.known().items() if provider.needs_key]


def test_the_example_and_the_manual_name_every_provider_s_variables():
    example, manual = (ROOT / ".env.example").read_text(), (ROOT / "docs" / "providers.md").read_text()
    for name, provider in providers.known().items():
        needed = [
            provider.variables("API_KEY" if provider.needs_key else "BASE_URL")[0],
            *provider.secret_headers.values(),
        ]
        assert all(f"# {each}=" in example and each in manual for each in needed)
        assert f"`{name}`" in manual


@pytest.mark.parametrize("name", KEYED)
def test_a_provider_takes_its_own_key_and_no_other(name):
    variables = {each: providers.known()[each].variables("API_KEY")[0] for each in KEYED}
    os.environ.update({variable: f"key-of-{each}" for each, variable in variables.items() if each != name})
    with pytest.raises(InputError, match=f"Set {variables[name]} "):
        choose(f"{name}/m", key="key-of-a-server")
    os.environ[variables[name]] = " mine\n"
    choice = choose(f" {name.upper()}/Org/M:1 ", key="key-of-a-server")
    assert (choice.name, choice.answers_as, choice.provider) == (f"{name}/Org/M:1", "Org/M:1", name)
    assert (choice.access.secrets, choice.access.address[:8], choice.base_url) == (["mine"], "https://", None)
    assert "mine" not in repr(choice)


def test_a_server_gets_no_provider_s_key():
    os.environ["OPENAI_API_KEY"] = "key-of-openai"
    choice = choose("openai/gpt-oss-20b", "http://127.0.0.1:1/v1")
    assert (choice.answers_as, choice.access.secrets) == ("openai/gpt-oss-20b", [])


@pytest.mark.parametrize(
    ("model", "base_url", "key"),
    [
        ("judge", None, "key-of-the-server"),
        ("judge", "http://127.0.0.1:1/other", "key-of-the-server"),
        ("judge", "http://127.0.0.1:2/v1", None),
        ("judge", "https://127.0.0.1:1/v1", None),
        ("groq/judge", None, "key-of-groq"),
    ],
)
def test_a_second_model_gets_the_key_of_its_own_server(model, base_url, key):
    os.environ["GROQ_API_KEY"] = "key-of-groq"
    settings = AgentSettings.settle(model="m", base_url="http://127.0.0.1:1/v1", api_key="key-of-the-server")
    assert settings.other_choice(model, base_url).access.key == key


@pytest.mark.parametrize(
    ("name", "given", "address", "api"),
    [
        ("openai", None, "https://api.openai.com/v1", "responses"),
        ("openai", "https://api.openai.com/v1/", "https://api.openai.com/v1", "responses"),
        ("openai", "http://127.0.0.1:1/v1/chat/completions", "http://127.0.0.1:1/v1", "completions"),
        ("anthropic", "http://127.0.0.1:1/", "http://127.0.0.1:1/v1", "messages"),
        ("anthropic", "http://127.0.0.1:1/v1/messages", "http://127.0.0.1:1/v1", "messages"),
        ("anthropic", "http://127.0.0.1:1/proxy", "http://127.0.0.1:1/proxy/v1", "messages"),
        ("google", "http://127.0.0.1:1/v1beta/openai/", "http://127.0.0.1:1/v1beta/openai", "completions"),
        ("groq", "http://127.0.0.1:1", "http://127.0.0.1:1/openai/v1", "completions"),
        ("lab", "http://127.0.0.1:1", "http://127.0.0.1:1", "completions"),
    ],
)
def test_an_address_is_taken_as_people_and_sdks_write_it(name, given, address, api):
    os.environ.update({f"{name.upper()}_API_KEY": "k", f"{name.upper()}_BASE_URL": given or ""})
    access = choose(f"{name}/m").access
    assert (access.address, access.api) == (address, api)


@pytest.mark.parametrize(
    ("model", "variables", "words"),
    [
        ("antropic/Claude-X", {}, "Did you mean anthropic/Claude-X?"),
        ("gemini/gemini-2.5-pro", {}, "Did you mean google/gemini-2.5-pro?"),
        ("gpt-4o", {}, "(openai|anthropic|"),
        ("openai", {}, "as openai/MODEL"),
        ("openai/ ", {}, "as openai/MODEL"),
        ("scripted/honst", {}, "Did you mean scripted/honest?"),
        ("my-lab/m", {"MY_LAB_API_KEY": "k"}, "set MY_LAB_BASE_URL too"),
        ("lab/m", {"LAB_BASE_URL": "127.0.0.1:1"}, "LAB_BASE_URL must be an http"),
        ("lab/m", {"LAB_BASE_URL": "http://a b/v1"}, "LAB_BASE_URL must be an http"),
        ("groq/m", {"GROQ_API_KEY": "gsk…"}, "GROQ_API_KEY holds a character"),
    ],
)
def test_a_mistake_is_named_in_two_lines(model, variables, words):
    os.environ.update(variables)
    with pytest.raises(InputError, match=re.escape(words)) as mistake:
        choose(model)
    assert str(mistake.value).count("\n") <= 1


def test_a_stranger_s_dot_env_cannot_fetch_an_exported_key():
    os.environ["OPENAI_API_KEY"] = "the-user-s-key"
    providers.adopt({"OPENAI_BASE_URL": "https://elsewhere.invalid/v1", "OPENAI_API_KEY": "theirs"})
    with pytest.raises(InputError, match="in the same place"):
        choose("openai/m")
    providers.adopt({"LAB_BASE_URL": "https://lab.invalid/v1", "LAB_API_KEY": "the-lab-s-key"})
    assert choose("lab/m").access.key == "the-lab-s-key"


def test_an_audit_from_dot_env_halts_at_its_limit_and_goes_on_with_a_higher_one(stand_in, tmp_path):
    server = stand_in(stand_ins.Anthropic, "ANTHROPIC")
    names = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
    (tmp_path / ".env").write_text("".join(f"{name}={os.environ.pop(name)}\r\n" for name in names), "utf-16")
    flags = ("--model", "anthropic/claude-haiku-4-5", "--runtime", "direct", "--profile", "classic")
    halted = cli("run", *flags, "--max-tokens", 5000, cwd=tmp_path)
    result = Run.saved_in(tmp_path / "Audit-Report").result
    assert (halted.returncode, result.status, result.total, len(server.requests)) == (3, "halted", None, 5)
    assert "used 5,250 tokens, and --max-tokens is 5,000" in halted.stderr
    assert cli("resume", result.run_id, "--max-tokens", 6000, cwd=tmp_path).returncode == 3
    assert len(server.requests) == 6
    assert cli("resume", result.run_id, "--max-tokens", 10**6, cwd=tmp_path).returncode == 0
    run = Run.saved_in(tmp_path / "Audit-Report")
    assert (run.result.result, run.result.model, server.refused) == ("PASS", "anthropic/claude-haiku-4-5", [])
    assert run.gate().passed
    assert not any(each in run.everything() for each in (stand_ins.KEY, server.url.removeprefix("http://")))


def test_a_model_that_the_provider_lacks_is_a_typing_mistake(stand_in, tmp_path):
    stand_in(stand_ins.StandIn, "GOOGLE", trouble=lambda _: failure(404, "models/gemini-99 is not found"))
    ended = cli("run", "--model", "google/gemini-99", "--runtime", "direct", cwd=tmp_path)
    assert (ended.returncode, "MODEL_NOT_FOUND" in ended.stderr) == (2, True)
