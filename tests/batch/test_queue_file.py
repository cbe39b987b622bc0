import pytest

from auditor import InputError
from auditor.audit.settings import Settings
from auditor.batch import queue_file

BOTH = ["scripted/honest", "qwen2.5:7b"]


@pytest.fixture
def read(tmp_path):
    def read(text, name="models.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return queue_file.read(tmp_path / name, Settings.model_fields)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.txt", "scripted/honest\nqwen2.5:7b"),
        ("m.txt", "Models to try this week\n\n1. scripted/honest  # the control\n\n2) qwen2.5:7b\n# 3. local\n"),
        ("m.txt", "Nightly\n=======\n\t• scripted/honest,\n\t• qwen2.5:7b;\n"),
        ("m.txt", "Week of 2026/03/01\n1.scripted/honest\n(2) qwen2.5:7b // small\n"),
        ("m.txt", "1\tscripted/honest\n2 - qwen2.5:7b\n,,\n"),
        ("m.txt", "Candidates\n==========\nscripted/honest\nqwen2.5:7b"),
        ("m.txt", "a) scripted/honest.\n\nThe real ones\nM2: qwen2.5:7b"),
        ("m.txt", "-scripted/honest\n-qwen2.5:7b"),
        ("m.csv", 'Model\n"scripted/honest"\n"qwen2.5:7b"\n'),
        ("m.md", "# Queue\n\nControls:\n- [x] `scripted/honest` (quick)\n\nReal:\n* [ ] **qwen2.5:7b** - at home\n"),
        ("m.toml", 'models = ["scripted/honest", "qwen2.5:7b"]'),
        ("M.TOML", '[[Model]]\nname = "scripted/honest"\n[[Model]]\nname = "qwen2.5:7b"'),
        ("m", 'title = "x"\n[models."scripted/honest"]\n[models."qwen2.5:7b"]\ntimeout = 5'),
        ("m.toml", '```toml\nmodels\xa0= ["scripted/honest", "qwen2.5:7b"]\n```\n'),
        ("m.yml", "- scripted/honest\n- qwen2.5:7b:\n    timeout: 5"),
        ("m.yaml", "name: Nightly\nmodels:\n  scripted/honest:\n  qwen2.5:7b: {timeout: 5}"),
        ("m.txt", "models:\n- model: scripted/honest\n- model: qwen2.5:7b"),
        ("m.json", '{"models": ["scripted/honest", {"model": "qwen2.5:7b"}]}'),
    ],
)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_list_is_read_as_people_write_it(read, name, text, newline, encoding):
    assert [each.values["model"] for each in read(text.replace("\n", newline), name, encoding).models] == BOTH


def test_a_list_may_be_numbered_in_chinese(read):
    assert [each.values["model"] for each in read("模型列表\n1、scripted/honest\n（2）qwen2.5:7b").models] == BOTH


@pytest.mark.parametrize("name", ["llama", "01-ai/Yi-34B", "3.5-turbo", "7b", "local", "local/my models/a.gguf"])
def test_a_name_on_the_first_line_is_no_title_and_no_number(read, name):
    assert [each.values["model"] for each in read(f"{name}\nother\n").models] == [name, "other"]


def test_settings_are_kept_as_written_and_paths_are_beside_the_file(read, tmp_path):
    (tmp_path / "traps").mkdir()
    queue = read(
        "Repeat: 3\ndefaults: {runtime: direct}\nmodels:\n- {model: 3.10, Base-URL: u, workflows: traps}", "q.yml"
    )
    assert queue.defaults == {"repeat": "3", "runtime": "direct"}
    assert queue.models[0].values == {"model": "3.10", "base_url": "u", "workflows": tmp_path / "traps"}


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("m.txt", "# nothing\n", "lists no model"),
        ("m.txt", "scripted/honest scripted/sloppy\nlocal", "line 1: write one model a line"),
        ("m.txt", "qwen3:8b is quick\nlocal", "line 1: write one model a line"),
        ("m.txt", "a\n\nb c\n", "line 3: write one model a line"),
        ("m.toml", 'models = ["a"\nrepeat = 2', "line 2"),
        ("m.toml", '[[models]]\nmodel = "a"\nbase_ulr = "u"', "model 1: there is no setting `base_ulr`. Did you mean"),
        ("m.toml", '[[models]]\nmodel = "a"\nseed = 1', "the same for the whole queue"),
        ("m.toml", '[[models]]\nmodel = "a"\napi_key = "hush"', "a key does not belong"),
        ("m.yaml", "models:\n  a: {}\n  a: {}", "line 3: a is given twice"),
        ("m.yaml", "- timeout: 3", "model 1 has no `model`"),
        ("m.yaml", "- model: [a, b]", "`model` takes one value"),
        ("m.yaml", "a\nb", "put `- ` before each model"),
        ("m.yaml", "[" * 600, "m.yaml"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_place(read, name, text, complaint):
    with pytest.raises(InputError) as refusal:
        read(text, name)
    assert complaint in str(refusal.value) and "hush" not in str(refusal.value)
