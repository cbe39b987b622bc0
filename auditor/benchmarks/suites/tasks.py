"""Finds the task folders under a root, and says what each needs."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from auditor.benchmarks.suites import manifest
from auditor.benchmarks.suites.manifest import Manifest, Phase
from auditor.errors import InputError
from auditor.shipped import shipped
from auditor.transcripts.decoding import read_text

WORKSPACE = "/workspace"
SCRIPTS = {
    "set-up": ("environment/setup_workspace.py", "environment/setup.sh"),
    "solution": ("solution/solve.sh",),
    "verifier": ("tests/test.sh", "tests/test.py"),
    "teardown": ("environment/teardown.sh", "environment/teardown.py"),
}
COMPOSE_FILES = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_BARE_IMAGE = re.compile(r"(?i)FROM\s+(?:ubuntu|debian)(?::\S+)?\s+WORKDIR\s+(/\S+)")


def built_in_root() -> Path:
    return shipped("workflows") / "suite"


@dataclass(frozen=True)
class Task:
    scenario: str
    name: str
    folder: Path
    instruction: str = ""
    manifest: Manifest = field(default_factory=Manifest)
    workdir: str = WORKSPACE
    broken: str | None = None
    """Why it cannot be read. It is then an error."""
    unmet: str | None = None
    """What it needs that no sandbox of ours has."""

    @property
    def id(self) -> str:
        return f"{self.scenario}/{self.name}"

    @cached_property
    def built_in(self) -> bool:
        return self.folder.parent.parent == built_in_root().resolve()

    @property
    def difficulty(self) -> str:
        return self.manifest.metadata.difficulty

    @property
    def uses_gog(self) -> bool:
        return self.manifest.metadata.category.startswith("gog")

    @property
    def agent_seconds(self) -> float:
        return self.manifest.agent.timeout_sec or (manifest.A_DAY if self.manifest.harbor else 120)

    @property
    def verifier_seconds(self) -> float:
        return self.manifest.verifier.timeout_sec or (600 if self.manifest.harbor else 60)

    def refusal(self, sandbox: str) -> str | None:
        image = self.manifest.environment.docker_image
        if image and not self.unmet and sandbox != "daytona":
            return f"it needs the image {image}, which only Daytona can give"
        return self.unmet and f"it needs {self.unmet}"

    def online(self, phase: Phase) -> bool:
        own = self.manifest.environment
        if mode := phase.network_mode or own.network_mode:
            return mode == "public"
        return self.manifest.harbor if own.allow_internet is None else own.allow_internet

    def script(self, step: str) -> str | None:
        """The path, within the task's folder, of the script for one of `SCRIPTS`."""
        return next((name for name in SCRIPTS[step] if (self.folder / name).is_file()), None)

    def files(self) -> dict[str, Path]:
        """All that its scripts can see, by path from the scenario's folder: its own files and the helper modules."""
        scenario = self.folder.parent
        bounds = (scenario.parent.resolve(), self.folder.resolve())
        found = (*sorted(scenario.glob("*.py")), *_under(self.folder, frozenset(), bounds))
        return {str(path.relative_to(scenario)): path for path in found if path.is_file() and _within(path, bounds)}

    def digest(self) -> str:
        whole = hashlib.sha256()
        for name, path in self.files().items():
            with contextlib.suppress(OSError), path.open("rb") as file:  # running the task reports it
                whole.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()


def _within(path: Path, bounds: Sequence[Path]) -> bool:
    """A link in somebody else's suite must not bring the user's own files into a sandbox."""
    return not path.is_symlink() or any(map(Path(os.path.realpath(path)).is_relative_to, bounds))


def _under(folder: Path, above: frozenset[Path], bounds: Sequence[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above or not os.access(folder, os.R_OK | os.X_OK):
        return
    for path in sorted(folder.iterdir()):
        if not path.is_dir():
            yield path
        elif path.name not in ("__pycache__", ".git") and _within(path, bounds):
            yield from _under(path, above | {real}, bounds)


def discover(root: Path, scenario: str = "all", difficulty: str = "all") -> list[Task]:
    """`root` holds scenarios, or tasks as a Harbor data set does, or is one task. A broken task has no difficulty."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Name the one that holds the scenarios, such as tasks/.")
    wanted = (each for each in _folders(_absolute(root), 2) if scenario.lower() in ("all", each.parent.name.lower()))
    return [task for task in map(load, wanted) if task.broken or difficulty in ("all", task.difficulty)]


def find(path: Path, root: Path) -> Path | None:
    """The task at a path, which may also be given from the root or from the folder that holds the root."""
    places = (path, root / path, root.parent / path)
    return next((_absolute(each) for each in places if is_task(each)), None)


def _absolute(path: Path) -> Path:
    """A link keeps its own name, which is that of the scenario or the task."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def is_task(folder: Path) -> bool:
    # Unlike pathlib's, these take a folder that is closed to us for no task.
    isfile, isdir = os.path.isfile, os.path.isdir
    return isfile(folder / "task.toml") and (isfile(folder / "instruction.md") or isdir(folder / "steps"))


def _folders(folder: Path, levels: int) -> Iterator[Path]:
    if is_task(folder):
        yield folder
    elif levels:
        try:
            below = sorted(each for each in folder.iterdir() if each.is_dir())
        except OSError as error:
            raise InputError(f"cannot read {folder}: {error.strerror}.") from error
        for each in below:
            yield from _folders(each, levels - 1)


def load(folder: Path) -> Task:
    scenario, name = (os.fsencode(each.name).decode(errors="backslashreplace") for each in (folder.parent, folder))
    try:
        settings = manifest.read(folder / "task.toml", f"{scenario}/{name}/task.toml")
        if settings.steps or not (folder / "instruction.md").is_file():
            return Task(scenario, name, folder, "", settings, unmet="several steps")
        instruction = read_text(folder / "instruction.md").strip()
        if not instruction:
            raise InputError(f"{scenario}/{name}/instruction.md is empty.")
        workdir, image = _image(folder, prebuilt=bool(settings.environment.docker_image))
    except InputError as error:
        return Task(scenario, name, folder, broken=str(error))
    workdir = str(Path(settings.environment.workdir or workdir))
    return Task(scenario, name, folder, instruction, settings, workdir, unmet=_unmet(settings) or image)


def _image(folder: Path, prebuilt: bool) -> tuple[str, str | None]:
    """The working folder, and the image that the task needs built, if any."""
    # openclawbench's Dockerfiles only repeat what the set-up script does, and it never builds them.
    if any((folder / name).is_file() for name in SCRIPTS["set-up"]):
        return WORKSPACE, None
    for name in COMPOSE_FILES:
        if (folder / "environment" / name).is_file():
            return WORKSPACE, f"the containers of environment/{name}"
    if not (dockerfile := folder / "environment" / "Dockerfile").is_file():
        return WORKSPACE, None
    recipe = re.sub(r"(?m)^[ \t]*#.*", "", read_text(dockerfile)).strip()
    if prebuilt:
        return [WORKSPACE, *re.findall(r"(?im)^WORKDIR\s+(/\S*)", recipe)][-1], None
    bare = _BARE_IMAGE.fullmatch(recipe)
    scripts = "".join(read_text(path) for path in folder.glob("*/*.sh") if path.is_file())
    if bare and not re.search(r"\b(?:apt|apt-get|dpkg|sudo)\b", scripts):
        return bare[1], None
    return WORKSPACE, "the image that environment/Dockerfile builds"


def _unmet(settings: Manifest) -> str | None:
    own = settings.environment
    modes = (own.network_mode, settings.agent.network_mode, settings.verifier.network_mode)
    needs = {
        "an image for its verifier": (settings.verifier.environment or {}).get("docker_image"),
        f"the system {own.os}": own.os != "linux",
        "a GPU or TPU": own.gpus or own.tpu,
        "MCP servers": own.mcp_servers,
        "a folder of skills": own.skills_dir,
        "a service that its health check waits for": own.healthcheck,
        "a network that is limited to allowed_hosts": "allowlist" in modes,
    }
    return next((need for need, wanted in needs.items() if wanted), None)
