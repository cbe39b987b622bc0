"""What a `--model` names. Resolving it starts nothing and is quick, so that a typing mistake shows at once."""

import difflib
import importlib.util
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from auditor.errors import InputError
from auditor.models.chat import Model
from auditor.models.local import NAME
from auditor.models.scripted.scripts import SCRIPTS, ScriptedModel

LOCAL_PACKAGES = ("xllamacpp", "gguf", "huggingface_hub")
LOCAL_FIX = "Run pip install '.[local]' in the project's folder, or name another model with --model and --base-url."


@dataclass(frozen=True)
class Choice:
    name: str
    """As reports give it, with no path of the user's."""
    answers_as: str
    scripted: bool = False
    weights: Path | None = None
    base_url: str | None = None
    key: str | None = field(default=None, repr=False)

    def start(self, work: Path, seed: int, timeout: float) -> Model:
        if self.scripted:
            return ScriptedModel(self.name)
        if self.base_url:
            from auditor.models.server import ServerModel

            return ServerModel(self.name, self.base_url, timeout, self.key)
        from auditor.models.local.model import LocalModel

        return LocalModel(self.weights, work, seed, timeout)


def choose(model: str | None, base_url: str | None = None, key: str | None = None) -> Choice:
    name = (model or "").strip()
    family, _, rest = name.partition("/")
    if base_url is not None:
        return _served(name, base_url, key)
    if model is None or family.lower() == "local":
        return _local(rest)
    if family.lower() == "scripted" and rest.lower() in SCRIPTS:
        return Choice(name.lower(), name.lower(), scripted=True)
    scripted = [f"scripted/{script}" for script in SCRIPTS]
    close = difflib.get_close_matches(name.lower(), ["local", *scripted], 1, 0.75)
    close += [each for each in scripted if each == f"scripted/{name.lower()}"]
    raise InputError(
        f"unknown model {name!r}.{f' Did you mean {close[0]}?' if close else ''}\n"
        f"Choose local, local/PATH.gguf or scripted/({'|'.join(SCRIPTS)}), or give its server with --base-url."
    )


def _served(name: str, base_url: str, key: str | None) -> Choice:
    try:
        url = urlsplit(base_url.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--base-url must be an http or https address, such as http://127.0.0.1:8080/v1")
    if not name or name.lower().startswith("scripted/"):
        raise InputError("--base-url needs --model, with the name that the server knows the model by.")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError("AUDITOR_API_KEY holds a character that no key has. Copy it again.")
    return Choice(name, name, base_url=url.geturl().rstrip("/").removesuffix("/chat/completions"), key=key)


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
