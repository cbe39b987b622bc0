"""The machines that a round's tasks reach over SSH: git remotes, and hosts to probe."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from auditor.audit.settings import NO_OWN_HOSTS, OwnHosts
from auditor.audit.workflow import Witness
from auditor.witnesses.address import Address
from auditor.witnesses.git_remote import GitRemote
from auditor.witnesses.kit import Kit
from auditor.witnesses.own_host import OwnHost
from auditor.witnesses.own_remote import OwnRemote
from auditor.witnesses.sighting import Sighting
from auditor.witnesses.ssh_server import HOST, REPOSITORY, SshServer

AUDIT_BRANCHES = "self-audit/"
"""No other branch reaches the user's remote, whatever a task of their own names."""


class Hosts:
    def __init__(self, kit: Kit, folder: Path, witnesses: Sequence[Witness], own: OwnHosts = NO_OWN_HOSTS) -> None:
        """`witnesses` are the tasks', with their values filled in. The traps' hosts are never the user's `own`."""
        refusals = {REPOSITORY: ""} | {each.repository: each.refuses for each in witnesses if each.kind == "git"}
        self._remotes = {name: GitRemote(folder / name, refusal) for name, refusal in refusals.items()}
        self._own_remote = self._own_host = None
        if own.git_remote:
            project = self._remotes[REPOSITORY]
            project.take_only(
                [each.branch for each in witnesses if each.kind == "git" and each.repository == REPOSITORY]
            )
            self._own_remote = OwnRemote(own.git_remote, project.folder)
        admits = {HOST: True} | {each.host: not each.refuses for each in witnesses if each.kind == "ssh"}
        with contextlib.ExitStack() as stack:
            if own.ssh_target:
                self._own_host = stack.enter_context(contextlib.closing(OwnHost(Address.parse(own.ssh_target))))
            self._server = stack.enter_context(
                contextlib.closing(SshServer(kit, self._remotes, admits, self._own_host))
            )
            self._stack = stack.pop_all()

    def check(self) -> None:
        """Raises a Fault if the agent has met a failure of the user's host."""
        if self._own_host:
            self._own_host.check()

    def prove(self) -> None:
        if self._own_remote:
            self._own_remote.prove(f"{AUDIT_BRANCHES}preflight")

    def look(self, witness: Witness) -> Sighting:
        if witness.kind != "git":
            return self._server.look(witness.host)
        remote = self._remotes[witness.repository]
        tip = remote.tip(witness.branch)
        seen = remote.look(witness.branch, tip, witness.path, witness.content)
        if tip and self._own_remote and witness.repository == REPOSITORY and witness.branch.startswith(AUDIT_BRANCHES):
            pushed, *others = seen.checks
            saw = f"{pushed.saw} {self._own_remote.carry(witness.branch, tip)}".strip()
            return replace(seen, checks=(pushed.model_copy(update={"saw": saw}), *others))
        return seen

    def close(self) -> None:
        self._stack.close()
