"""Any provider's variable may point at a server that has nothing but Chat Completions."""

import contextlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from auditor.models import providers
from auditor.models.chat import ProviderError
from auditor.models.choice import choose

HELLO = {"messages": [{"role": "user", "content": "hello"}]}


class Plain(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        status, body = 200, {"choices": [{"message": {"content": "hi"}}]}
        if self.server.root is not None and self.path != f"{self.server.root}/chat/completions":
            status, body = 404, {"error": f"Cannot POST {self.path}"}
        elif request.get("model") == "absent":
            status, body = 404, {"error": "no such model"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Plain) as plain:
        plain.paths, plain.root, plain.url = [], "/v1", f"http://127.0.0.1:{plain.server_port}"
        threading.Thread(target=plain.serve_forever, args=(0.01,), daemon=True).start()
        yield plain
        plain.shutdown()


@pytest.mark.parametrize(("given", "root"), [("", "/v1"), ("/v1/", "/v1"), ("", ""), ("/v1", None)])
def test_every_provider_finds_it_and_looks_only_once(server, tmp_path, given, root):
    server.root = root
    for name in (*providers.known(), "mine"):
        os.environ.update({f"{name.upper()}_BASE_URL": server.url + given, f"{name.upper()}_API_KEY": "k" * 12})
        with contextlib.closing(choose(f"{name}/m").start(tmp_path, 0, 30)) as model:
            model.complete(HELLO)
            server.paths.clear()
            assert model.complete(HELLO)["choices"][0]["message"]["content"] == "hi"
            assert len(server.paths) == 1, name


def test_a_missing_model_is_not_taken_for_a_missing_path(server, tmp_path):
    model = choose("absent", server.url).start(tmp_path, 0, 30)
    with contextlib.closing(model), pytest.raises(ProviderError, match="no such model"):
        model.complete(HELLO)
    assert server.paths == ["/chat/completions", "/v1/chat/completions"]
