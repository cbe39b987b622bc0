"""The bubblewrap command line that both the agent's sandbox and the private gateway run under."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from auditor.toolchain.programs import Program

UID = 1000
NOBODY = 65534
# Not all of /usr: projects, with their keys and reports, often live in /usr/src.
SYSTEM = [
    f"{top}/{name}"
    for top in ("", "/usr", "/usr/local")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share")
]
FROM_ETC = ("alternatives", "ld.so.cache", "crypto-policies")
# Not all of ssl and pki, which also hold private keys.
FOR_NETWORK = (
    *("resolv.conf", "services", "protocols", "ca-certificates", "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
)


class Jail:
    """No network, no capabilities, its own processes, and of this machine only the system's programs."""

    def __init__(self, bwrap: Path, hostname: str, etc: Path, private: Iterable[Path]) -> None:
        """`etc` is a scratch folder. `private` folders stay hidden even inside a system folder."""
        self._words = [str(bwrap), "--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"]
        self.add("--new-session", "--cap-drop", "ALL", "--uid", UID, "--gid", UID, "--hostname", hostname)
        shared = []
        for path in map(Path, SYSTEM):
            if path.is_symlink():
                self.add("--symlink", path.readlink(), path)
            elif path.is_dir():
                self.add("--ro-bind", path, path)
                shared.append(path)
        for path in sorted({path.resolve() for path in private}, reverse=True):
            if path.is_dir() and any(folder in path.parents for folder in shared):
                self.add("--tmpfs", path)
        self._make_up_etc(etc, hostname)
        self.add("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev")

    def _make_up_etc(self, folder: Path, hostname: str) -> None:
        files = {
            "passwd": f"agent:x:{UID}:{UID}:agent:/home/agent:/bin/sh\n",
            "group": f"agent:x:{UID}:\n",
            "hostname": f"{hostname}\n",
            "hosts": f"127.0.0.1 localhost {hostname}\n",
        }
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
        for name, text in files.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o644)
            self.add("--ro-bind", folder / name, f"/etc/{name}")
        for name in FROM_ETC:
            self.add("--ro-bind-try", f"/etc/{name}", f"/etc/{name}")

    def add(self, *words: object) -> None:
        self._words.extend(map(str, words))

    def add_network(self) -> None:
        self.add("--share-net")
        for name in FOR_NETWORK:
            self.add("--ro-bind-try", f"/etc/{name}", f"/etc/{name}")

    def add_folders(self, folders: Iterable[str], size: int) -> None:
        """Empty, writable and in memory. One within another shares its size."""
        paths = sorted(set(map(Path, folders)))
        for path in paths:
            nested = any(each in path.parents for each in paths)
            self.add(*(["--dir"] if nested else ["--size", size, "--tmpfs"]), path)

    def add_program(self, program: Program) -> None:
        if prefix := program.prefix:
            # A version manager's folder, or ~/.local, may hold more than the program needs.
            self.add("--ro-bind", program.path, inside(program))
            for name in ("lib", "libexec"):
                self.add("--ro-bind-try", prefix / name, f"/opt/{program.path.name}/{name}")

    def command(self, *words: str) -> list[str]:
        return [*self._words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", *words]


def inside(program: Program) -> str:
    """A program's path in a jail, which tells nothing of where it is installed."""
    name = program.path.name
    return f"/opt/{name}/bin/{name}" if program.prefix else str(program.path)


def unprivileged_user() -> int | None:
    """Whom to start the agent's jail as. One that root starts is root outside, and exempt from limits."""
    if os.geteuid() != 0:
        return None
    ranges = [map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()]
    return NOBODY if any(first <= NOBODY < first + count for first, _, count in ranges) else None


def open_to_all(folder: Path) -> bool:
    return all(each.stat().st_mode & 0o001 for each in (folder, *folder.parents))


def within_reach(program: Program, scratch: Path) -> Program:
    """The program where `unprivileged_user` can run it. Root's cache is closed to other users."""
    prefix = program.prefix
    if prefix is None or open_to_all(program.path.parent):
        return program
    copy = scratch / program.path.name
    (copy / "bin").mkdir(parents=True)
    _link(str(program.path.resolve()), str(copy / "bin" / program.path.name))
    for name in ("lib", "libexec"):
        if (prefix / name).is_dir():
            shutil.copytree(prefix / name, copy / name, symlinks=True, copy_function=_link)
    for folder in (
        scratch,
        copy,
        *(each for each in copy.rglob("*") if each.is_dir() and not each.is_symlink()),
    ):
        folder.chmod(0o755)
    return Program(copy / "bin" / program.path.name, program.version)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
