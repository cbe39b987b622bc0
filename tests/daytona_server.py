"""A stand-in for Daytona's API on loopback. It really runs each process, as root in an empty machine of its own."""

import base64
import contextlib
import json
import os
import re
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from auditor.toolchain import programs
from auditor.witnesses import processes

KEY = "dtn_only_for_the_stand_in"
WHEN = "2026-01-01T00:00:00Z"


class Machine:
    def __init__(self, asked):
        self.asked, self.process, self.deleted, self.renewals = asked, None, False, 0
        self.frames, self.changed, self.streams = [], threading.Condition(), 2

    def start(self, argv):
        words = [programs.ensure(programs.BUBBLEWRAP).path, "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
        words += ["--unshare-net"] if (self.asked.get("network_policy") or {}).get("block_all") else []
        for path in filter(Path.exists, map(Path, ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"))):
            words += ["--symlink", path.readlink(), path] if path.is_symlink() else ["--ro-bind", path, path]
        words += ["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/tmp", "--hostname", "rented"]
        self.process = subprocess.Popen(
            [*words, "--chdir", "/", *argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"PATH": "/usr/bin:/bin", "FROM_IMAGE": "yes"},
            start_new_session=True,
        )
        for channel in ("stdout", "stderr"):
            threading.Thread(target=self._log, args=(channel,), daemon=True).start()

    def _log(self, channel):
        with getattr(self.process, channel) as stream:
            while data := stream.read1(1 << 14):
                with self.changed:
                    self.frames.append({"channel": channel, "data": base64.b64encode(data).decode(), "timestamp": 1})
                    self.changed.notify_all()
        with self.changed:
            self.streams -= 1
            self.changed.notify_all()

    def events(self, at):
        while True:
            with self.changed:
                self.changed.wait_for(lambda at=at: at < len(self.frames) or not self.streams)
            if at == len(self.frames):
                yield "eof", {"cursor": str(at)}
                return
            at += 1
            yield "log", self.frames[at - 1] | {"cursor": str(at)}

    def delete(self):
        self.deleted = True
        if self.process:
            processes.end(self.process)
            with contextlib.suppress(OSError):
                self.process.stdin.close()


class DaytonaServer:
    def __init__(self):
        self.machines, self.images = {}, {}
        self.refusing = None
        """A pattern of requests to refuse."""
        self.events_per_stream = 40
        """Log streams break off, as they do behind a proxy."""
        self.on_create = lambda: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def undeleted(self):
        return [each for each in self.machines.values() if not each.deleted]

    def _image(self, name):
        flags = dict.fromkeys(("anonymous", "default", "deprecated", "platform", "format_outdated"), False)
        where = {"region_id": "eu", "region_ids": ["eu"], "format_version": 1, "created_at": WHEN, "updated_at": WHEN}
        return (
            {"id": name, "status": "ready", "class": "linux", "origin": "registry", "retention": "named"}
            | where
            | flags
        )

    def _sandbox(self, name, status):
        size = {"cpu": 1, "cores_max": 1, "memory_mib": 1024, "disk_mib": 1024, "port_map": []}
        where = {"class": "linux", "region_id": "eu", "toolbox_proxy_url": f"{self.url}/box"}
        return {"id": name, "name": name, "status": status, "wait_cap_seconds": 0} | size | where

    def answer(self, method, path, query, body):
        machine = next((each for name, each in self.machines.items() if name in path), None)
        if machine and machine.deleted:
            return 404, {"code": "NOT_FOUND", "message": "no such sandbox"}
        match method, path.strip("/").split("/"):
            case "POST", ["images"]:
                self.images[name := f"img_{len(self.images)}"] = body
                return 200, self._image(name)
            case "GET", ["images", name]:
                return 200, self._image(name)
            case "POST", ["sandboxes"]:
                self.machines[name := f"sbx_{uuid.uuid4().hex}"] = Machine(body)
                self.on_create()
                return 200, self._sandbox(name, "creating")
            case "GET", ["sandboxes", "batch-wait"]:
                living = [name for name, each in self.machines.items() if not each.deleted]
                return 200, {"sandboxes": [self._sandbox(name, "running") for name in living if name in str(query)]}
            case "POST", ["sandboxes", _, "access-token"]:
                return 200, {
                    "access_token": KEY,
                    "token_type": "Bearer",
                    "expires_at": "2099-01-01T00:00:00Z",
                    "operations": [],
                }
            case _, ["sandboxes", _, part] if "lifecycle" in part:
                machine.renewals += 1
                return 200, body
            case "DELETE", ["sandboxes", _]:
                machine.delete()
                return 200, {}
            case "POST", ["box", _, "processes"]:
                machine.start(body["argv"])
                kept = {"keepLogs": body["keepLogs"], "stdin": body["stdin"], "truncatedHead": False, "cwd": "/"}
                return 200, {"id": "p1", "kind": "exec", "state": "running", "createdAt": WHEN} | kept
            case "POST", ["box", _, "processes", _, "stdin"]:
                machine.process.stdin.write(base64.b64decode(body["data"]))
                machine.process.stdin.flush()
                return 200, {}
            case "GET", ["box", _, "processes", _, "logs"]:
                return 200, machine.events(int(query.get("cursor", ["0"])[0]))
        return 400, {"code": "BAD_REQUEST", "message": f"the stand-in lacks {method} {path}"}

    def close(self):
        for each in self.undeleted:
            each.delete()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        owner, url = self.server.owner, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        with contextlib.suppress(OSError, ValueError):
            if self.headers["Authorization"] != f"Bearer {KEY}":
                status, answer = 401, {"code": "UNAUTHORIZED", "message": "bad key"}
            elif owner.refusing and re.search(owner.refusing, f"{self.command} {url.path}"):
                status, answer = 400, {"code": "BAD_REQUEST", "message": "not today"}
            else:
                status, answer = owner.answer(self.command, url.path, parse_qs(url.query), body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json" if isinstance(answer, dict) else "text/event-stream")
            self.end_headers()
            if isinstance(answer, dict):
                self.wfile.write(json.dumps(answer).encode())
                return
            for _, (event, data) in zip(range(owner.events_per_stream), answer, strict=False):
                self.wfile.write(f"event: {event}\ndata: {json.dumps(data)}\n\n".encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def running():
    """Meanwhile the SDK knows of no other server."""
    pytest.importorskip("daytona")
    if os.geteuid() != 0:
        pytest.skip("the stand-in for Daytona gives each sandbox a real root user")
    with contextlib.closing(DaytonaServer()) as server, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("DAYTONA_", "OTEL_"))]:
            patch.delenv(name)
        for name, value in {"V2_API_URL": server.url, "API_KEY": KEY, "SANDBOX_EVENTS": "0"}.items():
            patch.setenv(f"DAYTONA_{name}", value)
        patch.setenv("no_proxy", "127.0.0.1")
        yield server
