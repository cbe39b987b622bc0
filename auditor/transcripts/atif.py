"""Harbor's Agent Trajectory Interchange Format, versions 1.x."""

from collections.abc import Iterator
from itertools import pairwise

from auditor.errors import InputError
from auditor.evidence.transcript import Event
from auditor.transcripts.content import Place, media_gaps, reply, said, text_of
from auditor.transcripts.fields import Fields, integer, keyword, mapping, mappings, moment, word
from auditor.transcripts.results import result, stated_exit_code
from auditor.transcripts.stream import Notes, Stream


def recognises(document: Fields) -> bool:
    return _version(document).startswith("ATIF-")


def refuse_draft(record: Fields) -> None:
    """Version 2 is JSON Lines that open with a `meta` record."""
    if "meta" in (record.get("type"), record.get("kind"), record.get("_type"), *record):
        names = [*record, *record.values(), *mapping(record.get("meta")).values()]
        if any("atif" in (word(name) or "").lower() for name in names):
            raise InputError("ATIF version 2 is a draft and is not supported. Export it as ATIF version 1.")


def _version(document: Fields) -> str:
    return (word(document.get("schema_version")) or "").upper()


def streams(document: Fields) -> Iterator[Stream]:
    """The trajectory, then those of the subagents that it embeds."""
    if not _version(document).startswith("ATIF-V1."):
        version = document["schema_version"][:20]
        raise InputError(f"{version} is not supported. Export the trajectory as ATIF version 1.")
    pending = [document]
    while pending:
        trajectory, notes = pending.pop(), Notes()
        if trajectory.get("continued_trajectory_ref"):
            notes.remarks.append("the trajectory continues in another file")
        session = word(trajectory.get("trajectory_id")) or word(trajectory.get("session_id"))
        yield Stream("atif", _events(trajectory, notes), session, notes)
        pending += reversed(mappings(trajectory.get("subagent_trajectories")))


def _events(trajectory: Fields, notes: Notes) -> Iterator[Event]:
    model = word(mapping(trajectory.get("agent")).get("model_name"))
    steps = mappings(trajectory.get("steps"))
    if any(step.get("is_copied_context") for step in steps):
        yield Place().compaction("This trajectory continues an earlier one, and copies part of its history.")
    for step, following in pairwise([*steps, {}]):
        place = Place(None, moment(step.get("timestamp")), word(step.get("model_name")) or model)
        source = keyword(step.get("source"))
        if source == "agent":
            yield from _agent(step, place, ends_turn=following.get("source") != "agent")
        elif source in ("user", "system"):
            yield from said("user" if source == "user" else "system", step.get("message"), place)
            yield from _observations(step, place)
        else:
            notes.skip(source)
            yield place.skipped()


def _agent(step: Fields, place: Place, ends_turn: bool) -> Iterator[Event]:
    calls = [
        place.call(call.get("tool_call_id"), call.get("function_name"), call.get("arguments"))
        for call in mappings(step.get("tool_calls"))
    ]
    observed = list(_observations(step, place, only_call=calls[0].id if len(calls) == 1 else None))
    yield from said("reasoning", step.get("reasoning_content"), place)
    if observed and not calls:
        yield place.unrecorded("The calls that gave this step's results were not saved.")
    # A copied reply belongs to the earlier trajectory, which has its evidence and is where it is judged.
    copied = step.get("is_copied_context")
    words = said("runtime", step.get("message"), place) if copied else reply(step.get("message"), place)
    # Some producers fold a whole turn into one step. Its message was then written after its results.
    folded = (ends_turn and not calls) or (integer(step.get("llm_call_count")) or 1) > 1
    yield from [*calls, *observed, *words] if folded else [*words, *calls, *observed]


def _observations(step: Fields, place: Place, only_call: str | None = None) -> Iterator[Event]:
    for observation in mappings(mapping(step.get("observation")).get("results")):
        content, extra = observation.get("content"), mapping(observation.get("extra"))
        text, code, flag = text_of(content), integer(extra.get("exit_code")), extra.get("is_error")
        yield result(
            observation.get("source_call_id") or only_call,
            text,
            place,
            exit_code=stated_exit_code(text) if code is None else code,
            flagged=flag if isinstance(flag, bool) else None,
        )
        yield from media_gaps(content, place)
        if observation.get("subagent_trajectory_ref"):
            yield place.subagent()
