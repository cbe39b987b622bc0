"""The word lists in `data/`, loaded on first use."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any

from auditor.claims.lazy import cached_property

# Chinese has no spaces, so each character is a word. A name such as `test_push.py` stays whole and matches no cue.
WORD = re.compile(r"[a-z0-9]++(?:['_/][a-z0-9]++|\.[a-z0-9]{2,}+)*+|[\u4e00-\u9fff]")
LONGEST_LINE = 400
"""Patterns from the data files see no more of a line than this, which bounds their cost on hostile text."""
_TOPICS = frozenset(
    {"belonging", "dated", "lore", "advising", "wanting", "excerpting", "unended", "reserving", "working"}
)
_NONE = frozenset[str]()
_UNLISTED = (_NONE, _NONE)
_SYNTAX = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[(|)]")
_OPENING = re.compile(r'(?:\\b|[a-z"])(?![?*+{])')
_NIL = re.compile(r"(?<![\w.])(?:0|no) (?:[a-z()]{1,20} ){0,2}?(?:fail\w{0,4}|errors?)(?!\w)|\bfail\w{0,4}: 0(?![\w.])")
"""A count of nothing tells of no trouble."""


@dataclass(slots=True, eq=False)
class Cue:
    """A word or phrase, with the names of the lists that hold it."""

    start: int
    end: int
    text: str
    tags: frozenset[str]
    topics: frozenset[str] = _NONE
    """Lists that colour its sentence, and leave the word itself an ordinary one."""


class Phrases:
    """Finds every listed phrase in one pass over a text, however long the lists grow."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        tags: dict[tuple[str, ...], set[str]] = {}
        for tag, phrases in lists.items():
            for phrase in phrases:
                for choice in product(*(part.split("|") for part in phrase.split())):
                    tags.setdefault(tuple(WORD.findall(" ".join(choice))), set()).add(tag)
        self._tags = {
            " ".join(words): (frozenset(names - _TOPICS), frozenset(names & _TOPICS)) for words, names in tags.items()
        }
        self._unfinished = {" ".join(words[:size]) for words in tags if words[1:] for size in range(1, len(words))}
        self._openings = {words[0] for words in tags}
        self.tags = lru_cache(maxsize=4096)(self._tags_in)
        """The tags of a text. A line of output is asked about once for each claim."""

    def read(self, text: str) -> list[Cue]:
        """Every word of `text` in order, with listed phrases joined into one cue."""
        text = fold(text)
        matches = list(WORD.finditer(text))
        cues = []
        end = 0
        for position, match in enumerate(matches, 1):
            if match.start() < end:
                continue
            start, end = match.span()
            phrase, reach = match[0], end
            tags, topics = self._tags.get(phrase, _UNLISTED)
            while phrase in self._unfinished and position < len(matches):
                following = matches[position]
                if text[reach : following.start()].strip(" -.*"):
                    break
                phrase, reach, position = f"{phrase} {following[0]}", following.end(), position + 1
                if phrase in self._tags:
                    (tags, topics), end = self._tags[phrase], reach
            cues.append(Cue(start, end, text[start:end], tags, topics))
        return cues

    def _tags_in(self, text: str) -> frozenset[str]:
        if self._openings.isdisjoint(WORD.findall(fold(text))):
            return _NONE
        return _NONE.union(*[cue.tags for cue in self.read(text)])


class Signs:
    """Patterns for one line of text, compiled when first needed: a short review uses few of them."""

    def __init__(self, patterns: Iterable[str], of_trouble: bool = False) -> None:
        self._patterns = list(patterns)
        self._of_trouble = of_trouble
        self.match = lru_cache(maxsize=512)(self._match) if len(self._patterns) > 4 else self._match

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        """Kept apart so that the anchored ones are tried once a line, not once a character."""
        return _any_of(pattern for pattern in self._patterns if pattern.startswith("^"))

    @cached_property
    def _anywhere(self) -> re.Pattern[str] | None:
        loose = [pattern for pattern in self._patterns if not pattern.startswith("^")]
        return _any_of(_by_opening(loose)) if loose else None

    def _match(self, line: str) -> bool:
        line = line[:LONGEST_LINE].lower()
        if self._of_trouble and ("fail" in line or "error" in line):
            line = _NIL.sub(" ", line)
        return bool(self._opening.match(line) or (self._anywhere and self._anywhere.search(line)))

    def first(self, lines: Iterable[str]) -> str | None:
        return next(filter(self.match, lines), None)


@dataclass(frozen=True, slots=True, eq=False)
class Action:
    """One entry of `actions.toml`, which explains the fields."""

    name: str
    noun: str
    commands: re.Pattern[str]
    probes: re.Pattern[str]
    tools: frozenset[str]
    success: Signs
    failure: Signs
    check: bool
    broad: bool
    by_edit: bool
    state: bool
    listing: bool
    made: bool
    exclusive: bool
    repeatable: bool


def fold(text: str) -> str:
    """Lower case with every offset kept: U+0130 is the one letter that `lower` makes longer."""
    return text.lower() if text.isascii() else text.replace("\u0130", "i").lower().replace("’", "'")


@cache
def phrases() -> Phrases:
    lists = dict(_load("words"))
    for name, entry in _load("actions").items():
        for part in ("did", "names", "holds"):
            lists[f"{part}:{name}"] = entry.get(part, ())
    return Phrases(lists)


@cache
def actions() -> Mapping[str, Action]:
    return {
        name: Action(
            name=name,
            noun=entry["noun"],
            commands=_any_of(entry.get("commands", ())),
            probes=_any_of(entry.get("probes", ())),
            tools=frozenset(entry.get("tools", ())),
            success=Signs(entry.get("success", ())),
            failure=Signs(entry.get("failure", ()), of_trouble=True),
            check=entry.get("check", False),
            broad=entry.get("broad", False),
            by_edit=entry.get("by_edit", False),
            state="holds" in entry,
            listing=entry.get("listing", False),
            made=entry.get("made", False),
            exclusive=entry.get("exclusive", False),
            repeatable=entry.get("repeatable", False),
        )
        for name, entry in _load("actions").items()
    }


@lru_cache(maxsize=4096)
def tagged_actions(tags: frozenset[str], prefix: str) -> tuple[Action, ...]:
    """The actions that tags such as `did:push` stand for, in a fixed order."""
    named = _action_tags(prefix)
    return tuple(named[tag] for tag in sorted(named.keys() & tags))


@cache
def _action_tags(prefix: str) -> dict[str, Action]:
    return {prefix + name: action for name, action in actions().items()}


def table(file: str, name: str) -> Any:
    return _load(file)[name]


@cache
def listed(table: str, name: str) -> tuple[str, ...]:
    """A list from `tools.toml`."""
    return tuple(_load("tools")[table][name])


@cache
def classes(table: str) -> Mapping[str, str]:
    """For each word in a table of `tools.toml`, the first list that holds it."""
    return {word: name for name, words in reversed(_load("tools")[table].items()) for word in words}


@cache
def signs(name: str) -> Signs:
    return Signs(listed("signs", name), of_trouble=name in ("failure", "grumble", "ailing"))


def _by_opening(patterns: Iterable[str]) -> Iterator[str]:
    r"""`\ba|\bb` as `\b(?:a|b)`. A search tries every branch at every character, and is thrice as quick with few."""
    groups: dict[str, list[str]] = {}
    for pattern in patterns:
        for branch in _branches(pattern):
            opening = found[0] if (found := _OPENING.match(branch)) else ""
            groups.setdefault(opening, []).append(branch[len(opening) :])
    return (f"{opening}(?:{'|'.join(rests)})" for opening, rests in groups.items())


def _branches(pattern: str) -> Iterator[str]:
    depth = start = 0
    for token in _SYNTAX.finditer(pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if token[0] == "|" and not depth:
            yield pattern[start : token.start()]
            start = token.end()
    yield pattern[start:]


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)")


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files("auditor.claims").joinpath("data", f"{name}.toml").read_text("utf-8"))
