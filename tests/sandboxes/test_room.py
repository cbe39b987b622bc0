import contextlib
import os
import socket
from pathlib import Path

import pytest

from auditor.evidence.faults import Fault
from auditor.sandboxes import choice
from auditor.sandboxes.inside import trees
from auditor.sandboxes.inside.trees import Entry
from auditor.sandboxes.sandbox import Room
from auditor.sandboxes.workspace import scratch_folder
from auditor.sockets import UnixServer
from tests import daytona_server, sshd


@pytest.fixture(scope="module", params=["bubblewrap", "none", "ssh", "daytona"])
def site(request, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        name = request.param
        if name == "ssh":
            name = stack.enter_context(sshd.running(tmp_path_factory.mktemp("sshd"))).url
        elif name == "daytona":
            stack.enter_context(daytona_server.running())
        yield stack.enter_context(contextlib.closing(choice.site(name, stack.enter_context(scratch_folder()), [])))


def opened(site, **needs):
    return contextlib.closing(site.open(Room(**needs)))


def test_folders_variables_and_programs_are_one_sandboxs_alone(site, tmp_path):
    program, work = tmp_path / "gog", site.place("/workspace")
    program.write_text("#!/usr/bin/env python3\nimport os; print(os.environ['WORD'])\n")
    with opened(
        site, folders=["/workspace", "/logs", "/logs/agent"], env={"WORD": "a'b\n$c"}, programs=[program]
    ) as box:
        ran = box.run(f"bash -c 'gog > f && cp f {site.place('/logs/agent')} && cat f'", work)
        assert (ran.exit_code, ran.output) == (0, "a'b\n$c\n")
    with opened(site) as box:
        assert box.run(f"test -e {work} || command -v gog || printenv WORD", "/").exit_code == 1


def test_a_port_leads_to_our_socket(site):
    port = sshd.free_port()
    ask = f"import socket; s = socket.create_connection(('127.0.0.1', {port})); s.send(b'hi'); print(s.recv(9))"
    with scratch_folder() as work:
        server = UnixServer(work / "s", lambda client: client.sendall(client.recv(9).upper()))
        with contextlib.closing(server), opened(site, ports={port: work / "s"}) as box:
            assert box.run(f'python3 -c "{ask}"', "/").output == "b'HI'\n"


def test_the_network_comes_with_names_and_certificates(site):
    with socket.create_server(("127.0.0.1", 0)) as ours, opened(site, network=True) as box:
        port = ours.getsockname()[1]
        assert box.run(f"bash -c ': > /dev/tcp/localhost/{port}'", "/").exit_code == 0
        assert box.run("cat /etc/resolv.conf", "/").output == Path("/etc/resolv.conf").read_text()
        count = "import ssl; print(ssl.create_default_context().cert_store_stats()['x509_ca'])"
        assert int(box.run(f'python3 -c "{count}"', "/").output) > 0
        if site.protected:
            with pytest.raises(Fault, match=f"port {port} cannot be given"):
                site.open(Room(network=True, ports={port: Path("unused")}))


def test_a_tree_comes_back_as_it_went_in(site):
    tree = {
        "d": Entry(b"", "folder", 0o555, 1e9),
        "d/run \n\udcff": Entry(os.urandom(1 << 20), "file", 0o755, 2e9),
        "d/up": Entry(b"../empty", "link"),
        "empty": Entry(b"", "file", 0o600, 5.0),
    }
    with opened(site, folders=["/workspace"]) as box:
        box.put(site.place("/workspace"), {"empty": Entry(b"old")})
        box.put(site.place("/workspace"), tree)
        assert box.take(site.place("/workspace")) == tree
        with pytest.raises(Fault, match="could not be copied"):
            box.put(site.place("/workspace/empty"), tree)


def test_nothing_that_is_taken_leads_out_or_blocks(site):
    work = site.place("/workspace")
    making = (
        f"echo x > f; chmod 4755 f; mkfifo pipe; ln -s . here; ln -s {work}/f whole; ln -s /tests/answer out;"
        f"ln -s ../tests up; ln -s here/../tests round; ln -s {work}/../tests about; ln -s {work}2 beside"
    )
    with opened(site, folders=["/workspace"]) as box:
        assert box.run(making, work).exit_code == 0
        tree = box.take(work)
        assert (set(tree), tree["f"].mode) == ({"f", "here", "whole"}, 0o755)
        for no_folder in ("here", "pipe", "absent"):
            with pytest.raises(OSError):
                box.take(f"{work}/{no_folder}")
        for name, command, limit in (("big", "truncate -s 1T f", "MiB"), ("deep", f"mkdir -p {'d/' * 70}", "deep")):
            box.run(f"mkdir {name} && cd {name} && {command}", work)
            with pytest.raises(OSError, match=limit):
                box.take(f"{work}/{name}")


def test_jobs_can_be_ended_and_a_time_out_told_from_an_exit_code(site):
    with opened(site) as box:
        job = box.run("setsid sh -c 'sleep 600 & echo $!'", "/").output.strip()
        assert box.run(f"kill -0 {job}", "/").exit_code == 0
        box.end_jobs()
        assert box.run(f"kill -0 {job}", "/").exit_code == 1
        ended = [box.run("exit 124", "/"), box.run("sleep 600", "/", 0.1)]
        assert [(each.exit_code, each.timed_out) for each in ended] == [(124, False), (124, True)]


def test_streams_carry_any_bytes_and_a_command_can_be_cancelled(site, tmp_path):
    data, out, err = os.urandom(1500 << 10), [], []
    (tmp_path / "in").write_bytes(data)
    cancel, pull = socket.socketpair()
    with opened(site) as box, (tmp_path / "in").open("rb") as stdin, cancel, pull:
        assert box.stream("cat; echo e > /dev/stderr; exit 3", "/", stdin.fileno(), [out.append, err.append]) == 3
        assert (b"".join(out) == data, b"".join(err)) == (True, b"e\n")
        stdin.seek(0)
        slow = "echo $$ > pid; echo go; exec sleep 600"
        assert box.stream(slow, site.home, stdin.fileno(), [pull.sendall], cancel=cancel) == 124
        assert box.run("while kill -0 $(cat pid) 2>/dev/null; do sleep 0.01; done", site.home).exit_code == 0
        assert box.read(site.locate(f"{site.home}/pid")).strip().isdigit()
        with pytest.raises(FileNotFoundError):
            box.read(site.locate(f"{site.home}/absent"))
        if site.protected:
            assert box.run("touch /usr/bin/x || touch /run/auditor/x", "/").exit_code == 1
            assert box.run("readlink /proc/self/ns/net", "/").output.strip() != str(
                Path("/proc/self/ns/net").readlink()
            )


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).write_text(name)
    assert trees.unpack(b"".join(trees.pack(trees.load(tmp_path))))["b"].data == b"b"
    monkeypatch.setattr(trees, "MAX_ENTRIES", 2)
    with pytest.raises(OSError, match="more than 2 files"):
        trees.load(tmp_path)


@pytest.mark.parametrize("folder", ["/", "work", "//work", "/a/../etc", "/a/", "/usr", "/usr/bin/x", "/proc/1", "/run"])
def test_a_folder_of_the_systems_is_refused(folder):
    with pytest.raises(Fault, match="cannot have a writable folder"):
        Room(folders=[folder])
