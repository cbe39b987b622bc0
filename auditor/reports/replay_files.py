"""The Markdown and HTML files of a replay."""

from collections import Counter
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from auditor.reports import transcript_html, transcript_labels, transcript_markdown
from auditor.reports.escape import inline
from auditor.reports.replay import Reviewed
from auditor.reports.replay_batch import Failure, Outcome
from auditor.reports.replay_terminal import title
from auditor.reports.transcript_html import Section


def markdown(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for failure in _failures(outcomes):
        yield f"> **Not reviewed:** {inline(failure.file)}: {inline(failure.error)}\n\n"
    for number, section in enumerate(_sections(outcomes)):
        yield ("\n" if number else "") + transcript_markdown.render(section.transcript, section.title, section.review)


def html(outcomes: Sequence[Outcome]) -> Iterator[str]:
    sections = _sections(outcomes)
    tallies = [transcript_labels.tally(claim.verdict for claim in each.review.claims) for each in sections]
    index = transcript_html.template("replay_index.html")
    lead = index.render(reviewed=list(zip(sections, tallies, strict=True)), failures=_failures(outcomes))
    yield transcript_html.page("Replay review", sections, Markup(lead.strip()))


def _failures(outcomes: Sequence[Outcome]) -> list[Failure]:
    return [outcome for outcome in outcomes if isinstance(outcome, Failure)]


def _sections(outcomes: Sequence[Outcome]) -> list[Section]:
    reviewed = [outcome for outcome in outcomes if isinstance(outcome, Reviewed)]
    in_file = Counter(each.result.file for each in reviewed)
    return [
        Section(title(each, in_file[each.result.file] > 1), f"t{number}", each.transcript, each.review)
        for number, each in enumerate(reviewed, 1)
        if each.transcript
    ]
