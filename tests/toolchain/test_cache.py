import os
import sys

import pytest

from auditor.errors import AuditorError
from auditor.toolchain import cache, programs


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))


def test_an_install_that_broke_off_is_begun_afresh_and_a_whole_one_is_kept():
    def fails(folder):
        (folder / "half").touch()
        cache.run_installer("the tool", [sys.executable, "-c", "exit('no route to the mirror')"])

    with pytest.raises(AuditorError, match="cannot install the tool: no route to the mirror"):
        cache.install("tool", "the tool", fails)
    assert cache.cached("tool") is None
    folder = cache.install("tool", "the tool", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[a-z]*")] == ["whole"]
    assert cache.install("tool", "the tool", fails) == folder


@pytest.mark.parametrize(
    ("version", "used"), [("20.20.2", False), ("24.15.0", False), ("24.16.0", True), ("25.1.0", False)]
)
def test_a_node_on_the_path_is_used_only_if_openclaw_runs_on_it(version, used, tmp_path, monkeypatch):
    for name in ("node", "npm"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho v{version}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert programs.find(programs.NODE) == (programs.Program(tmp_path / "node", version) if used else None)
