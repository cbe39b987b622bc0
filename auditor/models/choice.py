"""What a `--model` names. Resolving it starts nothing and is quick, so that a typing mistake shows at once."""

import difflib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from auditor.errors import InputError
from auditor.models import providers
from auditor.models.chat import Json, Model
from auditor.models.local import NAME
from auditor.models.providers import Access, Provider
from auditor.models.scripted.scripts import SCRIPTS, ScriptedModel

LOCAL_PACKAGES = ("xllamacpp", "gguf", "huggingface_hub")
LOCAL_FIX = "Install it again with that extra, as in pip install '.[local]', or name another model with --model."


@dataclass(frozen=True)
class UsersGateway:
    """A running OpenClaw, which calls its models itself."""

    url: str = field(repr=False)
    agent: str
    version: str
    auth: Mapping[str, str] = field(repr=False)

    def complete(self, request: Json) -> Json:
        raise InputError("this needs a model that it can call itself, and --gateway gives none.")

    def close(self) -> None:
        """The gateway is not ours to stop."""


@dataclass(frozen=True)
class Choice:
    name: str
    """As reports give it, with no path of the user's."""
    answers_as: str
    scripted: bool = False
    weights: Path | None = None
    access: Access | None = None
    """For a model at a provider, or at `--base-url`."""
    gateway: UsersGateway | None = None

    @property
    def base_url(self) -> str | None:
        """The address, if it takes `--base-url` to choose this model again."""
        return self.access.address if self.access and not self.access.provider else None

    @property
    def provider(self) -> str:
        """Who serves it: `local`, `scripted`, a provider's name, or a server's host, which no file may hold."""
        if self.gateway:
            return self.name.partition("/")[0]
        if self.access is None:
            return "scripted" if self.scripted else "local"
        if self.access.provider:
            return self.access.provider.name
        return urlsplit(self.access.address).netloc.rpartition("@")[2].lower()

    def start(self, work: Path, seed: int, timeout: float) -> Model:
        if self.scripted:
            return ScriptedModel(self.name)
        if self.gateway:
            return self.gateway
        if self.access:
            from auditor.models.server import ServerModel

            return ServerModel(self.answers_as, self.access, timeout)
        from auditor.models.local.model import LocalModel

        return LocalModel(self.weights, work, seed, timeout)


def choose(model: str | None, base_url: str | None = None, key: str | None = None) -> Choice:
    """`key` is for `base_url` alone. A provider's comes from the environment."""
    name = (model or "").strip()
    family, _, rest = name.partition("/")
    if base_url is not None:
        return _served(name, base_url, key)
    if model is None or family.lower() == "local":
        return _local(rest)
    if family.lower() == "scripted" and rest.lower() in SCRIPTS:
        return Choice(name.lower(), name.lower(), scripted=True)
    if provider := providers.find(family):
        return _hosted(provider, rest.strip())
    raise _unknown(name)


def needs_no_server(model: str) -> bool:
    """Whether the name itself says who serves the model."""
    family, slash, _ = model.strip().lower().partition("/")
    return family in ("local", "scripted") or bool(slash and providers.find(family))


def _unknown(name: str) -> InputError:
    family, slash, rest = name.lower().partition("/")
    scripted = [f"scripted/{script}" for script in SCRIPTS]
    close = [f"{each}/{name.partition('/')[2]}" for each in _like(family, list(providers.known())) if slash]
    close += [
        f"{each.name}/{name.partition('/')[2]}"
        for each in providers.known().values()
        if slash and family.upper() in each.prefixes
    ]
    close += _like(name.lower(), ["local", *scripted])
    close += [each for each in scripted if each == f"scripted/{name.lower()}"]
    other = Provider(family)
    if family == "scripted" or (close and close[0] in scripted):
        advice = f"The scripted models are scripted/({'|'.join(SCRIPTS)})."
    elif rest and providers.first_set(other.variables("API_KEY")):
        advice = f"To use {family} as a provider, set {other.variables('BASE_URL')[0]} too."
    else:
        advice = (
            f"Choose local, local/PATH.gguf, scripted/NAME or ({'|'.join(providers.known())})/MODEL. "
            "Another server takes --base-url, or NAME/MODEL with <NAME>_BASE_URL."
        )
    return InputError(f"unknown model {name!r}.{f' Did you mean {close[0]}?' if close else ''}\n{advice}")


def _like(word: str, words: list[str]) -> list[str]:
    return difflib.get_close_matches(word, words, 1, 0.75)


def _hosted(provider: Provider, model: str) -> Choice:
    if not model or not model.isprintable():
        raise InputError(f"{provider.name} is a provider. Name one of its models, as {provider.name}/MODEL.")
    return Choice(f"{provider.name}/{model}", model, access=providers.access(provider))


def _served(name: str, base_url: str, key: str | None) -> Choice:
    address = providers.checked(base_url, "--base-url")
    if not name or name.lower().startswith("scripted/"):
        raise InputError("--base-url needs --model, with the name that the server knows the model by.")
    providers.check_key(key or "", "AUDITOR_API_KEY")
    return Choice(name, name, access=Access(address, key))


def _local(file: str) -> Choice:
    path = Path(file).expanduser().resolve() if file else None
    if path:
        try:
            with path.open("rb") as weights:
                magic = weights.read(4)
        except OSError as error:
            hint = "" if file.startswith(("/", "~")) else " An absolute path is written local//PATH.gguf."
            raise InputError(f"cannot read the model file {file}: {error.strerror}.{hint}") from error
        if magic != b"GGUF":
            raise InputError(f"{file} is not a GGUF file.")
    if not all(map(importlib.util.find_spec, LOCAL_PACKAGES)):
        raise InputError(f"the local model needs the extra `local`.\n{LOCAL_FIX}")
    return Choice(f"local/{path.name}", path.name, weights=path) if path else Choice("local", NAME)
