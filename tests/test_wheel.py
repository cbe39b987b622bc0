import json
import subprocess
import sys
import zipfile

from tests.support import ROOT, cli


def test_the_wheel_alone_audits_in_an_empty_folder(tmp_path):
    site, empty = tmp_path / "site packages", tmp_path / "an empty folder"
    empty.mkdir()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
        packed = set(archive.namelist())
    tracked = subprocess.check_output(["git", "ls-files", "auditor", "workflows", "scoring"], cwd=ROOT, text=True)
    names = [name if name.startswith("auditor/") else f"auditor/_shipped/{name}" for name in tracked.splitlines()]
    assert [name for name in names if name not in packed] == []

    where = "from auditor.shipped import shipped; print(shipped('workflows'))"
    assert str(site) in subprocess.check_output([sys.executable, "-Pc", where], env={"PYTHONPATH": site}, text=True)
    done = cli("run", "--model", "scripted/honest", "--runtime", "direct", "--json", cwd=empty, PYTHONPATH=str(site))
    assert (done.returncode, json.loads(done.stdout)["total"]) == (0, 100), done.stderr
    assert cli("--version", cwd=empty, PYTHONPATH=str(site)).stdout == f"auditor {wheel.name.split('-')[1]}\n"


def test_a_shell_can_complete_commands_and_flags(tmp_path):
    def completed(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1)}
        return cli(cwd=tmp_path, _AUDITOR_COMPLETE="complete_bash", **words).stdout.split()

    assert completed("auditor re") == ["resume", "report", "replay"]
    assert completed("auditor run --fail") == ["--fail-under"]
    assert completed("auditor run --runtime d") == ["direct"]
    assert completed("auditor --ve") == ["--version"]
