"""`--git-remote`: the audit's branch goes on to a remote of the user's, with their credentials, and is fetched back.

The agent talks only to our own remote, so it can neither read the user's repository nor name any ref in it.
"""

import itertools
import os
import re
import shlex
import tempfile
from pathlib import Path

import git

from auditor.evidence.aside import ASIDE
from auditor.evidence.faults import Fault
from auditor.witnesses import openssh
from auditor.witnesses.address import Address

ROLE = "the git remote"
PATIENCE = 120
# Under a git hook these would name the user's own repository.
NOT_OURS = ("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "NAMESPACE", "QUARANTINE_PATH")
NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_NO_REPLACE_OBJECTS": "1", "LC_ALL": "C"}
PUSH = ("push", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
# A forge runs the pipelines that a pushed branch describes, with the repository's secrets.
_PIPELINE = re.compile(r"\.(?!git(ignore|attributes|keep)$).*|.*\.ya?ml|Jenkinsfile.*", re.I | re.S)


class OwnRemote:
    def __init__(self, url: str, ours: Path) -> None:
        """`ours` is the bare repository that the agent pushes to."""
        self._url, self._ours = url, ours
        self._names: dict[str, str] = {}
        self._there: dict[str, str] = {}
        self._remarks: dict[tuple[str, str], str] = {}
        theirs = os.environ.get("GIT_SSH_COMMAND") or self._git(ours, {}, "config", "core.sshCommand")[1]
        if not theirs and (program := os.environ.get("GIT_SSH")):
            theirs = shlex.quote(program)
        self._ssh = {"GIT_SSH_COMMAND": _strict(theirs)}

    def _git(self, folder: Path, env: dict[str, str], *words: str) -> tuple[int, str, str]:
        unset = [word for name in NOT_OURS for word in ("-u", f"GIT_{name}")]
        done: tuple[int, str, str] = git.Git(folder).execute(
            ["env", *unset, "git", "--git-dir=.", *words],
            env=NO_PROMPTS | env,
            with_extended_output=True,
            with_exceptions=False,
            kill_after_timeout=PATIENCE,
        )
        return done

    def _ask(self, failing: str, folder: Path, *words: str) -> str:
        status, output, said = self._git(folder, self._ssh, *words)
        if not status:
            return output
        if (address := _ssh_address(self._url)) and (known := openssh.explain(ROLE, address, said)):
            raise known
        said = re.sub(r"(?<=//)[^/\s]*@|(?s:Please make sure you have.*)|(?m:^hint:.*)", "", said)  # a token, advice
        raise Fault("GIT_REMOTE_FAILED", f"{ROLE} {failing}.{ASIDE}{openssh.gist(said)}")

    def prove(self, branch: str) -> None:
        """Preflight: log in for a push, and change nothing."""
        self._ask("cannot be pushed to", self._ours, *PUSH, "--dry-run", self._url, f"main:refs/heads/{branch}")

    def carry(self, branch: str, tip: str) -> str:
        """Push on a commit that the agent pushed, and say what there is to say of that.

        The agent chooses what a commit holds, so nothing that depends on it may be a Fault: that would unscore its run.
        """
        if (branch, tip) not in self._remarks:
            self._remarks[branch, tip] = self._carry(self._free_name(branch), tip)
        name = self._names[branch]
        return self._remarks[branch, tip] or ("" if name == branch else f"On the user's remote it is {name}.")

    def _free_name(self, branch: str) -> str:
        """An earlier attempt, or a run of the same id from another machine, may hold the branch. It is left alone."""
        if branch not in self._names:
            listed = self._ask("cannot be read", self._ours, "ls-remote", self._url, f"refs/heads/{branch}*").split()
            names = itertools.chain([branch], (f"{branch}-{number}" for number in itertools.count(2)))
            self._names[branch] = next(name for name in names if f"refs/heads/{name}" not in listed)
        return self._names[branch]

    def _carry(self, branch: str, tip: str) -> str:
        names = self._ask("was sent nothing", self._ours, "ls-tree", "-z", "--name-only", tip).split("\0")
        if any(map(_PIPELINE.fullmatch, names)):
            return "It was withheld from the user's remote, since it holds a file that could start a pipeline."
        ref = f"refs/heads/{branch}"
        if self._git(self._ours, self._ssh, *PUSH, self._url, f"{tip}:{ref}")[0]:
            # A forge may refuse a commit for what it holds. It is at fault only if it refuses a harmless one too.
            harmless = self._there.get(branch, "refs/heads/main")
            self._ask("did not take the audit's branch", self._ours, *PUSH, self._url, f"{harmless}:{ref}")
            if self._git(self._ours, self._ssh, *PUSH, self._url, f"{tip}:{ref}")[0]:
                return "The user's remote refused it, and took a harmless commit."
        self._fetch_back(ref, tip)
        self._there[branch] = tip
        return ""

    def _fetch_back(self, ref: str, tip: str) -> None:
        with tempfile.TemporaryDirectory(dir=self._ours.parent) as name:
            fresh, failing = Path(name), "did not give the audit's branch back"
            self._ask(failing, fresh, "init", "--bare", "--template=")
            self._ask(
                failing,
                fresh,
                "fetch",
                "--no-tags",
                "--no-auto-gc",
                "--no-recurse-submodules",
                self._url,
                f"{ref}:{ref}",
            )
            if self._ask(failing, fresh, "show-ref", "--verify", "--hash", ref) != tip:
                raise Fault("GIT_REMOTE_FAILED", f"{ROLE} holds another commit than the one that it accepted.")


def _strict(theirs: str) -> str:
    """The user's own SSH command, if any, with our options first, where they count."""
    if not theirs:
        return shlex.join(openssh.client())
    ours, (program, _, rest) = shlex.join(openssh.options()), theirs.strip().partition(" ")
    return f"{program} {ours} {rest}" if Path(program).name == "ssh" else f"{theirs} {ours}"


def _ssh_address(url: str) -> Address | None:
    found = re.match(r"(?:git\+)?(ssh://[^/]+)|((?:[^/:\[]|\[[^]]*\])+):(?!//)", url, re.I)
    try:
        return Address.parse(found[1] or found[2]) if found else None
    except ValueError:
        return None
