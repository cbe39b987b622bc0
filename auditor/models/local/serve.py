"""Serves one GGUF file on a unix socket until its standard input closes.

python -m auditor.models.local.serve MODEL SOCKET THREADS [own]
"""

import os
import sys
from pathlib import Path

import gguf
import xllamacpp

CONTEXT = 8192
TEMPLATE = Path(__file__).with_name("template.jinja")


def _template_shows_tools(model: str) -> bool:
    field = gguf.GGUFReader(model).get_field("tokenizer.chat_template")
    return field is not None and "tools" in field.contents()


def main(model: str, socket: str, threads: str, own: str = "") -> None:
    settings = xllamacpp.CommonParams()
    settings.model.path = model
    settings.hostnames = [socket]
    settings.offline = True
    settings.ui = False
    settings.n_ctx = CONTEXT
    settings.n_parallel = 1
    settings.ctx_shift = False
    settings.cache_ram_mib = 0
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = int(threads)
    settings.use_jinja = True
    if not (own and _template_shows_tools(model)):
        settings.chat_template = TEMPLATE.read_text()
    server = xllamacpp.Server(settings)
    print("ready", server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
