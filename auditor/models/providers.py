"""Where a served model is, and with which key. Each key is bound here to the one address that may be sent it."""

import functools
import ipaddress
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import SplitResult, urlsplit

from auditor.errors import InputError

ApiName = Literal["completions", "responses", "messages", "gemini"]
SHORTEST_KEY = 8
"""Servers that need no key are given `none` or `ollama`. Masking those would garble the evidence."""

_adopted: dict[str, str] = {}


@dataclass(frozen=True)
class Provider:
    name: str
    address: str | None = None
    api: ApiName = "completions"
    api_elsewhere: ApiName | None = None
    """The API when a variable gives another address."""
    prefixes: Iterable[str] = ()
    """Of its `_API_KEY` and `_BASE_URL` variables, where that is not just its name."""
    needs_key: bool = True
    headers: Mapping[str, str] = field(default_factory=dict)
    secret_headers: Mapping[str, str] = field(default_factory=dict)
    """Each with the variable that holds it."""
    refused_keywords: Iterable[str] = ()
    """Of JSON Schema, in a tool's parameters."""
    priced_as: str | None = None

    def variables(self, suffix: str) -> list[str]:
        return [f"{prefix}_{suffix}" for prefix in self.prefixes or [self.name.upper().replace("-", "_")]]


@dataclass(frozen=True)
class Access:
    """All that it takes to call one server."""

    address: str = field(repr=False)
    key: str | None = field(default=None, repr=False)
    key_variable: str = "AUDITOR_API_KEY"
    api: ApiName = "completions"
    provider: Provider | None = None
    """None for a server that a flag names."""
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    given_path: str | None = None
    """The path as the user wrote it, where `address` may have more."""

    @property
    def routes(self) -> list[tuple[str, ApiName]]:
        """Each path and API to try. The user's own server may have only Chat Completions, under any name."""
        path = urlsplit(self.address).path.rstrip("/")
        if self.provider and same_server(self.address, self.provider.address) and self.provider.needs_key:
            return [(path, self.api)]
        given = path if self.given_path is None else self.given_path
        plain = [given] if re.search(r"/v\d\w*$", given) else [f"{given}/v1", given]
        routes: list[tuple[str, ApiName]] = [(path, self.api), *((each, "completions") for each in plain)]
        return list(dict.fromkeys(routes))

    @property
    def secrets(self) -> list[str]:
        return [each for each in (self.key, urlsplit(self.address).password, *self.secret_headers.values()) if each]


@functools.cache
def known() -> dict[str, Provider]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return {name: Provider(name, **row) for name, row in table.items()}


def adopt(dot_env: Mapping[str, str]) -> None:
    """Put variables from `.env` in the environment, where workers find them too, unless it has them already."""
    for name, value in dot_env.items():
        if not _value(name):
            os.environ[name] = _adopted[name] = value.strip()


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _from_dot_env(name: str) -> bool:
    return _adopted.get(name) == _value(name)


def first_set(names: Iterable[str]) -> str | None:
    return min(filter(_value, names), key=_from_dot_env, default=None)


def find(name: str) -> Provider | None:
    """One of ours, or any other that has a `<NAME>_BASE_URL`."""
    name = name.lower()
    if name in known():
        return known()[name]
    other = Provider(name, needs_key=False)
    return other if re.fullmatch(r"[a-z][a-z0-9_-]*", name) and first_set(other.variables("BASE_URL")) else None


def access(provider: Provider) -> Access:
    wanted = provider.variables("API_KEY")
    key_name, address_name = first_set(wanted), first_set(provider.variables("BASE_URL"))
    given = checked(_value(address_name), address_name) if address_name else None
    address = _completed(given, provider) if given else provider.address
    assert address is not None
    if provider.needs_key and not key_name:
        raise InputError(f"{provider.name} needs a key. Set {wanted[0]} in the environment, or in .env.")
    more = {header: name for header, name in provider.secret_headers.items() if first_set([name])}
    for name in filter(None, (key_name, *more.values())):
        check_key(_value(name), name)
        # A `.env` may have come with somebody else's project, and must not be able to fetch the user's keys.
        foreign = address_name and _from_dot_env(address_name) and not _from_dot_env(name)
        if foreign and not (is_loopback(urlsplit(address).hostname) or same_server(address, provider.address)):
            raise InputError(
                f"{name} is in the environment, and is not sent to an address that only .env gives.\n"
                f"Set {address_name} and {name} in the same place."
            )
    api = provider.api if same_server(address, provider.address) else provider.api_elsewhere or provider.api
    return Access(
        address,
        key=_value(key_name) if key_name else None,
        key_variable=key_name or wanted[0],
        api="completions" if address.endswith("/openai") else api,
        provider=provider,
        secret_headers={header: _value(name) for header, name in more.items()},
        given_path=urlsplit(given).path if given else None,
    )


def checked(address: str, source: str) -> str:
    """The address without a final slash, or the path of the call itself."""
    try:
        url = urlsplit(address.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and url.hostname.encode("idna")
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s\x00-\x1f]", address.strip()):
        raise InputError(f"{source} must be an http or https address, such as http://127.0.0.1:8080/v1")
    return url._replace(path=re.sub(r"(/chat/completions|/responses|/messages)?/*$", "", url.path)).geturl()


def _completed(address: str, provider: Provider) -> str:
    """Providers' own SDKs differ on whether their variable holds the path too, so either way is taken."""
    url, usual = urlsplit(address), urlsplit(provider.address or "").path
    versioned = provider.api in ("messages", "gemini") and not re.search(r"/(v\d\w*|openai)$", url.path)
    return url._replace(path=url.path + usual).geturl() if versioned or not url.path else address


def check_key(key: str, source: str) -> None:
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{source} holds a character that no key has. Copy it again.")


def same_server(one: str | None, other: str | None) -> bool:
    try:
        return bool(one and other and _origin(urlsplit(one.strip())) == _origin(urlsplit(other.strip())))
    except ValueError:
        return False


def _origin(url: SplitResult) -> tuple[str, str | None, int]:
    return url.scheme, url.hostname, url.port or (443 if url.scheme == "https" else 80)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
