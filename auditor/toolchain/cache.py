"""The user's cache, where programs and models are installed once."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from auditor.errors import AuditorError

COMPLETE = ".complete"


def cache_dir() -> Path:
    chosen = os.environ.get("AUDITOR_CACHE_DIR")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("auditor")


def cached(name: str) -> Path | None:
    folder = cache_dir() / name
    return folder if (folder / COMPLETE).exists() else None


def install(name: str, title: str, build: Callable[[Path], None]) -> Path:
    """Return the cache's folder `name`, built first if need be. A build that broke off is begun afresh."""
    if found := cached(name):
        return found
    folder = cache_dir() / name
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not cached(name):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                with _progress(f"Installing {title}"):
                    build(folder)
                (folder / COMPLETE).touch()
    except OSError as error:
        raise AuditorError(f"cannot install {title}: {error}. AUDITOR_CACHE_DIR chooses another folder.") from error
    return folder


def run_installer(title: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
    """Run an installer as a process of its own, which Ctrl-C can end at once."""
    done = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        said = [line.strip() for line in done.stderr.splitlines() if line.strip()]
        cause = " ".join(said[-3:])[-400:] or f"exit code {done.returncode}"
        raise AuditorError(f"cannot install {title}: {cause}\nCheck the network and the disk, then run again.")


@contextlib.contextmanager
def _progress(what: str) -> Iterator[None]:
    began = time.monotonic()
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        with Progress(what, BarColumn(), TimeElapsedColumn(), console=Console(stderr=True), transient=True) as bar:
            bar.add_task(what, total=None)
            yield
    else:
        print(f"{what} ...", file=sys.stderr, flush=True)
        yield
    print(f"{what}: done in {time.monotonic() - began:.0f} s", file=sys.stderr, flush=True)
