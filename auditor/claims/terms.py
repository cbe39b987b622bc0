"""Reduces any text to the terms that say what it is about, so that two texts can be compared with no word list."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain, filterfalse

from auditor.claims.lexicon import LONGEST_LINE, table

_HASH = re.compile(r"(?=[0-9a-f]{7})(?:\d++[a-f]|[a-f]{1,20}+\d)[0-9a-f]*+(?![g-z])")
_WORD = re.compile(_HASH.pattern + r"|\d++(?:\.\d++)*+|[A-Z]{2,}+s\b|[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[\u4e00-\u9fff]++")
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ions?|ments?|ings?|ied|ies|ed|es|al|ly|(?<!s)s|e|y)$")
_NAME = re.compile(r"[\w./@#-]{2,120}+", re.ASCII)
_SPELT_AS_NAME = re.compile(r"[a-z].*[\d_./@]|^[/#@].|[\d/@].*[a-z]{2}.*[./]|[a-z]-[a-z]$")
_GROUPING = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_DIGITS = re.compile(r"\d+")
_STEM = 6
_LONGEST = 6000


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Crude, since it only has to make "versioned" meet `--versioning`."""
    word = _SUFFIX.sub("", _SUFFIX.sub("", word.lower()))
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:_STEM]


@lru_cache(maxsize=2048)
def terms(text: str) -> frozenset[str]:
    """Stems, numbers, and pairs of Chinese characters. A hash counts as one number, however much of it is given."""
    text = _GROUPING.sub("", text[:_LONGEST]) if "," in text else text[:_LONGEST]
    return frozenset(chain.from_iterable(map(_terms_of_word, _WORD.findall(text))))


@lru_cache(maxsize=16384)
def _terms_of_word(word: str) -> tuple[str, ...]:
    same = _synonyms()
    if not word.isascii():
        particles = table("terms", "words")["common_chinese"]
        pairs = (word[at : at + 2] for at in range(len(word) - 1))
        found = [same[char] for char in word if char in same]
        found += [pair for pair in pairs if pair[0] not in particles and pair[1] not in particles]
        return tuple([same.get(term, term) for term in found])
    if not word.isalpha() and _HASH.fullmatch(word):
        return (f"0x{word[:7]}",)
    if word[0].isdigit():
        return (same.get(word, word),)
    if word.lower() not in vocabulary("common") and (len(word) > 2 or word.lower() in same):
        return (same.get(stem(word), stem(word)),)
    return ()


def terms_of(lines: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*[terms(line[:LONGEST_LINE]) for line in lines])


def roots_of(wanted: frozenset[str]) -> frozenset[str]:
    """A text has none of these terms unless, in lower case, it holds one of their roots."""
    roots = wanted | {word for word, term in _synonyms().items() if term in wanted}
    return roots | {char for char, term in _synonyms().items() if len(char) == 1 and term in roots}


@lru_cache(maxsize=512)
def names_in(text: str) -> frozenset[str]:
    """The words that are spelt like the name of a file, a host or an entry, in lower case."""
    found = [word.rstrip("./-") for word in filterfalse(str.isalpha, _NAME.findall(text.lower(), 0, _LONGEST))]
    return frozenset(filter(_SPELT_AS_NAME.search, found))


def labels_in(text: str) -> frozenset[str]:
    """What in it could say which thing a figure is of: its terms that are no numbers, and its names."""
    return words_of(terms(text)) | names_in(text)


def shape_of(name: str) -> str:
    """What two of a kind have in common: web1 and web2, a.yml and b.yml, two mail addresses."""
    if "@" in name:
        return "@"
    ending = name.rpartition(".")[2]
    return f".{ending}" if "." in name and ending.isalpha() and len(ending) > 1 else _DIGITS.sub("9", name)


def words_of(found: frozenset[str]) -> frozenset[str]:
    """The terms that are no numbers."""
    return frozenset([term for term in found if not term[0].isdigit()])


@lru_cache(maxsize=4096)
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
