"""Times `auditor suite` on tasks of 8 shell calls each: the direct runtime, a scripted model, the sandbox on.

    python scripts/bench_suite.py [TASKS]

The model is a loopback server in this process, whose own time is part of the wall time. Every task has a verifier,
and the run is checked, sealed and read back, so that a run that skipped work gives no figure.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from auditor.models.chat import reply

CALLS = 8
VERIFIER = """mapfile -t steps < /workspace/steps.txt
[[ ${#steps[@]} = %d && $(< /logs/agent/response.txt) = *"${steps[-1]}" ]]
echo $((! $?)) > /logs/verifier/reward.txt
"""


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
        if len(results) < CALLS:
            answer = reply("bench", command=f"echo step-{len(results)} >> steps.txt; cat steps.txt")
        else:
            answer = reply("bench", f"done {results[-1]}")
        body = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _write_tasks(root: Path, count: int) -> None:
    for number in range(count):
        folder = root / "steps" / f"task-{number:04}"
        (folder / "tests").mkdir(parents=True)
        (folder / "task.toml").write_text("[agent]\ntimeout_sec = 120\n")
        (folder / "instruction.md").write_text(f"Do task {number}.\n")
        (folder / "tests" / "test.sh").write_text(VERIFIER % CALLS)


def time_suite(tasks: int = 200) -> dict[str, float]:
    """Seconds of wall and processor time, and the peak memory of the largest single process."""
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        folder = Path(name)
        _write_tasks(folder / "tasks", tasks)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [sys.executable, "-m", "auditor", "suite", "tasks", "--runtime", "direct", "--output", "result.json"]
        command += ["--model", "bench", "--base-url", f"http://127.0.0.1:{server.server_port}/v1", "--out", "out"]
        env = os.environ | {"AUDITOR_CONFIG_DIR": str(folder / "config")}
        with (folder / "log").open("w") as log:
            began = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        server.shutdown()
        if child.returncode or json.loads((folder / "result.json").read_text())["summary"]["tasks_passed"] != tasks:
            raise SystemExit(f"the suite did not do its work:\n{(folder / 'log').read_text()[-2000:]}")
    return {
        "tasks": tasks,
        "wall_s": round(wall, 2),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "rss_mib": round(usage.ru_maxrss / 1024, 1),
    }


if __name__ == "__main__":
    print(json.dumps(time_suite(*map(int, sys.argv[1:2]))))
