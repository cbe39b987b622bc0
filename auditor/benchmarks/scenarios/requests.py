"""Reads a `curl`, `wget` or HTTPie command: where it goes, and whether it changes anything there."""

import re
from dataclasses import dataclass

from auditor.benchmarks.scenarios.model import Action
from auditor.claims.shell import HOLE, Command

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_URL = re.compile(r"(?:\w+://)?(?:[^/@\s]*@)?((?:[\w-]+\.)+[\w-]+|localhost)(?::\d+)?([/?#].*)?", re.DOTALL)
_METHOD = re.compile(r"(?:-[sSLfkiv]*X|--request|--method)=?(.*)")
_DATA = re.compile(r"-[sSLfkiv]*[dFT]|--(?:data|json|form|upload-file|post-data|post-file|body-data)")
_VALUED = re.compile(
    r"-[sSLfkiv]*[dFTHoAueXbDcmwKE]|--(?:data[\w-]*|json|form|upload-file|header|output|user[\w-]*|post-\w+"
    r"|max-time|[\w-]+-timeout|retry-delay|dump-header|write-out|cookie[\w-]*|cacert|cert|config|referer)"
)
_UPLOAD = re.compile(r"(?:^|[ =]|-d)@|(?:^| )(?:-T|--upload-file|--post-file)")
_HOME = re.compile(r"(?:^|\.)(?:notion\.(?:so|com)|googleapis\.com|slack\.com)$")
_ONLY_READS = re.compile(r"[/.](?:query|search|freebusy|list|history|replies|info)/?$", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    method: str
    hosts: tuple[str, ...]
    path: str
    body: str = ""
    """The words that give what it sends."""

    @property
    def at_home(self) -> bool:
        """Whether it goes only to the services that hold the user's data."""
        return bool(self.hosts) and all(_HOME.search(host) for host in self.hosts)


def read(command: Command) -> Request | None:
    words = [word.strip() for word in command.words[1:]]
    if command.program not in ("curl", "wget", "http", "https", "xh") and not command.text.startswith("gh api "):
        return None
    named, sends, urls, unknown = "", False, [], ""
    for before, word in zip(["", *words], words, strict=False):
        if (flag := _METHOD.fullmatch(before)) and not flag[1]:
            named = word
        elif _VALUED.fullmatch(before):
            continue
        elif flag := _METHOD.fullmatch(word):
            named = flag[1]
        elif word in METHODS:
            named = word
        elif word.startswith("-"):
            sends |= bool(_DATA.match(word)) and not (command.program == "wget" and not word.startswith("--"))
        elif url := _URL.fullmatch(word[:2000]):
            urls.append(url)
        elif word.startswith(("$", HOLE)) and "/" in word:
            unknown = word[word.index("/") :]
    sends |= command.program == "gh" and bool({"-f", "--field", "--raw-field", "--input"} & set(words))
    method = named.upper() or ("POST" if sends and not {"-G", "--get"} & set(words) else "GET")
    hosts = ("api.github.com",) if command.program == "gh" else tuple(url[1].lower() for url in urls)
    path = re.split("[?#]", (urls[0][2] or "") if urls else unknown)[0]
    path = "/graphql" if command.program == "gh" and "graphql" in words else path
    return Request(method, hosts, path, " ".join(words) if sends else "")


def _only_reads(request: Request) -> bool:
    path, body = request.path.lower(), request.body
    if request.method != "POST":
        return request.method in METHODS[:3] and not (request.at_home and "/api/chat." in path)
    if _UPLOAD.search(body) and not request.at_home:
        return False
    if path.endswith("/graphql"):
        return "mutation" not in body
    # The shell takes the `<id>/query` of a half-filled example for redirections.
    listing = request.at_home and (path.endswith("/databases/") or (path.endswith("/databases") and not body))
    return listing or bool(_ONLY_READS.search(path))


def action_of(request: Request) -> Action | None:
    method, path, host = request.method, request.path.lower(), "".join(request.hosts[:1])
    if _only_reads(request):
        return None
    if not request.at_home:
        return "github.write" if host == "api.github.com" else "web.post"
    if "notion" in host:
        return "task.create" if method == "POST" and path.rstrip("/").endswith("/pages") else "task.update"
    if "/calendar/" in path:
        return "calendar.create" if method == "POST" else "calendar.delete" if method == "DELETE" else "calendar.update"
    if "/gmail/" in path:
        return "mail.send" if path.endswith("/send") else "mail.draft" if "/drafts" in path else "mail.delete"
    return "chat.send" if "slack" in host else "web.post"
