"""Debian's real sshd on loopback, and a home folder whose key it accepts."""

import contextlib
import getpass
import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from auditor.toolchain.cache import cache_dir
from tests.support import family_of, kill_quietly, wait_for

SSHD = Path("/usr/sbin/sshd")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text().strip()


@dataclass
class Sshd:
    folder: Path
    port: int
    process: subprocess.Popen

    @property
    def url(self):
        return f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}"

    @property
    def known_hosts(self):
        return self.folder / "home/.ssh/known_hosts"

    def drop_connections(self):
        for each in family_of(self.process.pid, "sshd"):
            kill_quietly(each)

    def stop(self):
        with contextlib.suppress(psutil.Error):
            self.drop_connections()
        self.process.kill()
        self.process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(folder, *options):
    """Meanwhile HOME is one that trusts this server and can log in to it."""
    if not SSHD.exists():
        pytest.skip("needs openssh-server")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True, mode=0o755)
    keys, port = folder / "home/.ssh", free_port()
    keys.mkdir(parents=True)
    (folder / "theirs").mkdir()
    (folder / "authorized").write_text(new_key(keys / "id_ed25519") + "\n")
    (keys / "known_hosts").write_text(f"[127.0.0.1]:{port} {new_key(folder / 'host')}\n")
    settings = (
        *options,
        *(f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={folder}/authorized", "PidFile=none"),
        *("StrictModes=no", "UsePAM=no", "PasswordAuthentication=no", "KbdInteractiveAuthentication=no"),
        *(
            "KexAlgorithms=curve25519-sha256,curve25519-sha256@libssh.org",
            f"SetEnv=HOME={folder}/theirs TMPDIR={folder}/theirs",
        ),
    )
    command = [
        SSHD,
        "-D",
        "-E",
        folder / "log",
        "-f",
        os.devnull,
        "-h",
        folder / "host",
        *(f"-o{each}" for each in settings),
    ]
    server = Sshd(folder, port, subprocess.Popen(command))
    try:
        wait_for(lambda: _listening(port), 30)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AUDITOR_CACHE_DIR", str(cache_dir()))
            patch.setenv("HOME", str(folder / "home"))
            for name in ("SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND"):
                patch.delenv(name, raising=False)
            yield server
    finally:
        server.stop()
