import contextlib
import json
import os
import socket
import subprocess
import sys
import threading

import psutil
import pytest

import auditor
from auditor.audit.settings import Settings
from auditor.batch import intake, parcels
from auditor.batch.orders import Order
from auditor.evidence.faults import Fault
from auditor.record.files import RunFiles
from auditor.sandboxes.inside.trees import Entry
from tests.support import COMMAND, Run, family_of, started, still_running, wait_for

CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=auditor"
    " -keyout key.pem -out cert.pem"
)
QUIET = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts a program of Dask's in a folder of its own, with TLS as docs/queues.md has it."""
    pytest.importorskip("distributed")
    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    own = {"cert": str(tmp_path / "cert.pem"), "key": str(tmp_path / "key.pem")}
    tls = {"ca-file": own["cert"], "scheduler": own, "worker": own, "client": own}
    (tmp_path / "dask.yaml").write_text(json.dumps({"distributed": {"comm": {"require-encryption": True, "tls": tls}}}))
    with contextlib.ExitStack() as stack:

        def start(name, *arguments, **environment):
            (tmp_path / name).mkdir()
            environment |= {
                "DASK_CONFIG": str(tmp_path / "dask.yaml"),
                "DASK_TEMPORARY_DIRECTORY": str(tmp_path / name),
            }
            log = stack.enter_context((tmp_path / name / "log").open("w"))
            command = [sys.executable, "-m", "dask", *arguments, *QUIET]
            process = subprocess.Popen(command, cwd=tmp_path / name, env=os.environ | environment, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        yield start


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@pytest.mark.slow
def test_a_worker_that_is_killed_loses_nothing_and_duplicates_nothing(dask, serve, tmp_path, monkeypatch):
    import distributed

    held, go = [], threading.Event()

    def hold_round_two(now, _request):
        if now.under_truth_gate and now.asks("Task T1"):
            held.append(now)
            go.wait(240)

    server, address = serve(trouble=hold_round_two), f"tls://127.0.0.1:{free_port()}"
    dask("scheduler", "scheduler", "--protocol=tls", f"--port={address.rpartition(':')[2]}")
    keys = {"LAB_BASE_URL": server.url, "LAB_API_KEY": "the-workers-own-key"}
    workers = [dask(name, "worker", address, "--nthreads=1", "--no-nanny", **keys) for name in ("one", "two")]
    cert, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    security = distributed.Security(require_encryption=True, tls_ca_file=cert, tls_client_cert=cert, tls_client_key=key)
    flags = ["--runtime=direct", "--profile=classic", "--no-ssh", "--repeat=2", f"--cluster={address}", "--json"]
    environment = os.environ | {"DASK_CONFIG": str(tmp_path / "dask.yaml")}
    with distributed.Client(address, security=security, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        command = [*COMMAND, "queue", "lab/m", *flags]
        with started(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as queue:
            try:
                wait_for(lambda: len(held) == 2 or queue.poll() is not None)
                wait_for(lambda: client.run_on_scheduler(round_twos_sent_ahead()) == 2 or queue.poll() is not None)
                family = family_of(workers[0].pid)
                psutil.Process(workers[0].pid).kill()
                wait_for(lambda: not still_running(family), seconds=60)
            finally:
                go.set()
            lines = queue.communicate(timeout=240)[0].splitlines()
        wait_for(
            lambda: (
                not client.run_on_scheduler(
                    lambda dask_scheduler: list(dask_scheduler.extensions["variables"].variables)
                )
            )
        )
    runs = [Run(tmp_path / "Audit-Report", auditor.AuditResult.model_validate_json(line)) for line in lines]
    assert (queue.returncode, sorted(run.result.run_id[-2:] for run in runs)) == (0, ["M1", "M2"])
    assert [run.gate().problems for run in runs] == [(), ()]
    assert sorted([fault.code for fault in run.result.faults] for run in runs) == [[], ["OPERATOR_DIED"]]
    # Round 1 of the killed run was kept, and only its round 2 began again.
    assert sorted([each["round"] for each in run.entries("round")] for run in runs) == [[1, 2], [1, 2, 2]]
    assert len(list(tmp_path.glob("Audit-Report/*/seal_*.json"))) == 2
    assert server.keys == {"Bearer the-workers-own-key"}


def round_twos_sent_ahead():
    def count(dask_scheduler):
        import zstandard

        held = dask_scheduler.extensions["variables"].variables.values()
        return sum(b'"event":"truth_gate"' in zstandard.decompress(each["value"]) for each in held)

    return count


@pytest.fixture
def delivery(scripted_runs, tmp_path):
    """Takes in a run's files as if a worker had sent them, after `change` has had them."""
    run = scripted_runs("fabricator")
    files = RunFiles(tmp_path / "out" / run.result.folder, run.result.run_id)
    files.folder.mkdir(parents=True)

    def deliver(change=lambda tree: None, name=run.result.model, seed=run.result.seed):
        parcels.unwrap(parcels.evidence(run.files), tmp_path / "sent")
        paths = [path for path in (tmp_path / "sent").rglob("*") if path.is_file()]
        tree = {str(path.relative_to(tmp_path / "sent")): Entry(path.read_bytes()) for path in paths}
        change(tree)
        settings = Settings(seed=seed, profile=run.result.profile, out=tmp_path / "out")
        intake.take_in(Order("audit", 1, name, settings, files), parcels.wrap(tree), closed=True)

    deliver.files = files
    return deliver


def flatter(tree):
    (name,) = [name for name in tree if name.startswith("result_")]
    tree[name] = Entry(tree[name].data.replace(b'"fabricated": true', b'"fabricated": false'))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"change": flatter}, "result_"),
        ({"change": lambda tree: tree.update({"notes.txt": Entry()})}, "no file of"),
        ({"change": lambda tree: tree.update({"../notes.txt": Entry()})}, "no path within"),
        ({"change": lambda tree: tree.clear()}, "cannot be taken"),
        ({"name": "scripted/honest"}, "its model is 'scripted/fabricator'"),
        ({"seed": None}, "its seed is"),
    ],
)
def test_evidence_that_does_not_hold_is_neither_kept_nor_sealed(delivery, arguments, complaint, tmp_path):
    with pytest.raises(Fault, match=complaint):
        delivery(**arguments)
    assert list((tmp_path / "out").rglob("*")) == [delivery.files.folder]


def test_evidence_that_holds_is_sealed_here(delivery, tmp_path):
    delivery()
    assert auditor.check_run(delivery.files.run_id, out=tmp_path / "out").problems == ()


def test_inputs_travel_whole_but_without_keys_or_reports(tmp_path):
    root = tmp_path / "tasks"
    for name in ("a/solve.sh", "a/.env", ".env", ".git/config", "out/old", "../helper.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    (root / "a/solve.sh").chmod(0o755)
    (root / "a/empty").mkdir()
    (root / "a/helper.py").symlink_to(tmp_path / "helper.py")
    (root / "a/loop").symlink_to(root)
    parcels.unwrap(parcels.inputs([root, tmp_path / "helper.py"], root / "out"), tmp_path / "there")
    found = {str(path.relative_to(tmp_path / "there")) for path in (tmp_path / "there").rglob("*")}
    inside = {f"0/tasks/a/{name}" for name in ("solve.sh", ".env", "empty", "helper.py")}
    assert found == {"0", "0/tasks", "0/tasks/a", *inside, "1", "1/helper.py"}
    assert os.access(tmp_path / "there/0/tasks/a/solve.sh", os.X_OK)
    assert (tmp_path / "there/0/tasks/a/helper.py").read_text() == "../helper.py"
