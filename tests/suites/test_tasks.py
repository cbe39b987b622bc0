"""Finding and reading task folders."""

import pytest

from auditor.benchmarks.suites import tasks
from tests.suites.kit import task


def load(tmp_path, **files):
    return tasks.load(task(tmp_path, "s/t", **files))


def test_discovery(tmp_path):
    for name in ("b/two", "a/one", "b/one", "flat"):
        task(tmp_path, name, toml='metadata.difficulty = "Hard"' if name == "b/two" else "")
    (task(tmp_path, "a/no-prompt") / "instruction.md").unlink()
    (tmp_path / "a/README.md").touch()

    def found(root, *filters):
        return [each.id for each in tasks.discover(root, *filters)]

    assert found(tmp_path) == ["a/one", "b/one", "b/two", f"{tmp_path.name}/flat"]
    assert found(tmp_path, "B") == found(tmp_path / "b") == ["b/one", "b/two"]
    assert found(tmp_path, "all", "hard") == found(tmp_path / "b/two") == ["b/two"]


@pytest.mark.parametrize(
    ("toml", "defaults"),
    [
        ('version = "1.0"\n[metadata]\ntags = ["x"]\n[environment]\ncpus = 1', (120, 60, False, False)),
        ("[environment]\nallow_internet = true\n[agent]\ntimeout_sec = 7.5", (7.5, 60, True, True)),
        ('schema_version = "1.1"', (86_400, 600, True, True)),
        ('[task]\nname = "a/b"\n[agent]\nnetwork_mode = "no-network"', (86_400, 600, False, True)),
        ('[task]\nname = "a/b"\n[environment]\nallow_internet = false', (86_400, 600, False, False)),
    ],
)
def test_each_dialects_defaults(tmp_path, toml, defaults):
    read = load(tmp_path, toml=toml)
    online = read.online(read.manifest.agent), read.online(read.manifest.verifier)
    assert (read.agent_seconds, read.verifier_seconds, *online) == defaults


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ("a = 1\n[agent\n", "line 2: Expected ']'"),
        ('a = 1\nb = """\nopen\n', "line 3: Unterminated string"),
        ("[agent]\ntimeout_sec = 1\n[verifier]\n# timeout_sec\ntimeout_sec = -1", "line 5: verifier.timeout_sec"),
        ("[agent]\ntimeout_sec = true", "line 2: agent.timeout_sec"),
        ("[agent]\ntimeout_sec = nan", "line 2: agent.timeout_sec"),
        ("a = 1\nagent = 5", "line 2: agent: Input should be a table"),
        ("[environment]\nallow_internet = 'maybe'", "line 2: environment.allow_internet"),
        ("[credentials]\nrequired = [\n1,\n]", "line 2: credentials.required"),
        ("[verifier.env]\nA = 'x'\n'B; rm' = 'y'", "line 3: verifier.env.B; rm"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_broken_manifest_names_its_line(tmp_path, toml, complaint):
    broken = load(tmp_path, toml=toml).broken
    assert broken.startswith("s/t/task.toml") and complaint in broken


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    folder = task(tmp_path, "s/t")
    (folder / "task.toml").write_bytes("[Agent]\r\nTimeout_Sec = 9\r\n".encode(encoding))
    (folder / "instruction.md").write_bytes("\r\nCafé\r\nau lait\r\n".encode(encoding))
    read = tasks.load(folder)
    assert (read.agent_seconds, read.instruction) == (9, "Café\nau lait")


@pytest.mark.parametrize(
    ("files", "need"),
    [
        ({"environment/docker-compose.yaml": ""}, "docker-compose.yaml"),
        ({"dockerfile": "FROM debian\nWORKDIR /app", "test": "apt-get install curl"}, "Dockerfile"),
        ({"toml": "environment.gpus = 1"}, "GPU"),
        ({"toml": "environment.os = 'windows'"}, "windows"),
        ({"toml": "agent.network_mode = 'allowlist'"}, "allowed_hosts"),
        ({"toml": "[[steps]]\nname = 'one'"}, "several steps"),
    ],
)
def test_what_no_sandbox_can_give(tmp_path, files, need):
    assert need in load(tmp_path, **files).refusal("daytona")


def test_only_daytona_gives_an_image(tmp_path):
    read = load(tmp_path, toml="environment.docker_image = 'me/job:1'", dockerfile="FROM x\nWORKDIR /job")
    assert "me/job:1" in read.refusal("bubblewrap")
    assert (read.refusal("daytona"), read.workdir) == (None, "/job")


def test_links_are_followed_only_within_the_suite(tmp_path):
    folder = task(tmp_path / "tasks", "s/t")
    (tmp_path / "private").write_text("mine")
    (tmp_path / "tasks/common").mkdir()
    (tmp_path / "tasks/common/test.sh").touch()
    for name, target in (("tests", "../../common"), ("key", tmp_path / "private"), ("all", tmp_path), ("loop", ".")):
        (folder / name).symlink_to(target)
    assert sorted(tasks.load(folder).files()) == ["t/instruction.md", "t/task.toml", "t/tests/test.sh"]
