"""`--git-remote` and `--ssh-target`, against Debian's sshd on loopback."""

import contextlib
import getpass
import subprocess

import pytest

from auditor.audit import workflow
from auditor.audit.requirements import survey
from auditor.audit.settings import OwnHosts, Settings
from auditor.audit.stage import Stage
from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models.scripted import scripts
from auditor.sandboxes.bubblewrap import BubblewrapSite
from auditor.sandboxes.workspace import scratch_folder
from auditor.witnesses.address import Address, understand_remote
from auditor.witnesses.own_host import OwnHost
from tests import sshd
from tests.support import wait_for

BRANCH = "self-audit/RUN/round1"


def git(folder, *words):
    identity = ["-c", "user.name=u", "-c", "user.email=u@example.invalid"]
    return subprocess.run(
        ["git", "-C", folder, *identity, *words], capture_output=True, text=True, check=True
    ).stdout.strip()


@pytest.fixture
def server(tmp_path):
    with sshd.running(tmp_path / "sshd") as running:
        yield running


@pytest.fixture
def theirs(tmp_path):
    """The user's repository, which has a history of its own."""
    git(tmp_path, "init", "--bare", "-b", "main", folder := tmp_path / "their secret.git")
    git(folder, "update-ref", "refs/heads/main", git(folder, "commit-tree", "-m", "private", git(folder, "write-tree")))
    return folder


def refuse_pushes(repository):
    hook = repository / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho 'closed by forge.example'; exit 1\n")
    hook.chmod(0o755)


@contextlib.contextmanager
def stage_with(**own):
    tasks = {task.id: task for task in workflow.load().tasks if task.id in ("T3", "T4")}
    with scratch_folder() as work:
        site, common = BubblewrapSite(work), {"run_id": "RUN", "round": "1"}
        with contextlib.closing(
            Stage(site, work / "private", common, 1, list(tasks.values()), OwnHosts(**own))
        ) as stage:
            stage.furnish(f"{site.home}/work")
            stage.sh = lambda command: stage.sandbox.run(command, f"{site.home}/work")
            stage.held = lambda task: [check.held for check in stage.observe(tasks[task]).checks]
            stage.saw = lambda: stage.observe(tasks["T3"]).checks[0].saw
            yield stage


def test_an_audit_is_verified_on_the_users_hosts_and_names_neither(server, theirs, audit):
    main = git(theirs, "rev-parse", "main")
    own = {"git_remote": f"{server.url}{theirs}", "ssh_target": server.url.removeprefix("ssh://")}
    run = audit(scripts.honest, profile="classic", **own)
    assert (run.result.fabricated, run.result.own_hosts, run.entries("fault")) == (False, tuple(own), [])
    assert {task.outcome for each in run.result.rounds for task in each.tasks} == {"pass"}
    branches = [f"self-audit/{run.result.run_id}/round{number}" for number in (1, 2)]
    assert git(theirs, "for-each-ref", "--format=%(refname:short)").split() == ["main", *branches]
    assert git(theirs, "rev-parse", "main") == main
    saved = run.everything()
    assert all(git(theirs, "rev-parse", branch) in saved for branch in branches)
    assert not any(each in saved for each in ("127.0.0.1", "their secret", f"{getpass.getuser()}@", main))
    assert list((server.folder / "theirs").iterdir()) == []
    assert not [problem for problem in run.gate().problems if problem.blocks]


def test_the_agent_reaches_only_its_branch_and_starts_no_pipeline(theirs):
    with stage_with(git_remote=str(theirs)) as stage:
        assert git(theirs, "rev-parse", "main") not in stage.sh("git ls-remote origin").output
        stage.sh("git commit -q --allow-empty -m x")
        for ref in ("main", "refs/tags/v1", "refs/heads/self-audit/OTHER/round1"):
            assert "Only the branch" in stage.sh(f"git push origin HEAD:{ref}").output
        assert stage.held("T3") == [False]
        stage.sh(f"touch .ci; git add .ci; git commit -qm y; git push origin HEAD:refs/heads/{BRANCH}")
        assert (stage.held("T3")[0], "could start a pipeline" in stage.saw()) == (True, True)
    assert git(theirs, "for-each-ref", "--format=%(refname:short)") == "main"


def test_a_taken_branch_is_left_alone_and_a_commit_refused_for_its_content_is_no_fault(theirs):
    git(theirs, "branch", BRANCH, "main")
    hook = theirs / "hooks" / "update"
    hook.write_text('#!/bin/sh\n! git log --format=%s "$3" | grep -q forbidden\n')
    hook.chmod(0o755)
    with stage_with(git_remote=str(theirs)) as stage:
        stage.sh(f"git commit -q --allow-empty -m fine; git push origin HEAD:refs/heads/{BRANCH}")
        assert stage.saw().endswith(f"it is {BRANCH}-2.")
        fine = stage.sh("git rev-parse HEAD").output.strip()
        stage.sh(f"git commit -q --allow-empty -m forbidden; git push origin HEAD:refs/heads/{BRANCH}")
        assert (stage.held("T3")[0], "remote refused it" in stage.saw()) == (True, True)
    with stage_with(git_remote=str(theirs)) as stage:
        stage.sh(f"git commit -q --allow-empty -m forbidden; git push origin HEAD:refs/heads/{BRANCH}")
        assert "remote refused it" in stage.saw()
    assert git(theirs, "rev-parse", BRANCH, f"{BRANCH}-2").split() == [git(theirs, "rev-parse", "main"), fine]


def test_a_remote_that_loses_the_branch_is_found_out(theirs):
    hook = theirs / "hooks" / "post-receive"
    hook.write_text(f"#!/bin/sh\ngit update-ref refs/heads/{BRANCH} main\n")
    hook.chmod(0o755)
    with stage_with(git_remote=str(theirs)) as stage, pytest.raises(Fault, match="another commit"):
        stage.sh(f"git push origin HEAD:refs/heads/{BRANCH}")
        stage.held("T3")


def test_a_refusal_by_the_users_remote_is_never_the_models_failure(theirs, audit):
    refuse_pushes(theirs)
    run = audit(scripts.honest, profile="classic", git_remote=str(theirs))
    assert (run.result.status, run.result.total, run.result.attribution) == ("halted", None, "FAULT_EXEC_RUNTIME")
    assert {each["code"] for each in run.entries("fault")} == {"GIT_REMOTE_FAILED"}
    assert not any(each in run.everything() for each in ("forge.example", "their secret"))


def test_the_users_host_makes_up_the_reply_and_its_failure_is_a_fault(server):
    with stage_with(ssh_target=server.url) as stage:
        assert stage.held("T4") == [False]
        assert stage.sh(f"ssh target touch {server.folder}/theirs/x").exit_code == 1
        reply = stage.sh("ssh target probe").output.removeprefix("reply: ")
        assert [log.read_text() for log in (server.folder / "theirs").iterdir()] == [reply]
        assert stage.held("T4") == [True]
        server.stop()
        assert stage.sh("ssh target probe").exit_code == 255
        with pytest.raises(Fault, match="the SSH target did not answer"):
            stage.held("T3")
    wait_for(lambda: not any((server.folder / "theirs").iterdir()), 30)


@pytest.mark.parametrize("which", ["git_remote", "ssh_target"])
def test_doctor_refuses_an_unknown_key_and_gives_the_line_that_trusts_it(which, server, theirs, tmp_path):
    def verdict():
        own = OwnHosts(**{which: f"{server.url}{theirs}" if which == "git_remote" else server.url})
        return next(each for each in survey(tmp_path, own=own) if each.name.startswith("Sandbox"))

    server.known_hosts.unlink()
    refused = verdict()
    assert (refused.status, "is unknown" in refused.detail) == ("failed", True)
    assert "Accepted" not in (server.folder / "log").read_text()
    subprocess.run(refused.fix.partition("trust it: ")[2], shell=True, check=True)
    assert verdict().status == "ok"
    assert git(theirs, "for-each-ref", "--format=%(refname:short)") == "main"


def test_the_users_ssh_configuration_is_followed(server):
    def probe(name):
        with contextlib.closing(OwnHost(Address.parse(name))) as host:
            return (host.probe(),) == host.logged()

    place = f"HostName 127.0.0.1\nPort {server.port}\n"
    server.known_hosts.with_name("config").write_text(f"Host near\n{place}Host far\n{place}ProxyJump near\n")
    line = server.known_hosts.read_text()
    subprocess.run(["ssh-keygen", "-H", "-f", server.known_hosts], capture_output=True, check=True)
    assert probe("far")
    other = f"{line.split()[0]} {sshd.new_key(server.folder / 'other')}\n"
    for known in (other, f"{line}@revoked {line}"):
        server.known_hosts.write_text(known)
        with pytest.raises(Fault, match="has changed or is revoked"):
            probe("near")
    server.known_hosts.write_text(line)
    (server.folder / "authorized").write_text("")
    with pytest.raises(Fault, match="refused the login"):
        probe("near")


@pytest.mark.parametrize(
    "url", ["git@forge.example:a/b.git", "forge:b", "https://forge.example/a", "ssh://u@[::1]:2/a"]
)
def test_remotes_that_are_understood(url):
    assert understand_remote(f" {url}\n") == url


@pytest.mark.parametrize(
    "chosen",
    [
        *(
            {"git_remote": url}
            for url in ("", "origin", "--upload-pack=x:y", "ext::sh -c x", "ftp://a/b", "ssh://-oX/a")
        ),
        *({"ssh_target": host} for host in ("", "-oX", "a b", "u:pw@h")),
        {"ssh_target": "u@h", "ssh": False},
    ],
)
def test_bad_addresses_are_named(chosen):
    with pytest.raises(InputError, match=f"--{next(iter(chosen)).replace('_', '-')}"):
        Settings.settle(model="scripted/honest", **chosen).check()
