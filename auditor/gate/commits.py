"""Gates runs as git commits hold them, whatever the working tree holds."""

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

import git

from auditor.gate.closure import GateResult, gate
from auditor.record import inventory, lookup
from auditor.record.files import RunFiles

REGULAR_FILE = 0o100000


def outgoing(repo: git.Repo, tip: str, remote: str, theirs: str | None = None) -> list[str]:
    """The commits that pushing `tip` would send, oldest first. `theirs` is what the remote's ref holds."""
    known = [f"--remotes={remote}"]
    if theirs and repo.git.cat_file("-t", theirs, with_exceptions=False):
        known.append(theirs)
    commits: str = repo.git.rev_list("--reverse", tip, "--not", *known, "--")
    return commits.split()


def blocked(repo: git.Repo, commits: Sequence[str], trusted: Collection[str]) -> list[tuple[str, GateResult]]:
    """Each commit must leave every run that it touches passing, or wholly gone: all of them get published."""
    failures = []
    for commit in commits:
        # -c lists what a merge holds that none of its parents does.
        changed = repo.git.diff_tree("-r", "-c", "-z", "--root", "--no-commit-id", "--name-only", commit).split("\0")
        for folder, run_id in sorted({run for path in changed if (run := _run_of(path))}):
            with tempfile.TemporaryDirectory() as scratch:
                files = RunFiles(Path(scratch, PurePosixPath(folder).name or "reports"), run_id)
                if _extract(repo.commit(commit).tree, folder, files) and not (result := gate(files, trusted)).passed:
                    failures.append((commit, result))
    return failures


def _run_of(path: str) -> tuple[str, str] | None:
    """A run lies in a day's folder, or anywhere if it has an id of ours. `result_final.json` in `docs/` is none."""
    parts = path.split("/")
    for depth in range(len(parts), 0, -1):
        folder, name = "/".join(parts[:-depth]), "/".join(parts[-depth:])
        run_id = lookup.run_id_of(name)
        if run_id and (run_id.startswith("BATCH_") or (lookup.is_day(PurePosixPath(folder).name) and "_round" in name)):
            return folder, run_id
    return None


def _extract(tree: git.Tree, folder: str, files: RunFiles) -> bool:
    try:
        day = tree / folder if folder else tree
    except KeyError:
        return False
    found = False
    for blob in day.traverse() if isinstance(day, git.Tree) else ():
        name = str(PurePosixPath(blob.path).relative_to(folder)) if isinstance(blob, git.Blob) else ""
        if isinstance(blob, git.Blob) and inventory.bears_id(name, files.run_id) and ".." not in name.split("/"):
            found = True
            files.path(name).parent.mkdir(parents=True, exist_ok=True)
            if blob.mode & 0o170000 == REGULAR_FILE:  # a link's target is not in the commit
                files.path(name).write_bytes(blob.data_stream.read())
    return found
