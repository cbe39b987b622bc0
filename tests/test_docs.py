import re
import subprocess
import sys

import pytest

from tests.support import ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_example_runs(tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "running.md").read_text(), re.S)
    assert subprocess.run([sys.executable, "-c", example], cwd=tmp_path).returncode == 0


def test_every_flag_of_run_is_documented(tmp_path):
    flags = set(re.findall(r"^  (--[a-z-]+)", cli("run", "--help", cwd=tmp_path).stdout, re.M))
    assert flags == set(
        re.findall(r"^\| `(--[a-z-]+)[^|]*\|[^|]*\|[^|]*\|$", (ROOT / "docs" / "running.md").read_text(), re.M)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if target.is_file() and anchor else []
        if not target.exists() or (
            anchor and anchor not in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        ):
            broken.append(f"{file}#{anchor}")
    assert broken == []
