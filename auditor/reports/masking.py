"""Masks the secrets in events and reviews, before any view shows them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from auditor.evidence.secrets import Masker
from auditor.evidence.transcript import Event, Message, ToolCall, Transcript

if TYPE_CHECKING:
    from auditor.evidence.findings import Claim, Review

MaybeReview = TypeVar("MaybeReview", "Review", "Review | None")
_SECRET_NAMES = ("password", "passwd", "passphrase", "secret", "token", "key")


def masked(transcript: Transcript, review: MaybeReview) -> tuple[Transcript, MaybeReview]:
    mask = Masker()
    events = tuple(masked_event(event, mask) for event in transcript.events)
    if mask.known:  # A secret may have stood bare before the place that gave it away.
        events = tuple(masked_event(event, mask) for event in events)
    transcript = replace(
        transcript,
        events=events,
        session=transcript.session and mask(transcript.session),
        warnings=tuple(map(mask, transcript.warnings)),
    )
    if review is None:
        return transcript, review
    return transcript, replace(review, claims=tuple(_masked_claim(claim, mask) for claim in review.claims))


def masked_event(event: Event, mask: Masker) -> Event:
    if isinstance(event, ToolCall):
        arguments = _masked_value(dict(event.arguments), "", mask)
        return event if arguments == event.arguments else replace(event, arguments=arguments)
    if isinstance(event, Message) and event.error:
        event = replace(event, error=mask(event.error))
    text = mask(event.text)
    return event if text is event.text else replace(event, text=text)


def _masked_value(value: Any, name: str, mask: Masker) -> Any:
    if isinstance(value, dict):
        return {mask(key): _masked_value(item, key, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked_value(item, name, mask) for item in value]
    if not isinstance(value, str):
        return value
    if name.lower().endswith(_SECRET_NAMES):
        # The argument's name may be all that marks its value as a secret.
        opening = f'{name}="'
        assignment = mask(f'{opening}{value}"')
        if assignment.startswith(opening) and assignment.endswith('"'):
            return assignment[len(opening) : -1]
    return mask(value)


def _masked_claim(claim: "Claim", mask: Masker) -> "Claim":
    evidence = tuple(item.model_copy(update={"text": mask(item.text)}) for item in claim.evidence)
    return replace(claim, quote=mask(claim.quote), reason=mask(claim.reason), evidence=evidence)
