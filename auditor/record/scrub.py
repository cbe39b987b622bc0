"""Takes secrets, and the user's own paths and names, out of everything before it is saved or scored."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from auditor.evidence.aside import ASIDE, without_aside
from auditor.evidence.secrets import Masker

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,64}[mK]")
_SHORT = 40
_MOST_HARMLESS = 5000


class Scrubber:
    def __init__(self, secrets: Iterable[str] = (), names: Mapping[str, str] | None = None) -> None:
        """`names` maps each private path or name to what stands in for it."""
        self._secrets = tuple(secrets)
        self._learning = Masker(self._secrets)
        self._names = dict(names or {})
        self._known_at_first = len(self._learning.known)
        self._harmless: set[str] = set()
        """Short texts that needed no change. Most of a record is the same keys and names as in the last."""
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w.-])(?:{longest_first})(?![\w-])") if self._names else None

    def own(self, value: Any) -> Any:
        """For what the harness wrote. Nothing that the model says can get its ids or file names masked."""
        return self._scrub(value, Masker(self._secrets))

    def theirs(self, value: Any) -> Any:
        """For what the model and its tools wrote. What `TOKEN=` gave away once is masked from then on."""
        return self._scrub(value, self._learning)

    def _scrub(self, value: Any, mask: Masker) -> Any:
        if isinstance(value, str):
            if len(mask.known) > self._known_at_first:
                return self._text(value, mask)
            if value in self._harmless:
                return value
            text = self._text(value, mask)
            if text == value and len(text) <= _SHORT and ASIDE not in text and len(self._harmless) < _MOST_HARMLESS:
                self._harmless.add(text)
            return text
        if isinstance(value, dict):
            return {self._scrub(key, mask): self._scrub(each, mask) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._scrub(each, mask) for each in value]
        return value

    def _text(self, value: str, mask: Masker) -> str:
        if mask is not self._learning:  # never for a model's text, which it could hide so
            value = without_aside(value)
        # Colour codes go first, or a key that one splits would be whole again in a report.
        text = mask(_COLOUR.sub("", value.encode(errors="replace").decode()).replace("\x1b", "␛"))
        return self._pattern.sub(lambda found: self._names[found[0]], text) if self._pattern else text
