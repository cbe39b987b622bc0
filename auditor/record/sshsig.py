"""OpenSSH's file signatures (PROTOCOL.sshsig) with Ed25519, so that `ssh-keygen -Y verify` reads ours."""

import base64
import hashlib
import textwrap

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

NAMESPACE = "auditor"
KEY_TYPE = "ssh-ed25519"
_MAGIC = b"SSHSIG"
_CONTEXT = (NAMESPACE.encode(), b"", b"sha512")


def _strings(*parts: bytes) -> bytes:
    return b"".join(len(part).to_bytes(4, "big") + part for part in parts)


def _signed_form(message: bytes) -> bytes:
    return _MAGIC + _strings(*_CONTEXT, hashlib.sha512(message).digest())


def _armoured(public: bytes, signature: bytes) -> str:
    kind = KEY_TYPE.encode()
    blob = _MAGIC + (1).to_bytes(4, "big") + _strings(_strings(kind, public), *_CONTEXT, _strings(kind, signature))
    body = "\n".join(textwrap.wrap(base64.b64encode(blob).decode(), 70))
    return f"-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----\n"


def public_text(public: bytes) -> str:
    """As in an `authorized_keys` file."""
    return f"{KEY_TYPE} {base64.b64encode(_strings(KEY_TYPE.encode(), public)).decode()}"


def sign(key: Ed25519PrivateKey, message: bytes) -> str:
    return _armoured(key.public_key().public_bytes_raw(), key.sign(_signed_form(message)))


def signer(armoured: bytes, message: bytes) -> str:
    """The public key that signed the message. Raises ValueError if none did."""
    try:
        blob = base64.b64decode(b"".join(armoured.splitlines()[1:-1]))
    except ValueError:
        blob = b""
    # With one key type and one hash every field has a fixed place, and writing it again checks all the others.
    public, signature = blob[33:65], blob[-64:]
    if len(public) != 32 or _armoured(public, signature).encode() != armoured:
        raise ValueError(f"it is not an Ed25519 SSH signature for the namespace {NAMESPACE}")
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, _signed_form(message))
    except InvalidSignature:
        raise ValueError("the signature does not match the seal") from None
    return public_text(public)
