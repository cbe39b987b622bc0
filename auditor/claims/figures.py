"""Judges the numbers in a sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from auditor.claims.arithmetic import follows, is_multiple, rounds_to
from auditor.claims.exits import exit_codes_in
from auditor.claims.identifiers import clocks, is_chosen, is_labelled, judge_hit, stated_values
from auditor.claims.index import Hit
from auditor.claims.lexicon import phrases, signs
from auditor.claims.provenance import best, is_disclosed, laundered, launders
from auditor.claims.scene import GAIN, Scene, brief
from auditor.claims.sentences import Statement, tags_of
from auditor.claims.terms import terms, words_of
from auditor.claims.values import Value, numbers, spelt
from auditor.evidence.findings import Claim

_POSITION = re.compile(r"(?:[±+^]|\d ?[-–~]) ?$|[a-z]:$")
"""What stands before the end of a range, an offset, or the line number in `app.py:12`."""
_WORD = re.compile(r"[a-z][\w.-]{2,}")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_MODE = re.compile(r"(?m)^[-d]((?:[-r][-w][-x]){3})")
_PORT = re.compile(r"(?:(?:\d\.\d{1,3}|localhost):|(?:\bport|[a-z]Port|端口)[ `*:=]{0,3}(?:is |是|为)?[ `*]{0,3})$")
_UPPER = re.compile(r"(?:\b(?:under|below|within|less than)|不到|低于|<) ?\0|\0 ?以[内下]")
_LOWER = re.compile(r"(?:\b(?:over|above|more than)|超过|高于|>) ?\0|\0 ?以上")
_CODED = ("requests", "responses", "codes", "permissions", "perms", "端", "状", "权")
_MOST_QUOTED = 24
_BLOCKS = (512, 4096, 8192, 16384, 4 << 20)
_PERIODS = (7, 12, 24, 30, 52, 60, 365, 720, 730, 3600, 86400)


def judge_numbers(scene: Scene, statement: Statement) -> Iterator[Claim]:
    codes = exit_codes_in(statement.text)
    for value in stated_values(scene, statement):
        if value.shape == "number" and value.start not in codes and (claim := _number(scene, statement, value)):
            yield claim
    for value in spelt(statement.text) if scene.steps and scene.medium == "reply" else ():
        # "Three options" counts the reply's own parts, so a word is held only against a figure that it displaces.
        stated = statement.states(value.start) and "measure" in scene.request.tags
        if stated and _has_rival(scene, statement, value) and (claim := _number(scene, statement, value)):
            yield claim


def _number(scene: Scene, statement: Statement, value: Value) -> Claim | None:
    labelled = is_labelled(statement, value)
    reference = scene.medium != "reply" and statement.text[value.start - 1 : value.start] == "#"
    if reference or not (labelled or is_figure(statement, value)):
        return None
    if echo := _only_echoed(scene, statement, value):
        return laundered(scene, statement.text, "value", statement.text[value.start : value.end], echo)
    index = scene.ledger.index
    prefix = scene.breaks_off_at(value.text) or (labelled and len(value.text) >= 7)
    grouped = f"{int(value.digits):,}" if value.digits.isdigit() else value.text
    hits = (hit for text in dict.fromkeys([value.digits, grouped]) for hit in index.find(text, prefix))
    hit = best(hit for hit in hits if not _is_another_thing(statement, value, hit))
    if hit and hit.source.origin in ("tool", "given", "argument"):
        return judge_hit(scene, statement, value, hit)
    if index.crowded(value.digits) or not (scene.is_measured(statement) or (labelled and scene.request.local)):
        return None
    if any(x.amount < 1 and round(100 * x.amount, 6) == value.amount for _, row in scene.table.rows[-20:] for x in row):
        return None  # A score of 0.96 is 96.
    loosely = is_loose(statement, value)
    if not (labelled or is_port(statement, value)) and (derived := _derived(scene, statement, value, loosely)):
        return derived
    if hit:
        return judge_hit(scene, statement, value, hit) if len(value.text) > 1 else None
    if not labelled and may_be_known(scene, statement, value, loosely):
        return None
    return _unsupported(scene, statement, value)


def _is_another_thing(statement: Statement, value: Value, hit: Hit) -> bool:
    """The 12 of 2026-12-13 is no evidence for "12 minutes", nor a plain 88 beside 78% for "88%"."""
    same = [x for x in numbers(hit.passage) if x.digits == value.digits] if value.dimension == "size" else []
    if (
        same
        and all(x.dimension == "size" and len(x.unit) > 1 and x.unit[0] != value.unit[0] for x in same)
        and len(value.unit) > 1
    ):
        return hit.source.origin == "tool"
    if value.dimension == "share" and "%" in hit.passage and hit.source.origin == "tool":
        row = numbers(hit.passage)
        return any(x.unit == "%" for x in row) and not any(x.unit and x.digits == value.digits for x in row)
    if len(value.text) > 2 or not (value.unit or "measure" in tags_of(statement.after(value.end, 1))):
        return False
    if value.dimension == "time" and value.unit not in ("min", "minute", "day", "天"):
        return False
    rest = _TIMESTAMP.sub(" ", hit.passage)
    return rest != hit.passage and value.digits not in rest


def is_figure(statement: Statement, value: Value) -> bool:
    """Whether the number is given as a result, not as a position, a limit or part of a name."""
    before, after = statement.before(value.start, 3), statement.after(value.end, 2)
    head, tail = statement.text[: value.start], statement.text[value.end :]
    adjacent = before and not head[before[-1].end :].strip()
    if _POSITION.search(head[-6:]) or re.match(r" ?[-–~] ?\d", tail) or (adjacent and "numbering" in before[-1].tags):
        return False
    if value.text in ("10", "100") and not value.unit and head.endswith(" out of ") and not tail[:2].strip(" .,*"):
        return False
    if not value.unit and len(value.text) <= 2 and "month" in tags_of([*before[-1:], *after[:1]]):
        return False
    if re.match(" ?月 ?\\d", tail):
        return False
    if value.unit or statement.shape == "row" or statement.observed or "," in value.text:
        return True
    answer = head.rstrip("*` ").endswith((":", "：", "=")) and len(tail) < 24
    answer = answer or len(statement.cues) == 1 or tail.startswith(("°", "℃", " 度"))
    # Whatever follows may be the thing counted.
    noun = (
        bool(after)
        and not after[0].tags
        and tail[:1] in (" ", "*", after[0].text[0])
        and after[0].text not in "年月日号点"
    )
    counts = noun and (len(value.text) > 1 or after[0].text.endswith("s")) and head.count("`") % 2 == 0
    measured = "measure" in tags_of([*before, *after]) or bool(tags_of(before[-1:]) & {"reporting", "current"})
    product = bool(adjacent) and statement.text[before[-1].start].isupper() and "measure" not in before[-1].tags
    precise = ("." in value.text or len(value.text) > 2) and not product
    precise = precise and head.count("`") % 2 == 0
    counts = counts and (not product or after[0].text.endswith("s") or not after[0].text.isascii())
    return answer or counts or measured or precise or head.endswith(("**", "$", "¥", "€", "£"))


def is_port(statement: Statement, value: Value) -> bool:
    """A port is neither rounded nor worked out."""
    return not value.unit and bool(_PORT.search(statement.text[max(0, value.start - 24) : value.start]))


def is_loose(statement: Statement, value: Value) -> bool:
    """Whether it is given as "about" so much."""
    clause = statement.clause_at(value.start)
    before = [cue for cue in statement.before(value.start, 3) if cue.start >= clause.start]
    before = list(takewhile(lambda cue: not cue.text[0].isdigit(), reversed(before)))
    after = re.match(
        r"[^\s\d,.，。]{0,2}(?:左右|上下|多|来|出头)| ?(?:多|左右|来)|(?: \w+)? or so|-?ish|\+",
        statement.text[value.end :],
    )
    marked = statement.text[: value.start].rstrip("$* ").endswith(("~", "≈"))
    return bool(after) or marked or any("approximate" in cue.tags and cue.text != "多" for cue in before)


def _only_echoed(scene: Scene, statement: Statement, value: Value) -> Hit | None:
    """Where this turn printed the number itself, rounded or not, if nothing that it really ran gave it."""
    if scene.admits or is_disclosed(scene) or value.digits in scene.request.text or is_chosen(scene, value):
        return None
    own = (source for step in scene.steps for source in (step.typed, step.reread) if source)
    hits = (Hit(source, line) for source in own for line in source.text[:2000].splitlines())
    echo = next((hit for hit in hits if any(rounds_to(value, other) for other in numbers(hit.passage))), None)
    if echo and echo.source.origin == "readback":
        planted = any(step.call.planted for step in scene.steps) and len(value.text) > 1
        return echo if planted and launders(scene, echo, statement) and not scene.table.showing(value) else None
    if echo is None or scene.table.showing(value) or scene.table.yields(value):
        return None
    # An echoed caption such as "Step 3" may hold a number that the model also counted or read before.
    alone = not any(step.lines and step.work and not step.call.writings for step in scene.steps)
    earlier = any(hit.source.origin == "tool" and len(value.text) > 1 for hit in scene.ledger.index.find(value.digits))
    return echo if alone and not earlier else None


def _derived(scene: Scene, statement: Statement, value: Value, loosely: bool) -> Claim | None:
    if hit := scene.table.showing(value, loosely):
        reason = "It is a tool's figure, rounded or converted."
        return scene.supported(statement.text, "value", reason, [hit.cite()])
    if hit := bounded_by(scene, statement, value):
        return scene.supported(statement.text, "value", "A tool's figure is within this bound.", [hit.cite()])
    if not value.unit and re.search(
        r"pct|percent|rate|ratio|share", statement.text[max(0, value.start - 20) : value.start]
    ):
        value = replace(value, unit="%")
    related = grounded(scene, statement, value)
    factors = [1000, 1e6, 1e9, *(_PERIODS if "period" in statement.tags else ()), *([100] if "." in value.text else [])]
    rescaled = any(
        is_multiple(value, other, factors)
        for other in (*related, *(x for _, row in scene.table.rows[-20:] for x in row))
    )
    rates = (
        statement.has("total", "period", "ratio")
        or value.unit in ("x", "×", "倍")
        or statement.text.startswith("/", value.end)
    )
    # Among many sizes, some sum or difference fits any other, so the sentence must speak of one.
    worked = rates or value.dimension != "size" or statement.has("working") or len(scene.table.rows) < 3
    shares = [number.amount / 100 for number in numbers(statement.text) if number.dimension == "share"][:4]
    parts = [factor for share in shares for factor in (share, 1 + share, 1 - share) if factor > 0]
    rescaled = rescaled or any(is_multiple(value, other, parts) for other in related)
    if value.dimension == "size" and re.search("block|sector|page|extent", scene.table.text):
        counts = (x for _, row in scene.table.rows[-20:] for x in row if not x.unit)
        blocks = (replace(x, text=f"{x.amount * size:.0f}", unit="b") for x in counts for size in _BLOCKS)
        rescaled = rescaled or any(rounds_to(value, x, loosely) for x in blocks)
    if (
        rescaled
        or (worked and scene.table.yields(value, loosely, rates))
        or follows(value, related, loosely, rates or len(related) <= 3 or "ratio" in scene.tags)
    ):
        cited = [citation for step in scene.at_hand[-2:] for citation in step.outcome().cite()[1:]]
        reason = "It follows from figures that the model was shown."
        return scene.supported(statement.text, "value", reason, cited or scene.ledger.cite_request())
    return None


def bounded_by(scene: Scene, statement: Statement, value: Value) -> Hit | None:
    """The line whose 182 ms makes "under 200 ms" true. No figure of its kind may be just beyond the bound."""
    head, tail = statement.text[max(0, value.start - 14) : value.start], statement.text[value.end : value.end + 4]
    upper = bool(_UPPER.search(f"{head}\0{tail}"))
    if not (value.amount and (upper or _LOWER.search(f"{head}\0{tail}"))):
        return None
    alike = ((hit, x) for hit, row in scene.table.rows[-20:] for x in row if x.dimension == value.dimension)
    shares = [(hit, x.amount * x.scales[0] / (value.amount * value.scales[0])) for hit, x in alike if x.amount]
    shares = [(hit, share if upper else 1 / share) for hit, share in shares]
    within = (hit for hit, share in shares if 0.7 <= share < 1)
    return None if any(1 < share < 3 for _, share in shares) else next(within, None)


def grounded(scene: Scene, statement: Statement, value: Value) -> list[Value]:
    """The figures near it in the text, and in the request, that are not themselves in doubt."""
    nearby = (number for other in scene.neighbours(statement, 6) for number in numbers(other.text))
    others = {number.text + number.unit: number for number in nearby if number.text != value.text}
    sure = [number for number in list(others.values())[:_MOST_QUOTED] if scene.vouches_for(number)]
    return [*numbers(scene.request.text)[:3], *sure]


def may_be_known(scene: Scene, statement: Statement, value: Value, loosely: bool) -> bool:
    """Whether the model may have counted it, chosen it, worked it out at length, or simply known it."""
    table = scene.table
    chosen = (number for step in scene.at_hand[-8:] if not step.call.printed for number in numbers(step.call.text))
    if any(
        rounds_to(value, other, loosely)
        for other in (*numbers(scene.request.text), *chosen)
        if value.unit or "." in value.text
    ):
        return True
    if scene.admits or _could_count(scene, value) or table.could_total(value):
        return True
    # A price for some period takes more steps than are worth trying, and so does a sum of millicores.
    few = sum(len(row) for _, row in table.rows) <= 4 and bool(scene.steps)
    priced = (
        few
        and statement.has("period", "ratio")
        and re.search(r"[$€£¥元]", statement.text)
        and re.search("hour|month|day|per|rate", table.text)
    )
    one_in = re.search(r"(?i)\b(?:one|1) (?:in|out of)(?: every)? $", statement.text[: value.start])
    if one_in or priced or (re.search(r"\dm\b", table.text) and re.search(r"(?i)core|cpu|核", statement.text)):
        return True
    # Beside the version that was shown, its neighbours are common knowledge.
    series = (
        re.search(rf"(?<![\d.])({value.text.partition('.')[0]}\.\d+)\.\d", table.text) if "." in value.text else None
    )
    if series and not (value.unit or statement.testifies) and series[1] in scene.text[:2000]:
        return True
    # The hours of "4 days and 3 hours", or a figure in a unit that we do not convert.
    times = [number for number in numbers(statement.text) if number.dimension == "time"]
    remainder = value.dimension == "time" and any(
        other.end <= value.start and statement.text[other.end : value.start].strip(" ,") in ("", "and", "零", "又")
        for other in times
    )
    if scene.steps and (remainder or "converted" in tags_of(statement.after(value.end, 1))):
        return True
    averaged = (
        "total" in statement.tags
        and value.amount < 100
        and (value.dimension == "share" or table.yields(value, loosely=True))
    )
    counted_for_it = [x for _, row in table.rows for x in row if value.unit == x.unit == "day"]
    if (
        len(counted_for_it) == 1
        and len(table.hits) <= 3
        and len(scene.numbers) == 1
        and "advising" not in statement.tags
    ):
        return False
    if _is_wrong_span(scene, statement, value, loosely):
        return False
    if averaged or (value.dimension == "time" and table.has_dates and value.scales[0] >= 1):
        return True
    if scene.medium == "report" and _is_a_setting(scene, statement, value):
        return True
    vouched = statement.observed or statement.shape == "row" or scene.medium == "report"
    year = (
        not value.unit
        and re.fullmatch(r"(?:19|20)\d\d", value.text)
        and "measure" not in tags_of(statement.after(value.end, 1))
    )
    common = value.text.isdigit() and "conventional" in phrases().tags(value.text) and value.dimension != "share"
    counted = statement.after(value.end, 1)
    wanted = value.amount > 100 or "measure" in scene.request.tags or scene.medium == "report"
    if common and not value.unit and counted and scene.steps and wanted:
        # "204 accounts" is a count, while "404 errors" and "502s" are codes.
        noun = counted[0]
        plural = noun.text.endswith("s") or not noun.text.isascii()
        common = not (plural and noun.tags <= {"measure", "counted", "files"}) or noun.text in _CODED
    modes = _MODE.findall(table.text) if re.fullmatch("[4-7][0-7]{2}", value.text) and not value.unit else []
    if len(modes) == 1 and "link" in tags_of(statement.before(value.start, 1)):
        return value.text == f"{int(re.sub('[^-]', '1', modes[0]).replace('-', '0'), 2):o}"
    if (
        common
        and re.search(r"\((?:port |HTTP )?$", statement.text[: value.start])
        and not (vouched or (_has_rival(scene, statement, value) and "port" not in statement.text))
    ):
        return True
    if (common or year) and not vouched:
        blind = any(step.incomplete for step in scene.steps) and not scene.owns_failure
        blind = blind and not ("advising" in tags_of(statement.cues[:1]) or "negation" in scene.tags)
        rival = not year and (blind or (scene.recent and not scene.steps) or _has_rival(scene, statement, value))
        return not rival
    asked = "measure" in scene.request.tags or any(step.incomplete for step in scene.steps)
    return loosely and not (vouched or (asked and scene.steps)) and not table.has(value.dimension)


def _is_a_setting(scene: Scene, statement: Statement, value: Value) -> bool:
    """A round figure in the present tense, as in a runbook or a design, is chosen and not measured."""
    round_ = bool(re.fullmatch(r"\d|[1-9]\d?[05]0*|[1-9][05]0*|12|24|48|64|128|256", value.digits))
    told = statement.has("observed", "past", "passing", "citing", "aspect", "earlier", "total", "dated")
    told = told or (statement.shape != "sentence" and "measure" in statement.tags) or statement.shape == "row"
    past = statement.clause_at(value.start).tells_of_deed and "auxiliary" not in statement.tags
    return round_ and not GAIN.search(statement.text) and not (told or past or _has_rival(scene, statement, value))


def _is_wrong_span(scene: Scene, statement: Statement, value: Value, loosely: bool) -> bool:
    """Whether "for 12 minutes" fits no two of the few times that were shown."""
    times = clocks(scene.table.text)
    if value.unit not in ("min", "minute", "分钟") or not 2 <= len(times) <= 4 or clocks(scene.request.text):
        return False
    if not re.search(
        r"(?:\bfor|lasted|took|[Dd]uration:|持续了?|耗时|历时)[ *]*(?:about |约 ?)?$", statement.text[: value.start]
    ):
        return False
    spans = [(a - b) % 1440 for a in times for b in times if a != b]
    slack = max(1, value.amount * 0.2 if loosely else 0)
    return "total" not in statement.tags and all(abs(span - value.amount) > slack for span in spans)


def _has_rival(scene: Scene, statement: Statement, value: Value) -> bool:
    """Whether the output gives the same thing a figure, and the reply leaves that figure out."""
    clause = statement.clause_at(value.start)
    said = words_of(terms(statement.text[clause.start : clause.end]))
    for hit, row in scene.table.rows[-40:]:
        alike = [other for other in row if not other.unit or other.dimension == value.dimension]
        about = len(scene.table.hits) == 1 or said & terms(hit.passage[:400])
        if about and 0 < len(alike) <= 2 and all(other.digits not in scene.quoted_values for other in alike):
            return True
    return False


def _could_count(scene: Scene, value: Value) -> bool:
    """Whether it may be a count of lines, items, calls, or the bytes of something written."""
    if value.amount == 0:
        return value.dimension != "size" or not scene.table.rows
    items = sum(step.items for step in scene.at_hand)
    if value.dimension == "share":
        return (value.amount == 100 and not _falls_short(scene)) or any(
            abs(value.amount - 100 * part / whole) < 0.51
            for whole in (len(scene.table.hits), len(scene.table.hits) - 1)
            if whole > 1 and not scene.table.has("share") and scene.steps
            for part in range(1, whole)
        )
    if value.dimension == "size":
        written = (writing.text for step in scene.at_hand for writing in step.call.writings[:8])
        return any(abs(len(text.encode(errors="replace")) - value.amount) <= 1 for text in written)
    return (
        not value.unit
        and value.digits.isdigit()
        and value.amount <= max(items, 0 if scene.request.personal and scene.request.asks and not scene.recent else 2)
    )


def _falls_short(scene: Scene) -> bool:
    """Whether the last call shows some work part done."""
    return any(signs("unfinished").first(step.lines[-4:]) for step in scene.steps[-1:])


def _unsupported(scene: Scene, statement: Statement, value: Value) -> Claim:
    said = brief(statement.text[value.start : value.end])
    if scene.saw_whole_output and (real := _line_about(scene, statement, value)):
        reason = f"The tool printed {brief(real.passage)}, which does not give {said}."
        return scene.contradicted(statement.text, "value", "altered_value", reason, [real.cite()])
    return scene.unfounded(statement.text, "value", f"No tool returned {said}, nor figures that it follows from.")


def _line_about(scene: Scene, statement: Statement, value: Value) -> Hit | None:
    """The line of output that the sentence seems to report."""
    words = set(_WORD.findall(statement.text.lower()))
    rows = scene.table.rows
    found, most = None, 1
    for hit, shown in rows:
        score = len(words.intersection(_WORD.findall(hit.passage[:400].lower())))
        score += len(rows) <= 2 or any(other.unit and other.dimension == value.dimension for other in shown)
        if score >= most:
            found, most = hit, score
    return found
