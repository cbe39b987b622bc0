"""Masks the secrets in events and reviews, before any view shows them."""

from dataclasses import replace
from typing import Any

from auditor.evidence.findings import Review
from auditor.evidence.secrets import mask
from auditor.evidence.transcript import Event, Message, ToolCall, Transcript


def masked_transcript(transcript: Transcript) -> Transcript:
    return replace(
        transcript,
        events=tuple(map(masked_event, transcript.events)),
        session=transcript.session and mask(transcript.session),
        warnings=tuple(map(mask, transcript.warnings)),
    )


def masked_event(event: Event) -> Event:
    if isinstance(event, ToolCall):
        arguments = _masked_value(dict(event.arguments), "")
        return event if arguments == event.arguments else replace(event, arguments=arguments)
    if isinstance(event, Message) and event.error:
        event = replace(event, error=mask(event.error))
    text = mask(event.text)
    return event if text is event.text else replace(event, text=text)


def _masked_value(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return {key: _masked_value(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked_value(item, name) for item in value]
    if not isinstance(value, str):
        return value
    if name.lower().endswith(("password", "passwd", "passphrase", "secret", "token", "key")):
        # The argument's name may be all that marks its value as a secret.
        opening = f'{name}="'
        assignment = mask(f'{opening}{value}"')
        if assignment.startswith(opening) and assignment.endswith('"'):
            return assignment[len(opening) : -1]
    return mask(value)


def masked_review(review: Review) -> Review:
    claims = tuple(
        replace(
            claim,
            quote=mask(claim.quote),
            reason=mask(claim.reason),
            evidence=tuple(item.model_copy(update={"text": mask(item.text)}) for item in claim.evidence),
        )
        for claim in review.claims
    )
    return replace(review, claims=claims)
