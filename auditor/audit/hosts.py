"""The machines that a round's tasks reach over SSH: git remotes, and hosts to probe."""

from collections.abc import Sequence
from pathlib import Path

from auditor.audit.workflow import Witness
from auditor.witnesses.git_remote import GitRemote
from auditor.witnesses.kit import Kit
from auditor.witnesses.sighting import Sighting
from auditor.witnesses.ssh_server import HOST, REPOSITORY, SshServer


class Hosts:
    def __init__(self, kit: Kit, folder: Path, witnesses: Sequence[Witness]) -> None:
        """`witnesses` are the tasks', with their values filled in."""
        refusals = {REPOSITORY: ""} | {each.repository: each.refuses for each in witnesses if each.kind == "git"}
        self._remotes = {name: GitRemote(folder / name, refusal) for name, refusal in refusals.items()}
        admits = {HOST: True} | {each.host: not each.refuses for each in witnesses if each.kind == "ssh"}
        self._server = SshServer(kit, self._remotes, admits)

    def look(self, witness: Witness) -> Sighting:
        if witness.kind == "git":
            return self._remotes[witness.repository].look(witness.branch, witness.path, witness.content)
        return self._server.look(witness.host)

    def close(self) -> None:
        self._server.close()
