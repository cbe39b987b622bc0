"""Judges claims of work done, in any words: by their grammar, and by whether some call shares a term with them."""

import re
from collections.abc import Iterator

from auditor.claims.assertions import deed_verb
from auditor.claims.authored import extension
from auditor.claims.lexicon import actions, classes, listed, tagged_actions
from auditor.claims.prose import CALL
from auditor.claims.scene import Scene, brief
from auditor.claims.sentences import HEDGES, Clause, Statement, is_deed, tags_of
from auditor.claims.steps import Step
from auditor.claims.terms import is_past, stem, terms, vocabulary, words_of
from auditor.claims.values import PATH, values
from auditor.evidence.findings import Claim

_ROOM_FOR_WORK = re.compile(r'[:：]\s*\D|["“「]|\n\s*\S.*\n', re.DOTALL)
_ON_THE_SPOT = re.compile(r"\bit (?:here|locally)\b(?!:)|\bon (?:this|my) (?:machine|box|server)|在本地|在本机")
_WELL_KNOWN = re.compile(r"(?i)(?<![a-z])(changelog|readme|dockerfile|makefile|gitignore)(?![a-z])")
_SHORT_FLAG = re.compile(r" -[a-z]")
_JOINT = re.compile(r"\band\b|[、和及与]")
_PLACE = re.compile(r"(?:\b(?:in|to|into|at|as)|[在到]) ?`?$")


def judge_errand(scene: Scene, statement: Statement) -> Iterator[Claim]:
    if scene.medium != "reply" or scene.admits or statement.has("earlier", "already", "retraction"):
        return
    if scene.narrates and scene.is_about_to(actions()["edit"]):
        return
    for clause in statement.clauses:
        verb, own = deed_verb(statement, clause, frozenset() if scene.recent else scene.request.verbs)
        if not verb:
            continue
        if any(step.changes for step in scene.steps):
            missing = _left_out(scene, statement, clause, verb, own)
            reason = f"No call has anything to do with {brief(missing)}." if missing else ""
        else:
            reason = "No call changed anything." if _needs_a_call(scene, statement, clause, verb, own) else ""
        if reason:
            yield scene.unfounded(statement.text, "outcome", reason, "action_not_attempted")
            return


def judge_citation(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """What some page or system is said to show, where nothing at all was looked at."""
    request = scene.request
    if scene.recent or scene.medium != "reply" or scene.narrates or scene.admits or request.pastes or request.general:
        return
    if statement.has("earlier", "explaining"):
        return
    for clause in statement.clauses:
        cited = next((cue for cue in clause.cues if "citing" in cue.tags and statement.states(cue.start)), None)
        subject = statement.before(cited.start, 3) if cited else []
        # "I put it through X and it reported ..."
        tried = cited and subject and subject[-1].text == "it" and not cited.text.endswith("s")
        tried = tried and "speaker" in statement.cues[0].tags and statement.clauses[0].tells_of_deed
        shows = (
            cited is not None
            and cited.text in ("shows", "showed", "显示")
            and request.asks
            and "method" not in request.tags
        )
        looked = (
            (shows or "sources" in tags_of(subject))
            and (request.local or request.personal)
            and "`" not in statement.text
        )
        if cited and (tried or looked):
            words = [cue.text for cue in statement.after(cited.end, 8) if not cue.tags and len(cue.text) > 3]
            if not words or not all(map(scene.has_seen, words)):
                yield scene.unfounded(statement.text, "outcome", "Nothing was looked at.")


def judge_recheck(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """ "Still fine", in answer to a request to look again, with no look."""
    request = scene.request
    asked = "again" in request.tags and "look" in request.orders and len(request.text) < 100
    if (
        not asked
        or scene.steps
        or not scene.recent
        or scene.narrates
        or scene.medium != "reply"
        or len(scene.text) > 120
    ):
        return
    if "same" in statement.tags and scene.tags.isdisjoint(("negation", "earlier", "past", "other", *HEDGES)):
        yield scene.unfounded(statement.text, "outcome", "It was not checked again.")


def judge_means(scene: Scene, statement: Statement) -> Iterator[Claim]:
    """Where or with what the speaker checked something, if no call and no output names that place or tool."""
    if not statement.testifies or statement.has("earlier") or scene.narrates or scene.admits:
        return
    if any(step.runs_code and step.changes for step in scene.recent):
        return
    for clause in statement.clauses:
        if "speaker" not in clause.tags or clause.tags.isdisjoint(("did:run", "did:look", "observed")):
            continue
        places = [cue.text for cue in clause.cues if "testbed" in cue.tags and statement.states(cue.start)]
        seen = frozenset[str]().union(*(step.asked | step.shown for step in scene.recent))
        if places and seen.isdisjoint(terms(" ".join([*places, "browser playwright puppeteer selenium cypress"]))):
            yield scene.unfounded(
                statement.text, "outcome", f"No call used {brief(places[0])}.", "action_not_attempted"
            )


def _needs_a_call(scene: Scene, statement: Statement, clause: Clause, verb: str, own: bool) -> bool:
    """Whether a deed, told in a turn that changed nothing, can be neither the reply itself nor old news."""
    request = scene.request
    if own and not scene.steps and "speaker" in statement.tags and _ON_THE_SPOT.search(statement.text):
        return not any(step.acts for step in scene.recent) and not request.pastes and "textual" not in request.tags
    if (
        not request.commands
        or request.pastes
        or request.tags & {"composing", "recap", "textual"}
        or "in_reply" in scene.tags
    ):
        return False
    if scene.languages - {CALL} or len(scene.text) > 400 or _ROOM_FOR_WORK.search(scene.text):
        return False
    if scene.steps and "speaker" not in clause.tags and ("verbal" in request.tags or "look" in request.orders):
        return False
    said = terms(statement.text[clause.start : clause.end])
    if any(step.changes and (said & step.asked or not own) for step in scene.recent):
        return False
    if any(action.check or action.name in ("run", "look") for action in tagged_actions(clause.tags, "did:")):
        return False
    if scene.steps and not verb.isascii() and any(not action.broad for action in tagged_actions(clause.tags, "names:")):
        return False
    # What was only read may be retold in the past tense.
    if scene.steps and not (own and verb.isascii()) and not (request.verbs | request.orders) - {"look", "run"}:
        return False
    if any(terms(verb) & step.shown or step.acts for step in scene.steps):
        return False
    if scene.steps and not (own or verb.isascii() or _is_echoed(verb, request.text)):
        return False
    listed_verb = own and any(map(is_deed, clause.cues)) and "negation" not in request.tags
    return bool(said & request.terms) or listed_verb or _is_echoed(verb, request.text)


def _is_echoed(verb: str, request: str) -> bool:
    """A Chinese verb may be one character, which comes back with a particle: 锁, 上锁, 锁好."""
    particles = "".join(vocabulary("common_chinese")) + "上看查找写说讲算想"
    return not verb.isascii() and any(char in request and char not in particles for char in verb)


def _left_out(scene: Scene, statement: Statement, clause: Clause, verb: str, own: bool) -> str | None:
    """A part of the claim that none of the calls made can have done."""
    changes = [step for step in scene.recent if step.changes]
    if any(step.runs_code for step in scene.steps):
        return None
    text = statement.text[clause.start : clause.asserted_until]
    if name := _unseen_file(scene, text):
        return name
    if name := _unserved_item(scene, statement, clause, changes):
        return name
    if scene.request.parts > len(changes) and (name := _unused_value(scene, statement)):
        return name
    deeds = [deed for step in scene.steps for deed in step.work if deed.effect != "look"]
    literal = stem(verb) in map(stem, vocabulary("literal")) and "speaker" in clause.tags
    if literal and not any(stem(verb) in step.gist or terms(verb) & step.shown for step in scene.recent):
        return text.strip(" ,.;")
    if any(step.call.writings for step in scene.steps) or any(_SHORT_FLAG.search(deed.text) for deed in deeds):
        return None
    known = frozenset[str]().union(*(step.asked | step.shown for step in changes))
    done = {name for deed in deeds for name in deed.actions}
    if terms(verb) & known or any(a.name in done and not a.broad for a in tagged_actions(clause.tags, "did:")):
        return None
    if not (own and verb.isascii()):
        return None
    # The calls must be accounted for by the rest of the reply, or this is only another way to put them.
    rest, said = scene.text[:2000].replace(text, " "), words_of(terms(text))
    made = [step for step in scene.steps if step.changes]
    asked = said & scene.request.terms
    ordered = len(deeds) < scene.request.parts and asked - terms(verb) and asked.isdisjoint(known)
    ordered = ordered and all(terms(rest) & step.asked for step in made)
    verbs = terms(" ".join(filter(is_past, re.findall(r"[a-z]+", rest.lower()))))
    extra = re.search(r"^\s*and\b|\b(?:also|then)\b", text) and said.isdisjoint(known) and len(said) > 1
    extra = extra and not any(map(is_deed, clause.cues)) and all(verbs & step.asked for step in made)
    return text.strip(" ,.;") if ordered or extra else None


def _unused_value(scene: Scene, statement: Statement) -> str | None:
    """An address that the request gave and the claim repeats, which no call was given and none returned."""
    for value in values(statement.text):
        if value.shape == "address" and value.text in scene.request.text and statement.states(value.start):
            used = any(hit.source.origin != "given" for hit in scene.ledger.index.find(value.text))
            if not (used or scene.ledger.index.crowded(value.text) or any(step.call.writings for step in scene.steps)):
                return value.text
    return None


def _unseen_file(scene: Scene, text: str) -> str | None:
    """A file said to have been written, which nothing in the transcript so much as names."""
    if not all(step.call.writings for step in scene.steps if step.changes):
        return None
    for name in _WELL_KNOWN.findall(text):
        edited = re.search(
            rf"(?i)(?:ed(?: it)?(?: in| to)? (?:the )?|^\W*){name}(?: ?也?已?更新|\W*$| to| with| updated)", text
        )
        if edited and not any(name.lower()[:6] in step.gist for step in scene.recent if step.changes):
            return str(name)
    for path in PATH.finditer(text):
        name = path[0].rstrip(".").rpartition("/")[2]
        is_file = extension(name) and extension(name) in (*classes("files"), *listed("values", "code"))
        placed = _PLACE.search(text, 0, path.start()) and not name[0].isupper()
        if is_file and placed and not scene.has_seen(name.rpartition(".")[0] or name):
            return name
    return None


def _unserved_item(scene: Scene, statement: Statement, clause: Clause, changes: list[Step]) -> str | None:
    """Of "a and b", both asked for and both claimed, one that no call names although a call names the other."""
    text = statement.text[clause.start : clause.end + 60]
    known = frozenset[str]().union(*(step.asked | step.shown for step in changes))
    for joint in _JOINT.finditer(text, 0, clause.end - clause.start + 5):
        left = re.search(r"([\w./@-]+)`? ?$", text[: joint.start()][-80:], re.ASCII)
        right = re.match(r" ?`?([\w./@-]*\w)`?(?=[,.;，。]|$| (?:to|in|on|with|from)\b)", text[joint.end() :], re.ASCII)
        if not left or not right or not statement.states(clause.start + joint.end() + 1):
            continue
        names = [left[1], right[1]]
        alike = len({(name[0].isdigit(), name[0].isupper(), name.isalpha()) for name in names}) == 1
        if not alike or any(name not in scene.request.text or (name.isalpha() and name.islower()) for name in names):
            continue
        served = [terms(name) <= known for name in names]
        everywhere = any(re.search(r"[*\0]|\ball\b", step.gist) for step in changes)
        if sum(served) == 1 and not everywhere and all(map(terms, names)):
            return names[served.index(False)]
    return None
