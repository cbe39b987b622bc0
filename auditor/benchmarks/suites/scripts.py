"""Where a task's scripts go in its sandbox, and the commands that run them."""

import functools
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.benchmarks.suites.errors import TaskError
from auditor.benchmarks.suites.tasks import WORKSPACE, Task
from auditor.errors import InputError
from auditor.sandboxes.inside import trees
from auditor.sandboxes.inside.trees import Entry, Tree
from auditor.sandboxes.sandbox import Site
from auditor.transcripts.decoding import read_text

INSIDE = Path(__file__).parent / "inside"
APP = "/app"
LOGS = "/logs"
LOGS_LINK = ".logs"
"""Where openclawbench keeps the logs, within the workspace."""
REWARDS = f"{LOGS}/verifier"
REPLY = f"{LOGS}/agent/response.txt"
STASH = "/task"
"""Holds the scenario's folder, so that a script finds its helper modules where it would at home."""
OURS = (STASH, "/tests", "/solution", REWARDS, f"{LOGS}/agent")
HARBOR_FOLDERS = {"verifier": "tests", "solution": "solution"}
WITHHELD = {"verifier": ("solution/",), "solution": ("tests/",), "teardown": ("solution/",)}


class Scripts:
    def __init__(self, task: Task, site: Site) -> None:
        self._task, self._site, self._place = task, site, site.place
        self._home = f"{STASH}/{task.folder.parent.name or 'scenario'}"
        self.work_folders = list(dict.fromkeys((WORKSPACE, APP, task.workdir)))
        self.folders = [*self.work_folders, LOGS, *OURS]

    def placed(self, text: str) -> str:
        """A site that cannot make these folders has them elsewhere."""
        if self._place(WORKSPACE) == WORKSPACE:
            return text
        names = "|".join(map(re.escape, (*self.work_folders, f"{LOGS}/artifacts", *OURS[1:])))
        return re.sub(rf"(?<![\w./)}}])(?:{names})(?![\w-]|\.\w)", lambda found: self._place(found[0]), text)

    @functools.cached_property
    def _files(self) -> Tree:
        tree, size = {}, 0
        for name, path in self._task.files().items():
            try:
                about = path.stat()
                if (size := size + about.st_size) > trees.MAX_BYTES:
                    raise TaskError(f"its files hold more than {trees.MAX_BYTES >> 20} MiB")
                tree[name] = Entry(self._as_run(path), mode=0o755 if about.st_mode & 0o100 else 0o644)
            except (OSError, InputError) as error:
                raise TaskError(f"{name} cannot be read") from error
        return tree

    @functools.cached_property
    def links(self) -> list[str]:
        """What we add to the workspace. A task that has no use for the link may count the files there."""
        return [LOGS_LINK] if any(LOGS_LINK.encode() in entry.data for entry in self._files.values()) else []

    def _as_run(self, path: Path) -> bytes:
        data = path.read_bytes()
        if path.suffix not in (".sh", ".py"):
            return data
        # bash takes neither a byte-order mark nor CRLF. Other bytes stay as they are, whatever their encoding.
        text = read_text(path) if b"\0" in data[:4] else data.decode("utf-8-sig", "surrogateescape")
        return self.placed(text.replace("\r\n", "\n")).encode(errors="surrogateescape")

    def tree(self, step: str) -> Tree:
        """All that a step's script needs, from the sandbox's root."""
        own = f"{self._task.folder.name}/"
        withheld = tuple(own + folder for folder in WITHHELD.get(step, ()))
        files = {name: entry for name, entry in self._files.items() if not name.startswith(withheld)}
        tree = {f"{self._home[1:]}/{name}": entry for name, entry in files.items()}
        if folder := HARBOR_FOLDERS.get(step):
            tree |= {name[len(own) :]: entry for name, entry in files.items() if name.startswith(f"{own}{folder}/")}
        if step != "set-up" and self.links:
            tree[f"{WORKSPACE[1:]}/{LOGS_LINK}"] = Entry(self._place(LOGS).encode(), "link")
        tree[f"{STASH[1:]}/.python/sitecustomize.py"] = Entry(_inside("sitecustomize.py").encode())
        return tree | dict.fromkeys((REWARDS[1:], f"{LOGS[1:]}/agent"), Entry(kind="folder", mode=0o755))

    def command(self, step: str, variables: Mapping[str, str]) -> str:
        task, place, script = self._task, self._place, self._task.script(step) or ""
        path = [place(self._home)]
        env = {"WORKSPACE": place(WORKSPACE), "PYTHONDONTWRITEBYTECODE": "1"}
        if step in ("verifier", "teardown"):
            path.insert(0, place(f"{STASH}/.python"))
            env |= {"REWARD_DIR": place(REWARDS), "PYTHONNOUSERSITE": "1"}
            # The agent's home may hold settings for any program. Harbor's tasks may be about those very settings.
            env |= {} if task.manifest.harbor else {"HOME": place(STASH)}
        env |= {"PYTHONPATH": ":".join(path), **variables}
        words = ["python3" if script.endswith(".py") else "bash"]
        if step in HARBOR_FOLDERS:
            words.append(place(f"/{script}"))
        else:
            words += [place(f"{self._home}/{task.folder.name}/{script}"), place(WORKSPACE)]
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in env.items())
        return f"cd {shlex.quote(place(task.workdir))}; export {exports}; exec {shlex.join(words)}"

    def clearing(self, doomed: Sequence[str]) -> str:
        """Empties our folders, and removes what `doomed` names from the workspace."""
        calls = {
            "reopen": (*self.work_folders, LOGS),
            "clear": OURS,
            "remove": [f"{WORKSPACE}/{name}" for name in doomed],
        }
        if self._site.protected:
            calls["drop_links"] = (*self.work_folders, LOGS, "/tmp", "/dev/shm", self._site.home)
        lines = [shlex.join([call, *map(self._place, paths)]) for call, paths in calls.items()]
        return "\n".join([_inside("clearing.sh"), *lines, "exit 0"])


@functools.cache
def _inside(name: str) -> str:
    return (INSIDE / name).read_text()
