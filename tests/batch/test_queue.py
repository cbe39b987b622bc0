import json
import os
import re
import shutil
import signal
import socket
import subprocess
import threading

import pytest

import auditor
from auditor.audit.settings import Settings
from auditor.batch import plan
from auditor.batch.batch import Batch
from auditor.batch.orders import Here
from auditor.batch.queue_file import Queue
from auditor.models import slots
from auditor.models.scripted.scripts import honest
from tests.support import COMMAND, ModelServer, cli, family_of, kill_quietly, started, still_running, wait_for

QUICK = ("--runtime=direct", "--profile=classic", "--no-ssh")


def results(text):
    return sorted(map(json.loads, text.splitlines()), key=lambda result: result["run_id"])


def checklist(folder):
    (path,) = folder.glob("Audit-Report/*/CHECKLIST_*.md")
    return path.stem.removeprefix("CHECKLIST_"), path.read_text()


def test_a_queue_goes_past_an_unreachable_model_and_resume_finishes_it(tmp_path, serve):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        (tmp_path / "models.txt").write_text("My models\n1. scripted/fabricator\n2. ghost # down\n3. scripted/sloppy\n")
        flags = (*QUICK, "--file=models.txt", f"--base-url=http://{address}/v1")
        done = cli("queue", "scripted/honest", *flags, cwd=tmp_path)
    batch, text = checklist(tmp_path)
    assert done.returncode == 3
    assert re.findall(r"- \[(.)\] `\w+` (\S+) - (\w+)", text) == [
        ("x", "scripted/honest", "closed"),
        ("x", "scripted/fabricator", "closed"),
        (" ", "ghost", "halted"),
        ("x", "scripted/sloppy", "closed"),
    ]
    assert re.search(r"(?s)scripted/honest.*scripted/sloppy.*scripted/fabricator.*ghost", done.stdout)
    assert re.search(r"about \d+ s left", done.stderr) and f"auditor resume {batch}\n" in done.stderr
    before = {path: path.read_bytes() for path in tmp_path.glob("Audit-Report/**/*_M*") if path.is_file()}
    assert not any(address.encode() in data for data in (*before.values(), text.encode()))

    moved = (tmp_path / "Audit-Report").rename(tmp_path / "moved")
    done = cli("resume", batch, "--json", "--out=moved", f"--base-url={serve().url}", cwd=tmp_path)
    moved.rename(tmp_path / "Audit-Report")
    assert (done.returncode, [each["status"] for each in results(done.stdout)]) == (0, ["closed"] * 4)
    assert len({each["seed"] for each in results(done.stdout)}) == 1
    assert all(path.read_bytes() == data for path, data in before.items() if "_M3" not in path.name)
    assert "4 of 4 closed" in checklist(tmp_path)[1]


def test_every_entry_is_checked_before_anything_starts(tmp_path, serve):
    server = serve()
    (tmp_path / "q.yaml").write_text(f"- {{model: m, base_url: '{server.url}'}}\n- scripted/honst\n- local/no.gguf\n")
    done = cli("queue", "--file=q.yaml", *QUICK, cwd=tmp_path)
    assert (done.returncode, done.stdout, server.requests) == (2, "", [])
    assert "q.yaml, model 2: unknown model 'scripted/honst'. Did you mean scripted/honest?" in done.stderr
    assert "q.yaml, model 3: cannot read the model file" in done.stderr
    assert not (tmp_path / "Audit-Report").exists()


def test_the_file_may_set_the_bar_and_the_flag_comes_first():
    from auditor.cli.queue import _bar

    def bar(written, flag=None):
        return _bar(Queue(defaults={"fail_under": written}), flag)

    assert (bar("62.5"), bar(50), bar(50, 0)) == (62.5, 50, 0)
    for wrong in (101, "nan", True, -1):
        with pytest.raises(auditor.InputError, match="from 0 to 100"):
            bar(wrong)


def test_one_key_is_not_sent_to_two_servers():
    from auditor.cli.queue import guard_key

    def at(*urls):
        return [Settings(model="m", base_url=url, api_key="key") for url in urls]

    guard_key(at("https://a.invalid/v1", "https://a.invalid/v2", "http://127.0.0.1:1/v1"))
    with pytest.raises(auditor.InputError, match="send it to several"):
        guard_key(at("https://a.invalid/v1", "https://b.invalid/v1"))


class Notes(Here):
    """A place that only notes its orders."""

    def run(self, orders, clerk):
        clerk.orders = [(each.files.run_id.rpartition("_")[2], each.name, each.settings.seed) for each in orders]


def test_all_models_face_one_seed_in_a_repeat_and_no_key_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CONFIG_DIR", str(tmp_path / "config"))
    entrants = [Settings(model=name, api_key="hush-hush", seed=2**31 - 1, out=tmp_path / "out") for name in "ab"]
    batch = Batch.begin("audit", entrants, ["a", "b"], repeat=2, wishes={})
    batch.run(Notes())
    assert batch.orders == [("M1", "a", 2**31 - 1), ("M2", "b", 2**31 - 1), ("M3", "a", 0), ("M4", "b", 0)]
    assert not any(b"hush" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert Batch.begin("audit", entrants, ["a", "b"], wishes={}).id != batch.id


def test_an_old_plan_is_pruned_unless_its_batch_can_be_resumed(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CONFIG_DIR", str(tmp_path / "config"))

    def begin(name):
        return Batch.begin("audit", [Settings(model="m", out=tmp_path / name)], ["m"], repeat=2, wishes={})

    batches = {name: begin(name) for name in ("sealed", "deleted", "half", "recent")}
    plans = {name: plan.place(each.folder, each.id) for name, each in batches.items()}
    for name, number in (("sealed", 1), ("sealed", 2), ("half", 1), ("recent", 1), ("recent", 2)):
        files = batches[name].files(number)
        files.write(files.seal, "")
        files.write(files.signature, "")
    shutil.rmtree(tmp_path / "deleted")
    for name in ("sealed", "deleted", "half"):
        os.utime(plans[name], (0, 0))
    begin("next")
    assert [name for name in plans if plans[name].exists()] == ["half", "recent"]


class Counter:
    """Notes the most requests that a server had at once, and holds those for T2 until `go` is set."""

    def __init__(self):
        self.now = self.most = self.held = 0
        self.go, self.lock = threading.Event(), threading.Lock()

    def __call__(self, situation, _request):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
            self.held += (hold := situation.asks("Task T2"))
        self.go.wait(240 if hold else 0)
        threading.Event().wait(0.01)
        with self.lock:
            self.now -= 1


def test_jobs_outlive_a_killed_process_halt_on_ctrl_c_and_keep_to_the_limit(tmp_path):
    counter = Counter()
    server = ModelServer(honest, counter)
    flags = [*QUICK, "--repeat=2", "--jobs=2", f"--base-url={server.url}", "--json"]
    try:
        with started([*COMMAND, "queue", "m", *flags], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as queue:
            wait_for(lambda: counter.held == 2)
            batch, text = checklist(tmp_path)
            assert "0 of 2 closed, 2 running" in text
            assert "running in another process" in cli("resume", batch, cwd=tmp_path).stderr
            kill_quietly(family_of(queue.pid, holding="auditor.batch.worker")[0])
            wait_for(lambda: counter.held == 3)
            family = family_of(queue.pid)
            queue.send_signal(signal.SIGINT)
            halted = results(queue.communicate()[0])
        assert (queue.returncode, [each["status"] for each in halted]) == (130, ["halted"] * 2)
        wait_for(lambda: not still_running(family), seconds=30)

        counter.go.set()
        wait_for(lambda: counter.now == 0)
        counter.most = 0
        done = cli("resume", batch, "--json", "--max-requests=1", cwd=tmp_path)
    finally:
        counter.go.set()
        server.close()
    first, second = results(done.stdout)
    assert (done.returncode, counter.most, second["seed"] - first["seed"]) == (0, 1, 1)
    assert all(auditor.check_run(each["run_id"], out=tmp_path / "Audit-Report").passed for each in (first, second))


def test_a_full_provider_holds_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path))
    stop = threading.Event()
    with slots.slot("http://a/v1", 2, stop), slots.slot("http://a/v2", 2, stop), slots.slot("http://b/v1", 1, stop):
        threading.Timer(0.2, stop.set).start()
        with pytest.raises(slots.Stopped), slots.slot("http://A/v1", 2, stop):
            pass
