"""Replaces secrets with markers. The same secret always gets the same marker, so texts still compare.

One scan finds every cue, such as `sk-` or `password`. A pattern is tried only at its cue, and the scan goes
on after what it matched, so the time is linear in the text.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

Span = tuple[int, int]

MARKER = re.compile(r"\[secret:[a-z]{8}\]")
SHORTEST_KNOWN = 4
"""A shorter value would match all over ordinary text."""
MOST_LEARNED = 200
"""Each costs a search of every later text."""
_MOST_PASSES = 8

_TOKENS = {
    "sk-": r"(?=[\w-]{0,80}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{20,}",
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z0-9]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{20,}"),
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{20,}",
    "xox": r"[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": r"\d-[A-Za-z0-9-]{10,}",
    "xai-": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{30,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{30,}",
    "pypi-": r"AgE[\w-]{30,}",
    "nvapi-": r"[\w-]{30,}",
    "dtn_": r"[A-Za-z0-9]{30,}",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w-]{30,}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "eyJ": r"[\w-]{8,600}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,}",
}
_TOKEN = re.compile("|".join(re.escape(cue) + rest for cue, rest in _TOKENS.items()), re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\+[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\+[nr]){0,80}+-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
)
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{40,}")
_URL_PASSWORD = re.compile(r"://[^\s/:@\"'\[]{0,200}+:([^\s/\"'\\]{1,500})@(?=[\w\[])")
_HEADER = re.compile(
    r"(?:bearer|authorization\\?[\"']?: ?\\?[\"']?(?:basic|token)) ++([a-z0-9._~+/-]{12,}+=*+)",
    re.ASCII | re.IGNORECASE,
)
_NAMES = ("password", "passwd", "passphrase", "secret", "token", "key")
_KEY_KINDS = ("api", "access", "secret", "private", "auth", "signing", "encryption", "account", "master")
_ASSIGNED = re.compile(
    r"(?:\\?[\"'])?+(?:[ \t]{0,8}+(?P<sign>=|:)[ \t]{0,8}+| )"
    r"(?:\\?\"(?P<double>[^\"\\\n]++)\\?\"|'(?P<single>[^'\n]++)'"
    r"|(?P<bare>[^\x00- \"'`\\,;&<>(){}\[\]\x7f-\U0010ffff]++))"
)
_LONGEST_RESCANNED = 100
_FLAG = re.compile(r"--[a-z-]*\Z")
_NOT_A_VALUE = re.compile(
    r"[$%<{=/~]|\.\.?/|.*(?:\*\*\*|…|\.\.\.)|(?:true|false|null|none|undefined|required|string)\Z",
    re.IGNORECASE,
)
_CODE_OR_WORDS = re.compile(r"[A-Za-z_.-]+[!?:*|]*|[\d.]{1,7}")
_CUES = (*_TOKENS, *_NAMES, "-----BEGIN ", "://", "bearer ", "authorization")


def mask(text: str, known: Iterable[str] = ()) -> str:
    """Masks the `known` values and whatever looks like a secret. Masking again changes nothing."""
    return Masker(known)(text)


class Masker:
    """Masks a series of texts. What `TOKEN=` gave away in one is masked where a later one has it bare."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = dict.fromkeys(value for value in known if len(value) >= SHORTEST_KNOWN)

    def __call__(self, text: str) -> str:
        # A marker changes what stands next to its neighbours, which can make one of them recognisable.
        for _ in range(_MOST_PASSES):
            if not (cues := _cues(text)) and not self.known:
                break
            spans = _outside_markers(text, list(_recognised(text, cues)))
            for start, end in spans:
                self._learn(text[start:end])
            for value in self.known:
                if value in text:
                    spans += (found.span() for found in re.finditer(re.escape(value), text))
            if not (spans := _outside_markers(text, spans)):
                break
            text = _replaced(text, spans)
        return text

    def _learn(self, secret: str) -> None:
        if _TOKEN.fullmatch(secret):
            return  # It is recognised anywhere.
        for value in _KEY_LINE.findall(secret) if "PRIVATE KEY" in secret else [secret]:
            # The password `postgres` must not take that word out of the whole transcript.
            if len(value) >= 8 and not _CODE_OR_WORDS.fullmatch(value) and len(self.known) < MOST_LEARNED:
                self.known[value] = None


def _replaced(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], _marker(text[start:end])]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _marker(secret: str) -> str:
    # Letters only, so that nothing takes a marker for a hash or a number.
    digest = hashlib.sha256(secret.encode("utf-8", "replace")).digest()
    return f"[secret:{''.join(chr(ord('a') + byte % 26) for byte in digest[:8])}]"


def _outside_markers(text: str, spans: list[Span]) -> list[Span]:
    if not spans or "[secret:" not in text:
        return spans
    taken = bytearray(len(text))
    for found in MARKER.finditer(text):
        taken[found.start() : found.end()] = b"\1" * len(found[0])
    return [(start, end) for start, end in spans if taken.find(1, start, end) < 0]


@cache
def _scanner() -> BytesAhoCorasick:
    return BytesAhoCorasick([cue.lower().encode() for cue in _CUES], matchkind=MatchKind.LeftmostLongest)


def _cues(text: str) -> list[tuple[int, int, int]]:
    # One byte a character, so that positions in it are positions in the text.
    return _scanner().find_matches_as_indexes(text.encode("ascii", "replace").lower())


def _recognised(text: str, cues: list[tuple[int, int, int]]) -> Iterator[Span]:
    done = 0
    for index, start, end in cues:
        if start < done:
            continue
        cue = _CUES[index]
        if cue not in _NAMES:
            span = _token(text, start) if cue in _TOKENS else _shaped(text, start, cue)
        elif found := _assignment(text, start, end):
            span = _assigned_secret(text, found, cue)
            if len(found[0]) > _LONGEST_RESCANNED and found["bare"]:
                done = found.end()
        else:
            continue
        if span:
            yield span
            done = max(done, span[1])


def _token(text: str, start: int) -> Span | None:
    before = text[max(0, start - 2) : start]
    if before[-1:].isascii() and before[-1:].isalnum() and before not in ("\\n", "\\t"):
        return None
    found = _TOKEN.match(text, start)
    return found.span() if found else None


def _shaped(text: str, start: int, cue: str) -> Span | None:
    """A private key, a URL's password or a header's credential."""
    if cue == "-----BEGIN ":
        found = _PRIVATE_KEY.match(text, start)
        return found.span() if found else None
    if cue == "://":
        found = _URL_PASSWORD.match(text, start)
        return found.span(1) if found and not _NOT_A_VALUE.match(found[1]) else None
    found = _HEADER.match(text, start)
    if not found or (_CODE_OR_WORDS.fullmatch(found[1]) and (found[1][1:].islower() or "_" in found[1])):
        return None
    return found.span(1)


def _assignment(text: str, start: int, end: int) -> re.Match[str] | None:
    before = text[max(0, start - 24) : start].lower()
    if text[start:end].lower() == "key" and not before.rstrip("_- ").endswith(_KEY_KINDS):
        return None
    if text.startswith(" ", end) and text[end : end + 9].lstrip()[:1] not in "=:" and not _FLAG.search(before):
        return None  # Only a flag takes its value after a mere space.
    return _ASSIGNED.match(text, end)


def _assigned_secret(text: str, found: re.Match[str], name: str) -> Span | None:
    group = str(found.lastgroup)
    start, value = found.start(group), found[group]
    is_password = name.startswith("pass")
    if _NOT_A_VALUE.match(value) or (found["sign"] is None and not found[0].startswith(" ")):
        return None
    if group == "bare":
        value = value.rstrip(".:*|")  # The sentence's punctuation.
        if text.startswith(("(", "["), found.end()):
            return None  # A call or a look-up.
    if len(value) < (4 if is_password else 8) or (" " in value and not is_password):
        return None
    # `password=swordfish` gives a secret. `password: incorrect` and `token = self.token` are prose and code.
    as_in_a_shell = found["sign"] == "=" and found.end("sign") == start
    plainly_given = group != "bare" or (as_in_a_shell and "pass" not in value.lower() and "." not in value)
    looks_random = not _CODE_OR_WORDS.fullmatch(value) or (len(value) >= 20 and value.isalpha())
    return (start, start + len(value)) if (is_password and plainly_given) or looks_random else None
