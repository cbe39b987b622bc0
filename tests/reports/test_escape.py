import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from auditor.reports.escape import fenced, inline, one_line, terminal

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
TRICKY = [
    *"`*_[]()<>|~&#!-+=\\\n\r\t a1.:",
    "```",
    "<b>",
    "&amp;",
    "\x1b[2J",
    "\x9b",
    "\u202e",
    "\ud800",
    "谢",
]
TEXTS = st.text() | st.lists(st.sampled_from(TRICKY)).map("".join)


def test_terminal_drops_codes_and_spells_out_the_rest():
    text = "\x1b[31mred\x1b[0m\x1b]0;title\x07\r\nsafe\rlie\x08\u202e\t谢"
    assert terminal(text) == "red\nsafe\nlie\\x08\\u202e\t谢"


def test_the_quick_test_agrees_with_the_full_one():
    for character in map(chr, [*range(0x2100), *range(0xD7F0, 0xE010)]):
        # The escape code at the end forces the full treatment.
        assert terminal(character) == terminal(character + "\x1b[0m")


def test_inline_makes_no_link():
    assert inline("https://a.example www.b.example") == r"https\://a.example www\.b.example"


def test_inline_leaves_names_readable():
    assert inline("exec_command at 10:00:01.5\nnext") == "exec_command at 10:00:01.5 next"


@SEEDED
@given(TEXTS)
def test_terminal_lets_no_control_through(text):
    for character in set(terminal(text)) - set("\n\t"):
        assert unicodedata.category(character) not in ("Cc", "Cs")
        assert unicodedata.bidirectional(character) not in ("RLO", "LRO", "RLE", "LRE", "RLI", "LRI")


@SEEDED
@given(TEXTS.filter(one_line))
def test_inline_stays_one_piece_of_text(text):
    for document, blocks in (
        (inline(text), 1),
        (f"# {inline(text)}", 1),
        (f"|a|\n|-|\n| {inline(text)} |", 2),
    ):
        tokens = MARKDOWN.parse(document)
        spans = [token for token in tokens if token.type == "inline"]
        assert len(spans) == blocks
        assert [(child.type, child.content) for child in spans[-1].children] == [("text", one_line(text))]


@SEEDED
@given(TEXTS)
def test_nothing_breaks_out_of_a_fence(text):
    fence, *rest = MARKDOWN.parse(f"{fenced(text)}\nafter")
    assert fence.content == terminal(text).removesuffix("\n") + "\n"
    assert [token.content for token in rest] == ["", "after", ""]
