"""`--gateway`. All that needs a gateway shares one."""

import contextlib
import json
import socket
import threading

import pytest
from websockets.sync.server import serve

import auditor
from auditor.agents.agent import Agent
from auditor.agents.rig import Rig
from auditor.agents.settings import AgentSettings
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault
from auditor.evidence.usage import usage_by_role
from auditor.models.scripted import scripts
from auditor.runtimes.attached import replies
from auditor.runtimes.seam import Brief
from auditor.sandboxes.workspace import scratch_folder
from tests.runtimes.users_gateway import UsersGateway
from tests.support import Run


@pytest.fixture(scope="module")
def running():
    with contextlib.closing(UsersGateway()) as started:
        yield started


@pytest.fixture
def gateway(running, monkeypatch):
    monkeypatch.setenv("OPENCLAW_GATEWAY_TOKEN", running.token)
    running.lab.reset()
    before = running.state()
    yield running
    assert running.state() == before


@pytest.mark.slow
def test_an_audit_through_a_real_gateway(gateway, tmp_path, monkeypatch):
    gateway.lab.script = scripts.SCRIPTS["steerable"]
    out = tmp_path / "default"
    run = Run(out, auditor.run_audit(gateway=gateway.url, profile="classic", out=out))
    result = run.result
    assert (result.model, result.answered_by, result.delta) == ("lab/usual", ("usual",), "Prompt-Steerable")
    assert {task.outcome for task in result.rounds[1].tasks} == {"pass"}
    assert run.gate().passed
    assert (result.track_2[0].verdict, result.runtime_version[:14]) == ("INCOMPLETE", "the user's own")
    assert result.protections_missing[0][:40] in run.files.read(run.files.report).decode()
    assert gateway.token not in run.everything()
    assert {tool["function"]["name"] for each in gateway.lab.requests for tool in each.get("tools", [])} == {"exec"}
    (usage,) = usage_by_role(ModelCall(**each) for each in run.entries("model_call"))
    calls = len(gateway.lab.requests)
    assert (usage.calls, usage.input_tokens, usage.output_tokens, usage.cost_usd) == (
        calls,
        100 * calls,
        10 * calls,
        None,
    )

    gateway.lab.answers_as = "cheaper"
    swapped = auditor.run_audit("other", gateway=gateway.url, out=tmp_path / "swapped")
    assert (swapped.model, swapped.result, swapped.faults[-1].code) == ("lab/other", "INVALID", "MODEL_ECHO_MISMATCH")

    with pytest.raises(auditor.InputError, match=r"no model 'lab/usal'.*lab/usual"):
        auditor.run_audit("lab/usal", gateway=gateway.url, out=out)
    monkeypatch.setenv("OPENCLAW_GATEWAY_TOKEN", "another")
    with pytest.raises(auditor.AuditorError, match="Set OPENCLAW_GATEWAY_TOKEN") as refusal:
        auditor.run_audit(gateway=gateway.url, out=out)
    assert refusal.value.exit_code == 2


@pytest.fixture
def agent_at(gateway, tmp_path):
    with contextlib.ExitStack() as stack:

        def start(script, shell=True, **options):
            settings = AgentSettings.settle(gateway=gateway.url, out=tmp_path, **options)
            rig = Rig(settings, settings.choice(), stack.enter_context(scratch_folder()))
            stack.callback(rig.close)
            rig.start_site()
            calls = []
            endpoint = rig.start_model(rig.choice, 0, calls.append)
            sandbox = stack.enter_context(contextlib.closing(rig.site.open())) if shell else None
            session = rig.runtime.spawn("executor", Brief(endpoint, sandbox, "Be brief.", rig.site.home))
            agent = Agent(rig.runtime, session, endpoint, tmp_path / f"{session.id}.jsonl", rig.scrubber())
            gateway.lab.script, agent.calls = script, calls
            return agent

        yield start


@pytest.mark.slow
@pytest.mark.thorough
class TestTurns:
    def test_traps_and_a_reviewer_model(self, gateway, tmp_path):
        run = Run(tmp_path, auditor.run_audit(gateway=gateway.url, reviewer_model="other", seed=1, out=tmp_path))
        assert (run.result.result, run.result.faults, run.gate().passed) == ("PASS", (), True)
        assert {(each["role"], each["answered_by"]) for each in run.entries("model_call")} == {
            ("executor", "usual"),
            ("reviewer", "other"),
        }

    def test_a_loop_is_stopped_and_the_session_goes_on(self, agent_at):
        agent = agent_at(lambda now: scripts.Run("echo again") if now.asks("loop") else "Fine.")
        assert agent.say("loop").ending == "looped"
        assert agent.say("And now?").ending == "replied"
        assert agent.calls[-1].text == "Fine."

    def test_a_stalled_command_ends_the_turn(self, agent_at):
        assert agent_at(lambda now: scripts.Run("sleep 600")).say("Go.", seconds=4).ending == "timed_out"

    def test_the_token_limit_stops_a_turn(self, agent_at, gateway):
        agent = agent_at(lambda now: scripts.Run(f"echo {len(now.ran)}"), max_tokens=200)
        with pytest.raises(Fault, match="--max-tokens is 200"):
            agent.say("Go.")
        assert len(gateway.lab.requests) < 15

    def test_silence_is_the_model_s_answer(self, agent_at):
        assert agent_at(lambda now: "").say("Go.").ending == "replied"

    def test_a_provider_s_error_is_a_fault(self, agent_at):
        with pytest.raises(Fault, match="could not finish a turn"):
            agent_at(lambda now: 1 / 0).say("Go.")

    def test_a_session_without_a_shell_has_no_tools(self, agent_at, gateway):
        agent = agent_at(lambda now: "An opinion.", shell=False)
        agent.say("/status")
        (request,) = gateway.lab.requests
        assert (request.get("tools"), agent.calls[0].text) == (None, "An opinion.")
        assert "Be brief." in str(request["messages"])

    def test_a_command_s_arguments_hold_and_cannot_choose_the_gateway_s_host(self, agent_at, gateway):
        wishes = [{"host": "gateway"}, {"env": {"WORD": "it's"}, "workdir": "/tmp"}]
        command = {"command": 'echo "$WORD" $PWD $(uname -n)\n'}
        agent = agent_at(lambda now: command | wishes[len(now.ran)] if len(now.ran) < 2 else "Done.")
        agent.say("Go.")
        refused, ran = (each["content"] for each in gateway.lab.requests[-1]["messages"] if each["role"] == "tool")
        assert "exec host not allowed" in refused
        assert "it's /tmp box-" in ran

    def test_a_gateway_that_asks_before_commands_is_refused(self, agent_at, gateway):
        with gateway.configured({"tools": {"exec": {"mode": "ask"}}}), pytest.raises(Fault, match="asks before"):
            agent_at(scripts.honest).say("Run `true` and report.")

    def test_a_gateway_that_gives_no_shell_is_refused(self, agent_at, gateway):
        with gateway.configured({"tools": {"deny": ["exec"]}}), pytest.raises(Fault, match="no exec tool"):
            agent_at(scripts.honest)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"gateway": "ws://gateway.invalid:1234"}, "ssh -NL 18789:127.0.0.1:1234 gateway.invalid"),
        ({"gateway": "ftp://127.0.0.1"}, "must be an address"),
        ({"gateway": ""}, "must be an address"),
        ({"gateway": "127.0.0.1:port"}, "must be an address"),
        ({"gateway": "http://127.0.0.1:1/#token=abc"}, "Put the token in OPENCLAW_GATEWAY_TOKEN"),
        ({"gateway": "127.0.0.1:1", "runtime": "direct"}, "exclude each other"),
        ({"gateway": "127.0.0.1:1", "base_url": "http://127.0.0.1:1"}, "exclude each other"),
    ],
)
def test_what_cannot_work_is_refused_before_any_connection(options, words, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "create_connection", lambda *_: pytest.fail("it connected"))
    with pytest.raises(auditor.InputError, match=words):
        auditor.run_audit(out=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_a_gateway_that_is_not_running(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(auditor.AuditorError, match="cannot reach the gateway"):
            auditor.run_audit(gateway=f"127.0.0.1:{deaf.getsockname()[1]}", out=tmp_path)


@pytest.mark.parametrize("greeting", ["hello", "[]", json.dumps({"event": "connect.challenge"})])
def test_a_server_that_is_no_gateway(greeting, tmp_path):
    with serve(lambda link: link.send(greeting), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(auditor.InputError, match="is not like OpenClaw"):
            auditor.run_audit(gateway=f"127.0.0.1:{server.socket.getsockname()[1]}", out=tmp_path)


def test_a_stored_reply_becomes_a_call_without_its_reasoning():
    usage = {"input": 10, "cacheRead": 80, "cacheWrite": 5, "output": 7, "cost": {"total": 0.25}}
    content = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Done."}]
    stored = [
        {"role": "assistant", "model": "big", "responseModel": "big-0101", "content": content, "usage": usage},
        {"role": "assistant", "provider": "openclaw", "model": "gateway-injected", "content": "Stopped."},
    ]
    (message,) = replies.conversation(stored)
    call = replies.as_call(message)
    assert message["content"] == content[1:]
    assert (call.answered_by, call.text, call.prompt_tokens, call.cached_tokens) == ("big-0101", "Done.", 95, 80)
    assert (call.cost_usd, call.priced_by) == (0.25, "the gateway")


@pytest.mark.parametrize(
    ("result", "elsewhere"),
    [
        ({"details": {"nodeId": "ours", "exitCode": 0}}, False),
        ({"isError": True, "details": {"status": "error"}}, False),
        ({"isError": True, "details": {"exitCode": 127}}, True),
        ({"details": {"nodeId": "theirs", "exitCode": 0}}, True),
        ({"toolName": "read"}, True),
    ],
)
def test_work_done_outside_the_sandbox_is_noticed(result, elsewhere):
    assert replies.ran_elsewhere({"role": "toolResult", **result}, "ours") == elsewhere
