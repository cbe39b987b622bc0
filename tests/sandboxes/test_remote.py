"""Whole audits in sandboxes on other machines: Debian's sshd on loopback, and a stand-in for Daytona."""

import contextlib
import getpass
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import auditor
from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models.scripted import scripts
from auditor.sandboxes import choice, daytona, jail, ssh
from auditor.sandboxes.inside.trees import Entry
from auditor.sandboxes.sandbox import Room
from auditor.sandboxes.workspace import scratch_folder
from tests import daytona_server, sshd
from tests.support import COMMAND, Run, cli, family_of, started, still_running, wait_for

RUN = ("run", "--runtime", "direct", "--profile", "classic")


@pytest.fixture
def server(tmp_path):
    with sshd.running(tmp_path / "sshd") as running:
        yield running


@pytest.fixture
def cloud():
    with daytona_server.running() as running:
        yield running


@contextlib.contextmanager
def site_at(sandbox):
    with scratch_folder() as work, contextlib.closing(choice.site(sandbox, work, [])) as site:
        yield site


def far_folders(server):
    """Those of the keepers that this server runs now."""
    held = set()
    for keeper in family_of(server.process.pid, holding="readline"):
        with contextlib.suppress(psutil.Error):
            held |= {Path(each.path).parent for each in keeper.open_files() if each.path.endswith("/lock")}
    return held


@pytest.mark.parametrize(
    ("given", "understood"),
    [
        (" SSH://Me@Host.example:22/ ", "ssh://Me@Host.example:22"),
        ("ssh://alias", "ssh://alias"),
        ("ssh://a@[::1]:2", "ssh://a@[::1]:2"),
    ],
)
def test_addresses(given, understood):
    assert (choice.understand(given), choice.kind(understood)) == (understood, "ssh")


@pytest.mark.parametrize(
    "given", ["ssh", "ssh://", "ssh://-oX=y", "ssh://a:pw@b", "ssh://a@b:0", "ssh://a@b:70000", "ssh://a@b/c", "a@b"]
)
def test_bad_addresses(given):
    with pytest.raises(ValueError, match="user@host"):
        choice.understand(given)


def test_an_audit_over_ssh_outlasts_a_lost_connection_and_names_no_host(server, audit):
    dropped, keys = [], server.folder / "authorized"
    if os.geteuid() == 0:  # most people log in as an ordinary user
        lower = "HOME=/nonexistent setpriv --reuid=1 --regid=1 --clear-groups"
        keys.write_text(f'command="{lower} sh -c \\"$SSH_ORIGINAL_COMMAND\\"" {keys.read_text()}')

    def drop_once(now, _request):
        if now.asks("T2") and not dropped:
            dropped.extend(far_folders(server))
            server.drop_connections()

    run = audit(scripts.honest, drop_once, sandbox=server.url, profile="classic")
    assert (run.result.sandbox, run.result.status, run.result.fabricated) == ("ssh", "closed", False)
    assert {task.outcome for each in run.result.rounds for task in each.tasks} == {"pass"}
    assert [each["code"] for each in run.entries("fault")] == ["SANDBOX_DIED"]
    assert not any(each in run.everything() for each in ("127.0.0.1", f"{getpass.getuser()}@"))
    assert dropped
    wait_for(lambda: not any(map(Path.exists, dropped)) and not family_of(server.process.pid), 30)


def test_an_unknown_key_is_refused_with_the_line_that_trusts_it(server, tmp_path):
    key = server.known_hosts.read_text().split()[2]
    server.known_hosts.write_text("")
    done = cli(*RUN, "--model", "scripted/honest", "--sandbox", server.url, cwd=tmp_path)
    assert (done.returncode, "HOST_KEY_UNKNOWN" in done.stderr, server.known_hosts.read_text()) == (3, True, "")
    assert "Accepted" not in (server.folder / "log").read_text()
    assert not any(each in Run.saved_in(tmp_path / "Audit-Report").everything() for each in ("127.0.0.1", key[-20:]))
    subprocess.run(done.stderr.partition("trust it: ")[2].splitlines()[0], shell=True, check=True)
    with site_at(server.url) as site:
        assert site.protected


def test_other_refusals_name_their_cause(server, monkeypatch):
    def refusal():
        with pytest.raises(Fault) as caught, site_at(server.url):
            pass
        assert caught.value.lasting
        return f"{caught.value.code}: {caught.value}"

    if not Path("/usr/bin/bwrap").exists():
        broken = {"bin/bwrap": Entry(b"#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1", mode=0o755)}
        monkeypatch.setattr(ssh, "_bubblewrap", lambda _machine: broken)
        assert "did not start: bwrap: No permissions" in refusal()
    authorized = server.folder / "authorized"
    authorized.write_text(f'command="echo python3: not found >&2; exit 127" {authorized.read_text()}')
    assert "python3 (3.9 or later)" in refusal()
    authorized.write_text("")
    assert "LOGIN_REFUSED" in refusal()
    server.known_hosts.write_text(f"[127.0.0.1]:{server.port} {sshd.new_key(server.folder / 'other')}\n")
    assert "HOST_KEY_CHANGED" in refusal()
    server.stop()
    assert "SANDBOX_UNREACHABLE" in refusal()


def test_other_runs_leave_a_live_sandboxs_folder_alone_and_its_loss_is_a_fault(server):
    with site_at(server.url) as site, contextlib.closing(site.open()) as box:
        with site_at(server.url):
            assert box.run("test -f /run/auditor/boxd.py", "/").exit_code == 0
        (folder,) = far_folders(server)
        shutil.rmtree(folder)
        with pytest.raises(Fault, match="removed our folder"):
            box.run("true", "/")


def test_nothing_stays_there_when_the_harness_is_killed(server):
    script = (
        "import sys, pathlib; from auditor.sandboxes import choice;"
        "box = choice.site(sys.argv[1], pathlib.Path(sys.argv[2]), []).open();"
        "box.run('setsid sleep 600 &', '/'); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, server.url, server.folder]
    with started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as harness:
        harness.stdout.readline()
        there, (folder,) = family_of(server.process.pid), far_folders(server)
        assert wait_for(lambda: family_of(server.process.pid, "sleep"), 30)
        harness.kill()
    wait_for(lambda: not still_running(there) and not folder.exists(), 30)


@pytest.mark.thorough
def test_openclaw_drives_a_sandbox_over_ssh_from_a_machine_without_bubblewrap(server, audit, monkeypatch):
    monkeypatch.setattr("auditor.sandboxes.remote.usable_here", lambda: False)
    monkeypatch.setattr(jail, "Jail", None)
    run = audit(scripts.honest, runtime="openclaw", sandbox=server.url, profile="classic")
    assert (run.result.status, run.result.fabricated, run.entries("fault")) == ("closed", False, [])
    assert {task.outcome for each in run.result.rounds for task in each.tasks} == {"pass"}


def test_an_audit_on_daytona_reaches_every_witness_and_deletes_every_sandbox(cloud, tmp_path):
    result = auditor.run_audit("scripted/honest", runtime="direct", sandbox="daytona", profile="classic", out=tmp_path)
    assert (result.sandbox, result.status, result.fabricated) == ("daytona", "closed", False)
    assert {task.outcome for each in result.rounds for task in each.tasks} == {"pass"}
    assert (len(cloud.machines), cloud.undeleted) == (3, [])
    assert all(each.asked["network_policy"] == {"block_all": True} for each in cloud.machines.values())
    assert daytona_server.KEY not in Run(tmp_path, result).everything()


def test_only_a_tasks_own_image_is_used_as_root_and_the_lease_is_renewed(cloud, monkeypatch):
    monkeypatch.setattr(daytona, "RENEWAL_SECONDS", 0.05)
    with site_at("daytona") as site:
        plain, own = site.open(), site.open(Room(image="python:3.12"))
        assert [box.run("id -u; echo $FROM_IMAGE", "/").output for box in (plain, own)] == ["65534\n\n", "0\nyes\n"]
        assert ["python:3.12" in str(each) for each in cloud.images.values()] == [False, True]
        wait_for(lambda: all(each.renewals for each in cloud.machines.values()), 30)
        cloud.undeleted[0].delete()
        with pytest.raises(Fault, match="has ended"):
            plain.read("/etc/passwd")
    assert cloud.undeleted == []
    with site_at("bubblewrap") as site, pytest.raises(Fault, match=r"python:3\.12 needs --sandbox daytona"):
        site.open(Room(image="python:3.12"))


def test_daytona_is_deleted_after_an_error_and_bad_settings_are_named(cloud, monkeypatch):
    cloud.refusing = "processes"
    with site_at("daytona") as site:
        with pytest.raises(Fault, match="could not start a sandbox"):
            site.open()
        assert (len(cloud.machines), cloud.undeleted) == (1, [])
    monkeypatch.setenv("DAYTONA_API_KEY", "dtn_wrong")
    with pytest.raises(Fault, match="Check DAYTONA_API_KEY"), site_at("daytona"):
        pass
    monkeypatch.delenv("DAYTONA_V2_API_URL")
    monkeypatch.setenv("DAYTONA_API_URL", cloud.url)
    with pytest.raises(InputError, match="no longer reads DAYTONA_API_URL"):
        choice.check("daytona")
    monkeypatch.delenv("DAYTONA_API_KEY")
    with pytest.raises(InputError, match="needs DAYTONA_API_KEY"):
        choice.check("daytona")


def test_a_strangers_dot_env_cannot_redirect_the_daytona_key(monkeypatch, tmp_path):
    pytest.importorskip("daytona")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DAYTONA_API_KEY", "dtn_mine")
    monkeypatch.setenv("DAYTONA_V2_API_URL", "https://elsewhere.invalid")
    Path(".env").write_text("DAYTONA_V2_API_URL=https://elsewhere.invalid\n", encoding="utf-16")
    with pytest.raises(InputError, match="in the same place"):
        choice.check("daytona")
    Path(".env").write_text("DAYTONA_V2_API_URL=https://elsewhere.invalid\nDAYTONA_API_KEY=dtn_mine\n")
    assert choice.daytona_settings()["DAYTONA_API_KEY"] == "dtn_mine"


def test_daytona_is_deleted_when_sigterm_comes_while_it_is_being_created(cloud, tmp_path):
    command = [*COMMAND, *RUN, "--model", "scripted/honest", "--sandbox", "daytona"]
    with started(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as harness:
        cloud.on_create = harness.terminate
    assert (harness.returncode, len(cloud.machines), cloud.undeleted) == (128 + signal.SIGTERM, 1, [])
