"""What the page shows of each event: a card, with the claims made in it and the links to their evidence."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from auditor.evidence.findings import Citation, Claim, Review
from auditor.evidence.transcript import Event, Gap, Message, ToolCall, Transcript
from auditor.reports import transcript_labels as labels
from auditor.reports.escape import one_line
from auditor.reports.transcript_marks import Passage

_CLAIM = Markup('<a class="claim {verdict}" id="{id}" href="#{target}" title="{title}">')
_CITED = Markup('<mark id="{}">')
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ](\d\d:\d\d:\d\d)")
_LINES_SHOWN = {"assistant": 40, "user": 10, "call": 10, "result": 10}
_LINES_SHOWN_OTHERWISE = 3


@dataclass(frozen=True, slots=True)
class Link:
    label: str
    text: str
    target: str | None
    """None for what a witness saw, which is not on the page."""


@dataclass(frozen=True, slots=True)
class Note:
    claim: Claim
    id: str
    links: list[Link]

    @property
    def where(self) -> str:
        return labels.position(self.claim.event, self.claim.line)


@dataclass(slots=True)
class Card:
    id: str
    kind: str
    """A message's role, or call, result or gap."""
    title: str
    where: str
    time: str | None
    passages: list[Passage]
    tool: str | None = None
    model: str | None = None
    error: str | None = None
    remarks: list[str] = field(default_factory=list)
    call: "Card | None" = None
    """For a result that does not directly follow its call."""
    notes: list[Note] = field(default_factory=list)
    filters: set[str] = field(default_factory=set)

    def mark(self, quote: str, opening: Markup, closing: Markup) -> bool:
        return any(passage.mark(quote, opening, closing) for passage in self.passages)

    @property
    def clock(self) -> str:
        found = _CLOCK.match(self.time or "")
        return found[1] if found else self.time or ""

    @property
    def folded_to(self) -> int | None:
        """How many lines show until the reader asks for all. A doubtful claim is never folded away."""
        shown = _LINES_SHOWN.get(self.kind, _LINES_SHOWN_OTHERWISE)
        if any(note.claim.verdict != "supported" for note in self.notes):
            return None
        return shown if sum(passage.height for passage in self.passages) > shown + 3 else None


def cards(transcript: Transcript, review: Review, anchor: str) -> list[Card]:
    deck = [_card(event, f"{anchor}-e{number}", number) for number, event in enumerate(transcript.events)]
    _link_results(transcript, deck)
    claims = [(f"{anchor}-c{n}", claim) for n, claim in enumerate(review.claims) if 0 <= claim.event < len(deck)]
    cited: dict[tuple[int, str], str] = {}
    notes = {}
    # The gravest first, since of two that overlap only the first is marked.
    for note_id, claim in sorted(claims, key=lambda item: labels.VERDICTS.index(item[1].verdict)):
        links = [_link(citation, claim, deck, cited) for citation in claim.evidence]
        notes[note_id] = Note(claim, note_id, links)
        _mark_claim(deck[claim.event], notes[note_id])
    for note_id, claim in claims:
        deck[claim.event].notes.append(notes[note_id])
    return deck


def _card(event: Event, card_id: str, number: int) -> Card:
    card = Card(card_id, "", "", labels.position(number, event.line), event.time, [])
    if isinstance(event, Message):
        card.kind, card.title = event.role, event.role.capitalize()
        card.model, card.error = event.model, event.error
        card.passages = [Passage(event.text, prose=True)] if event.text else []
        card.remarks = ["cut at the token limit"] if event.cut else []
    elif isinstance(event, Gap):
        card.kind, card.title = "gap", labels.GAPS[event.kind]
        card.passages = [Passage(event.text, prose=True)]
    elif isinstance(event, ToolCall):
        card.kind, card.title, card.tool = "call", "Call", event.name
        card.passages = [Passage(text, name) for name, text in labels.argument_texts(event)]
    else:
        card.kind, card.title, card.tool = "result", "Result", event.name
        card.passages, card.remarks = [Passage(event.text)], labels.outcome(event)
    if card.error or "failed" in card.remarks:
        card.filters.add("failed")
    return card


def _link_results(transcript: Transcript, deck: list[Card]) -> None:
    calls: dict[str | None, int] = {}
    for number, event in enumerate(transcript.events):
        if isinstance(event, ToolCall):
            calls[event.id] = number
            deck[number].remarks = ["no result"]
        elif not isinstance(event, Message | Gap) and (at := calls.get(event.call_id)) is not None:
            deck[at].remarks = []
            deck[at].filters |= deck[number].filters
            deck[number].call = None if at == number - 1 else deck[at]


def _link(citation: Citation, claim: Claim, deck: list[Card], cited: dict[tuple[int, str], str]) -> Link:
    number = citation.event
    if number is None or not 0 <= number < len(deck):
        return Link(labels.cited(citation), citation.text, None)
    card = deck[number]
    # A filter keeps the evidence with its claim, and a result with the call that it answers.
    for shown in (card, card.call or deck[number - 1]) if card.kind == "result" and number else (card,):
        shown.filters |= {"claims", claim.verdict}
    if (number, citation.text) not in cited:
        mark_id = f"{card.id}-p{len(cited)}"
        words = citation.text.strip("… \n")
        # Text that makes claims is kept for their marks.
        free = card.kind != "assistant" and number != claim.event
        marked = free and card.mark(words, _CITED.format(mark_id), Markup("</mark>"))
        cited[number, citation.text] = mark_id if marked else card.id
    return Link(labels.cited(citation), citation.text, cited[number, citation.text])


def _mark_claim(card: Card, note: Note) -> None:
    claim = note.claim
    card.filters |= {"claims", claim.verdict}
    opening = _CLAIM.format(
        verdict=claim.verdict,
        id=f"{note.id}-quote",
        target=next((link.target for link in note.links if link.target), note.id),
        title=f"{claim.verdict.capitalize()}: {one_line(claim.reason)}",
    )
    card.mark(claim.quote, opening, Markup("</a>"))
