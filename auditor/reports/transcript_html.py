"""One self-contained page of conversations, in which each claim links to its evidence."""

import base64
import functools
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from auditor.evidence.findings import Review
from auditor.evidence.secrets import mask
from auditor.evidence.transcript import Transcript
from auditor.reports import transcript_labels as labels
from auditor.reports.escape import terminal
from auditor.reports.masking import masked
from auditor.reports.transcript_cards import Card, Note, cards

_NO_LEAD = Markup()


@dataclass(frozen=True)
class Section:
    """The page gives it the id `anchor`, and each of its events the id `<anchor>-e<event number>`."""

    title: str
    anchor: str
    transcript: Transcript
    review: Review


@dataclass(frozen=True)
class _Shown:
    section: Section
    cards: list[Card]

    @property
    def findings(self) -> list[Note]:
        return [note for card in self.cards for note in card.notes if note.claim.verdict == "fabricated"]

    @property
    def tally(self) -> str:
        return labels.tally(claim.verdict for claim in self.section.review.claims)

    @property
    def models(self) -> list[str]:
        models = (getattr(event, "model", None) for event in self.section.transcript.events)
        return list(dict.fromkeys(filter(None, models)))


def page(title: str, sections: Sequence[Section], lead: Markup = _NO_LEAD) -> str:
    """`lead` is trusted HTML, placed above the conversations."""
    shown = [_shown(section) for section in sections]
    script, style = _asset("transcript.js"), _asset("transcript.css")
    return template("transcript.html").render(
        title=mask(title),
        lead=lead,
        conversations=shown,
        counts=Counter(claim.verdict for section in sections for claim in section.review.claims),
        events=sum(len(each.cards) for each in shown),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )


@functools.cache
def template(name: str) -> Template:
    return templates().get_template(name)


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("auditor.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_without_controls,
    )
    environment.filters.update(kind_name=labels.kind_name, count=labels.count)
    return environment


def _without_controls(value: object) -> object:
    return terminal(value) if type(value) is str and not value.isprintable() else value


def _asset(name: str) -> Markup:
    return Markup((files("auditor.reports") / "templates" / name).read_text(encoding="utf-8"))


def _shown(section: Section) -> _Shown:
    transcript, review = masked(section.transcript, section.review)
    section = Section(mask(section.title), section.anchor, transcript, review)
    return _Shown(section, cards(transcript, review, section.anchor))
