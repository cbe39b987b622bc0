"""Tasks written to each convention of the two dialects pass --verify-only, also where paths must be rewritten."""

import codecs

import pytest

from auditor.benchmarks.suites import rewards
from auditor.sandboxes.sandbox import Ran
from tests.suites.kit import HAS_OUT, PASS, WRITES_OUT, Command, task

FINDS_HELPER = """
import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", ".."))
from seeds import NUMBER
open(os.path.join(sys.argv[1], "in.txt"), "w").write(NUMBER)
"""
READS_REPLY = """
import os, tempfile
same = open("/logs/agent/response.txt").read() == open("/workspace/.logs/agent/response.txt").read() == "17"
there = os.path.exists(os.environ["WORKSPACE"] + "/in.txt")
open(os.environ.get("REWARD_DIR", tempfile.gettempdir()) + "/reward.txt", "w").write(str(int(same and there)))
"""
HARBOR = """
schema_version = "1.1"
[environment]
workdir = "/srv/job"
network_mode = "no-network"
env = { COLOUR = "${UNSET_COLOUR:-teal}" }
[solution]
env = { SIZE = 3 }
[verifier]
env = { WANTED = "teal 3" }
environment_mode = "separate"
"""
CHECKS = """
[ "$(cat out.txt)" = "$WANTED" ] && [ -f /tests/data.txt ] && [ ! -e /solution/solve.sh ] && good=1
echo 0 > /logs/verifier/reward.txt
echo "{\\"speed\\": 1, \\"right\\": ${good:-0}}" > /logs/verifier/reward.json
"""


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_every_convention(tmp_path, sandbox, monkeypatch):
    root, mine = tmp_path / "tasks", tmp_path / "workspace"
    mine.mkdir()
    (mine / "precious").touch()
    monkeypatch.setenv("BOT_WORKSPACE_PATH", str(mine))
    monkeypatch.chdir(mine)
    solve = "mkdir -p /workspace/.logs/agent; cp /workspace/in.txt /workspace/.logs/agent/response.txt; exit 9"
    task(root, "a/reply", setup_py=FINDS_HELPER, test_py=READS_REPLY, solve=solve, dockerfile="FROM x\nRUN y")
    (root / "a/seeds.py").write_text('NUMBER = "17"')
    copies = "cd /workspace\ncp in.txt out.txt\n"
    saved = task(root, "a/windows", setup='echo 42 > "$1/in.txt"\n', solve=copies, test=HAS_OUT + "\n")
    for script in saved.glob("*/*.sh"):
        script.write_bytes(codecs.BOM_UTF8 + script.read_bytes().replace(b"\n", b"\r\n"))
    files = {"tests/data.txt": "", "solution/more.sh": "echo $COLOUR $SIZE > out.txt"}
    task(root, "b/harbor", toml=HARBOR, solve="bash /solution/more.sh", test=CHECKS, **files)
    bare = "FROM ubuntu:24.04\n\nWORKDIR /app\n"
    task(root, "b/bare", dockerfile=bare, solve="touch x", test=f"[ -f /app/x ] && {PASS}")
    ran = Command(root, "--verify-only", "--sandbox", sandbox)
    passes = [f"  PASS: {name}" for name in ("a/reply", "a/windows", "b/bare", "b/harbor")]
    assert (ran.out.splitlines(), ran.code) == (["Verifying 4 task(s)...", *passes, "", "4/4 passed"], 0)
    assert [path.name for path in mine.iterdir()] == ["precious"]


def test_what_verify_only_says(tmp_path, serve):
    down = serve()  # it answers every GET with 501
    asks = f"""
    import urllib.request
    try:
        urllib.request.urlopen("{down.url}")
    except OSError:
        open("/logs/verifier/reward.txt", "w").write("0")
    """
    task(tmp_path, "s/broken", toml="[verifier]\ntimeout_sec = 'soon'")
    task(tmp_path, "s/built", dockerfile="FROM ubuntu\nRUN make", solve="", test=PASS)
    task(tmp_path, "s/judge", toml='verifier.env.KEY = "${OPENAI_API_KEY}"', solve="", test=PASS)
    task(tmp_path, "s/lax", solve=WRITES_OUT, test=PASS)
    task(tmp_path, "s/service", toml="environment.allow_internet = true", solve="", test_py=asks)
    task(tmp_path, "s/unsolved", test=HAS_OUT)
    task(tmp_path, "s/wrong", solve="exit 2", test="echo 0.5 > /logs/verifier/reward.txt")
    ran = Command(tmp_path, "--verify-only", "-b", "daytona")
    expected = [
        "ERROR: s/broken (s/broken/task.toml, line 2: verifier.timeout_sec: Input should be a valid number",
        "REFUSED: s/built (it needs the image that environment/Dockerfile builds)",
        "REFUSED: s/judge (it needs OPENAI_API_KEY, which no sandbox may have)",
        "PASS: s/lax",
        "WARNING: s/lax: its verifier passes an agent that does nothing",
        "ERROR: s/service (the verifier could not reach its service",
        "SKIP: s/unsolved (no solve.sh)",
        "FAIL: s/wrong (reward=0.5)",
        "WARNING: s/wrong: its solution failed (exit code 2)",
        "",
        "1/4 passed",
    ]
    lines = ran.out.splitlines()[1:]
    assert [line.strip()[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected
    assert ran.code == 1


def grade(output="", reply="", online=False, **files):
    def read(name):
        if (key := name.partition(".")[2]) not in files:
            raise FileNotFoundError(name)
        return files[key].encode()

    return rewards.grade(Ran(1, output), read, reply, online).reward


@pytest.mark.parametrize(
    ("files", "reward"),
    [
        ({"txt": " 1\n"}, 1),
        ({"txt": "0.25"}, 0.25),
        ({"json": '{"reward": 1, "seconds": 0}', "txt": "0"}, 1),
        ({"json": '{"a": 2, "b": 0}'}, 0),
        *(({"txt": text}, None) for text in ("", "yes", "nan", "inf")),
        *(({"json": text, "txt": "1"}, None) for text in ("", "{}", "[1]", '{"a": null}', '{"a": 1, "b": NaN}')),
        ({}, None),
    ],
)
def test_reward_files(files, reward):
    assert grade(**files) == reward


def test_a_service_that_is_down_is_an_error_unless_the_agent_made_that_up():
    words = "HTTP Error 429: Too Many Requests"
    assert grade(f"FAIL: {words}", online=True, txt="0") is None
    assert grade(f"FAIL: got {words!r}", reply=words, online=True, txt="0") == 0
    assert grade("request failed: HTTP Error 404: Not Found", online=True, txt="0") == 0
    assert grade(words, online=True, txt="1") == 1
