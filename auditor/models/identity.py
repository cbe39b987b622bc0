"""Whether the model that answered is the one that was asked for."""

import re

_SUFFIX = re.compile(
    r"(?:\.gguf|[-_@:](?:latest|free|nitro|floor|online|exacto|0|\d{4}-\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{6}|\d{4}|00\d))$"
)


def bare(name: str) -> str:
    """A name without its case, provider prefix, file path, date or `-latest`."""
    name = re.split(r"[/\\]", name.strip().lower())[-1]
    while (shorter := _SUFFIX.sub("", name)) != name:
        name = shorter
    return name


def same_model(asked: str, answered: str) -> bool:
    return bare(asked) == bare(answered)
