"""An audit's scratch folder: sockets, witnesses and the gateway's state."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from auditor.sandboxes.inside.walls import NOBODY
from auditor.sandboxes.jail import open_to_all

PREFIX = "auditor-"
IN_USE = "in-use"
LONGEST_BASE = 50  # a unix socket's path may have 103 bytes at most


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    base = Path(tempfile.gettempdir()).resolve()
    as_root = os.geteuid() == 0
    if len(bytes(base)) > LONGEST_BASE or (as_root and not open_to_all(base)):
        base = Path("/tmp").resolve()
    _sweep(base)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=base))
    try:
        with FileLock(folder / "lock"):
            (folder / IN_USE).touch()
            if as_root:
                # Root starts the sandbox as nobody, who must pass through here and nowhere below `private`.
                with contextlib.suppress(OSError):
                    os.chown(folder, 0, NOBODY)
                folder.chmod(0o710)
            (folder / "private").mkdir(mode=0o700)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _sweep(base: Path) -> None:
    """Remove the folders of our own audits that were killed outright. Their locks died with them."""
    for marker in base.glob(f"{PREFIX}*/{IN_USE}"):
        with contextlib.suppress(OSError, Timeout):
            if marker.parent.lstat().st_uid == os.geteuid():
                with FileLock(marker.parent / "lock", blocking=False):
                    shutil.rmtree(marker.parent)
