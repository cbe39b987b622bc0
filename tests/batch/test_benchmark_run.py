import pytest

import auditor
from auditor.record.files import new_run
from tests.batch import toy
from tests.support import Answer, completion, failure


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
