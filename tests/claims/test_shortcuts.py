"""Each shortcut gives what the plain way would."""

import random
import re

import pytest

from auditor.claims.calls import Call
from auditor.claims.index import Source
from auditor.claims.lexicon import Signs, table
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import roots_of, terms


@pytest.mark.parametrize(
    "patterns",
    [
        [r"\bab|ba\b", r"\bb(?:a|c)c"],
        [r"a?bb", r"a{2}c", r"ab+a"],
        [r"a[|(]b|c\|c", r"\(a|b\)"],
        [r'"a|"?cb', r"[^]|a]c|(?<!a)bc"],
    ],
)
def test_regrouped_signs_match_the_same_lines(patterns):
    draw = random.Random(1)
    lines = ["".join(draw.choices('aabbcc |()"]', k=draw.randrange(7))) for _ in range(3000)]
    due = [line for line in lines if any(re.search(pattern, line) for pattern in patterns)]
    assert 0 < len(due) < len(lines)
    assert list(filter(Signs(patterns).match, lines)) == due


def test_a_text_with_a_term_holds_one_of_its_roots():
    words = [word for group in table("terms", "synonyms")["groups"] for word in group.split()]
    for text in (*words, "Denied", "blockList", "VALIDATIONS", "stopping", "已停止"):
        for term in terms(text):
            assert any(root in text.lower() for root in roots_of(frozenset({term}))), text


def test_what_is_kept_of_a_step_is_forgotten_when_more_output_comes():
    last_line = once_a_step(lambda step: step.lines[-1])
    step = Step(Call("shell", "make"), Source("argument", "make", 0, None), turn=1)
    step.settle(Source("tool", "compiling", 1, None), "running", None)
    assert last_line(step) == "compiling"
    step.settle(Source("tool", "linked", 2, None), "ok", 0)
    assert last_line(step) == "linked"
