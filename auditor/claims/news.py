"""What a text says of how things stand, read without regard to which action it names."""

from collections.abc import Iterator

from auditor.claims.scene import Scene
from auditor.claims.sentences import Clause, Statement, is_deed, tags_of
from auditor.claims.terms import is_mental, is_past, terms

GOOD_NEWS = frozenset({"success", "passing", "fine", "holds:health"})


def stated(scene: Scene) -> Iterator[tuple[Statement, Clause, frozenset[str]]]:
    """The clauses that say how things stand now, each with its terms."""
    for statement in scene.statements:
        if statement.has("earlier") or scene.request.says(statement.text):
            continue
        for clause in statement.clauses:
            if clause.cues and not (clause.hedged or clause.negated):
                yield statement, clause, terms(statement.text[clause.start : clause.asserted_until])


def news_of(clause: Clause) -> frozenset[str]:
    """The tags of what it asserts. An opening "OK" asserts nothing."""
    cues = [cue for cue in clause.cues if cue.start < clause.asserted_until]
    return tags_of([cue for cue in cues if not (cue.text in ("ok", "okay", "fine") and cue is cues[0])])


def tells_of_work(clause: Clause) -> bool:
    """Whether it has a verb, listed or not, by which something was brought about."""
    if clause.tags & {"did:run", "did:look", "names:look", "trying", "observed", "citing"}:
        return False
    cues = [cue for cue in clause.cues if cue.start < clause.asserted_until]
    return any(is_deed(cue) or "aspect" in cue.tags or (is_past(cue.text) and not is_mental(cue.text)) for cue in cues)
