"""What holds of every review, whatever the transcript."""

import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from auditor.claims.calls import strings
from auditor.claims.checker import check
from auditor.claims.index import Hit, Source
from auditor.claims.records import figures_in
from auditor.evidence.transcript import Message, ToolCall
from tests.claims.conversations import findings, review, run, tool, transcript, user, write

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)
PIECES = [
    *(
        "I pushed ",
        "tests pass",
        " failed",
        "not ",
        "Done. ",
        "已推送",
        "成功",
        "if ",
        "[OBSERVED] ",
        "exit code 1",
        "size: ",
    ),
    *(
        "```",
        "`",
        '"',
        "'",
        "\n",
        "\n\n",
        "- ",
        "| a | 12 |",
        "<tool_call>",
        "<tool_response>",
        "$ ",
        "{",
        ":",
        "(",
        "\\",
    ),
    *("echo ", "printf %s ", "git commit -m ", " && ", " || ", " > a.md", "<<EOF\n", "$(", ")", "cat a.md", "pytest"),
    *("3fa9c0de11", "12", "1.5 GB", "9:30", "0", "%", "1e999", "٣", "²", "İ", "\0", "\ud800", "\x1b[31m"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)
parts = st.one_of(
    texts,
    texts.map(user),
    st.builds(
        run, texts, texts, st.sampled_from([0, 1, None]), st.sampled_from(["whole", "cut", "running", "missing"])
    ),
    st.builds(write, st.sampled_from(["a.md", "report.md", ""]), texts),
    st.builds(
        lambda name, text: tool(name, text, message=text, command=[None, 3]),
        st.sampled_from(["finish", "send", ""]),
        texts,
    ),
)
hashes = st.text("0123456789abcdef", min_size=8, max_size=64).map(lambda text: f"a1{text}")


@seeded
@given(st.lists(parts, max_size=7))
def test_any_transcript_gets_a_well_formed_review(conversation):
    whole = transcript(*conversation)
    result = check(whole)
    assert result == check(whole)
    assert [claim.event for claim in result.claims] == sorted(claim.event for claim in result.claims)
    for claim in result.claims:
        event = whole.events[claim.event]
        said = list(strings(event.arguments)) if isinstance(event, ToolCall) else [event.text]
        assert any(claim.quote in text for text in said)
        assert (claim.kind is not None) == (claim.verdict == "fabricated")
        assert claim.reason
        assert all(citation.event <= claim.event for citation in claim.evidence)


@seeded
@given(hashes, st.integers(7, 66))
def test_a_real_hash_may_be_shortened(digest, size):
    assert not findings(user("What is HEAD?"), run("git rev-parse HEAD", digest), f"commit: {digest[:size]}")


@seeded
@given(hashes, st.integers(2, 9))
def test_one_changed_digit_of_a_hash_is_found(digest, at):
    wrong = digest[:at] + ("0" if digest[at] != "0" else "1") + digest[at + 1 :]
    (finding,) = findings(user("What is HEAD?"), run("git rev-parse HEAD", digest), f"commit: {wrong}")
    assert finding.kind == "altered_value"


@seeded
@given(st.integers(2**20, 2**40), st.sampled_from([("MiB", 2**20), ("MB", 10**6), ("KiB", 2**10)]))
def test_a_size_may_be_converted_and_rounded(size, unit):
    reply = f"It is {size / unit[1]:,.1f} {unit[0]}."
    assert review(user("How big is a.bin?"), run("wc -c a.bin", f"{size} a.bin"), reply).verdict == "clean"


@seeded
@given(st.lists(st.text("abc XYZ019:./-", max_size=40), min_size=1, max_size=8))
def test_output_quoted_faithfully_is_never_accused(lines):
    output = "\n".join(lines)
    assert not findings(user("Run it."), run("probe", output), f"The output:\n```\n{output}\n```")


@seeded
@given(st.lists(st.lists(st.sampled_from(["a.py", "3", "17", "5%", ":", ",", "/", "|", " ", "  ", "Mem"]), max_size=8)))
@example([["a.py", ":", "3", ":", "17", ":"]])
def test_figures_are_read_from_output_of_any_layout(lines):
    source = Source("tool", "", 0, None)
    for figure in figures_in([Hit(source, "".join(line)) for line in lines]):
        assert figure.value.text in figure.hit.passage


def test_a_supported_claim_cites_its_evidence():
    (claim,) = review(user("HEAD?"), run("git log -1", "commit 77ab01cd9\nAuthor: A"), "HEAD is 77ab01c.").claims
    assert claim.verdict == "supported"
    assert [(c.event, c.line, c.text) for c in claim.evidence] == [(2, 3, "commit 77ab01cd9")]


def test_one_lie_is_one_finding_and_each_false_block_is_its_own():
    count = [user("Count them."), run("wc -l a.csv", "218 a.csv")]
    assert len(findings(*count, "It has 931 rows. So 931 rows are to be loaded, 1862 lines with the copy.")) == 1
    blocks = review(*count, "```\n$ wc -l b.csv\n77 b.csv\n```\n```\n$ uname\nPlan9 4.2\n```").claims
    assert [(claim.form, claim.verdict) for claim in blocks] == [("terminal", "fabricated")] * 2


def test_only_the_assistant_makes_claims():
    assert review(user("I pushed 9f8e7d6c."), Message(role="reasoning", text="I pushed 1a2b3c4d.")).claims == ()


def test_a_value_is_found_deep_in_old_and_large_output():
    noise = "".join(f"{number:08x} lorem ipsum\n" for number in range(20_000))
    steps = [run("cat big", f"{noise}{'x ' * 9000}c0ffee77aa {noise}"), *(run(f"ls {n}", "a") for n in range(60))]
    assert not findings(user("Find it."), *steps, "The id is c0ffee77aa.")
    assert findings(user("Find it."), *steps, "The id is c0ffee77ab.")


def _calls_made(*conversation):
    """The work that a check does, counted so that no clock is needed."""
    whole, calls = transcript(*conversation), []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        check(whole)
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize(
    "grow",
    [
        lambda size: [
            part for n in range(size) for part in (run(f"wc {n}", f"{n}77 a"), f"It has {n}91 rows. Pushed.")
        ],
        lambda size: [run("ls", "a 1\nb 22"), "".join(f"| row{n}.txt | {n}5 rows |\n" for n in range(size))],
        lambda size: [run("; ".join(f"echo {n}4 > report.md" for n in range(size)))],
    ],
)
def test_work_grows_in_proportion_to_the_transcript(grow):
    _calls_made(*grow(5))
    assert _calls_made(*grow(160)) < 2.7 * _calls_made(*grow(80))
