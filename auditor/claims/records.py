"""Reads output as labelled figures, whatever its layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.claims.index import Hit
from auditor.claims.lexicon import LONGEST_LINE
from auditor.claims.terms import labels_in, names_in, terms, words_of
from auditor.claims.values import Value, numbers

_BREAK = re.compile(r"[,;，；、。()（）{}|]|\. |  +(?=\S)(?<![:=] {2})| and | but | with | of which ")
_PAIR = re.compile(r'"([^"]{1,60})": ?"([^"]{1,80})"')
_CELL = re.compile(r" ?\| ?|\t|  +|,(?! )")
_LINE_NUMBER = re.compile(r"\w\.\w{1,5}[:(]$")
_NEAR = 3


@dataclass(frozen=True, slots=True)
class Figure:
    value: Value
    label: frozenset[str]
    """The terms beside it, and those of its column's heading."""
    name: frozenset[str]
    """The terms of the thing that its line is about."""
    hit: Hit


def label_of(text: str, value: Value, others: Sequence[Value]) -> frozenset[str]:
    """The words next to a number, up to the next number or stop."""
    start = max((other.end for other in others if other.end <= value.start), default=0)
    end = min((other.start for other in others if other.start >= value.end), default=len(text))
    head, tail = _BREAK.split(text[start : value.start].rstrip(" |\t(（")), _BREAK.split(text[value.end : end])
    keyed = head[-1].rstrip('" *').endswith((":", "=", "："))
    # Words between two numbers are the first one's, unless a colon gives them to the second.
    before = head[-1] if keyed or not start or len(head) > 1 else ""
    after = "" if len(tail) == 1 and end < len(text) and tail[0].rstrip('" ').endswith((":", "=")) else tail[0]
    near = [*before.split()[-_NEAR - 1 :], *after.split()[:_NEAR]]
    return labels_in(" ".join(near)) | _counted(before, after)


def _counted(before: str, after: str) -> frozenset[str]:
    """Words that say little of a text, but do label a number."""
    words = re.findall(r"[a-z]+|[行]", f"{before[-8:]} {after[:8]}".lower().replace("文件", " file "))
    return frozenset(
        word.removesuffix("s").replace("行", "line") for word in words if word in ("file", "files", "行", "ok", "new")
    )


def figures_in(hits: Sequence[Hit]) -> Iterator[Figure]:
    heading: list[str] = []
    words: list[str] = []
    for hit in hits:
        line = hit.passage[:LONGEST_LINE]
        row, cells = numbers(line), _cells(line)
        if not row:
            heading, words = (cells, line.split()) if len(line.split()) > 1 else (heading, words)
            continue
        texts = [text for _, text in _PAIR.findall(line)]
        lone = len(row) == 1 and not texts
        name = words_of(terms(line if lone else " ".join(texts[:2]) if texts else cells[0] if len(cells) > 1 else ""))
        name |= names_in(" ".join(texts) or line) if len(row) <= 8 else frozenset()
        for value in row[:12]:
            label = label_of(line, value, row)
            if len(heading) > 1 and len(cells) == len(heading) and not cells[0].endswith(":"):
                column = min(len(cells), len(_cells(line[: value.end]))) - 1
                label = words_of(terms(heading[column])) | (label if len(cells[column].split()) > 1 else frozenset())
            elif words and len(row) > 1 and len(line.split()) == len(words) + 1 and line.split()[0].endswith(":"):
                label = words_of(terms(words[max(0, len(line[: value.end].split()) - 2)]))
            elif len(row) > 1 and 0 <= len(words) - len(line.split()) <= 1 and ":" not in line:
                label = words_of(terms(words[len(line[: value.end].split()) - 1]))
            if len(row) == 2 and row[0].unit == "%" and line.lstrip().startswith(row[0].text):
                label |= {f"p{row[0].text}"}  # A table of percentiles.
            if _LINE_NUMBER.search(line[: value.start]):
                yield Figure(value, frozenset({"line"}), frozenset(), hit)
            else:
                yield Figure(value, label, name - label, hit)


def _cells(line: str) -> list[str]:
    return [] if '":' in line else [cell.strip() for cell in _CELL.split(line.strip(" |"))]
