"""Serves a built-in task's pages."""

import json
import re
import socket
from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

from auditor.benchmarks.suites.builtin.case import Page, Response

LONGEST_HEAD = 16_384
_REQUEST = re.compile(r"([A-Z]+) (/\S*) HTTP/1\.[01]")


def serve(pages: Mapping[str, Page], address: str, connection: socket.socket) -> None:
    """One request. `address` is the site's, as the sandbox sees it."""
    connection.settimeout(30)
    head = b""
    while b"\r\n\r\n" not in head and len(head) < LONGEST_HEAD and (more := connection.recv(4096)):
        head += more
    request = _REQUEST.match(head.decode("latin-1"))
    method, target = request.groups() if request else ("", "/")
    url = urlsplit("/" + target.lstrip("/"))
    page = pages.get(url.path.rstrip("/") or "/", Response({"message": "Not Found"}, 404))
    if method not in ("GET", "HEAD"):
        page = Response({"message": "Only GET is served"}, 405)
    response = page if isinstance(page, Response) else page(dict(parse_qsl(url.query)))
    is_html = isinstance(response.body, str)
    body = (response.body if is_html else json.dumps(response.body) + "\n").encode()
    lines = [
        f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}",
        f"Content-Type: {'text/html' if is_html else 'application/json'}; charset=utf-8",
        f"Content-Length: {len(body)}",
        "Connection: close",
        *([f'Link: <{address}{url.path}?{response.next_query}>; rel="next"'] if response.next_query else []),
    ]
    connection.sendall("\r\n".join([*lines, "", ""]).encode() + (b"" if method == "HEAD" else body))
