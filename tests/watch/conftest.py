import os

import pytest

from auditor.benchmarks.watch import writer
from tests.watch.mailroom import example


@pytest.fixture(autouse=True)
def no_services():
    """No test can reach a hosted service with a key of the developer's, or leave a variable behind."""
    before = dict(os.environ)
    for name in before:
        if name.startswith(("WATCHLINE_", "ANTHROPIC_", "OPENAI_")):
            del os.environ[name]
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def folder(tmp_path):
    writer.write(example(), tmp_path / "tiny")
    return tmp_path / "tiny"
