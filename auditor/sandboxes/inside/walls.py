"""The bubblewrap command line, made on the machine that will run it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

UID = 1000
NOBODY = 65534
HOME = "/home/agent"
KIT = "/run/auditor"
EXTRA_PROGRAMS = "/run/bin"
DISK_BYTES = 512 << 20
MEMORY_BYTES = 2 << 30
PROCESSES = 256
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
CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem", "/etc/ssl/cert.pem")


class Walls:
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
            "passwd": f"agent:x:{UID}:{UID}:agent:{HOME}:/bin/sh\n",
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

    def furnish(self, kit: Path, folders: Iterable[str], programs: Path | None, network: bool) -> None:
        """Make it an agent's sandbox. All that can be written is memory; a folder within another shares its size."""
        paths = sorted(set(map(Path, (HOME, "/tmp", "/dev/shm", *folders))))
        for path in paths:
            nested = any(each in path.parents for each in paths)
            self.add(*(["--dir"] if nested else ["--size", DISK_BYTES, "--tmpfs"]), path)
        self.add("--ro-bind", kit, KIT, "--as-pid-1")
        if programs:
            self.add("--ro-bind", programs, EXTRA_PROGRAMS)
        if network:
            self.add("--share-net")
            for name in FOR_NETWORK:
                self.add("--ro-bind-try", f"/etc/{name}", f"/etc/{name}")
            # A Python that we installed looks for certificates in its own folder, which the sandbox lacks.
            if bundle := next((each for each in CERTIFICATES if Path(each).exists()), None):
                self.add("--setenv", "SSL_CERT_FILE", bundle)

    def command(self, *words: str) -> list[str]:
        return [*self._words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", *words]


def hostname() -> str:
    return f"box-{os.urandom(4).hex()}"


def limits() -> dict[str, int]:
    most = {"RLIMIT_DATA": MEMORY_BYTES, "RLIMIT_CORE": 0}
    # Before Linux 5.14 the count takes in every process of the user's, outside the sandbox too.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        most["RLIMIT_NPROC"] = PROCESSES
    return most


def unprivileged_user() -> int | None:
    """Whom to start the agent's jail as. One that root starts is root outside, and exempt from limits."""
    if os.geteuid() != 0:
        return None
    ranges = [map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()]
    return NOBODY if any(first <= NOBODY < first + count for first, _, count in ranges) else None


def diagnosis() -> str:
    blocking = {
        "kernel.apparmor_restrict_unprivileged_userns": "1",
        "kernel.unprivileged_userns_clone": "0",
        "user.max_user_namespaces": "0",
    }
    for name, value in blocking.items():
        setting = Path("/proc/sys", *name.split("."))
        if setting.exists() and setting.read_text().strip() == value:
            return f"This system restricts user namespaces ({name}={value}), which an administrator can change."
    return ""
