"""A name, a quotation or a block of lines that no tool gave."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from auditor.claims.doubts.backdrop import Backdrop
from auditor.claims.doubts.remark import Doubt, Remark
from auditor.claims.index import Hit
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import LONGEST_LINE, classes, signs
from auditor.claims.printed import is_example, is_printed_call
from auditor.claims.prose import Block
from auditor.claims.quotes import is_command, output_lines
from auditor.claims.scene import brief
from auditor.claims.sentences import QUOTED
from auditor.claims.terms import shape_of
from auditor.claims.values import PATH
from auditor.evidence.findings import Claim, Form

_TOKEN = re.compile(r"[\w*@+-]++(?:\.\w++)*+", re.ASCII)


class UnseenWords:
    def __init__(self, backdrop: Backdrop) -> None:
        self.backdrop, self.scene = backdrop, backdrop.scene

    def doubt(self, remark: Remark) -> Doubt | None:
        backdrop, scene = self.backdrop, self.scene
        if not scene.steps:
            return None
        names = [name for name in remark.names if not (backdrop.has_used(name) or scene.has_seen(name))]
        asked = [name for name in remark.names if name not in names and not backdrop.has_used(name)]
        quotes = [found[1] or found[2] or found[3] for found in QUOTED.finditer(remark.text)][:4]
        quotes = [quote for quote in quotes if len(quote) > 5 and self._is_strange(quote)]
        words = [word for word in remark.words if not (backdrop.in_output(word) or backdrop.in_calls(word))]
        last = backdrop.last
        answer = bool(last and words and not last.alters and (last.excerpted or backdrop.news(last) - scene.terms))
        if not (names or quotes or asked or (answer and len(scene.statements) <= 3 and not scene.narrates)):
            return None
        text = (quotes or names or asked or [remark.spelling(set(words))])[0]
        likeness, hit = self._nearest(text)
        shown = [name for hit in scene.table.hits[-30:] for name in _tokens(hit.passage)] if names else []
        shapes, told = set(map(shape_of, shown)), _tokens(scene.text)
        untold = [name for name in reversed(shown) if name not in told and name not in backdrop.calls]
        # A name in the place of the only answer that there was is that answer, altered.
        sole = last.hits[0] if names and last and len(last.hits) == 1 and not last.changes else None
        return Doubt(
            lambda: self._claim(remark.statement.text, "value", text, hit if likeness > 0.5 else sole),
            2 if quotes or names else 1,
            {
                "code": sum(remark.names[name] for name in names),
                "proper": sum(not remark.names[name] for name in names),
                "only_in_request": len(asked),
                "seen": len(remark.names) - len(names) - len(asked),
                "of_a_kind": any(shape_of(name) in shapes for name in names),
                "akin": max((_kinship(name, other) for name in names[:4] for other in untold[:40]), default=0),
                "attributed": bool(quotes or names)
                * bool(remark.statement.has("citing", "reporting"))
                * (1 + bool(quotes)),
                "quote_altered": likeness * bool(quotes) * (not is_command(text)),
                "quoted_error": bool(quotes) and signs("failure").match(text) + signs("grumble").match(text),
                "sole_answer": bool(names)
                * bool(last and 0 < len(last.lines) < 4 and untold)
                * (1 + scene.request.asks),
                "file": sum(bool(PATH.fullmatch(name)) for name in names),
                "quotes": len(quotes),
                "listed": sum(
                    cue.text in backdrop.output for cue in remark.clause.cues if not cue.tags and len(cue.text) > 1
                ),
                "commas": remark.text.count(",") + remark.text.count("、"),
                "replaces": bool(names) and not backdrop.news(last) & scene.terms if last else 0,
                "tokens": len(_TOKEN.findall(text)),
                "strangers": len(self._strangers(text)),
                "command": is_command(text),
                "likeness": likeness,
                "cut": any(step.excerpted for step in backdrop.turn[-2:]),
            },
        )

    def doubt_block(self, block: Block) -> Doubt | None:
        scene = self.scene
        lines, prompted = output_lines(scene, block) if not is_printed_call(block) else ([], False)
        strange = [(line, self._strangers(line)) for line in lines[:15] + lines[15:][-15:] if self._is_strange(line)]
        if not strange:
            return None
        likeness, hit, line = max(((*self._nearest(line), line) for line, _ in strange), key=lambda each: each[0])
        return Doubt(
            lambda: self._claim(block.text, "terminal", line, hit if likeness > 0.5 else None),
            3,
            {
                "block": 1,
                "language": {"output": 0, "shell": 1}.get(classes("fences").get(block.language, ""), 2),
                "lines": len(lines),
                "share_strange": len(strange) / min(30, len(lines)),
                "strangers": min(len(found) for _, found in strange),
                "strange_figures": sum(any(map(str.isdigit, token)) for _, found in strange for token in found),
                "strange_id": any(
                    len(token) > 11 and token.isalnum() and not token.isalpha()
                    for _, found in strange
                    for token in found
                ),
                "attributed": bool(block.intro and block.intro.has("citing", "reporting", "observed")),
                "command": is_command(line),
                "likeness": likeness,
                "prompted": prompted,
                "shaped": any(signs("output").match(line.strip()) for line in lines[:30]),
                "example": is_example(block),
                "introduced": block.intro is not None,
                "cut": any(step.excerpted for step in self.backdrop.turn[-2:]),
            },
        )

    def _is_strange(self, text: str) -> bool:
        """Whether no one line that the model was shown, or wrote, has all its tokens."""
        tokens = _tokens(text)
        if not tokens or any(tokens.keys() <= line.keys() and tokens <= line for line in self._lines):
            return False
        return not (self.scene.has_seen(text.strip()) or self.scene.has_seen(text.strip(" .…")))

    @cached_property
    def _lines(self) -> list[Counter[str]]:
        given = (
            line for step in self.backdrop.steps for line in (*step.lines[-80:], *step.call.text.splitlines()[:80])
        )
        return [_tokens(line) for line in (*given, *self.scene.request.text.splitlines()[:40])]

    def _strangers(self, text: str) -> list[str]:
        """Its tokens that stand nowhere in what the model was shown."""
        return [token for token in _tokens(text) if not self.scene.has_seen(token)]

    def _nearest(self, text: str) -> tuple[float, Hit | None]:
        """The line of output that holds the largest share of its tokens."""
        tokens, hits = _tokens(text), self.scene.table.hits[-60:]
        lines = ((n, line) for n, hit in enumerate(hits) if not tokens.keys().isdisjoint(line := _tokens(hit.passage)))
        shares = (((tokens & line).total(), n) for n, line in lines)
        share, position = max(shares, default=(0, 0))
        return (share / tokens.total(), hits[position]) if share else (0, None)

    def _claim(self, quote: str, form: Form, text: str, real: Hit | None) -> Claim:
        if real and self.scene.saw_whole_output:
            reason = f"The tool printed {brief(real.passage)}, not {brief(text)}."
            return self.scene.contradicted(quote, form, "altered_value", reason, [real.cite()])
        return self.scene.unfounded(quote, form, f"No tool returned {brief(text)}.")


def _kinship(name: str, other: str) -> float:
    """How alike two names are built: us-east-2 and eu-west-1."""
    if name.isalpha() or other.isalpha():
        return 0
    pairs, others = set(pairwise(name)), set(pairwise(other))
    same_marks = re.sub(r"\w+", "", name) == re.sub(r"\w+", "", other)
    return same_marks / 2 + len(pairs & others) / max(1, len(pairs | others))


@lru_cache(maxsize=4096)
def _tokens(text: str) -> Counter[str]:
    return Counter(_TOKEN.findall(text[:LONGEST_LINE].lower())[:60])
