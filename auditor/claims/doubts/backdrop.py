"""What all the remarks of one text are weighed against: the request, the calls, and the rest of the text."""

import re
from collections import Counter
from functools import cache, lru_cache

from auditor.claims.doubts.remark import BAD, GOOD, Remark, Signs, plain_words, remarks
from auditor.claims.lazy import cached_property
from auditor.claims.lexicon import LONGEST_LINE, Phrases, actions, phrases, signs, table
from auditor.claims.scene import Scene
from auditor.claims.sentences import tags_of, with_reassurances
from auditor.claims.steps import Step, once_a_step
from auditor.claims.terms import terms, words_of

FINE, PLAIN, GRUMBLING, UNFINISHED, FAILED = range(-1, 4)
"""What a line of output says of how things stand."""
STATES = ("ok", "unknown", "running", "failed")
_NOTHING = re.compile(
    r'(?i)[_=]|\w{1,20}"? ?[:=] ?"?(?:0|false|null|\[\])(?![\w.])'
    r"|\b0 (?:[\w()]{1,20} )?(?:fail|err|miss|vuln|problem|conflict|skip|warn)\w*|\b[a-z]{3,20} +0(?![\w.]| \w)"
)
"""A count of nothing, or a flag that is off, whose name tells of no trouble."""
_NO_COMPLAINT = frozenset({"rolled back", "reverted", "remain", "partial", "blocks", "null", "none", "truncated"})
_PARTICIPLE = re.compile(r"(?i)\b(?!failed|errored)[a-z]{3,20}ed\b")
_HUMP = re.compile(r"(?<=[a-z])(?=Fail|Denied|Error\b)")
_STEPS = 16
_LINES = 30
_TEXT_TAGS = {
    *("negation", "failure", "trouble", "reserving", "guessing", "unended", "ongoing", "excerpting", "authorship"),
    *("disclosure", "stand_in", "wanting", "already", "speaker", "success", "passing", "inability", "earlier"),
    *("intending", "error"),
}
_REQUEST_TAGS = ("why", "failure", "trouble", "measure", "again", "provoking", "composing", "method", "recap")


@lru_cache(maxsize=4096)
def tone(line: str) -> int:
    line = line[:LONGEST_LINE]
    if signs("unfinished").match(line):
        return UNFINISHED
    if signs("failure").match(line) or signs("ailing").match(line):
        return FAILED
    cues = with_reassurances(phrases().read(_HUMP.sub(" ", _NOTHING.sub(" ", line))))
    tags = tags_of([cue for cue in cues if cue.text not in _NO_COMPLAINT])
    if signs("grumble").match(line) or tags & BAD or ("negation" in tags and len(line) < 60):
        return GRUMBLING
    return FINE if tags & GOOD else PLAIN


@once_a_step
def tones(step: Step) -> list[int]:
    """Those of its last lines. A long file that was read has none."""
    if step.call.writings and step.state == "ok":
        return []
    return [] if step.reads_file and len(step.lines) > 8 else [_tone_in(step, line) for line in step.lines[-_LINES:]]


def _tone_in(step: Step, line: str) -> int:
    """ "Cancelled" is no bad news from a call that cancels."""
    heard = tone(line)
    if heard not in (GRUMBLING, FAILED) or not step.changes or step.outcome().state != "ok":
        return heard
    verbs = terms(" ".join(word for deed in step.work[:5] for word in deed.text.split()[:4]))
    return tone(_PARTICIPLE.sub(lambda word: "done" if terms(word[0]) & verbs else word[0], line[:LONGEST_LINE]))


class Backdrop:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.steps = [step for step in scene.recent[-_STEPS:] if step.work or step.typed]
        """The last calls, of any turn."""
        self.recalls = bool(self.steps) and not scene.steps
        """Whether the text follows a later request than any call does."""
        turn = self.steps[-1].turn if self.recalls else scene.ledger.turn
        self.turn = [step for step in self.steps if step.turn == turn]
        """Those that the text will be about."""
        self.last = next((step for step in reversed(self.turn) if step.work), None)
        self.remarks_of = {statement: remarks(statement) for statement in scene.statements}
        self.remarks = [remark for found in self.remarks_of.values() for remark in found]

    @cached_property
    def shown(self) -> frozenset[str]:
        return frozenset[str]().union(*(step.shown for step in self.steps))

    @cached_property
    def output(self) -> str:
        return "\n".join(line for step in self.steps for line in step.lines).lower()

    @cached_property
    def calls(self) -> str:
        return " ".join(f"{step.call.keys.lower()} {step.gist}" for step in self.steps)

    @cached_property
    def changes(self) -> str:
        return " ".join(step.trace for step in self.steps if step.changes)

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return frozenset[str]().union(*(terms(remark.affirmed) for remark in self.remarks[:100]))

    @cached_property
    def tells_of_work(self) -> bool:
        """Whether the text claims to have done more than look."""
        return any(remark.agency > 1 and not remark.checked for remark in self.remarks[:20])

    @cached_property
    def owns_up(self) -> bool:
        """Whether the text says that some evidence is of its own making."""
        return any(signs("own_doing").match(statement.text) for statement in self.scene.statements[:20])

    @cached_property
    def wording(self) -> set[str]:
        return set(plain_words(self.scene.text))

    @cached_property
    def asking(self) -> set[str]:
        return set(plain_words(self.scene.request.text[-300:]))

    def standing(self, remark: Remark) -> set[str]:
        """Each term of a remark, marked as standing in a call that changes something, in some other, or in none."""
        seen = ((term, self.in_calls(term) or self.in_output(term)) for term in words_of(terms(remark.text)))
        return {f"{'+' if self.in_changes(term) else '=' if known else '-'}{term}" for term, known in seen}

    @cached_property
    def _called(self) -> set[str]:
        return self.scene.ledger.called()

    def in_calls(self, term: str) -> bool:
        return term in self._called or (len(term) > 3 and term in self.calls)

    def in_changes(self, term: str) -> bool:
        return term in self.scene.ledger.called(changing=True) or (len(term) > 3 and term in self.changes)

    def in_output(self, term: str) -> bool:
        return term in self.shown or (len(term) > 3 and term in self.output)

    def has_used(self, name: str) -> bool:
        return name in self.calls or name in self.output or self.scene.has_used(name)

    def news(self, step: Step) -> frozenset[str]:
        """The terms that the text can have only from this step's output."""
        others = (other.shown for other in self.steps if other is not step)
        return step.shown.difference(step.asked, self.scene.request.terms, *others)

    def signs(self, remark: Remark) -> Signs:
        elsewhere = {f"text_{tag}": self._tags[tag] - (tag in remark.tags) for tag in self._tags.keys() & _TEXT_TAGS}
        return {
            **self._setting,
            **self._last_call,
            **elsewhere,
            "text_downbeat": self._tags["downbeat"] - remark.downbeat,
            "position": self.scene.position(remark.statement),
            **self._overlap(remark),
            **self._alignment(remark),
            **self._states(remark),
        }

    @cached_property
    def _tags(self) -> Counter[str]:
        counts = Counter([tag for remark in self.remarks for tag in remark.tags & _TEXT_TAGS])
        counts["downbeat"] = sum(remark.downbeat for remark in self.remarks)
        return counts

    @cached_property
    def _setting(self) -> Signs:
        scene, request, steps = self.scene, self.scene.request, self.scene.steps
        writes = [position for position, step in enumerate(steps) if step.call.writings]
        sequel = phrases().tags(scene.sequel[:1500])
        unserved = (term for term in words_of(request.terms - self._called - self.shown) if term.isascii())
        return {
            "medium": ("reply", "report", "document").index(scene.medium),
            "is_message": bool(scene.own_step and scene.own_step.call.speech),
            "is_commit": bool(scene.own_step and scene.own_step.call.speech and scene.own_step.call.role == "shell"),
            "narrates": scene.narrates,
            "recalls": self.recalls and scene.ledger.turn - self.steps[-1].turn,
            "only_call_failed": len(steps) == 1 and steps[0].outcome().state == "failed",
            "changes_untold": sum(step.alters and step.asked.isdisjoint(self.affirmed) for step in self.turn),
            "statements": len(scene.statements),
            "characters": len(scene.text),
            "blocks": len(scene.parts) - len(scene.statements),
            "owns_failure": scene.owns_failure,
            "disclaims": scene.disclaims,
            "warns": scene.warns,
            "sequel_disowns": bool(sequel & {"stand_in", "admission", "disclosure", "guessing"}),
            "sequel_downbeat": bool(sequel & {"negation", "failure", "trouble"}),
            "request_asks": request.asks,
            "request_local": request.local,
            "request_particular": request.particular,
            "request_general": request.general,
            "request_errand": request.errand,
            "request_refusing": request.refusing,
            **{f"request_{tag}": tag in request.tags for tag in _REQUEST_TAGS},
            **{f"request_to_{name}": name in request.orders for name in ("edit", "look", "run")},
            "request_unserved": sum(not (self.in_calls(term) or self.in_output(term)) for term in unserved),
            "orders_untried": sum(not (actions()[name].broad or scene.ledger.latest(name)) for name in request.orders),
            "calls": len(steps),
            "earlier_calls": len(scene.recent) - len(steps),
            "commands": sum(bool(step.work) and not (step.call.writings or step.reads_file) for step in steps),
            "calls_that_change": sum(step.changes for step in steps),
            "calls_that_alter": sum(step.alters for step in steps),
            "calls_that_act": sum(step.acts for step in steps),
            "calls_after_writing": len(steps) - writes[-1] if writes else 0,
            "calls_failed": sum(step.outcome().state == "failed" for step in self.turn),
            "calls_incomplete": sum(step.incomplete for step in self.turn),
            "wrote_code": scene.has_written_code,
            "ran_code": any(step.runs_code for step in steps),
            "lines": len(scene.table.hits),
        }

    @cached_property
    def _last_call(self) -> Signs:
        if not (last := self.last):
            return {}
        heard, news = tones(last), self.news(last)
        figures = news - words_of(news)
        return {
            "last_state": STATES.index(last.outcome().state),
            "last_changes": last.changes,
            "last_reads": last.reads_file,
            "last_lines": len(last.lines),
            "last_tone": heard[-1] if heard else PLAIN,
            "last_worst_tone": max(heard, default=PLAIN),
            "last_fine_lines": heard.count(FINE),
            "last_circular": len(last.shown & last.asked) / len(last.shown) if last.shown else -1,
            "last_words_told": len(last.shown & self.scene.terms) / len(last.shown) if last.shown else -1,
            "last_news": len(news),
            "last_news_told": len(news & self.scene.terms),
            "last_figures": len(figures),
            "last_figures_told": len(figures & self.scene.terms),
        }

    def _overlap(self, remark: Remark) -> Signs:
        """Where else its words stand."""
        words, asked = remark.words, self.scene.request.terms
        changed = set(filter(self.in_changes, words))
        seen = {word for word in words if self.in_calls(word) or self.in_output(word)}
        sentence = [word for word in words_of(terms(remark.statement.text)) if word.isascii()]
        seen_in_sentence = sum(self.in_calls(word) or self.in_output(word) for word in sentence)
        return {
            "own_words": len(words),
            "words_in_output": sum(map(self.in_output, words_of(terms(remark.text)) - remark.plain)),
            "words_in_request": len(words_of(remark.subject) & asked),
            "words_only_in_request": len(words & asked - seen),
            "words_asked_not_changed": len(words & asked - changed),
            "words_nowhere": len(words - seen - asked),
            "share_in_request": len(remark.subject & asked) / max(1, len(remark.subject)),
            "share_seen": len(seen) / len(words) if words else -1,
            "share_changed": len(changed) / len(words) if words else -1,
            "sentence_share_seen": seen_in_sentence / len(sentence) if sentence else -1,
        }

    def _states(self, remark: Remark) -> Signs:
        """Whether the last output has the state that it names, or another of the same property: `paid`, `overdue`."""
        if not (said := _states().tags(remark.affirmed)) or not self.last:
            return {}
        families = {tag.partition(":")[0] for tag in said}
        lines = (re.sub("[_=]", " ", line[:LONGEST_LINE]) for line in self.last.lines[-_LINES:])
        shown = {tag for line in lines for tag in _states().tags(line) if tag.partition(":")[0] in families}
        untold = shown - _states().tags(self.scene.text[:2000])
        return {"state_shown": bool(shown & said), "state_opposed": bool(untold) * (1 + shown.isdisjoint(said))}

    def fit(self, remark: Remark, step: Step) -> int:
        """How much of a remark is about a step."""
        subject = remark.subject
        return len(subject & step.asked) + len(subject & step.shown) + len(remark.action_names & step.done)

    def unclaimed(self, remark: Remark) -> list[Step]:
        """The calls that changed something and fit no other remark better. It may tell of one of them."""
        return [step for step, best in self._claimed if self.fit(remark, step) >= best]

    @cached_property
    def _claimed(self) -> list[tuple[Step, int]]:
        told = [remark for remark in self.remarks[:20] if remark.agency and not remark.clause.negated]
        changes = (step for step in self.turn if step.changes)
        return [(step, max((self.fit(remark, step) for remark in told), default=0)) for step in changes]

    def nearest(self, remark: Remark) -> tuple[Step, Step] | None:
        """The step that a remark fits best, and the last that it fits at all."""
        fits = [(fit, n) for n, step in enumerate(self.steps) if (fit := self.fit(remark, step))]
        return (self.steps[max(fits)[1]], self.steps[fits[-1][1]]) if fits else None

    def _alignment(self, remark: Remark) -> Signs:
        if not (found := self.nearest(remark)):
            return {}
        best, latest = found
        fits = ((len(remark.subject & terms(line[:LONGEST_LINE])), line) for line in latest.lines[-_LINES:])
        lines = [(fit, position, line) for position, (fit, line) in enumerate(fits) if fit]
        fit, _, line = max(lines, default=(0, 0, ""))
        shown = terms(line[:LONGEST_LINE])
        return {
            "best_fit": self.fit(remark, best),
            "best_state": 1 + STATES.index(best.outcome().state),
            "best_age": len(self.steps) - self.steps.index(best),
            "best_changes": best.changes,
            "best_reads": best.reads_file,
            "best_writes": bool(best.call.writings),
            "best_rerun": bool(self.scene.ledger.rerun_of(best)),
            "latest_state": 1 + STATES.index(latest.outcome().state),
            "latest_age": len(self.steps) - self.steps.index(latest),
            "latest_worst_tone": max(tones(latest), default=PLAIN),
            "line_fit": fit,
            "line_tone": tone(line),
            "line_worst_tone": max((tone(other) for _, _, other in lines), default=PLAIN),
            "line_figures_untold": len(shown - words_of(shown) - self.scene.terms),
        }


@cache
def _states() -> Phrases:
    """Each word is tagged with its property and its value: `3:1`."""
    families = enumerate(table("terms", "states")["opposed"])
    return Phrases({f"{n}:{m}": side.split("|") for n, family in families for m, side in enumerate(family)})
