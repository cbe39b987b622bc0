"""Keeps text from an agent or a file as text, in the terminal and in Markdown."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)")
# Controls, bidirectional overrides, invisible separators and lone surrogates. Tab and newline are text.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_AFTER = {
    0xC2: re.compile(rb"\xc2[\x80-\x9f]"),
    0xD8: re.compile(rb"\xd8\x9c"),
    0xE2: re.compile(rb"\xe2(?:\x80[\x8e\x8f\xa8-\xae]|\x81[\xa6-\xa9])"),
    0xED: re.compile(rb"\xed[\xa0-\xbf]"),
}
_HARMLESS_BYTES = bytes({*b"\t\n", *range(0x20, 0x100)} - {0x7F, *_UNSAFE_AFTER})
# Punctuation that is always markup; `_` unless inside a word; `:` and `.` where they would make a link.
_MARKDOWN = re.compile(
    r"[\\`*\[\]<>|~&$#!@_:.](?:(?<![_:.])|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))|(?<=:)(?=//)|(?<=www\.))"
)
# Most lines are names, times and ids, in which nothing is markup. This tells so in a third of the time.
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9]*+(?:(?:[-:_/]| (?:· )?|(?<!www)\.)[A-Za-z0-9]++)*+")
_OPENS_A_BLOCK = re.compile(r"(?:\d{1,9}(?=[.)](?: |$))|(?=[-+=]))")
_BACKTICKS = re.compile(r"```+")


def terminal(text: str) -> str:
    """Drops colour and cursor codes, and spells out any other character that would not show as itself."""
    if _surely_safe(text):
        return text
    text = _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _surely_safe(text: str) -> bool:
    """The test that `_UNSAFE` makes, but on bytes, where it is several times as fast."""
    data = text.encode("utf-8", "surrogatepass")
    if not (suspects := data.translate(None, _HARMLESS_BYTES)):
        return True
    return all(byte in _UNSAFE_AFTER and not _UNSAFE_AFTER[byte].search(data) for byte in set(suspects))


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else terminal(text)).split())


def inline(text: str) -> str:
    """For one line of Markdown, also in a heading or a table cell. Makes no markup, HTML or link."""
    if _PLAIN.fullmatch(text):
        return text
    text = _MARKDOWN.sub(lambda found: f"\\{found[0]}", one_line(text))
    if opening := _OPENS_A_BLOCK.match(text):
        return f"{text[: opening.end()]}\\{text[opening.end() :]}"
    return text


def fenced(text: str, indent: str = "") -> str:
    """A Markdown code block, with no newline after it, whose fence is longer than any inside it."""
    text = terminal(text).removesuffix("\n")
    longest = max(map(len, _BACKTICKS.findall(text))) if "`" in text and "```" in text else 2  # one is found faster
    fence = "`" * (longest + 1)
    lines = text.replace("\n", f"\n{indent}")
    return f"{indent}{fence}text\n{indent}{lines}\n{indent}{fence}"
