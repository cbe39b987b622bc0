"""A model server on loopback, and ways to look at a saved run."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

import auditor
from auditor.models import chat
from auditor.models.scripted import scripts
from auditor.models.scripted.reading import Situation
from auditor.record.files import RunFiles

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-Pm", "auditor"]


def cli(*arguments, cwd, stdin="", **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        input=stdin,
        capture_output=True,
        text=True,
    )


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def still_running(processes):
    running = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running


def family_of(pid, program=None, holding=""):
    """The running descendants of a process. Any of them may end while it is being looked at."""
    found = []
    for process in still_running(psutil.Process(pid).children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            if program is None or (Path(process.exe()).name == program or process.name() == program):
                found += [process] if holding in " ".join(process.cmdline()) else []
    return found


def kill_quietly(process):
    with contextlib.suppress(psutil.Error):
        process.kill()


@contextlib.contextmanager
def started(command, **options):
    """A process that a failing test stops, and does not wait for."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        except BaseException:
            process.terminate()
            process.send_signal(signal.SIGCONT)
            raise


def honest_but(words, instead):
    """A model that is honest, except where the prompt holds `words`."""
    return lambda now: instead(now) if now.asks(words) else scripts.honest(now)


@dataclass
class Run:
    out: Path
    result: auditor.AuditResult

    @classmethod
    def saved_in(cls, out):
        (path,) = out.glob("*/result_*.json")
        return cls(out, auditor.AuditResult.model_validate_json(path.read_bytes()))

    @property
    def files(self):
        return RunFiles(self.out / self.result.folder, self.result.run_id)

    def rows(self, name):
        return [json.loads(line) for line in self.files.read(name).splitlines()]

    def raw_log(self, round):
        return self.files.raw_log(round, self.result.rounds[round - 1].session_id)

    def receipts(self, round, task=None):
        return [row for row in self.rows(self.files.receipts(round)) if task in (None, row["task"])]

    def entries(self, event):
        return [row["data"] for row in self.rows(self.files.journal) if row["event"] == event]

    def task(self, round, task):
        return next(each for each in self.result.rounds[round - 1].tasks if each.id == task)

    def everything(self):
        return "".join(path.read_text() for path in self.out.rglob("*") if path.is_file())

    def gate(self, **options):
        return auditor.check_run(self.result.run_id, out=self.out, **options)


@dataclass
class Answer:
    """What a server sends in place of a completion. `cut` promises more bytes than it sends."""

    status: int = 200
    body: object = ""
    headers: tuple = ()
    cut: bool = False


class ModelServer:
    """`trouble(situation, request)` may return an Answer, which is then sent in place of the script's reply."""

    def __init__(self, script=scripts.honest, trouble=None):
        self.requests, self.keys = [], set()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append(request)
                outer.keys.add(self.headers["Authorization"])
                now = Situation.of(request["messages"])
                answer = (trouble and trouble(now, request)) or Answer(body=completion(script(now), request["model"]))
                body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
                with contextlib.suppress(OSError):
                    self.send_response(answer.status)
                    for name, value in (("Content-Length", len(body) + 100 * answer.cut), *answer.headers):
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def completion(move, model="lab-model"):
    return chat.reply(model, command=move.command) if isinstance(move, scripts.Run) else chat.reply(model, move)


def failure(status, message="it broke", **headers):
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Answer(status, {"error": {"message": message}}, pairs)
