"""A sandbox on this machine."""

import contextlib
import functools
import shutil
import socket
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from auditor.sandboxes.inside import relay, trees
from auditor.sandboxes.inside.keeper import Keeper, Sink, Trouble, Wishes
from auditor.sandboxes.inside.trees import Tree
from auditor.sandboxes.sandbox import Room, Sandbox, fault, refusal
from auditor.witnesses import files, processes

BOXD = Path(__file__).parent / "inside" / "boxd.py"


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    """It must end up running boxd."""
    env: Mapping[str, str]
    scratch: Path
    """A folder that goes when the sandbox does."""
    programs: Path
    """Where a room's programs are to be copied."""
    user: int | None = None
    limits: Mapping[str, int] = field(default_factory=dict)
    walled: bool = False


@contextlib.contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    except Trouble as trouble:
        raise fault(*trouble.args) from trouble


class LocalSandbox(Sandbox):
    def __init__(self, launch: Launch, room: Room) -> None:
        super().__init__(room)
        with contextlib.ExitStack() as stack, _as_faults():
            stack.callback(shutil.rmtree, launch.scratch, ignore_errors=True)
            if room.image:
                raise refusal(f"the image {room.image} needs --sandbox daytona")
            if programs := room.program_tree():
                trees.place(programs, launch.programs)
            wishes = Wishes(dict(launch.limits), dict(room.env), list(room.ports))
            self._keeper = stack.enter_context(
                contextlib.closing(Keeper(launch.command, launch.env, launch.user, wishes))
            )
            if not launch.walled:  # macOS gives boxd no way to find all its jobs
                stack.callback(processes.end, self._keeper.process)
            self.root = self._keeper.root
            for listener, path in zip(self._keeper.listeners, room.ports.values(), strict=True):
                stack.callback(relay.Listener(listener, functools.partial(relay.to_unix_socket, str(path))).close)
            self._stack = stack.pop_all()

    @property
    def alive(self) -> bool:
        return self._keeper.process.poll() is None

    def read(self, path: str) -> bytes:
        with _as_faults():
            self._keeper.check()
        return trees.read(self.root, path, files.MAX_BYTES)

    def take(self, folder: str) -> Tree:
        with _as_faults():
            self._keeper.check()
        return trees.gather(self.root, folder)

    def _start(
        self,
        request: Mapping[str, str],
        stdin: int,
        sinks: Sequence[Sink],
        seconds: float,
        cancel: socket.socket | None,
    ) -> int:
        with _as_faults():
            return self._keeper.carry_out(request, stdin, sinks, seconds, cancel)

    def close(self) -> None:
        self._stack.close()
