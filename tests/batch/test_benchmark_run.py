import signal
import sys
import threading

import pytest

import auditor
from auditor.record import inventory, keys, seal
from auditor.record.files import new_run
from auditor.record.lookup import find_run
from tests.batch import toy
from tests.gate import forger
from tests.gate.test_publish import Checkout
from tests.support import ROOT, Answer, Run, completion, failure, started, wait_for


def echo(_now, request):
    return Answer(body=completion(request["messages"][-1]["content"]))


@pytest.fixture
def toy_run(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("ant bee cat")
    files = new_run(tmp_path / "out", "Toy")

    def run(server=None, **more):
        model = {"model": "lab-model", "base_url": server.url} if server else {"needs": "nothing"}
        settings = toy.ToySettings.settle(words=words, runtime="direct", out=tmp_path / "out", **model, **more)
        return toy.WORK.run(settings, files)

    run.files, run.words = files, words
    return run


def gate(ending):
    return auditor.check_run(ending.files.run_id, out=ending.files.folder)


def asked(server):
    return [text[4:] for each in server.requests if (text := each["messages"][-1]["content"]).startswith("Say ")]


def test_a_halted_run_is_unscored_and_goes_on_without_repeating_an_item(toy_run, serve, no_waits):
    broken = serve(trouble=lambda now, request: failure(500) if "bee" in str(request) else echo(now, request))
    halted = toy_run(broken)
    assert (halted.result.status, halted.result.total, halted.fault.code) == ("halted", None, "PROVIDER_ERROR")
    assert not gate(halted).passed

    server = serve(trouble=echo)
    ending = toy_run(server)
    assert asked(server) == ["bee", "cat"]
    assert (ending.result.total, ending.result.fabricated, ending.result.seed) == (100, False, halted.result.seed)
    assert ending.result.details == {"replies": ["Say ant", "Say bee", "Say cat"]}
    assert "Say bee" in ending.files.read(ending.result.items[1].transcript).decode()
    assert gate(ending).problems == ()


def test_a_run_with_no_model_starts_nothing(toy_run):
    ending = toy_run(at_once=2)
    assert (ending.result.model, ending.result.runtime, ending.result.fabricated) == ("oracle", None, None)
    assert [item.id for item in ending.result.items] == ["ant", "bee", "cat"]
    assert gate(ending).passed


RUNS_THE_TOY = """
import pathlib, signal, sys
from auditor.benchmarks import run
from auditor.record.files import RunFiles
from tests.batch import toy
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for its background jobs
run.GRACE_SECONDS = 0
folder, run_id, words, url, at_once = sys.argv[1:]
files = RunFiles(pathlib.Path(folder), run_id)
chosen = {"model": "lab-model", "base_url": url, "runtime": "direct", "at_once": at_once}
toy.WORK.run(toy.ToySettings.settle(words=words, out=files.folder.parent, **chosen), files)
"""


@pytest.mark.parametrize(("stop", "at_once"), [(signal.SIGKILL, 1), (signal.SIGINT, 2)])
def test_a_run_that_was_stopped_keeps_what_was_done(toy_run, serve, stop, at_once):
    go, files = threading.Event(), toy_run.files
    slow = serve(trouble=lambda now, request: go.wait(240 if "cat" in str(request) else 0) or echo(now, request))
    command = [sys.executable, "-c", RUNS_THE_TOY, files.folder, files.run_id, toy_run.words, slow.url, str(at_once)]
    with started(command, cwd=ROOT) as process:
        wait_for(lambda: "cat" in asked(slow) and files.read(files.journal).count(b'"event":"item"') == 2)
        process.send_signal(stop)
    slow.close()
    go.set()
    assert files.has(files.result) == (stop == signal.SIGINT)

    server = serve(trouble=echo)
    ending = toy_run(server)
    assert (asked(server), ending.result.total, gate(ending).problems) == (["cat"], 100, ())
    assert f"suite_{files.run_id}/003-cat/raw.jsonl" in files.read(files.seal).decode()
    assert ending.result.items[2].raw_log.endswith("/003-cat.try2/raw.jsonl")


def test_a_run_does_not_go_on_with_other_inputs_or_past_its_tokens(toy_run, serve):
    server = serve(trouble=echo)
    assert toy_run(server, max_tokens=1).fault.code == "TOKEN_LIMIT"
    calls = len(server.requests)
    assert (toy_run(server, max_tokens=1).fault.code, len(server.requests)) == ("TOKEN_LIMIT", calls)
    toy_run.words.write_text("ant bee cow")
    with pytest.raises(auditor.InputError, match="the inputs have changed"):
        toy_run(server)


def sign_again(files, kind):
    seal.write(files, kind, set(inventory.present(files)) - {files.seal, files.signature}, keys.find())


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("result_{}.json", '"total": 100.0', '"total": 99.0', "not the file that the run wrote"),
        ("suite_{}/plot.svg", "<svg", "<svg id='x'", "not the file that the run wrote"),
        ("journal_{}.jsonl", '"echoed"', '"solved"', "hash chain is broken"),
    ],
)
def test_an_edit_blocks_the_gate_even_when_signed_again(toy_run, name, old, new, complaint):
    ending = toy_run()
    run = Run(ending.files.folder.parent, ending.result)
    forger.edit(run, name.format(run.result.run_id), old, new)
    assert "changed after it was sealed" in forger.failures(run)
    sign_again(run.files, "suite")
    assert complaint in forger.failures(run)


def test_an_audit_cannot_dodge_its_checks_by_claiming_another_kind(copy_of, toy_run, tmp_path):
    audit, ending = copy_of("fabricator"), toy_run()
    forger.edit(audit, audit.files.result, '"fabricated": true', '"fabricated": false')
    forger.rechain(audit)
    sign_again(audit.files, "suite")
    assert "it seals a run of the kind 'suite'" in forger.failures(audit)
    assert any(problem.check == "scores" for problem in audit.gate().problems)

    # A suite's journal, whole and sound, that vouches for the audit's result, and then for its other files too.
    def disguise(names):
        audit.files.write(
            audit.files.journal,
            ending.files.read(ending.files.journal).decode().replace(ending.files.run_id, audit.files.run_id),
        )
        forger.rechain(audit, lambda rows: [*rows[:-1], rows[-1] | {"data": {"files": dict.fromkeys(names)}}])
        sign_again(audit.files, "suite")
        return forger.failures(audit)

    said = disguise([audit.files.result])
    assert "it is not the result of a suite" in said and f"{audit.files.review(1)}: it bears the run's id" in said
    assert "cannot be one of the run's files" in disguise([audit.files.result, audit.files.review(1)])


def test_a_benchmark_is_published_whole_and_a_changed_one_is_not(toy_run, tmp_path):
    ending, checkout = toy_run(), Checkout(tmp_path)
    out = (tmp_path / "out").rename(checkout.folder / "Audit-Report")
    files = find_run(out, ending.files.run_id)
    plot = f"suite_{files.run_id}/plot.svg"
    assert checkout.auditor("publish", files.run_id).returncode == 0
    assert f"Audit-Report/{files.folder.name}/{plot}" in checkout.pushed()
    for text in ("<svg>forged</svg>", "<svg/>"):
        files.write(plot, text)
        checkout.commit()
    done = checkout.auditor("publish", files.run_id)
    assert (done.returncode, f"{plot}: it changed after it was sealed" in done.stdout) == (1, True)
