"""The checkable values in a line of text: ids, times, addresses, versions and numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Shape = Literal["hash", "code", "time", "address", "version", "link", "number", "name"]
"""`code` is an id of no standard form, such as INC-4821. `name` is any other word with a digit in it."""
Dimension = Literal["size", "time", "share", "count"]

PATH = re.compile(
    r"(?<![\w./~@-])(?:[~.]{0,2}/?(?:[\w.-]{1,80}+/){1,20}+[\w.*-]{0,80}+"
    r"|[\w+-]{0,80}+(?:[.@][\w-]{1,80}+){0,6}?\.[a-z][a-z0-9]{1,6}+(?![\w(@]|\.[a-z]))",
    re.ASCII,
)
"""A file, a host name or a mail address."""

_POWERS = {"b": 0, "byte": 0, "字节": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_SECONDS = {
    **dict.fromkeys(("ns", "nsec", "nanosecond", "纳秒"), 1e-9),
    **dict.fromkeys(("us", "µs", "μs", "usec", "microsecond", "微秒"), 1e-6),
    **dict.fromkeys(("ms", "millisecond", "毫秒"), 0.001),
    **dict.fromkeys(("s", "sec", "second", "秒"), 1.0),
    **dict.fromkeys(("min", "minute", "分钟", "分"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "小时"), 3600.0),
    **dict.fromkeys(("d", "day", "天"), 86400.0),
    **dict.fromkeys(("week", "周"), 604800.0),
}
_MULTIPLES = {"万": 1e4, "亿": 1e8, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNIT = re.compile(
    r"[ *-]{0,3}((?:percent|[kmgt](?:i?b|i)|bytes?|(?:milli|micro|nano)?seconds?|[un]?secs?|[mµ]s"
    r"|(?-i:[un]s)(?!-[a-z])|min(?:ute)?s?|hours?|hrs?|days?|weeks?"
    r"|thousand|[mb]illion|(?<=\d)[kmgtshdx×]|b|(?<=\d )[sh])(?![a-z0-9])"
    r"|%|字节|[毫微纳]?秒|分钟?|小时|天|周|万|亿|倍)",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"(?P<link>https?://[\w./:%#?=&@~+-]++)"
    r"|(?P<time>(?<![\w.:])(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|\d\d?:\d\d(?::\d\d)?)(?:\.\d++)?Z?)"
    r"|(?P<grouped>(?<![\w.,])\d{1,3}(?:,\d{3}){1,5}+(?:\.\d{1,12})?(?!\d))"
    r"|\w++(?:(?:[.-]|(?<=[a-z_])/|/(?=[a-z_]))\w++)*+",
    re.IGNORECASE | re.ASCII,
)
_NUMBER = re.compile(r"[0-9]{1,18}(?:\.[0-9]{1,24})?")
_QUALIFIER = re.compile(r"-[a-z]{3,12}|(?:/[a-z]{2,12}){1,2}")
_DURATION = re.compile(r"(?:(\d{1,4})d)?(?:(\d{1,4})h)?(?:(\d{1,4})m)?(?:(\d{1,4}(?:\.\d{1,9})?)s)?")
_SHAPES: tuple[tuple[Shape, re.Pattern[str]], ...] = (
    ("hash", re.compile(r"(?i)(?=.*[a-f])[0-9a-f]{7,}|\d{19,}|[0-9a-f]{8}(?:-[0-9a-f]{2,16}){3,5}")),
    ("address", re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")),
    ("version", re.compile(r"v?\d{1,4}\.\d{1,4}\.\d{1,6}(?:-[\w.-]{1,40})?|v\d{1,4}\.\d{1,4}")),
    ("code", re.compile(r"[A-Z]{2,10}(?:-\d{2,12}){1,2}|[a-z]{1,8}_\d{3,12}")),
    ("code", re.compile(r"[A-Za-z][\w-]{0,30}[-_](?=[A-Za-z]*\d[A-Za-z]*\d)[0-9A-Za-z]{6,40}")),
)
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SMALL += " sixteen seventeen eighteen nineteen"
_ONES = {word: amount for amount, word in enumerate(_SMALL.split(), 1)}
_TENS = {
    f"{word}ty": 10 * n for n, word in enumerate(("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"), 2)
}
_SPELT = re.compile(
    rf"(?<![\w-])(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_ONES)}))?|({'|'.join(_ONES)}))"
    r"(?= [a-z]{2,20}s\b| of the \d)",
    re.IGNORECASE,
)
_COUNTS = _ONES | _TENS | {"twice": 2, "both": 2, "dozen": 12} | dict.fromkeys(("no", "none", "zero", "nothing"), 0)
_DIGITS = {digit: amount for amount, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_IN_WORDS = re.compile(
    rf"(?<![\w-])(?:({'|'.join(_TENS)})[- ])?({'|'.join(_COUNTS)})\b(?![,-])"
    r"|([二三四五六七八九]?十[一二三四五六七八九]?|[零两三四五六七八九])(?=[个条次台名行处份项位张天遍笔分秒])",
    re.IGNORECASE | re.ASCII,
)
_PLURAL = re.compile(r" [a-z]{2,20}s\b| of the \d", re.IGNORECASE)
_DIGIT = re.compile(r"[0-9]")
_UNFILLED = re.compile(r"<[^<>\n]{1,60}>|\$\{[^{}\n]{1,80}\}|\$\([^()\n]{1,200}\)|\$[A-Za-z_]\w*+")


@dataclass(slots=True, unsafe_hash=True)
class Value:
    """Never changed. It is not frozen, since that would triple the cost of making one."""

    shape: Shape
    text: str
    start: int
    end: int
    """After the unit, which `text` leaves out."""
    unit: str = ""

    @property
    def digits(self) -> str:
        return self.text.replace(",", "")

    @property
    def amount(self) -> float:
        return float(self.digits)

    @property
    def dimension(self) -> Dimension:
        return _measure(self.unit)[0]

    @property
    def scales(self) -> tuple[float, ...]:
        """What one unit may be in bytes, seconds or things. A kilobyte has two readings."""
        return _measure(self.unit)[1]


def values(text: str) -> Sequence[Value]:
    """Placeholders and shell variables hold none."""
    return _remembered(text) if len(text) < 500 else tuple(_values(text))


@lru_cache(maxsize=2048)
def _remembered(text: str) -> Sequence[Value]:
    return tuple(_values(text))


def _values(text: str) -> Iterator[Value]:
    if not _DIGIT.search(text):
        return
    if "<" in text or "$" in text:
        text = _UNFILLED.sub(lambda match: " " * len(match[0]), text)
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.isalpha() or not _DIGIT.search(token):
            continue
        start = match.start()
        if match["link"]:
            yield Value("link", token.rstrip(".:?"), start, match.end())
        elif match["time"]:
            yield Value("time", token, start, match.end())
        elif match["grouped"]:
            yield _number(text, start, match.end())
        else:
            yield _word(text, token, start)


def spelt(text: str) -> Iterator[Value]:
    """Numbers from three to ninety-nine that are written as words, before a plural."""
    for match in _SPELT.finditer(text) if _PLURAL.search(text) else ():
        amount = _TENS.get((match[1] or "").lower(), 0) + _ONES.get((match[2] or match[3] or "").lower(), 0)
        if amount > 2:
            yield Value("number", str(amount), match.start(), match.end())


def in_words(text: str) -> Iterator[Value]:
    """Any word that may be a number, "twice" and "none" too. Unlike those of `spelt`, many are none."""
    for match in _IN_WORDS.finditer(text, 0, 1000):
        tens, word, chinese = (group.lower() for group in match.groups(""))
        amount = _TENS.get(tens, 0) + _COUNTS.get(word, 0)
        if chinese:
            high, ten, low = chinese.rpartition("十")
            amount = 10 * _DIGITS.get(high, 1) * bool(ten) + _DIGITS.get(low, 0)
        unit = _number(text, match.start(), match.end())
        yield Value("number", str(amount), unit.start, unit.end, unit.unit)


def is_one_edit(said: str, real: str) -> bool:
    """One character changed, added or dropped, or the same in another order."""
    short, long = sorted((said, real), key=len)
    dropped = len(long) - len(short) == 1 and any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    return said != real and (dropped or is_misspelt(said, real))


def is_misspelt(said: str, real: str) -> bool:
    changed = sum(a != b for a, b in zip(said, real, strict=False))
    return len(said) == len(real) > 1 and (changed == 1 or sorted(said) == sorted(real))


@lru_cache(maxsize=8192)
def numbers(line: str) -> tuple[Value, ...]:
    """The numbers in a line. A duration such as `4m47s` gives its length in seconds, and its parts."""
    found: list[Value] = []
    for value in values(line[:1000]):
        if value.shape == "number":
            found.append(value)
        elif value.shape == "name" and (duration := _DURATION.fullmatch(value.text)):
            units = zip(duration.groups(), ("d", "h", "min", "s"), strict=True)
            parts = [Value("number", text, value.start, value.end, unit) for text, unit in units if text]
            seconds = sum(part.amount * part.scales[0] for part in parts)
            found += [Value("number", f"{seconds:.3f}", value.start, value.end, "s"), *parts]
    return tuple(found)


@lru_cache(maxsize=256)
def _measure(unit: str) -> tuple[Dimension, tuple[float, ...]]:
    if unit in ("%", "percent"):
        return "share", (1.0,)
    if unit in _SECONDS:
        return "time", (_SECONDS[unit],)
    if unit in _POWERS or (unit[:1] in _POWERS and unit[1:] in ("b", "ib", "i")):
        power = _POWERS.get(unit, _POWERS.get(unit[0], 0))
        return "size", (1024.0**power,) if "i" in unit else (1024.0**power, 1000.0**power)
    return "count", (_MULTIPLES.get(unit, 1.0),)


def _word(text: str, token: str, start: int) -> Value:
    end = start + len(token)
    if number := _NUMBER.match(token):
        value = _number(text, start, start + number.end())
        if value.end >= end or _QUALIFIER.fullmatch(token, number.end()):
            return value
    for shape, pattern in _SHAPES if len(token) <= 256 else ():
        if pattern.fullmatch(token):
            return Value(shape, token, start, end)
    return Value("name", token, start, end)


def _number(text: str, start: int, end: int) -> Value:
    unit = _UNIT.match(text, end)
    if not unit:
        return Value("number", text[start:end], start, end)
    name = unit[1].lower()
    singular = name.removesuffix("s") if len(name) > 2 else name
    return Value("number", text[start:end], start, unit.end(), singular)
