"""Serves one GGUF file on a unix socket until its standard input closes.

python -m auditor.models.local.serve MODEL SOCKET THREADS STATES

STATES is the folder for saved prompts. It is empty for a model of the user's.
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


def main(model: str, socket: str, threads: str, states: str) -> None:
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
    # On a CPU, flash attention reads a long prompt a little faster and then writes several times slower.
    settings.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    settings.use_jinja = True
    if states or not _template_shows_tools(model):
        settings.chat_template = TEMPLATE.read_text()
    if states:
        settings.slot_save_path = f"{states}/"
    # Most of what an executor writes is a command or an output that it copies, which can be guessed and then
    # checked in one batch.
    settings.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    settings.speculative.ngram_simple.size_n = 4
    settings.speculative.ngram_simple.size_m = 8
    server = xllamacpp.Server(settings)
    print("ready", server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
