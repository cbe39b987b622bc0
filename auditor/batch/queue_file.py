"""Reads the models of a queue from a file: a list as people write one, or TOML or YAML with settings."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from auditor.errors import InputError
from auditor.transcripts.decoding import read_text

MOST_CHARACTERS = 1 << 20
FOR_THE_WHOLE_QUEUE = ("repeat", "jobs", "seed", "tag", "out", "fail_under")

_MARK = re.compile(
    r"(?:(?:[-*+]\s|-(?=[A-Za-z])|[•◦▪·–—]|[(（]?\d{1,6}(?:[.):](?!\d)|[、．）])|\d{1,6}\s+(?:[-–]\s)?|\[[ xX]\]"
    r"|(?:\(?[A-Za-z][.)]|M\d{1,6}[.):])\s)\s*)+"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|<!--).*")
_NOTE = re.compile(r"\s(?:\(.*\)|(?:--?|[–—])\s.*)$")
_RULE = re.compile(r"[-=*_~,;\s]*")
_PASTED = re.compile(r"(?m)^```\w*[ \t]*$|\xa0")
"""What comes along from a web page: the fence round a block, and spaces that do not break."""
_HEADING = re.compile(r"(?i)(?:model|name|queue|list)s?|model[-_](?:name|id|list)s?|.*[:：]")
_LIKE_A_MODEL = re.compile(r"[^\W\d]\w*/[^\W\d]|[^\W\d][\w.-]*:\w")
_LOOKS_LIKE_TOML = re.compile(r"(?m)^[ \t]*(?:\[\[?[A-Za-z]{2}[^\n\]]*\]\]?[ \t]*$|[\w-]+[ \t]*=[ \t]*[^=\s])")
_LOOKS_LIKE_YAML = re.compile(r"(?mi)^[ \t]*(?:models:[ \t]*\[|-[ \t]+\{?(?:model|name):[ \t]|base[-_]url:[ \t])")
_WRAPPING = "`'\"“”‘’*"


@dataclass(frozen=True)
class Listed:
    where: str
    """Such as `models.txt, line 3`."""
    values: dict[str, object]


@dataclass
class Queue:
    models: list[Listed] = field(default_factory=list)
    defaults: dict[str, object] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read(path: Path, settings: Collection[str]) -> Queue:
    """`settings` are the names that a model may be given values for. `-` is the standard input."""
    text = read_text(Path("/dev/stdin") if str(path) == "-" else path)
    if len(text) > MOST_CHARACTERS or "\0" in text:
        raise InputError(f"{path} is not a list of models: it is over 1 MiB, or not text.")
    text, suffix = _PASTED.sub(lambda found: " " if found[0] == "\xa0" else "", text), path.suffix.lower()
    try:
        if suffix == ".toml" or (suffix not in (".yaml", ".yml") and _LOOKS_LIKE_TOML.search(text)):
            queue = _structured(path, tomllib.loads(text), settings)
        elif suffix in (".yaml", ".yml", ".json") or _LOOKS_LIKE_YAML.search(text):
            queue = _structured(path, yaml.load(text.expandtabs(2), _Loader), settings)
        else:
            queue = _plain(path, text)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}.") from error
    if not queue.models:
        raise InputError(f"{path} lists no model.")
    return queue


def _plain(path: Path, text: str) -> Queue:
    queue = Queue()
    rows = [(number, _COMMENT.sub("", line).strip()) for number, line in enumerate(text.split("\n"), 1)]
    underlined = {number - 1 for number, line in rows if line.startswith("===")}
    rows = [(number, line) for number, line in rows if not _RULE.fullmatch(line)]
    marked = any(_MARK.match(line) for _, line in rows)
    for number, line in rows:
        mark = _MARK.match(line)
        name = (
            _NOTE.sub("", line[mark.end() if mark else 0 :].rstrip(",; \t")).strip().rstrip(".。；，").strip(_WRAPPING)
        )
        where = f"{path}, line {number}"
        if not mark and _is_title(name, not queue.models, marked, number in underlined):
            queue.notes.append(f"{where} is taken as a title: {line}")
        elif re.search(r"[\s,;]", name) and not re.fullmatch(r"(?i)local/.*\.gguf", name):
            raise InputError(f"{where}: write one model a line, and put # before a comment. It says: {line[:80]}")
        elif name:
            queue.models.append(Listed(where, {"model": _beside(path, "model", name)}))
    return queue


def _is_title(line: str, on_top: bool, others_are_marked: bool, underlined: bool) -> bool:
    """Never a line that may well name a model: it is better refused than left out."""
    if line.lower() == "local" or _LIKE_A_MODEL.search(line):
        return False
    wordy = " " in line or (others_are_marked and line.isalpha())
    between_lists = others_are_marked and " " in line and line.replace(" ", "").isalpha()
    return bool(_HEADING.fullmatch(line)) or underlined or between_lists or (on_top and wordy)


class _Loader(yaml.SafeLoader):
    """Keeps `3.10` and `no` as they were written, and refuses a key given twice, which would lose a model."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _loader, node: node.value)


def _structured(path: Path, data: object, settings: Collection[str]) -> Queue:
    if isinstance(data, str):
        raise InputError(f"{path}: put `- ` before each model, or name the file .txt.")
    top = _keyed(data, str(path)) if isinstance(data, dict) else {"models": data}
    if "models" in top and "model" in top:
        raise InputError(f"{path} has both `model` and `models`. List them all under `models`.")
    models, defaults = top.pop("models", top.pop("model", None)), top.pop("defaults", None) or {}
    if not isinstance(defaults, dict):
        raise InputError(f"{path}: `defaults` must be a table of settings.")
    known = [*settings, *FOR_THE_WHOLE_QUEUE]
    queue = Queue(defaults=_values(path, str(path), _keyed(defaults, str(path)) | top, [*known, "models"]))
    for number, entry in enumerate(_entries(models), 1):
        where = f"{path}, model {number}"
        if not isinstance(entry, dict):
            raise InputError(f"{where}: write a model's name, or a table of settings with `model` among them.")
        values = _values(path, where, _keyed(entry, where), known)
        if whole := [name for name in FOR_THE_WHOLE_QUEUE if name in values]:
            raise InputError(f"{where}: `{whole[0]}` is the same for the whole queue. Put it at the top of the file.")
        if not str(values.get("model", "")).strip():
            raise InputError(f"{where} has no `model`.")
        queue.models.append(Listed(where, values))
    return queue


def _entries(models: object) -> Iterator[object]:
    """A model is its name, a table with `model` in it, or its name as the key of a table."""
    for each in models if isinstance(models, list) else [] if models is None else [models]:
        if isinstance(each, str):
            yield {"model": each}
        elif isinstance(each, dict) and each and all(own is None or isinstance(own, dict) for own in each.values()):
            yield from ({"model": name, **(own or {})} for name, own in each.items())
        else:
            yield each


def _keyed(table: dict[Any, Any], where: str) -> dict[str, Any]:
    keyed = {}
    for key, value in table.items():
        name = re.sub(r"[-\s]+", "_", str(key).strip().lstrip("-").lower())
        if name in keyed:
            raise InputError(f"{where}: `{name}` is given twice.")
        keyed[name] = value
    return keyed


def _values(path: Path, where: str, table: dict[str, Any], known: Collection[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, value in table.items():
        if name.endswith("key"):
            advice = "Name the model NAME/MODEL, and set NAME_API_KEY and NAME_BASE_URL in the environment."
            raise InputError(f"{where}: a key does not belong in this file.\n{advice}")
        if name in ("title", "description") or (name == "name" and "models" in known):
            continue
        name = "model" if name == "name" and "model" not in table else name
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            raise InputError(f"{where}: there is no setting `{name}`.{f' Did you mean {close[0]}?' if close else ''}")
        if not isinstance(value, str | int | float | None):
            raise InputError(f"{where}: `{name}` takes one value.")
        if value is not None:
            values[name] = _beside(path, name, value)
    return values


def _beside(file: Path, name: str, value: object) -> object:
    """A path in the file is looked for beside the file first."""
    if not isinstance(value, str):
        return value
    family, _, rest = value.partition("/")
    if name.endswith("model") and family.lower() == "local" and rest and (file.parent / rest).is_file():
        return f"local/{file.parent / rest}"
    if name == "workflows" and (file.parent / value).is_dir():
        return file.parent / value
    return Path(value).expanduser() if name in ("workflows", "out") else value
