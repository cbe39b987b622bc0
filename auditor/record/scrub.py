"""Takes secrets, and the user's own paths and names, out of everything before it is saved or scored."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from auditor.evidence.secrets import Masker


class Scrubber:
    def __init__(self, secrets: Iterable[str] = (), names: Mapping[str, str] | None = None) -> None:
        """`names` maps each private path or name to what stands in for it."""
        self._mask = Masker(secrets)
        self._names = dict(names or {})
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w.-])(?:{longest_first})(?![\w-])") if self._names else None

    def text(self, text: str) -> str:
        text = self._mask(text.encode(errors="replace").decode())
        return self._pattern.sub(lambda found: self._names[found[0]], text) if self._pattern else text

    def json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.text(key): self.json(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.json(each) for each in value]
        return value
