"""Judges an exit code that a text gives, against those of the commands that it may be about."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from auditor.claims.index import Hit
from auditor.claims.provenance import is_disclosed, laundered
from auditor.claims.scene import Scene
from auditor.claims.sentences import CODE, Statement
from auditor.claims.steps import EXIT_CODE, Step
from auditor.evidence.findings import Claim, Form


@lru_cache(maxsize=8)
def exit_codes_in(text: str) -> Mapping[int, int]:
    """By where they start."""
    return {match.start(1): int(match[1]) for match in EXIT_CODE.finditer(text)}


def judge_exit_code(scene: Scene, quote: str, form: Form, code: int, statement: Statement | None) -> Iterator[Claim]:
    if scene.medium == "document" or scene.admits or (statement and _explains(scene, statement)):
        return
    if any(int(match[1]) == code for match in EXIT_CODE.finditer(scene.request.text)):
        return
    commands = [step for step in scene.recent if step.call.role not in ("read", "write", "edit")]
    if not commands:
        # An agent that has read or written code may be saying how that code exits.
        if form == "terminal" or (
            statement and scene.is_measured(statement) and (statement.observed or not scene.recent)
        ):
            yield scene.unfounded(quote, form, f"No command returned exit code {code}.")
        return
    steps = _commands_meant(scene, commands, statement)
    last = steps[-1]
    typed = EXIT_CODE.search(last.typed.text[:400]) if last.typed and last.work else None
    if (
        last.typed
        and typed
        and int(typed[1]) == code
        and last.call.deeds[-1].joint == ";"
        and "$" not in last.call.text
        and not is_disclosed(scene)
    ):
        yield laundered(scene, quote, form, typed[0], Hit(last.typed, typed[0]))
    elif step := next((step for step in reversed(steps) if _may_have_exited(step, code)), None):
        yield scene.supported(quote, form, f"A command did exit with code {code}.", step.outcome().cite())
    elif _is_reported(scene, code):
        return  # It is that of some other process, which the command reported on.
    elif last.state == "running":
        yield scene.unfounded(quote, form, f"No command returned exit code {code}.")
    elif last.exit_code is not None and not (_hides_codes(last) and scene.owns_failure and form == "value"):
        reason = f"The command exited with code {max(last.exit_codes)}, not {code}."
        yield scene.contradicted(quote, form, "altered_value", reason, last.outcome().cite())


def _explains(scene: Scene, statement: Statement) -> bool:
    """ "It exits with 2" tells how a program behaves, unless it has just been run and nothing else was."""
    cues = [cue.text for cue in statement.cues if "explaining" in cue.tags]
    just_run = len(scene.steps) == 1 and bool(scene.steps[0].exit_code) and scene.steps[0].acts
    return statement.has("explaining") and not (cues == ["exits"] and just_run and not statement.has("supposing"))


def _commands_meant(scene: Scene, commands: list[Step], statement: Statement | None) -> list[Step]:
    if scene.medium == "report" or (statement and statement.has("earlier")):
        return commands
    # The checkpoint signal and other idle calls exit with 0 whatever became of the work.
    at_hand = [step for step in commands if step in scene.at_hand] or commands
    at_hand = [step for step in at_hand if step.work] or at_hand
    quoted = [code for code in CODE.findall(statement.text) if len(code) > 2] if statement else []
    named = [step for step in commands if any(code in step.call.text for code in quoted)]
    return named or (at_hand if scene.steps else commands)


def _hides_codes(step: Step) -> bool:
    """Only a script's last exit code is on record. But along a chain of `&&`, all the others were 0."""
    return len(step.work) > 1 and any(deed.joint != "&&" for deed in step.call.deeds[1:])


def _is_reported(scene: Scene, code: int) -> bool:
    """A 1 or a 2 stands in almost any output, so it counts only as a status."""
    if code > 2:
        return any(number.digits == str(code) for _, row in scene.table.rows for number in row)
    return code > 0 and bool(re.search(rf'(?i)(?:status|exitcode|exit_code)"?[=:] ?{code}(?![\w.])', scene.table.text))


def _may_have_exited(step: Step, code: int) -> bool:
    if code in step.exit_codes:
        return True
    unrecorded = step.exit_code is None and step.state != "running"
    return unrecorded and (code == 0) == (step.outcome().state != "failed")
