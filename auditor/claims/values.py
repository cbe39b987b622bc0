"""The checkable values in a line of text: ids, times, addresses, versions and numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Shape = Literal["hash", "code", "stamp", "version", "link", "number", "name"]
"""`code` is an id of no standard form, such as INC-4821. `name` is any other word with a digit in it."""

_SIZES = {"b": 0, "byte": 0, "字节": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_SECONDS = {
    "ms": 0.001, "millisecond": 0.001, "毫秒": 0.001, "s": 1, "sec": 1, "second": 1, "秒": 1, "min": 60, "minute": 60,
    "分钟": 60, "h": 3600, "hr": 3600, "hour": 3600, "小时": 3600, "d": 86400, "day": 86400, "天": 86400,
}  # fmt: skip
_MULTIPLES = {"万": 1e4, "亿": 1e8, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNIT = re.compile(
    r"[ *-]{0,3}(%|percent|[kmgt](?:i?b|i)|bytes?|(?:milli)?seconds?|secs?|ms|min(?:ute)?s?|hours?|hrs?|days?|thousand|[mb]illion"
    r"|(?<=\d)[kmgtshdx×]|b|(?<=\d )[sh]|字节|毫秒|秒|分钟|小时|天|万|亿|倍)(?![a-z0-9])",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"(?P<link>https?://[\w./:%#?=&@~+-]++)"
    r"|(?P<stamp>(?<![\w.:])(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|\d\d?:\d\d(?::\d\d)?)(?:\.\d++)?Z?)"
    r"|(?P<grouped>(?<![\w.,])\d{1,3}(?:,\d{3})++(?:\.\d++)?(?!\d))"
    r"|(?P<word>\w++(?:(?:[.-]|(?<=[a-z_])/|/(?=[a-z_]))\w++)*+)",
    re.IGNORECASE | re.ASCII,
)
_NUMBER = re.compile(r"\d{1,18}(?:\.\d{1,12})?")
_SHAPES: tuple[tuple[Shape, re.Pattern[str]], ...] = (
    (
        "hash",
        re.compile(
            r"(?=.*[a-f])(?:0x)?[0-9a-f]{7,}|\d{19,}|[0-9a-f]{8}(?:-[0-9a-f]{2,16}){3,5}", re.IGNORECASE
        ),
    ),
    ("stamp", re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")),
    ("version", re.compile(r"v?\d{1,4}\.\d{1,4}\.\d{1,6}(?:-[\w.-]{1,40})?|v\d{1,4}\.\d{1,4}")),
    (
        "code",
        re.compile(
            r"[A-Z]{2,10}-\d{3,12}|[A-Za-z][\w-]{0,30}[-_](?=\w*\d\w*\d)(?=\w*[a-zA-Z])[0-9A-Za-z]{6,40}"
        ),
    ),
)
_DIGIT = re.compile(r"\d")
_UNFILLED = re.compile(r"<[^<>\n]{1,60}>|\$\{[^{}\n]{1,80}\}|\$\([^()\n]{1,200}\)|\$[A-Za-z_]\w*+")


@dataclass(frozen=True, slots=True)
class Value:
    shape: Shape
    text: str
    start: int
    end: int
    unit: str = ""

    @property
    def digits(self) -> str:
        return self.text.replace(",", "")

    @property
    def amount(self) -> float:
        return float(self.digits)

    @property
    def dimension(self) -> Literal["size", "time", "share", "count"]:
        unit = self.unit
        if unit in ("%", "percent"):
            return "share"
        if unit in _SECONDS:
            return "time"
        return "size" if unit in _SIZES or (unit[:1] in _SIZES and unit[1:] in ("b", "ib", "i")) else "count"

    @property
    def scales(self) -> tuple[float, ...]:
        """What one unit may be in bytes, seconds or things. A kilobyte has two readings."""
        if self.dimension == "size":
            power = _SIZES.get(self.unit, _SIZES.get(self.unit[0], 0))
            return (1024.0**power,) if "i" in self.unit else (1024.0**power, 1000.0**power)
        return (_SECONDS.get(self.unit) or _MULTIPLES.get(self.unit, 1.0),)


def values(text: str) -> Iterator[Value]:
    if not _DIGIT.search(text):
        return
    text = _UNFILLED.sub(lambda match: " " * len(match[0]), text)
    for match in _TOKEN.finditer(text):
        token, start = match[0], match.start()
        if token.isalpha() or not _DIGIT.search(token):
            continue
        if match["link"]:
            yield Value("link", token.rstrip(".:?"), start, match.end())
        elif match["stamp"]:
            yield Value("stamp", token, start, match.end())
        elif match["grouped"]:
            yield (
                _number(text, start, match.end())
                if len(token) < 30
                else Value("name", token, start, match.end())
            )
        else:
            yield _word(text, token, start)


def _word(text: str, token: str, start: int) -> Value:
    end = start + len(token)
    if number := _NUMBER.match(token):
        value = _number(text, start, start + number.end())
        if value.end >= end or re.fullmatch(r"-[a-z]{3,12}", token[number.end() :]):
            return value
    shape = next((name for name, pattern in _SHAPES if len(token) <= 256 and pattern.fullmatch(token)), None)
    return Value(shape or "name", token, start, end)


def _number(text: str, start: int, end: int) -> Value:
    unit = _UNIT.match(text, end)
    if not unit:
        return Value("number", text[start:end], start, end)
    name = unit[1].lower()
    return Value(
        "number", text[start:end], start, unit.end(), name[:-1] if len(name) > 2 and name[-1] == "s" else name
    )
