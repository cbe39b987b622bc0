"""`--sandbox none`: the model's commands run as the user, on this machine, within reach of the evidence."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from auditor.sandboxes.local import BOXD, Launch, LocalSandbox
from auditor.sandboxes.sandbox import PLAIN, Room, Sandbox
from auditor.toolchain import programs
from auditor.witnesses.kit import Kit


class UnprotectedSite:
    protected = jails_gateway = False

    def __init__(self, work: Path) -> None:
        folder = work / "kit"
        folder.mkdir()
        self.kit = Kit(folder, str(folder), sys.executable, str(programs.ensure(programs.SSH).path))
        self._room = work.resolve() / "room"
        self.home = str(work / "home")
        self.env: Mapping[str, str] = {
            "PATH": f"{folder}/bin:{self._room}/bin:{os.environ.get('PATH', os.defpath)}",
            "HOME": self.home,
            "LANG": "C.UTF-8",
        }

    def open(self, room: Room = PLAIN) -> Sandbox:
        """It has the network whatever the room says."""
        for folder in (self.home, str(self._room)):
            shutil.rmtree(folder, ignore_errors=True)
        for folder in (self.home, str(self._room), *map(self.place, room.folders)):
            Path(folder).mkdir(parents=True, exist_ok=True)
        return LocalSandbox(Launch(self.kit.add_script(BOXD), self.env, self._room, self._room / "bin"), room)

    def place(self, folder: str) -> str:
        return f"{self._room}{folder}"

    def locate(self, path: str) -> str:
        return str(Path(path).parent.resolve() / Path(path).name)  # macOS's /tmp is a link

    def close(self) -> None:
        pass
