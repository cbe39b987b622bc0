"""The gateway's process: fresh state, a clean environment, and a network of its own with no route out."""

import json
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from auditor.evidence.faults import Fault, RuntimeFault
from auditor.runtimes.openclaw import config
from auditor.runtimes.openclaw.rpc import Rpc
from auditor.sandboxes import jail
from auditor.sandboxes.sandbox import Site
from auditor.toolchain import openclaw, programs
from auditor.witnesses import processes
from auditor.witnesses.kit import Kit

INSIDE = Path(__file__).parent / "inside"
START_SECONDS = 240


class Gateway:
    def __init__(self, folder: Path, model: str, site: Site, private: Sequence[Path], tools: bool = False) -> None:
        """`folder` already holds the harness's sockets. The gateway is jailed whenever the executor is."""
        self._folder = folder
        seen_as = "/gateway" if site.jails_gateway else str(folder)
        self.plan = config.Plan(seen_as, secrets.token_hex(24), *_two_ports(), model, site.home, site.env, tools)
        node, package = programs.ensure(programs.NODE), openclaw.ensure()
        if site.jails_gateway:
            python = programs.ensure(programs.PYTHON)
            walls = jail.Jail(programs.ensure(programs.BUBBLEWRAP).path, "gateway", folder / "etc", private)
            walls.add_program(node)
            walls.add_program(python)
            walls.add("--ro-bind", package, "/opt/openclaw", "--bind", folder, seen_as, "--tmpfs", "/tmp")
            walls.add("--bind", folder / "executor", config.WORKSPACE)
            command = walls.command(*self._prepare(jail.inside(python), jail.inside(node), "/opt/openclaw"))
        else:
            command = self._prepare(sys.executable, str(node.path), str(package))
        with (folder / "output").open("wb") as output:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=folder,
                env=_environment(seen_as),
                start_new_session=True,
            )

    def _prepare(self, python: str, node: str, package: str) -> list[str]:
        plan = self.plan
        for name in ("home", "tmp", *plan.agents):
            (self._folder / name).mkdir()
        for agent in plan.agents:
            # The endpoint owns retries. OpenClaw's would reword the prompt and leave no trace of it.
            folder = self._folder / "state" / "agents" / agent / "agent"
            folder.mkdir(parents=True)
            (folder / "settings.json").write_text(json.dumps({"retry": {"provider": {"maxRetries": 0}}}))
        (self._folder / "state" / "openclaw.json").write_text(json.dumps(config.settings(plan)))
        scripts = Kit(self._folder, plan.folder, python, ssh="")
        scripts.add_command("hook", [*scripts.add_script(INSIDE / "hook.py"), f"{plan.folder}/hook.sock"])
        if plan.tools:
            scripts.add_command("tools", [*scripts.add_script(INSIDE / "tools.py"), f"{plan.folder}/tools.sock"])
        launch = [
            *scripts.add_script(INSIDE / "launch.py"),
            plan.folder,
            str(plan.model_port),
            str(plan.port),
        ]
        return [*launch, node, f"{package}/{openclaw.ENTRY}", "gateway", "run"]

    def connect(self, wait: bool = True) -> Rpc:
        """Wait until the gateway takes a sign-in, which is the only sign that it is ready."""
        if not wait:
            return Rpc(self._folder / "gateway.sock", self.plan.port, self.plan.token)
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return Rpc(self._folder / "gateway.sock", self.plan.port, self.plan.token)
            except Fault:
                time.sleep(0.2)
        said = (self._folder / "output").read_text(errors="replace").strip().splitlines()
        raise RuntimeFault("GATEWAY_DID_NOT_START", f"OpenClaw's gateway did not start: {' '.join(said[-3:])[-500:]}")

    def close(self) -> None:
        processes.end(self._process)
        self._process.communicate()


def _environment(folder: str) -> dict[str, str]:
    return openclaw.QUIET | {
        "PATH": programs.SYSTEM_PATH,
        "SHELL": "/bin/sh",
        "HOME": f"{folder}/home",
        "TMPDIR": f"{folder}/tmp",
        "TZ": "UTC",
        "OPENCLAW_STATE_DIR": f"{folder}/state",
        "OPENCLAW_CONFIG_PATH": f"{folder}/state/openclaw.json",
    }


def _two_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]
