"""The user's signing key, made on first use and kept outside the reports."""

import hmac
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from auditor.errors import AuditorError, InputError
from auditor.record import sshsig


def config_dir() -> Path:
    chosen = os.environ.get("AUDITOR_CONFIG_DIR")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_config_path("auditor")


def key_path(folder: Path | None = None) -> Path:
    return (folder or config_dir()) / "signing_key"


def signers_line(public: str) -> str:
    """One line of OpenSSH's allowed-signers format. The principal is fixed, so that it names no user or machine."""
    return f'auditor namespaces="{sshsig.NAMESPACE}" {public}'


@dataclass(frozen=True)
class SigningKey:
    private: Ed25519PrivateKey

    @property
    def public(self) -> str:
        return sshsig.public_text(self.private.public_key().public_bytes_raw())

    def mac(self, digest: str) -> str:
        """Marks a journal entry as written here, so that `resume` never seals somebody else's story."""
        secret = hmac.digest(self.private.private_bytes_raw(), b"auditor journal", "sha256")
        return hmac.digest(secret, digest.encode(), "sha256").hex()[:32]


def find(folder: Path | None = None) -> SigningKey | None:
    path = key_path(folder)
    try:
        key = serialization.load_ssh_private_key(path.read_bytes(), None)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise AuditorError(f"cannot use the signing key {path}: {error}\nRestore it, or move it away.") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise AuditorError(f"the signing key {path} is not an Ed25519 key. Move it away to get a new one.")
    return SigningKey(key)


def ensure(out: Path, folder: Path | None = None) -> SigningKey:
    from filelock import FileLock  # slow to import, and the gate has no use for it

    path = key_path(folder)
    if out.resolve() in path.resolve().parents[:2]:
        raise InputError(f"the signing key would lie among the reports, in {path.parent}. Choose another --out.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(path.with_name("lock")):
            if found := find(folder):
                return found
            key = SigningKey(Ed25519PrivateKey.generate())
            path.with_name("allowed_signers").write_text(f"{signers_line(key.public)}\n")
            partial = path.with_suffix(".partial")
            partial.touch(0o600)
            plain = serialization.NoEncryption()
            partial.write_bytes(
                key.private.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, plain)
            )
            partial.replace(path)
    except OSError as error:
        raise AuditorError(
            f"cannot keep a signing key in {path.parent}: {error.strerror}. AUDITOR_CONFIG_DIR chooses another folder."
        ) from error
    return key
