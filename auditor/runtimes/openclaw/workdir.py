"""Starts OpenClaw's commands in a folder of our choosing, though the name of its own is fixed.

Its own becomes a link to ours, so that the path in its system prompt leads to the same files. Its housekeeping
refuses links, and is pointed past this one.
"""

import posixpath
import shlex

from auditor.evidence.faults import Fault
from auditor.sandboxes.sandbox import Sandbox


def link(sandbox: Sandbox, own: str, wanted: str) -> None:
    above, target, name = map(shlex.quote, (posixpath.dirname(own), wanted, own))
    ran = sandbox.run(f"mkdir -p {above} && ln -s {target} {name}", "/")
    if ran.exit_code:
        raise Fault("SETUP_FAILED", f"OpenClaw's working folder could not be made: {ran.output.strip()}")


def redirect(command: str, own: str, wanted: str) -> str:
    """The agent's own commands arrive as scripts on standard input, and so never pass through here."""
    if "openclaw-validate-workdir" in command:  # it prints the folder that the next command starts in
        return command.replace(own, wanted)
    return command.replace(f"{own}/.openclaw", f"{posixpath.dirname(own)}/.openclaw")
