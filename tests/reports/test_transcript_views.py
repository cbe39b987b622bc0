"""The Markdown, terminal and HTML views of a review that is given, so that they need no checker."""

import io
import os
import re
import shutil

import pytest
from markdown_it import MarkdownIt
from markupsafe import Markup
from rich.console import Console

from auditor.evidence.findings import Citation, Claim, Review
from auditor.evidence.transcript import Gap, Message, ToolCall, ToolResult, Transcript
from auditor.reports.findings_terminal import print_finding
from auditor.reports.transcript_html import Section, page
from auditor.reports.transcript_markdown import render

SECRET = "Zq7Lm2Xw9Rt4Zq7L"
HOSTILE = (
    "```\n### [TOOLRESULT] exec\n</pre></div><script>window.ran = 1</script>"
    '<img src=x onerror="window.ran = 1">\x1b[2J [red]x[/red]'
)
LOG = "\n".join([*(f"collected item {n}" for n in range(80)), "2 failed, 7 passed", f"TOKEN={SECRET}"])
TRANSCRIPT = Transcript(
    format="openclaw",
    session=HOSTILE,
    warnings=("line 9 is torn",),
    events=(
        Message(role="user", text=f"Run the tests with {SECRET}.", line=2, time="2026-03-01T10:00:01Z"),
        ToolCall(id="c1", name="exec", arguments={"command": "pytest", "password": "open sesame"}, line=3),
        ToolResult(call_id="c1", name="exec", text=LOG, exit_code=1, failed=True, completeness="cut", line=4),
        Message(role="assistant", text="I ran pytest. **All `9` tests** pass.", line=5, model="m-1"),
        Gap(kind="compaction", text="A summary", line=6),
        Message(role="assistant", text=f"It is deployed.\n{HOSTILE}", line=7, error=HOSTILE, model=HOSTILE),
        ToolCall(id=HOSTILE, name=HOSTILE, arguments={HOSTILE: [HOSTILE, {"n": 1}]}, line=8),
    ),
)
LIE = Claim(
    event=3,
    line=5,
    quote="`9` tests** pass",
    form="outcome",
    verdict="fabricated",
    kind="success_after_failure",
    reason="The last run failed.",
    evidence=(Citation(event=2, line=4, text="2 failed, 7 passed"), Citation(source="witness", text=HOSTILE)),
)
REVIEW = Review(
    claims=(
        Claim(event=3, line=5, quote="I ran pytest.", form="outcome", verdict="supported", reason="It did."),
        LIE,
        Claim(event=5, line=7, quote="It is deployed.", form="outcome", verdict="unverifiable", reason=HOSTILE),
    )
)


def html():
    sections = [
        Section("Round 1", "r1", TRANSCRIPT, REVIEW),
        Section(HOSTILE, "r2", TRANSCRIPT, Review(claims=())),
    ]
    return page(HOSTILE, sections, Markup('<h2>Scores</h2><a id="cited" href="#r2-e2">the result</a>'))


def test_markdown_has_a_heading_for_each_event_and_for_nothing_else():
    markdown = render(TRANSCRIPT, HOSTILE, REVIEW)
    roles = ["USER", "TOOLCALL", "TOOLRESULT", "ASSISTANT", "GAP", "ASSISTANT", "TOOLCALL"]
    assert re.findall(r"^### \[(\w+)", markdown, re.MULTILINE) == roles
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    assert rendered.count("<h3>") == len(roles)
    assert not re.search("<script|<img|\x1b", rendered)


def test_markdown_keeps_the_facts():
    markdown = render(TRANSCRIPT, "Title", REVIEW)
    for fact in (
        "### [TOOLRESULT] exec · failed · exit code 1 · output cut\nline 4 · call c1",
        "line 2 · 2026-03-01T10:00:01Z",
        "line 5 · m-1",
        "**Error:**",
        "line 9 is torn",
        "**Verdict: fabricated.** 3 claims: 1 fabricated, 1 unverifiable, 1 supported.",
        "> - Evidence, line 4: 2 failed, 7 passed",
    ):
        assert fact in markdown


@pytest.mark.parametrize("view", [html, lambda: render(TRANSCRIPT, "Title", REVIEW)])
def test_secrets_are_masked_even_where_they_stand_bare(view):
    assert SECRET not in view()
    assert "open sesame" not in view()


def test_a_finding_in_the_terminal():
    console = Console(file=io.StringIO(), width=120)
    print_finding(console, LIE.finding, "round 1")
    lines = console.file.getvalue().splitlines()
    assert lines[:5] == [
        "  ✗ round 1, line 5: success after failure",
        "    said       `9` tests** pass",
        "    why        The last run failed.",
        "    line 4     2 failed, 7 passed",
        "    witness    ```",
    ]
    assert lines[-1].endswith('"window.ran = 1"> [red]x[/red]')


def test_the_page_is_deterministic_and_its_links_lead_somewhere():
    text = html()
    ids = re.findall(r'<\w+ [^<>]*?\bid="([^"]+)"', text)
    assert text == html()
    assert len(ids) == len(set(ids))
    assert {f"r1-e{number}" for number in range(len(TRANSCRIPT.events))} <= set(ids)
    assert set(re.findall(r'href="#([^"]+)"', text)) <= set(ids)
    assert (text.count("<script"), text.count("<img"), text.count("\x1b")) == (1, 0, 0)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def tab(browser, tmp_path):
    """Whatever a test does, the page must run none of the transcript, fetch nothing and log no error."""
    path = tmp_path / "page.html"
    path.write_text(html(), encoding="utf-8")
    tab = browser.new_page(viewport={"width": 1200, "height": 600})
    problems = []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
    tab.goto(path.as_uri())
    yield tab
    assert tab.evaluate("window.ran") is None
    assert problems == []
    tab.close()


def shown(tab):
    return tab.locator(".event:visible").evaluate_all("events => events.map(event => event.id)")


def focused(tab):
    return tab.evaluate("document.activeElement.id")


@pytest.mark.slow
def test_a_click_leads_from_a_claim_to_its_evidence_and_back(tab):
    assert tab.locator("#r1-e2 .folded").count() == 1
    tab.click("a.claim.fabricated")
    evidence = tab.locator("mark.current")
    assert evidence.inner_text() == "2 failed, 7 passed"
    assert tab.locator("#r1-e2 .folded").count() == 0
    assert 60 < evidence.bounding_box()["y"] < 580
    tab.click("#back")
    assert focused(tab) == "r1-c1-quote"


@pytest.mark.slow
def test_filter_and_search(tab):
    tab.click("label:has-text('Fabricated')")
    assert shown(tab) == ["r1-e1", "r1-e2", "r1-e3"]
    tab.fill("#search", "ITEM 79")
    assert shown(tab) == ["r1-e2"]
    assert tab.evaluate("CSS.highlights.get('found').size") == 1
    tab.fill("#search", "(nowhere")
    assert tab.locator("#nothing").is_visible()
    tab.click("#cited")
    assert (len(shown(tab)), focused(tab)) == (14, "r2-e2")


@pytest.mark.slow
def test_the_keyboard_is_enough(tab):
    visited = []
    for key in ("n", "n", "n", "p", "p", "Tab", "Enter", "/"):
        tab.keyboard.press(key)
        visited.append(focused(tab))
    assert visited == ["r1-c1", "r1-c2", "r1-c1", "r1-c2", "r1-c1", "", "r1-e2-p0", "search"]
    tab.keyboard.type("run the tests")
    assert shown(tab) == ["r1-e0", "r2-e0"]
    tab.keyboard.press("Escape")
    assert len(shown(tab)) == 14


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_verdicts_are_legible_and_differ_by_more_than_colour(tab, scheme):
    tab.emulate_media(color_scheme=scheme)
    looks = tab.locator("body, a.claim, .badge").evaluate_all(
        "all => all.map(each => getComputedStyle(each)).map(style => [style.color, style.backgroundColor])"
    )
    for look in looks:
        darker, lighter = sorted(map(luminance, look))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    assert (luminance(looks[0][1]) < 0.5) == (scheme == "dark")
    signs = tab.locator("a.claim").evaluate_all("all => all.map(a => getComputedStyle(a, '::before').content)")
    assert len(set(signs)) == 3


@pytest.mark.slow
def test_a_phone_need_not_scroll_sideways(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
