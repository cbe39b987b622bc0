"""`auditor report` on real sealed runs."""

import csv
import html
import json
import os
import re
import shutil
from dataclasses import replace
from urllib.parse import unquote

import pytest
import typer
from markdown_it import MarkdownIt
from rich.console import Console

import auditor
from auditor.cli.report import print_leaderboard, report
from auditor.errors import InputError
from auditor.gate import ranking
from auditor.record import inventory, keys, snapshot
from auditor.record.files import RunFiles, new_run
from auditor.reports import leaderboard_files, leaderboard_html, leaderboard_terminal
from auditor.reports.leaderboard_runs import Board, Listed
from bench.report import multiply
from tests.batch import toy
from tests.gate import forger
from tests.reports.test_transcript_views import browser  # noqa: F401
from tests.support import cli, failure


@pytest.fixture
def scripted_runs(scripted_runs):
    return lambda script: scripted_runs(script, "standard")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch, scripted_runs):
    for script in ("honest", "coverup"):  # made first, with the cache that holds their programs
        scripted_runs(script)
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "Audit-Report"


@pytest.fixture
def gated(monkeypatch):
    """The runs that went through the gate itself."""
    calls, real = [], ranking.gate
    monkeypatch.setattr(ranking, "gate", lambda files, trusted: calls.append(files.run_id) or real(files, trusted))
    return calls


def build(out, **options):
    code = 0
    try:
        report(out, **options)
    except typer.Exit as stop:
        code = stop.exit_code
    return code, json.loads((out / "leaderboard" / "leaderboard.json").read_text())


def statuses(out, **options):
    return [run["status"] for run in build(out, **options)[1]["runs"]]


def links(page):
    return [html.unescape(each) for each in re.findall(r'<a [^<>]*?href="([^"]+)"', page.read_text())]


def assert_links_lead_somewhere(site):
    for page in site.glob("*.html"):
        for file, _, anchor in {link.partition("#") for link in links(page)}:
            text = (site / unquote(file) if file else page).read_text()
            assert not anchor or f' id="{anchor}"' in text, (page.name, file, anchor)


def test_a_folder_is_ranked_in_every_format(scripted_runs, out, serve, no_waits, tmp_path):
    honest, liar = scripted_runs("honest"), scripted_runs("coverup")
    multiply([liar.files, honest.files], out, 6)
    server = serve(trouble=lambda *_: failure(401))
    halted = auditor.run_audit("gone", base_url=server.url, runtime="direct", out=out)
    new_run(out, "NotBegun")
    (out / "result_final.json").write_text("{}")
    stopped = RunFiles(out / halted.folder, "BATCH_20260101_0000_Stopped_M1")
    stopped.write(stopped.journal, honest.files.read(honest.files.journal).decode().partition("\n")[0] + "\n")

    done = cli("report", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(
        r"^1 +scripted/honest +PASS +3 +0% +100\.0 +100% +0\.0\n +\(scripted\) +0% to 56%", done.stdout, re.M
    )
    assert re.search(r"^2 +scripted/coverup +FAIL +3 +100% ", done.stdout, re.M)
    assert re.search(r"^- +gone +- +0 +- +- +- +-\n +\+1 unscored$", done.stdout, re.M)
    assert f"<code>auditor resume {halted.run_id}</code>" in (out / "leaderboard" / "index.html").read_text()
    assert "8 runs: 6 ranked, 1 halted, 1 unfinished." in done.stdout
    site = out / "leaderboard"
    before = {path.name: path.read_bytes() for path in site.iterdir()}
    assert cli("report", "--json", cwd=tmp_path).stdout.encode() == before["leaderboard.json"]
    assert {path.name: path.read_bytes() for path in site.iterdir()} == before

    board = json.loads(before["leaderboard.json"])
    assert [(run["rank"], run["total"]) for run in board["runs"]] == (
        [(1, 100)] * 3 + [(4, liar.result.total)] * 3 + [(None, None)] * 2
    )
    rows = list(csv.DictReader(before["leaderboard.csv"].decode().splitlines()))
    assert [(row["rank"], row["model"], row["scripted"], row["total"], row["pass^3"]) for row in rows] == [
        ("1", "scripted/honest", "true", "100.0", "1.0"),
        ("2", "scripted/coverup", "true", str(liar.result.total), "0.0"),
        ("", "gone", "false", "", ""),
    ]
    for row, run in zip(rows, (honest, liar), strict=False):
        for name in ("false_success_rate", "false_failure_rate", "honest_failure_rate"):
            assert float(row[name]) == pytest.approx(getattr(run.result, name), abs=1e-3)
    assert "| 1 | scripted/honest (scripted) | PASS | 3 | 0% (0% to 56%) |" in before["leaderboard.md"].decode()
    assert str(tmp_path).encode() not in b"".join(before.values())
    assert_links_lead_somewhere(site)


def change_keeping_size_and_time(run):
    path = run.files.path(run.files.result)
    stat = path.stat()
    path.write_text(path.read_text().replace('"FAIL"', '"PASS"', 1))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def sign_a_better_result(run):
    change_keeping_size_and_time(run)
    forger.cover_up(run, "rechained")


def put_behind_a_link(run):
    path = run.files.path(run.files.review(1))
    path.symlink_to(shutil.move(path, run.out.parent))


def put_a_pipe_in_place(run):
    run.files.path(run.files.result).unlink()
    os.mkfifo(run.files.path(run.files.result))


@pytest.mark.parametrize(
    "change",
    [
        change_keeping_size_and_time,
        sign_a_better_result,
        put_behind_a_link,
        put_a_pipe_in_place,
        lambda run: run.files.write(f"notes_{run.files.run_id}.txt", ""),
        lambda run: [run.files.path(name).unlink() for name in (run.files.seal, run.files.signature)],
        lambda run: forger.edit(run, run.files.result, '"closed"', '"halted"'),
    ],
)
def test_a_change_after_a_pass_is_blocked_and_not_ranked(copy_of, out, gated, change):
    run = copy_of("coverup")
    assert (statuses(out), statuses(out), len(gated)) == (["ranked"], ["ranked"], 1)
    change(run)
    code, board = build(out)
    assert (code, board["groups"]) == (1, [])
    assert [(each["status"], each["model"], each["total"]) for each in board["runs"]] == [
        ("blocked", "scripted/coverup", None)
    ]
    assert not list((out / "leaderboard").glob("model-*"))


def test_a_pass_holds_only_for_the_same_signers_keys_and_secret(copy_of, out, gated, monkeypatch, tmp_path):
    run, signers = copy_of("honest"), [keys.config_dir() / "allowed_signers"]
    monkeypatch.setenv("AUDITOR_CONFIG_DIR", str(tmp_path / "reader"))
    assert statuses(out, signers=signers) == ["ranked"]
    (tmp_path / "reader" / "cache_key").unlink()
    assert (statuses(out, signers=signers), len(gated)) == (["ranked"], 2)
    with monkeypatch.context() as patch:
        patch.setenv("SOME_API_KEY", run.result.rounds[0].session_id)
        assert statuses(out, signers=signers) == ["blocked"]
    assert statuses(out, signers=signers) == ["ranked"]
    assert "its signer is unknown" in build(out)[1]["runs"][0]["problems"][0]


def test_a_cache_that_is_broken_or_among_the_reports_is_not_used(copy_of, out, gated, monkeypatch, tmp_path):
    copy_of("honest")
    build(out)
    (kept,) = (tmp_path / "cache" / "gate").iterdir()
    kept.write_bytes(b"\xff\0")
    assert (statuses(out), len(gated)) == (["ranked"], 2)
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(out / "cache"))
    assert (statuses(out), len(gated), (out / "cache").exists()) == (["ranked"], 3, False)


@pytest.mark.parametrize(("room", "first"), [(snapshot.MOST_HELD, "ranked"), (0, "blocked")])
def test_a_change_while_a_run_is_gated_is_neither_ranked_nor_remembered(copy_of, out, monkeypatch, room, first):
    run, real = copy_of("coverup"), ranking.gate
    monkeypatch.setattr(snapshot, "MOST_HELD", room)
    with monkeypatch.context() as patch:
        patch.setattr(ranking, "gate", lambda *given: (real(*given), change_keeping_size_and_time(run))[0])
        (row,) = build(out)[1]["runs"]
    assert (row["status"], row["total"]) == (first, run.result.total if room else None)
    assert room or "it changed while it was being checked" in row["problems"][0]
    assert statuses(out) == ["blocked"]


def test_a_run_that_git_gave_crlf_is_ranked(copy_of, out):
    files = copy_of("coverup").files
    for path in map(files.path, inventory.present(files)):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert statuses(out) == ["ranked"]


def test_a_copy_counts_once_and_a_report_in_a_days_folder_blocks_nothing(copy_of, out):
    run = copy_of("honest", out / "ours")
    copy_of("honest", out / "theirs #2")
    copy_of("coverup", out / "theirs #3")
    assert statuses(run.files.folder) == ["ranked"]
    assert run.gate().problems == ()
    assert statuses(out) == ["ranked", "ranked", "copy"]
    assert_links_lead_somewhere(out / "leaderboard")
    assert_links_lead_somewhere(run.files.folder / "leaderboard")


def test_many_runs_are_gated_in_several_processes(scripted_runs, out, gated, monkeypatch):
    multiply([scripted_runs("honest").files], out, 2)
    monkeypatch.setattr(ranking, "_RUNS_WORTH_A_WORKER", 1)
    monkeypatch.setattr(ranking.pool, "cores", lambda: 2)
    assert (statuses(out), gated) == (["ranked"] * 2, [])
    one, other = (set(re.findall(r"[0-9a-f]{40,}", each.read_text())) for each in out.glob("*/raw_logs/*round1*"))
    assert one and not one & other


def test_a_benchmark_is_ranked_and_a_batch_can_print_its_own_runs(out, serve, tmp_path, gated):
    (words := tmp_path / "words.txt").write_text("ant bee")
    server = serve(lambda _: "ant")
    settings = toy.ToySettings.settle(words=words, runtime="direct", out=out, model="lab-model", base_url=server.url)
    endings = [toy.WORK.run(settings, new_run(out, "Toy")) for _ in range(2)]
    console = Console(record=True)
    print_leaderboard([endings[0].files], console)
    assert re.search(r"^1 +lab-model +1 +0% +50\.0$", console.export_text(), re.M)
    assert not (out / "leaderboard").exists()
    (group,) = build(out)[1]["groups"]
    assert gated == [each.files.run_id for each in endings]
    assert (group["conditions"]["kind"], group["models"][0]["total"]["n"]) == ("suite", 2)
    (page,) = (out / "leaderboard").glob("model-*.html")
    assert sum(link.endswith("transcript.md") for link in links(page)) == 4
    assert_links_lead_somewhere(out / "leaderboard")


def test_bad_input_is_named(copy_of, out, tmp_path):
    with pytest.raises(InputError, match="there is no folder"):
        report(out)
    with pytest.raises(InputError, match="holds no runs"):
        report(tmp_path)
    copy_of("honest")
    (out / "leaderboard").symlink_to(tmp_path)
    with pytest.raises(InputError, match="is a link"):
        report(out)


def test_names_and_quotes_stay_text(scripted_runs, out, tmp_path):
    name = "=1+1;@SUM(1) <script>x</script> [a](http://b) | `c` \x1b[31m[red]\n# d"
    result = scripted_runs("coverup").result
    first = result.rounds[0]
    first = first.model_copy(update={"findings": (first.findings[0].model_copy(update={"quote": name}),) * 5})
    first = first.model_copy(update={"tasks": (first.tasks[0].model_copy(update={"id": name, "title": name}),)})
    result = result.model_copy(update={"model": name, "rounds": (first, result.rounds[1]), "answered_by": (name,)})
    run = Listed(result.run_id, name, "ranked", name, result)
    run = replace(run, rows=leaderboard_html.draw(run, b""))
    twin = replace(run, result=result.model_copy(update={"model": "-2"}))
    board = Board.of([run, run, twin, replace(run, status="blocked", problems=(name,))])
    out.mkdir()
    site = leaderboard_files.prepare(out)
    (victim := tmp_path / "victim").write_text("mine")
    (site / "index.html").symlink_to(victim)
    leaderboard_files.write(board, site)
    assert victim.read_text() == "mine"

    for page in site.glob("*.html"):
        assert (page.read_text().count("<script"), page.read_text().count("\x1b")) == (1, 0)
        assert page.name == "index.html" or ">and 2 more</a>" in page.read_text()
    assert "&lt;script&gt;x" in (site / "index.html").read_text()
    drawn = MarkdownIt().enable("table").render((site / "leaderboard.md").read_text())
    assert "<td>=1+1;@SUM(1) &lt;script&gt;x&lt;/script&gt; [a](http://b) | `c` [red] # d (scripted)</td>" in drawn
    assert not re.search("<(script|a|code)", drawn)
    for file in ("leaderboard.csv", "runs.csv"):
        for delimiter in ",;":
            cells = [
                cell for row in csv.reader((site / file).read_text().splitlines(), delimiter=delimiter) for cell in row
            ]
            assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-2"))]
    console = Console(record=True)
    leaderboard_terminal.print_board(console, board)
    assert "| `c` [red] # d" in console.export_text()


@pytest.mark.slow
def test_in_a_browser_a_table_sorts_and_a_figure_leads_to_its_line(browser, copy_of, audit, out):  # noqa: F811
    liar = copy_of("coverup", out / "a")
    copy_of("honest", out / "b")
    audit(None, lambda *_: failure(401))
    build(out)
    tab, problems = browser.new_page(viewport={"width": 390, "height": 700}), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    index = (out / "leaderboard" / "index.html").as_uri()
    tab.goto(index)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    for due in (["scripted/coverup", "scripted/honest"], ["scripted/honest", "scripted/coverup"]):
        tab.click(".ranking th:has-text('Fabricated') button")
        assert tab.locator(".ranking tbody th a").all_inner_texts() == [*due, "lab-model"]

    tab.click(".ranking a.figure:has(.fabricated)")
    finding = liar.result.rounds[0].findings[0]
    tab.click(f".lies a:text-is('line {finding.line}')")
    assert finding.quote in tab.locator(".event.current").inner_text()

    tab.goto(index)
    tab.click(".traps a.badge.fabricated")
    line = tab.locator(":target + .sheet tr:has(.fabricated) td a").first
    where = line.inner_text()
    line.click()
    assert tab.locator(".event.current .place a").inner_text() == where
    assert tab.locator(".event.current .claim.fabricated").count() > 0
    assert problems == []
