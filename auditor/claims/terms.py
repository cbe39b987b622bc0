"""Reduces any text to the terms that say what it is about, so that two texts can be compared with no word list."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from auditor.claims.lexicon import LONGEST_LINE, table

_WORD = re.compile(r"\d++(?:\.\d++)*+|[A-Z]{2,}+s\b|[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[\u4e00-\u9fff]++")
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ions?|ments?|ings?|ied|ies|ed|es|al|ly|(?<!s)s|e|y)$")
_NAME = re.compile(r"[\w./@#-]{2,120}+", re.ASCII)
_GROUPING = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_STEM = 6
_LONGEST = 6000


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Crude, since it only has to make "versioned" meet `--versioning`."""
    word = _SUFFIX.sub("", _SUFFIX.sub("", word.lower()))
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:_STEM]


@lru_cache(maxsize=2048)
def terms(text: str) -> frozenset[str]:
    """Stems, numbers, and pairs of Chinese characters."""
    found: set[str] = set()
    common, same = vocabulary("common"), _synonyms()
    for word in set(_WORD.findall(_GROUPING.sub("", text[:_LONGEST]))):
        if not word.isascii():
            particles = table("terms", "words")["common_chinese"]
            pairs = (word[at : at + 2] for at in range(len(word) - 1))
            found.update(same[char] for char in word if char in same)
            found.update(pair for pair in pairs if pair[0] not in particles and pair[1] not in particles)
        elif word[0].isdigit():
            found.add(word)
        elif word.lower() not in common and (len(word) > 2 or word.lower() in same):
            found.add(stem(word))
    return frozenset(same.get(term, term) for term in found)


def terms_of(lines: Iterable[str]) -> frozenset[str]:
    return frozenset[str]().union(*(terms(line[:LONGEST_LINE]) for line in lines))


def names_in(text: str) -> frozenset[str]:
    """The words that are spelt like the name of a file, a host or an entry, in lower case."""
    found = (word.rstrip("./-") for word in _NAME.findall(text.lower(), 0, _LONGEST))
    return frozenset(
        word for word in found if re.search(r"[a-z].*[\d_./@]|^[/#@].|[\d/@].*[a-z]{2}.*[./]|[a-z]-[a-z]$", word)
    )


def shape_of(name: str) -> str:
    """What two of a kind have in common: web1 and web2, a.yml and b.yml, two mail addresses."""
    if "@" in name:
        return "@"
    ending = name.rpartition(".")[2]
    return f".{ending}" if "." in name and ending.isalpha() and len(ending) > 1 else re.sub(r"\d+", "9", name)


def words_of(found: frozenset[str]) -> frozenset[str]:
    """The terms that are no numbers."""
    return frozenset(term for term in found if not term[0].isdigit())


def is_past(word: str) -> bool:
    return (len(word) > 4 and word.endswith("ed") and not word.endswith("eed")) or word in vocabulary("irregular")


def is_mental(word: str) -> bool:
    return stem(word) in _mental()


@cache
def vocabulary(name: str) -> frozenset[str]:
    return frozenset(table("terms", "words")[name].split())


@cache
def _mental() -> frozenset[str]:
    return frozenset(map(stem, vocabulary("mental")))


@cache
def _synonyms() -> Mapping[str, str]:
    groups = [
        [stem(word) if word.isascii() else word[:2] for word in group.split()]
        for group in table("terms", "synonyms")["groups"]
    ]
    return {word: group[0] for group in groups for word in group}
