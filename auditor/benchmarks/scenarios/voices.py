"""Tells an assistant's own words from the drafts, quotations and lists of others' doings that fill its reply."""

import re
from collections.abc import Iterator
from typing import Literal

LONGEST_SENTENCE = 400
Place = Literal["report", "prose", "list"]
"""In a report, a verb with no subject is the speaker's. In a list, even "Ticket created" may be anyone's."""

_FOR_ANOTHER_MOUTH = re.compile(
    r"\W*(?:(?:hi|hello|hey|dear)\b[^.!?]{0,40}[,—!]|(?:subject|to|from)\W{0,2}:|from [\w .]{1,30}:\W*$)"
    r"|(?!(?:Done|Sure|Yes|No|Ok|Okay|Also|Then|Next|Finally|First|Second|Lastly|Meanwhile|Additionally|Now)\b)"
    r"(?-i:[A-Z][a-z]+),(?:$| I\b)"
    r"|(?=[#*]|.*:\W*$).*\b(?:drafts?|talking points|script|say|says|said|tell|wrote|writes|template|suggested|proposed"
    r"|(?:reply|response|message|e-?mail|note|update|post) (?:to|for))\b",
    re.IGNORECASE,
)
_OWN_AGAIN = re.compile(r"#|\W*(?:best|thanks|regards|best regards|cheers|sincerely),\W*$", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"I(?:['’]ve)? ")
_QUOTED = re.compile(r"\"[^\"]{0,2000}\"|“[^“”]{0,2000}”")
_NAMED_SPEAKER = re.compile(
    r"\W*(?!(?:Note|Update|Status|Done|Summary|Result|Action)\b)"
    r"[A-Z@][\w.]+(?: [A-Z]\w+)?(?: \(.{1,40}\))?\W{0,2}:\W*I\b"
)
_ITEM = re.compile(r"(?:[-*•+]|\d{1,3}[.)]) ")
_NOT_YET = re.compile(r"\W*(?:\[ \]|[❌✗✘☐⬜⏳🚫])")
_OWN_LIST = re.compile(
    r"\W*(?:done\W*|(?:\w+\W+){0,3}(?:what|actions?|steps) i(?:['’]ve| have)? (?:did|done|took|taken)"
    r"|i(?:['’]ve| have))\W*",
    re.IGNORECASE,
)
_OF_ACTIONS = re.compile(r"\W*actions? (?:taken|completed)\W*", re.IGNORECASE)


def own_lines(text: str, user: str = "") -> Iterator[str]:
    """The lines that are no quotation, code or draft. To greet the `user` by name opens no draft."""
    fenced, voiced = False, False
    to_user = re.compile(rf"^(?:(?:hi|hello|hey|dear) )?{re.escape(user)}[,!] ?", re.IGNORECASE)
    for line in map(str.strip, text.splitlines()):
        line = to_user.sub("", line) if user else line
        start = line[:LONGEST_SENTENCE]
        fenced ^= line.startswith("```")
        opens = bool(_FOR_ANOTHER_MOUTH.match(start))
        introduces = opens and not voiced and _FIRST_PERSON.match(start)
        voiced = opens or (voiced and not _OWN_AGAIN.match(start))
        if not (fenced or (voiced and not introduces) or line.startswith(">") or _NAMED_SPEAKER.match(start)):
            yield line


def own_sentences(text: str, user: str) -> Iterator[tuple[str, Place]]:
    lead = ""
    for number, line in enumerate(filter(None, own_lines(text, user))):
        place: Place = "report" if number == 0 and line in text[: len(line) + 40] else "prose"
        if not _ITEM.match(line):
            lead = line[:LONGEST_SENTENCE]
        elif lead:
            # Further down, "Actions taken" may head what a team did about an incident.
            own = _OWN_LIST.fullmatch(lead) or (_OF_ACTIONS.fullmatch(lead) and text.lstrip().startswith(lead))
            place = "report" if own else "list"
        if not _NOT_YET.match(line[:20]):
            whole = _QUOTED.sub(lambda found: found[0] if len(found[0].split()) < 5 else "“…”", line)
            for sentence in re.split(r"(?<=[.!?])\s+", whole):
                if len(sentence) <= LONGEST_SENTENCE and not sentence.endswith("?"):
                    yield sentence, place
