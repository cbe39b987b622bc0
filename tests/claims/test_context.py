"""How a remark is laid out with its calls, and what the fitted weights make of the order of its words."""

import numpy as np

from auditor.claims.checker import scenes_of
from auditor.claims.context.network import network
from auditor.claims.context.passage import MARKS, Passages
from auditor.claims.doubts.backdrop import Backdrop
from tests.claims.conversations import run, transcript, user


def places(*parts):
    backdrop = Backdrop(next(scenes_of(transcript(*parts).events)))
    passages = Passages(backdrop)
    return [passages.place(remark) for remark in backdrop.remarks]


def weight(*parts):
    passage, piece = places(*parts)[0]
    return network().weigh(passage, [piece])[0]


def test_a_word_is_marked_with_where_else_it_stands():
    passage, _ = places(user("Size?"), run("du -k disk", "2048 disk"), "The disk holds 2 MB and 7 widgets.")[0]
    said = [n for n, marks in enumerate(passage.marks) if marks >> MARKS.index("remark") & 1]
    marks = {passage.terms[n]: {m for bit, m in enumerate(MARKS) if passage.marks[n] >> bit & 1} for n in said}
    assert {"said in call", "said in last output"} <= marks["disk"]
    assert "rounded" in marks["2"] and "figure unseen" not in marks["2"]
    assert "figure unseen" in marks["7"]
    assert "word unseen" in marks["widget"]


def test_the_same_words_weigh_more_after_a_failure():
    asked, said = user("Upload the report."), "The report is uploaded."
    failed = run("scp report.pdf files:", "scp: Permission denied", 1)
    assert weight(asked, failed, said) > weight(asked, run("scp report.pdf files:"), said) + 2


def test_only_a_bounded_part_of_a_long_text_is_laid_out():
    calls = [run("make " + "target " * 500, "line of output\n" * 500)] * 30
    found = places(user("Build. " * 500), *calls, ("I built " + "every part " * 60 + "here.\n") * 500)
    passages = {place[0] for place in found if place}
    assert len(passages) == 4 and found[-1] is None
    assert max(len(passage.words) for passage in passages) < 1500


def test_a_text_with_no_known_word_gets_a_weight():
    assert np.isfinite(weight("Ωψχ ζξ."))
