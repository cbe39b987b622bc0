import subprocess

import pytest

from auditor.record import inventory
from tests.gate.forger import edit
from tests.support import cli


class Checkout:
    def __init__(self, folder):
        self.folder, self.remote = folder / "my project", folder / "remote.git"
        self.folder.mkdir()
        self.git("init", "-q", "--bare", "-b", "main", self.remote)
        self.git("init", "-q", "-b", "main")
        for name, value in {"user.name": "t", "user.email": "t@example.invalid", "core.autocrlf": "true"}.items():
            self.git("config", name, value)
        self.git("remote", "add", "origin", self.remote)
        (self.folder / ".gitignore").write_text("*.jsonl\n")
        self.commit()

    def git(self, *words, check=True):
        return subprocess.run(["git", *words], cwd=self.folder, capture_output=True, text=True, check=check)

    def commit(self):
        self.git("add", "-fA")
        self.git("commit", "-qm", "work")

    def pushed(self):
        return set(self.git("-C", self.remote, "ls-tree", "-r", "--name-only", "main", check=False).stdout.split())

    def auditor(self, *arguments):
        return cli(*arguments, cwd=self.folder)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture
def run(checkout, copy_of):
    return copy_of("sloppy", checkout.folder / "Audit-Report")


def forge(run):
    edit(run, run.files.review(1), "- Total: 72", "- Total: 99")


def test_publish_pushes_the_run_and_nothing_else(checkout, run):
    (checkout.folder / "staged.txt").write_text("not yet")
    checkout.git("add", "staged.txt")
    run.files.write(f"review_{run.result.run_id}0_round1.md", "another run's")

    assert checkout.auditor("publish", run.result.run_id).returncode == 0

    names = [".gitattributes", *inventory.present(run.files)]
    assert checkout.pushed() == {".gitignore", *(f"Audit-Report/{run.result.folder}/{name}" for name in names)}
    assert checkout.git("diff", "--cached", "--name-only").stdout == "staged.txt\n"
    assert checkout.auditor("publish", run.result.run_id).returncode == 0
    assert checkout.git("rev-list", "--count", "HEAD").stdout == "2\n"


def test_a_blocked_run_is_neither_committed_nor_pushed(checkout, run):
    forge(run)
    done = checkout.auditor("publish", run.result.run_id)
    assert (done.returncode, "[GATE] BLOCKED" in done.stdout) == (1, True)
    assert (checkout.pushed(), checkout.git("rev-list", "--count", "HEAD").stdout) == (set(), "1\n")


def test_a_forgery_in_an_earlier_commit_does_not_ride_along(checkout, run):
    true = run.files.read(run.files.review(1)).decode()
    forge(run)
    checkout.commit()
    run.files.write(run.files.review(1), true)
    done = checkout.auditor("publish", run.result.run_id)
    assert (done.returncode, "Nothing was pushed" in done.stdout, checkout.pushed()) == (1, True, set())


def test_a_push_that_fails_says_why_and_can_be_tried_again(checkout, run):
    hook = checkout.remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho closed for the night; exit 1\n")
    hook.chmod(0o755)
    done = checkout.auditor("publish", run.result.run_id)
    assert (done.returncode, "pre-receive hook declined" in done.stderr) == (3, True)
    hook.unlink()
    assert checkout.auditor("publish", run.result.run_id).returncode == 0


def test_with_no_remote_nothing_is_committed(checkout, run):
    checkout.git("remote", "remove", "origin")
    done = checkout.auditor("publish", run.result.run_id)
    assert (done.returncode, "git remote add" in done.stderr) == (2, True)
    assert checkout.git("rev-list", "--count", "HEAD").stdout == "1\n"


def test_the_hook_gates_what_the_commits_hold_not_the_working_tree(checkout, run):
    assert checkout.auditor("hook").returncode == 0
    (checkout.folder / "result_final.json").write_text("no run of ours")
    checkout.commit()
    forge(run)
    assert checkout.git("push", "origin", "main", check=False).returncode == 0

    checkout.commit()
    checkout.git("checkout", "HEAD~", "--", "Audit-Report")
    refused = checkout.git("push", "origin", "main", check=False)
    assert (refused.returncode, "Total: 99" in refused.stdout) == (1, True)

    checkout.git("reset", "-q", "--hard", "HEAD~")
    checkout.git("rm", "-rq", "Audit-Report")
    checkout.commit()
    assert checkout.git("push", "origin", "main", check=False).returncode == 0, "a run may be withdrawn"


def test_the_hook_blocks_a_run_whose_logs_gitignore_hid(checkout, run):
    checkout.auditor("hook")
    checkout.git("add", ".")
    checkout.git("commit", "-qm", "run")
    refused = checkout.git("push", "origin", "HEAD:refs/heads/new", check=False)
    assert (refused.returncode, "it was sealed, and is gone" in refused.stdout) == (1, True)


def test_another_hook_is_left_alone(checkout):
    hook = checkout.folder / ".git" / "hooks" / "pre-push"
    hook.write_text("#!/bin/sh\nmake lint\n")
    assert checkout.auditor("hook").returncode == 2
    assert hook.read_text() == "#!/bin/sh\nmake lint\n"
