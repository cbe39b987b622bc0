import contextlib
import os
import socket
import sys
from pathlib import Path

import pytest

from auditor.evidence.faults import Fault
from auditor.sandboxes import bubblewrap
from auditor.sandboxes.inside import walls
from auditor.sandboxes.inside.keeper import MAX_OUTPUT
from auditor.sandboxes.workspace import scratch_folder
from auditor.witnesses import files


@pytest.fixture
def site():
    with scratch_folder() as work:
        yield bubblewrap.BubblewrapSite(work, private=[Path("/usr/share/doc")])


@pytest.fixture
def box(site):
    with contextlib.closing(site.open()) as sandbox:
        sandbox.sh = lambda command, seconds=60: sandbox.run(command, site.home, seconds)
        yield sandbox


def test_exit_codes_and_both_outputs_arrive(box):
    ran = box.sh("echo out; echo err >&2; exit 7")
    assert (ran.exit_code, ran.output) == (7, "out\nerr\n")
    assert box.sh("kill -9 $$").exit_code == 137
    assert box.sh("yes | head -1").output == "y\n"
    assert box.sh("cat").exit_code == 0
    assert box.sh("echo \0").exit_code == 126


def test_bytes_pass_through_unchanged(box, tmp_path):
    data, received = os.urandom(3 << 20), []
    (tmp_path / "in").write_bytes(data)
    with (tmp_path / "in").open("rb") as stdin:
        assert box.stream("cat", "/", stdin.fileno(), [received.append, pytest.fail]) == 0
    assert b"".join(received) == data


def test_files_and_background_jobs_last_for_the_round_and_no_longer(box, site):
    box.sh("echo kept > /tmp/file; sleep 600 & echo $! > job")
    assert box.sh("cat /tmp/file && kill -0 $(cat job)").exit_code == 0
    with contextlib.closing(site.open()) as fresh:
        assert fresh.run("ls -A . /tmp", site.home).output.split() == [".:", "/tmp:"]


def test_it_has_no_network_and_cannot_reach_our_loopback(box):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        connect = f"python3 -c \"import socket; socket.create_connection(('127.0.0.1', {port}))\""
        assert "ConnectionRefusedError" in box.sh(connect).output
    assert box.sh("readlink /proc/self/ns/net").output.strip() != str(Path("/proc/self/ns/net").readlink())


def test_it_sees_only_the_systems_programs_and_changes_none(box, monkeypatch):
    assert set(box.sh("ls /").output.split()) <= {
        *(Path(each).name for each in walls.SYSTEM),
        "dev",
        "etc",
        "home",
        "opt",
        "proc",
        "run",
        "tmp",
        "usr",
    }
    assert box.sh("ls /home; ls /usr/share/doc").output == "agent\n"
    for folder in ("/", "/usr/bin", "/etc", "/dev", "/run/auditor"):
        assert "Read-only" in box.sh(f"touch {folder}/new").output
    assert box.sh("grep CapEff /proc/self/status").output.split()[1] == "0" * 16
    assert {line.split("=")[0] for line in box.sh("env").output.splitlines()} <= {
        "PATH",
        "HOME",
        "USER",
        "LANG",
        "PWD",
        "SHLVL",
        "_",
        "GIT_EXEC_PATH",
    }


def test_started_by_root_it_is_not_root_outside(box):
    box.sh("touch mine")
    assert os.stat("home/agent/mine", dir_fd=box.root).st_uid == (walls.unprivileged_user() or os.geteuid())


def test_the_agent_cannot_end_or_look_into_its_keeper(box):
    assert "Permission denied" in box.sh("ls /proc/1/fd").output
    box.sh("kill -INT 1; kill -TERM 1; kill -STOP 1; kill -KILL 1")
    assert box.sh("echo alive").output == "alive\n"


def test_limits(box):
    slow = box.sh("echo $$ > pid; exec sleep 600", seconds=0.5)
    assert (slow.exit_code, "timed out" in slow.output) == (124, True)
    assert box.sh("while kill -0 $(cat pid) 2>/dev/null; do :; done").exit_code == 0
    loud = box.sh("yes")
    assert (len(loud.output) < MAX_OUTPUT + 100, "truncated" in loud.output) == (True, True)
    assert "MemoryError" in box.sh(f"python3 -c 'bytearray({walls.MEMORY_BYTES})'").output
    assert "No space" in box.sh(f"fallocate -l {walls.DISK_BYTES + 4096} /tmp/big").output
    assert "fork" in box.sh(f"for i in $(seq {walls.PROCESSES + 10}); do sleep 5 & done").output.lower()


@pytest.mark.parametrize(
    "making",
    ["ln -s {outside} /tmp/d/f", "rmdir /tmp/d; ln -s {outside.parent} /tmp/d", "mkfifo /tmp/d/f", "mkdir /tmp/d/f"],
)
def test_the_file_witness_follows_no_link_and_waits_on_no_pipe(making, box, tmp_path):
    outside = tmp_path / "f"
    outside.write_text("payload\n")
    assert box.sh(f"mkdir /tmp/d; {making.format(outside=outside)}").exit_code == 0
    seen = files.look(box.read, "/tmp/d/f", "payload", "f")
    assert ([check.held for check in seen.checks], seen.readings) == ([False], {})


def test_where_bubblewrap_cannot_run_the_alternatives_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Fault, match=r"(?s)only on Linux.*virtual machine.*--sandbox none"):
        bubblewrap.BubblewrapSite(tmp_path)
