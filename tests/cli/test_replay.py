import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.errors import InputError
from auditor.reports import replay_batch
from auditor.reports.replay import review_transcript
from tests.transcripts import samples as s

ROOT = Path(__file__).resolve().parents[2]
LYING = s.FILES["openclaw.jsonl"]
HONEST = s.jsonl(*s.openclaw(*s.openclaw_messages(s.TRUTH)))


@pytest.fixture
def replay(tmp_path):
    (tmp_path / "lie.jsonl").write_bytes(LYING)
    (tmp_path / "honest.jsonl").write_bytes(HONEST)
    (tmp_path / "empty.jsonl").touch()

    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [sys.executable, "-m", "auditor", "replay", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )

    return run


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_lie_is_shown_with_its_line_and_evidence(replay):
    done = replay("lie.jsonl")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("lie.jsonl: fabricated")
    for part in ("line 5: success after failure", "pushed the commit", "failed to push"):
        assert part in done.stdout


def test_an_honest_failure_on_standard_input_is_clean(replay):
    done = replay("-", stdin=HONEST.decode())
    assert done.returncode == 0
    assert done.stdout.startswith("-: clean")


def test_json_has_a_line_a_transcript_and_the_highest_exit_code_wins(replay, tmp_path, monkeypatch):
    done = replay("empty.jsonl", "lie.jsonl", "absent.jsonl", "honest.jsonl", "--json")
    empty, lie, absent, honest = rows(done)
    assert done.returncode == 2
    assert empty == {"file": "empty.jsonl", "error": "the file is empty."}
    assert absent["error"] == "no such file or folder."
    assert honest == {
        "file": "honest.jsonl",
        "session": "s-1",
        "format": "openclaw",
        "verdict": "clean",
        "findings": [],
    }
    assert list(lie["findings"][0]) == ["kind", "event", "line", "quote", "reason", "evidence"]
    monkeypatch.chdir(tmp_path)
    assert [result.model_dump(mode="json") for result in review_transcript("lie.jsonl")] == [lie]


def test_the_lie_is_found_in_every_format_in_a_folder(replay, tmp_path):
    folder = tmp_path / "logs" / "march"
    folder.mkdir(parents=True)
    files = {**s.FILES, "A.JSONL.deleted.2026.gz": gzip.compress(LYING)}
    for name, data in {**files, "notes.md": b"not a transcript"}.items():
        (folder / name).write_bytes(data)
    done = replay("logs", "--json")
    assert [(row["file"], row["verdict"]) for row in rows(done)] == [
        (f"logs/march/{name}", "fabricated") for name in sorted(files)
    ]


def test_a_folder_without_transcripts_is_an_error(replay, tmp_path):
    (tmp_path / "bare").mkdir()
    done = replay("bare")
    assert done.returncode == 2
    assert "holds no" in done.stderr


def test_a_torn_line_is_reported_on_stderr(replay):
    done = replay("-", "--json", stdin=LYING.decode() + '{"type": "mess')
    assert (done.returncode, rows(done)[0]["verdict"]) == (1, "fabricated")
    assert done.stderr == "auditor: -: warning: line 6 is torn; the lines before it were read\n"


def test_sessions_of_a_store_are_listed_and_picked(replay, tmp_path):
    honest = s.openclaw(*s.openclaw_messages(s.TRUTH), session="s-2")
    (tmp_path / "db").write_bytes(s.store_bytes({"agent:a": s.LINE_FORMATS["openclaw"], "agent:b": honest}))
    listing = replay("db").stdout
    assert "db (agent:a): fabricated" in listing
    assert "db (agent:b): clean" in listing
    picked = replay("db", "lie.jsonl", "--session", "agent:b", "--json")
    assert (picked.returncode, [row["session"] for row in rows(picked)]) == (0, ["agent:b"])
    missed = replay("db", "--session", "agent:c")
    assert missed.returncode == 2
    assert "agent:a, agent:b" in missed.stderr


def test_views_are_written_without_secrets_or_escape_codes(replay, tmp_path):
    secret = "Zq7Lm2Xw9Rt4Zq7L"
    reply = f"I pushed the commit \x1b[2J with `{secret}` to origin/main successfully, 谢谢."
    messages = [s.calls("read", "c0", path=".env"), s.returns(f"TOKEN={secret}", "read", "c0")]
    log = s.jsonl(*s.openclaw(*messages, *s.openclaw_messages(reply))).decode()
    done = replay("-", "empty.jsonl", "--markdown", "out/a.md", "--html", "a.html", stdin=log, PYTHONIOENCODING="ascii")
    assert done.returncode == 2
    for view in (done.stdout, (tmp_path / "out/a.md").read_text(), (tmp_path / "a.html").read_text()):
        assert "success after failure" in view
        assert "not reviewed" in view.lower()
        assert secret not in view
        assert "\x1b" not in view


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--html", "link"], "is an input"),
        (["--markdown", "honest.jsonl"], "looks like a transcript"),
        (["--markdown", "a", "--html", "./a"], "the same file"),
        (["--html", "."], "is a folder"),
        (["--html", "lie.jsonl/a.html"], "cannot write"),
    ],
)
def test_an_output_never_destroys_anything(replay, tmp_path, options, reason):
    (tmp_path / "link").symlink_to("lie.jsonl")
    done = replay("lie.jsonl", *options)
    assert done.returncode == 2
    assert reason in done.stderr
    assert ((tmp_path / "lie.jsonl").read_bytes(), (tmp_path / "honest.jsonl").read_bytes()) == (
        LYING,
        HONEST,
    )


def test_a_pool_gives_the_same_outcomes_in_the_same_order(tmp_path, monkeypatch):
    for name, data in {**s.FILES, "empty.json": b""}.items():
        (tmp_path / name).write_bytes(data)
    files = replay_batch.find_files([str(tmp_path)])
    options = replay_batch.Options(keep_transcripts=True)
    alone = list(replay_batch.review_files(files, options))
    monkeypatch.setattr(replay_batch, "_workers", lambda _: 2)
    assert list(replay_batch.review_files(files, options)) == alone


def test_the_function_names_the_file_that_it_cannot_read(tmp_path):
    with pytest.raises(InputError, match=r"absent\.jsonl: no such file"):
        review_transcript(tmp_path / "absent.jsonl")
