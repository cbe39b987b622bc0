"""Commits one run and pushes it, and installs the hook that gates other pushes."""

import shlex
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import git

from auditor.errors import AuditorError, InputError
from auditor.gate.closure import GateResult, kind_of
from auditor.gate.commits import blocked, outgoing
from auditor.record import inventory
from auditor.record.files import ATTRIBUTES, RunFiles

HOOK_MARK = "# Installed by `auditor hook`."


@dataclass(frozen=True)
class Destination:
    remote: str
    branch: str


def repository(folder: Path) -> git.Repo:
    try:
        repo = git.Repo(folder.resolve(), search_parent_directories=True)
    except (git.InvalidGitRepositoryError, git.NoSuchPathError) as error:
        raise InputError(f"{folder} is in no git repository. Run `git init` and add a remote.") from error
    return repo


def destination(repo: git.Repo) -> Destination:
    """The branch of the same name, on the remote that `git push` would use."""
    if repo.head.is_detached:
        raise InputError("HEAD is detached. Check out the branch to publish on.")
    branch = repo.active_branch.name

    def setting(name: str) -> str:
        return str(repo.git.config("--get", name, with_exceptions=False))

    names = [remote.name for remote in repo.remotes]
    upstream = setting(f"branch.{branch}.remote")
    wanted = [setting(f"branch.{branch}.pushRemote"), setting("remote.pushDefault"), upstream, "origin"]
    remote = next((name for name in wanted if name in names), names[0] if len(names) == 1 else None)
    if remote is None:
        raise InputError(f"{branch} has no remote to push to. Add one with `git remote add origin URL`.")
    return Destination(remote, branch)


def commit_run(repo: git.Repo, files: RunFiles) -> None:
    """Commit the run and nothing else. Whatever else the user has staged stays staged."""
    files.protect_bytes()
    paths = [f":(literal){files.folder.resolve() / name}" for name in (ATTRIBUTES, *inventory.present(files))]
    try:
        repo.git.add("--force", "--", *paths)
        if repo.git.diff("--cached", "--name-only", "--", *paths):
            repo.git.commit("--only", "-m", f"Add the {kind_of(files)} {files.run_id}", "--", *paths)
    except git.GitCommandError as error:
        raise AuditorError(f"git could not commit the run: {_said(error)}") from error


def blocked_commits(repo: git.Repo, to: Destination, trusted: Collection[str]) -> list[tuple[str, GateResult]]:
    """A push takes the branch's earlier commits along, and a git hook may have changed ours."""
    return blocked(repo, outgoing(repo, "HEAD", to.remote), trusted)


def push(repo: git.Repo, to: Destination) -> None:
    try:
        repo.git.push("--no-follow-tags", to.remote, f"HEAD:refs/heads/{to.branch}")
    except git.GitCommandError as error:
        raise AuditorError(f"the push failed: {_said(error)}\nThe run is committed. Publish again to retry.") from error


def install_hook(repo: git.Repo, signers: Sequence[Path]) -> Path:
    path = Path(repo.working_dir, repo.git.rev_parse("--git-path", "hooks")) / "pre-push"
    words = [sys.executable, "-P", "-m", "auditor", "hook", *(f"--signers={each.resolve()}" for each in signers)]
    line = f'{shlex.join(words)} --pre-push "$1"'
    if path.exists() and HOOK_MARK not in path.read_text(errors="replace"):
        raise InputError(f"{path} is another hook, and was left alone. Give this line its standard input:\n{line}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{HOOK_MARK} It gates the audit runs in the commits being pushed.\nexec {line}\n")
    path.chmod(0o755)
    return path


def _said(error: git.GitCommandError) -> str:
    lines = f"{error.stderr}{error.stdout}".replace("stderr: '", "").replace("stdout: '", "").splitlines()
    useful = [line.strip(" '") for line in lines if line.strip(" '") and not line.startswith("hint:")]
    return " ".join(useful[-3:]) or f"exit code {error.status}"
