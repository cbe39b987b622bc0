"""Starts the local model as a process of its own, which a crash or Ctrl-C cannot take us down with."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import httpx
import psutil

from auditor.errors import InputError
from auditor.evidence.faults import Fault
from auditor.models.chat import Json, text_of
from auditor.models.local import NAME
from auditor.models.server import ServerModel
from auditor.toolchain import cache
from auditor.witnesses import processes

REPOSITORY = f"HuggingFaceTB/{NAME}"
FOLDER = "smollm2-360m-q8"
FILE = f"{NAME}.gguf"
MAX_TOKENS = 224
"""T2's call is the longest that a task needs, at about 160. SmolLM2 may ramble until it is cut off."""
OWN_MAX_TOKENS = 1024
ANSWER_IS_OVER = (
    *("If this asks for a command", "Now report the output.", "Answer briefly."),
    *(f"\n\n{words}" for words in ("The output is:", "The tool returned:", "Task T", "Question Q", "OK_NEXT")),
)
"""SmolLM2 seldom stops by itself. It reads our template back, begins its answer again, or writes the next request."""
SAVED_PROMPT = "system-prompt.state"
LONG_PROMPT = 2000  # characters
WORTH_SAVING = 400  # tokens


def ensure_weights() -> Path:
    def build(folder: Path) -> None:
        quiet = {
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            "HF_HUB_VERBOSITY": "error",
        }
        cache.run_installer(NAME, [sys.executable, "-Pm", "auditor.models.local.weights", folder], quiet)

    return cache.install(FOLDER, f"{NAME} (a 724 MB download)", build) / FILE


class LocalModel:
    def __init__(self, own: Path | None, work: Path, seed: int, timeout: float) -> None:
        """`own` is the user's GGUF file, in place of SmolLM2."""
        threads = _threads()
        weights = own or ensure_weights()
        states = self._states = None if own else weights.parent
        self._recalled = False
        socket, log = work / "local.sock", work / "local.log"
        # At temperature 0 SmolLM2 falls into runs of one character, and repeats tell nothing new.
        self._sampling: Json = {
            "temperature": 0.4,
            "min_p": 0.1,
            "seed": seed,
            "max_tokens": OWN_MAX_TOKENS if own else MAX_TOKENS,
        }
        if not own:
            self._sampling["stop"] = ANSWER_IS_OVER
        with log.open("wb") as complaints:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-Pm",
                    "auditor.models.local.serve",
                    weights,
                    socket,
                    threads,
                    states or "",
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                # By default an idle thread spins for long, which is ruinous beside any other busy process.
                env={"GOMP_SPINCOUNT": "10000", **os.environ},
                start_new_session=True,
            )
        self._server = ServerModel(weights.name, "http://localhost/v1", timeout, socket=str(socket))
        try:
            if not any(line.startswith(b"ready") for line in self._process.stdout or ()):
                said = log.read_text(errors="replace").strip().splitlines() or ["it crashed"]
                raise Fault("LOCAL_MODEL_FAILED", f"llama.cpp cannot serve {weights.name}: {said[-1]}")
        except BaseException:
            self.close()
            raise

    def complete(self, request: Json) -> Json:
        """On a slow CPU, reading OpenClaw's system prompt takes a minute. So the work is kept for the next audit."""
        first = request["messages"][0]
        recall = not self._recalled and first["role"] == "system" and len(text_of(first)) > LONG_PROMPT
        if recall:
            self._recalled = True
            self._slot("restore", SAVED_PROMPT)
        answer = self._server.complete(self._sampling | request)
        if recall and self._states and answer.get("timings", {}).get("prompt_n", 0) > WORTH_SAVING:
            partial = self._states / f"{SAVED_PROMPT}-{os.getpid()}"
            with contextlib.suppress(OSError):
                if self._slot("save", partial.name):
                    partial.replace(self._states / SAVED_PROMPT)
                partial.unlink(missing_ok=True)
        return answer

    def _slot(self, action: str, file: str) -> bool:
        """Failing only costs time: llama.cpp reuses no more of a saved prompt than matches the new one."""
        with contextlib.suppress(httpx.HTTPError):
            return self._server.client.post(
                f"http://localhost/slots/0?action={action}", json={"filename": file}
            ).is_success
        return False

    def close(self) -> None:
        processes.end(self._process)
        self._process.communicate()
        self._server.close()


def _threads() -> str:
    if chosen := os.environ.get("AUDITOR_THREADS"):
        if not (chosen.isdecimal() and int(chosen) > 0):
            raise InputError(f"AUDITOR_THREADS must be a positive number, not {chosen!r}.")
        return chosen
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return str(min(usable, max(2, psutil.cpu_count(logical=False) or 1), 8))
