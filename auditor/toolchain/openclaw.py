"""A private copy of the one OpenClaw version that we drive. The user's own is never touched."""

import os
import tempfile
from pathlib import Path

from auditor.toolchain import cache, programs

VERSION = "2026.9.6"
FOLDER = f"openclaw-{VERSION}"
TITLE = f"OpenClaw {VERSION}"
ENTRY = "node_modules/openclaw/openclaw.mjs"
QUIET = {
    "DO_NOT_TRACK": "1",
    "OPENCLAW_NO_AUTO_UPDATE": "1",
    "OPENCLAW_DISABLE_BONJOUR": "1",
    "OPENCLAW_SKIP_CHANNELS": "1",
    "OPENCLAW_NO_RESPAWN": "1",
    "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
}


def ensure() -> Path:
    """The folder that holds `ENTRY`."""
    node = programs.ensure(programs.NODE).path

    def build(folder: Path) -> None:
        path = {"PATH": f"{node.parent}{os.pathsep}{os.environ.get('PATH', '')}"}
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
        npm: list[str | Path] = [
            node.parent / "npm",
            "install",
            "--prefix",
            folder,
            "--ignore-scripts",
            *quiet,
        ]
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            cache.run_installer(TITLE, [*npm, "--cache", scratch, f"openclaw@{VERSION}"], path)
            # OpenClaw finishes its own set-up when first run, which a read-only mount would not allow.
            home = {"HOME": scratch, "OPENCLAW_HOME": scratch, "OPENCLAW_STATE_DIR": scratch}
            home["OPENCLAW_CONFIG_PATH"] = f"{scratch}/openclaw.json"
            cache.run_installer(TITLE, [node, folder / ENTRY, "--version"], path | QUIET | home)

    return cache.install(FOLDER, TITLE, build)
