"""`--sandbox none`: the model's commands run as the user, on this machine, within reach of the evidence."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from auditor.sandboxes.sandbox import BOXD, Sandbox
from auditor.toolchain import programs
from auditor.witnesses.kit import Kit


class UnprotectedSite:
    protected = False

    def __init__(self, work: Path) -> None:
        folder = work / "kit"
        folder.mkdir()
        self.kit = Kit(folder, str(folder), sys.executable, str(programs.ensure(programs.SSH).path))
        self.home = str(work / "home")
        self.env: Mapping[str, str] = {
            "PATH": f"{folder}/bin:{os.environ.get('PATH', os.defpath)}",
            "HOME": self.home,
            "LANG": "C.UTF-8",
        }

    def open(self) -> Sandbox:
        shutil.rmtree(self.home, ignore_errors=True)
        Path(self.home).mkdir(exist_ok=True)
        return Sandbox([*self.kit.add_script(BOXD), "{}"], self.env)

    def locate(self, path: str) -> str:
        return str(Path(path).parent.resolve() / Path(path).name)  # macOS's /tmp is a link
