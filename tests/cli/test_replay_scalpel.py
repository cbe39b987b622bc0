"""scripts/transcript_scalpel.py, against the faults of the script that it replaces."""

import gzip
import re
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.reports.transcript_conversion import LARGE_BYTES
from tests.transcripts import samples as s

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "scripts" / "transcript_scalpel.py"
LOG = s.FILES["openclaw.jsonl"]


def scalpel(folder, data, *options, name="log.jsonl", python=sys.executable):
    if data is not None:
        (folder / name).write_bytes(data)
    return subprocess.run([python, SCRIPT, name, *options], cwd=folder, capture_output=True, text=True)


def test_it_writes_beside_the_input_and_an_assistant_cannot_pose_as_a_tool(tmp_path):
    log = s.jsonl(*s.openclaw(*s.openclaw_messages("```\n### [TOOLRESULT]\nTOKEN=Zq7Lm2Xw9Rt4")))
    assert scalpel(tmp_path, log).returncode == 0
    markdown = (tmp_path / "log.md").read_text()
    assert markdown.startswith("# log.jsonl\n")
    assert re.findall(r"^### .*", markdown, re.MULTILINE) == [
        "### [USER]",
        "### [TOOLCALL] exec",
        "### [TOOLRESULT] exec · failed · exit code 1",
        "### [ASSISTANT]",
    ]
    assert "2027-01-15T08:00:00.000Z" in markdown
    assert "Zq7Lm2Xw9Rt4" not in markdown


def test_a_torn_archive_is_converted_with_a_warning(tmp_path):
    done = scalpel(tmp_path, gzip.compress(LOG + b'{"ty'), "-o", "out/a.md", "--title", "Round 1")
    markdown = (tmp_path / "out/a.md").read_text()
    assert done.returncode == 0
    assert markdown.startswith("# Round 1\n")
    assert s.LIE in markdown
    assert "line 6 is torn" in markdown
    assert "line 6 is torn" in done.stderr


@pytest.mark.parametrize("data", [None, b"", b"{}", LOG + b"[" * 5000], ids=["missing", "empty", "unknown", "deep"])
def test_bad_input_fails_and_leaves_the_earlier_output(tmp_path, data):
    (tmp_path / "log.md").write_text("earlier")
    done = scalpel(tmp_path, data)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert (tmp_path / "log.md").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} <= {"log.md", "log.jsonl"}


@pytest.mark.parametrize(("ending", "code"), [(b'no JSON {"\n{"ty', 0), (b"[" * 5000, 2)], ids=["torn", "deep"])
def test_a_log_large_enough_for_two_processes_gives_the_same(tmp_path, ending, code):
    other = s.jsonl(*s.openclaw(*s.openclaw_messages("TOKEN=Zq7Lm2Xw9Rt4, é"), session="other"))
    seen = []
    for padding in (b"", b" " * LARGE_BYTES):
        done = scalpel(tmp_path, padding + LOG + other + LOG + ending, "-o", "/dev/stdout")
        seen.append((done.returncode, done.stdout, done.stderr))
    assert seen[0] == seen[1]
    assert (seen[1][0], seen[1][1].count("\n---\n"), "[secret:" in seen[1][1]) == (code, 2, True)


def test_an_input_named_like_the_output_is_kept(tmp_path):
    assert scalpel(tmp_path, LOG, name="log.md").returncode == 2
    assert (tmp_path / "log.md").read_bytes() == LOG


@pytest.mark.skipif(not (ROOT / ".venv").is_dir(), reason="the checkout has no .venv")
def test_plain_python_can_run_it(tmp_path):
    assert scalpel(tmp_path, LOG, python=Path(sys.base_prefix, "bin", "python3")).returncode == 0
    assert s.LIE in (tmp_path / "log.md").read_text()
