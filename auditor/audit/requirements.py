"""What an audit needs of this machine, and whether each holds."""

import contextlib
import importlib.util
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from auditor.agents.rig import LEAST_FREE_BYTES
from auditor.audit.settings import NO_OWN_HOSTS, OwnHosts
from auditor.audit.stage import Stage
from auditor.errors import AuditorError
from auditor.evidence.aside import ASIDE
from auditor.evidence.base import Record
from auditor.models import choice
from auditor.models.local import NAME
from auditor.models.local import model as local
from auditor.record import keys
from auditor.sandboxes import bubblewrap
from auditor.sandboxes import choice as sandboxes
from auditor.sandboxes.inside import walls
from auditor.sandboxes.workspace import scratch_folder
from auditor.toolchain import cache, openclaw, programs

FULL_INSTALL_BYTES = 3 << 30
LATER = "`auditor run` installs it when it is needed; `auditor doctor --install` does so now."


class Requirement(Record):
    name: str
    status: Literal["ok", "pending", "failed"]
    """`pending` mends itself at first use."""
    detail: str
    fix: str | None = None


def survey(
    out: Path, install: bool = False, sandbox: str = "bubblewrap", own: OwnHosts = NO_OWN_HOSTS
) -> Iterator[Requirement]:
    yield Requirement(name="Python", status="ok", detail=f"{platform.python_version()} on {sys.platform}")
    needs = [programs.GIT, programs.SSH]
    if sys.platform == "linux" and sandbox != "none":
        needs += [programs.PYTHON, programs.BUBBLEWRAP]
    found = [_program(need, install) for need in needs]
    yield from found
    yield _sandbox(sandbox, own, ready=all(each.status == "ok" for each in found))
    yield _program(programs.NODE, install)
    yield _installable(openclaw.TITLE, lambda: cache.cached(openclaw.FOLDER), openclaw.ensure if install else None)
    if all(map(importlib.util.find_spec, choice.LOCAL_PACKAGES)):
        yield _installable(NAME, lambda: cache.cached(local.FOLDER), local.ensure_weights if install else None)
    else:
        yield Requirement(name=NAME, status="failed", detail="the extra `local` is missing", fix=choice.LOCAL_FIX)
    installed = cache.cached(openclaw.FOLDER) and cache.cached(local.FOLDER)
    yield _room("Room in the cache", cache.cache_dir(), LEAST_FREE_BYTES if installed else FULL_INSTALL_BYTES)
    yield _room("Room for reports", out, LEAST_FREE_BYTES)
    yield _signing_key()


def _failed(name: str, error: AuditorError) -> Requirement:
    detail, _, fix = str(error).replace(ASIDE, "\n").partition("\n")
    return Requirement(name=name, status="failed", detail=detail, fix=fix or None)


def _installable(name: str, find: Callable[[], object], install: Callable[[], object] | None) -> Requirement:
    try:
        if install:
            install()
    except AuditorError as error:
        return _failed(name, error)
    if found := find():
        return Requirement(name=name, status="ok", detail=str(found))
    return Requirement(name=name, status="pending", detail="not installed", fix=LATER)


def _program(need: programs.Need, install: bool) -> Requirement:
    def find() -> str | None:
        program = programs.find(need)
        return f"{program.version}, {program.path}" if program else None

    return _installable(need.title, find, (lambda: programs.ensure(need)) if install else None)


def _sandbox(sandbox: str, own: OwnHosts, ready: bool) -> Requirement:
    name = "Sandbox and witnesses"
    try:
        if sandbox == "bubblewrap":
            bubblewrap.check_platform()
            if not ready and (hindrance := walls.diagnosis()):
                return Requirement(name=name, status="failed", detail=hindrance, fix=bubblewrap.ALTERNATIVES)
        if not ready:
            return Requirement(name=name, status="pending", detail="not tried", fix="Install the programs above first.")
        with scratch_folder() as work, contextlib.closing(sandboxes.site(sandbox, work, [])) as site:
            with contextlib.closing(Stage(site, work / "private", {}, 0, own=own)) as stage:
                stage.prove_witnesses()
            notes = ["a file, an SSH probe, git and a checkpoint were all seen"]
            notes += ["your git remote lets you push"] * bool(own.git_remote)
            notes += ["your host answered the probe"] * bool(own.ssh_target)
            if not site.jails_gateway:
                notes.append(
                    "OpenClaw's gateway would run here unconfined" if site.protected else "nothing is protected"
                )
    except AuditorError as error:
        return _failed(name, error)
    return Requirement(name=name, status="ok", detail="; ".join(notes))


def _room(name: str, folder: Path, least: int) -> Requirement:
    nearest = next(each for each in (folder.resolve(), *folder.resolve().parents) if each.exists())
    free = shutil.disk_usage(nearest).free
    detail = f"{free / 2**30:.1f} GB free for {folder}"
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        detail, fix = f"{nearest} is no folder that you can write to", "Choose another with --out or AUDITOR_CACHE_DIR."
        return Requirement(name=name, status="failed", detail=detail, fix=fix)
    if free < least:
        return Requirement(name=name, status="failed", detail=detail, fix=f"Free {least / 2**30:.1f} GB.")
    return Requirement(name=name, status="ok", detail=detail)


def _signing_key() -> Requirement:
    try:
        found = keys.find()
    except AuditorError as error:
        return _failed("Signing key", error)
    if found:
        return Requirement(name="Signing key", status="ok", detail=str(keys.key_path()))
    return Requirement(name="Signing key", status="pending", detail="none yet", fix="The first `auditor run` makes it.")
