"""Replaces secrets with markers. The same secret always gets the same marker, so texts still compare.

Every pattern is looked for only where a plain substring search has found its cue, and none backtracks
without bound, so the time is linear in the text.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

MARKER = re.compile(r"\[secret:[a-z]{8}\]")
SHORTEST_KNOWN = 4
"""A shorter value would match all over ordinary text."""
MOST_LEARNED = 200
"""Each costs a search of every later text."""
_MOST_PASSES = 8

_TOKENS = {
    "sk-": r"(?=[\w-]{0,80}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{20,}",
    "k_live_": r"[A-Za-z0-9]{16,}",
    "k_test_": r"[A-Za-z0-9]{16,}",
    "gh": r"[pousr]_[A-Za-z0-9]{20,}",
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
    "eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,}",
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
    r"(?:bearer|authorization\\?[\"']?: ?\\?[\"']?(?:basic|token)) ++([a-z0-9._~+/-]{12,}+=*+)", re.ASCII
)
_NAMES = ("password", "passwd", "passphrase", "secret", "token", "key")
_KEY_KINDS = ("api", "access", "secret", "private", "auth", "signing", "encryption", "account", "master")
_ASSIGNMENT = re.compile(
    r"(?:password|passwd|passphrase|secret|token|key)(?:\\?[\"'])?+(?:[ \t]{0,8}+(=|:)[ \t]{0,8}+| )"
    r"(?:\\?\"([^\"\\\n]{1,500}+)\\?\"|'([^'\n]{1,500}+)'|([^\s\"'`\\,;&<>(){}\[\]]{1,500}+)(?![(\[]))",
    re.ASCII,
)
_FLAG = re.compile(r"--[a-z-]*\Z")
_NOT_A_VALUE = re.compile(
    r"[$%<{=/~]|\.\.?/|.*(?:\*\*\*|…|\.\.\.)|(?:true|false|null|none|undefined|required|string)\Z",
    re.IGNORECASE,
)
_CODE_OR_WORDS = re.compile(r"[A-Za-z_.-]+[!?:*|]*|[\d.]{1,7}")
_LOWER = bytes.maketrans(bytes(range(65, 91)), bytes(range(97, 123)))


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
            spans = _outside_markers(text, list(_recognised(text)))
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


def _recognised(text: str) -> Iterator[Span]:
    yield from _tokens(text)
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    if "://" in text and "@" in text:
        for found in _URL_PASSWORD.finditer(text):
            if not _NOT_A_VALUE.match(found[1]):
                yield found.span(1)
    # One byte a character, so that positions in it are positions in the text.
    lower = text.encode("ascii", "replace").translate(_LOWER).decode()
    if "bearer " in lower or "authorization" in lower:
        for found in _HEADER.finditer(lower):
            if not _CODE_OR_WORDS.fullmatch(found[1]) or not text[slice(*found.span(1))][1:].islower():
                yield found.span(1)
    for name in _NAMES:
        yield from _assigned(text, lower, name)


def _tokens(text: str) -> Iterator[Span]:
    for found in _TOKEN.finditer(text):
        start = found.start() - found[0].startswith("k_")  # Stripe's sk_, rk_ and pk_ share one cue.
        before = text[max(0, start - 2) : max(0, start)]
        if start >= 0 and (not (before[-1:].isascii() and before[-1:].isalnum()) or before in ("\\n", "\\t")):
            yield start, found.end()


def _assigned(text: str, lower: str, name: str) -> Iterator[Span]:
    at = lower.find(name)
    while at >= 0:
        found = _ASSIGNMENT.match(lower, at)
        if found and found.lastindex and _holds_secret(text, found, lower[max(0, at - 24) : at], name):
            start, end = found.span(found.lastindex)
            if found.lastindex == 4:
                end = start + len(_bare(text[start:end]))
            yield start, end
        at = lower.find(name, at + len(name))


def _bare(value: str) -> str:
    """Without the punctuation, or the Chinese, of the sentence around it."""
    return re.split(r"[^\x00-\x7f]", value, maxsplit=1)[0].rstrip(".:*|")


def _holds_secret(text: str, found: re.Match[str], before: str, name: str) -> bool:
    if name == "key" and not before.rstrip("_- ").endswith(_KEY_KINDS):
        return False
    if found[1] is None and not _FLAG.search(before):
        return False
    quoted = found.lastindex != 4
    value = text[slice(*found.span(found.lastindex or 0))]
    if _NOT_A_VALUE.match(value):
        return False
    value = value if quoted else _bare(value)
    is_password = name.startswith("pass")
    if len(value) < (4 if is_password else 8) or (" " in value and not is_password):
        return False
    if quoted and is_password:
        return True
    # `password=swordfish` gives a secret. `password: incorrect` and `token = self.token` are prose and code.
    as_in_a_shell = found[1] == "=" and found.end(1) == found.start(found.lastindex or 0)
    if is_password and as_in_a_shell and "pass" not in value.lower() and "." not in value:
        return True
    return not _CODE_OR_WORDS.fullmatch(value) or (len(value) >= 20 and value.isalpha())
