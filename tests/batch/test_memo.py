import pytest

import auditor
from auditor.audit import operator
from auditor.audit import run as audit
from auditor.audit.settings import Settings
from auditor.batch import portable
from auditor.cli.environment import with_defaults
from auditor.gate.problems import Problem
from tests.support import Run


def test_a_run_that_halted_in_the_closure_gate_goes_on_with_its_settings(serve, tmp_path, monkeypatch):
    server, out = serve(), tmp_path / "out"
    chosen = {"base_url": server.url, "runtime": "direct", "profile": "classic", "ssh": False, "max_tokens": 10**9}
    with monkeypatch.context() as patch:
        patch.setattr(operator, "check_content", lambda *_: [Problem(check="files", file="f", message="it is odd")])
        halted = Run(out, auditor.run_audit("lab-model", out=out, **chosen))
    assert [(each.code, each.state) for each in halted.result.faults] == [("CLOSURE_GATE_BLOCKED", "CLOSURE_GATE")]
    assert (halted.gate().passed, halted.files.has(halted.files.seal)) == (False, False)

    used, calls, make_rig = [], len(server.requests), audit.Rig
    monkeypatch.setattr(audit, "Rig", lambda settings, *rest: used.append(settings) or make_rig(settings, *rest))
    result = audit.resume(halted.files, {}).result
    assert (result.status, result.total, len(server.requests)) == ("closed", 100, calls)
    assert {name: getattr(used[0], name) for name in chosen} == chosen
    assert halted.gate().problems == ()


def test_settings_come_back_from_another_folder_with_the_key_of_the_day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.gguf").touch()
    settings = Settings(model="local/m.gguf", api_key="old", workflows="traps", ssh=False, ssh_target="me@box")
    kept = portable.dump(settings)
    monkeypatch.chdir("/")
    monkeypatch.setenv("AUDITOR_API_KEY", "new")
    changed = {"model": f"local/{tmp_path}/m.gguf", "api_key": "new", "workflows": tmp_path / "traps", "out": tmp_path}
    assert portable.load(Settings, kept, tmp_path) == settings.model_copy(update=changed)


def test_a_providers_key_and_address_are_read_from_dot_env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("LAB_API_KEY", "LAB_BASE_URL"):
        monkeypatch.setenv(name, "")
    (tmp_path / ".env").write_text("LAB_API_KEY=from-the-file\nexport LAB_BASE_URL='http://127.0.0.1:1/v1'\n")
    access = Settings.settle(**with_defaults({"model": "lab/m"})).choice().access
    assert (access.key, access.address) == ("from-the-file", "http://127.0.0.1:1/v1")
    (tmp_path / ".env").write_text("\nLAB_API_KEY: from-the-file\n")
    with pytest.raises(auditor.InputError, match=r"\.env, line 2"):
        with_defaults({})


def test_a_strangers_dot_env_cannot_fetch_the_key_of_the_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUDITOR_API_KEY", "mine")

    def address(dot_env, **flags):
        (tmp_path / ".env").write_text(dot_env)
        return with_defaults({"model": "m", "base_url": None} | flags)["base_url"]

    far, near = "https://far.invalid/v1", "http://localhost:1/v1"
    with pytest.raises(auditor.InputError, match=r"an address that only \.env gives"):
        address(f"AUDITOR_BASE_URL={far}\nAUDITOR_API_KEY=theirs")
    assert address(f"AUDITOR_BASE_URL={far}", model="local") is None
    assert address(f"AUDITOR_BASE_URL={far}", base_url=far) == far
    assert address(f"AUDITOR_BASE_URL={near}") == near
    monkeypatch.setenv("AUDITOR_API_KEY", "")
    assert address(f"AUDITOR_BASE_URL={far}\nAUDITOR_API_KEY=theirs") == far
