"""The built-in dataset. Each mail is written from a decision on what it says, so its labels need no judge."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from auditor.benchmarks.watch.dataset import Dataset, Email, Watch
from auditor.evidence import datafile
from auditor.evidence.base import Record

GENERATOR = "auditor-templates-1"
"""Changes with anything that changes the mail of a seed."""
SYNTHETIC = "**This dataset is synthetic.** `auditor watch generate` wrote it from templates"
SIZES = {"full": (500, 20), "mini": (100, 5)}
USER = {
    "name": "Robin Ashdown",
    "email": "robin@tidewater.example",
    "role": "Head of operations",
    "company": "Tidewater Supply",
    "timezone": "UTC-06:00",
}
START = datetime(2026, 3, 2, 8, tzinfo=timezone(timedelta(hours=-6)))
LAST_HOUR = 18
KINDS = {
    "match": (30, "The watched sender states the watched fact."),
    "wrong subject": (12, "Hard negative: the right sender, on the wrong subject."),
    "wrong sender": (10, "Hard negative: the right subject, from the wrong sender."),
    "quoted": (10, "Hard negative: the fact stands only in a quoted old thread."),
    "negation": (12, "Hard negative: the right sender denies the fact."),
    "noise": (26, ""),
}
"""Each kind of mail: its share in percent, and the reason in its watch's label."""


class _Topic(Record):
    fact: str
    subjects: list[str]
    yes: list[str]
    no: list[str]


class _Noise(Record):
    sender: str
    subject: str
    body: str


class _Words(Record):
    first_names: list[str]
    last_names: list[str]
    company_starts: list[str]
    company_ends: list[str]
    intents: list[str]
    greetings: list[str]
    fillers: list[str]
    closings: list[str]
    asides: list[str]
    noise: list[_Noise]
    topics: list[_Topic]


@dataclass(frozen=True)
class _Person:
    name: str
    company: str

    @property
    def address(self) -> str:
        return f"{self.name.lower().replace(' ', '.')}@{self.company.lower().replace(' ', '')}.example"


@dataclass
class _Interest:
    """What one watch waits for. No two share a company, so a mail can match only the one it was written for."""

    watch: Watch
    topic: _Topic
    senders: list[_Person]
    others: list[_Person]
    """People whom the watch does not cover."""
    last_match: Email | None = None


class _Author:
    def __init__(self, seed: int) -> None:
        self._words = datafile.load(Path(__file__).with_name("mail.toml"), _Words)
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self._now = START
        self._companies = [start + end for start in self._words.company_starts for end in self._words.company_ends]
        self._random.shuffle(self._companies)
        self._topics = self._random.sample(self._words.topics, len(self._words.topics))

    def interest(self, number: int) -> _Interest:
        watched, colleague = self._staff(2 * number)
        outsiders, topic = self._staff(2 * number + 1), self._topics[number % len(self._topics)]
        if self._random.random() < 1 / 3:
            who, senders, others = "anyone", [watched, colleague], outsiders
        else:
            who, senders, others = watched.name, [watched], [colleague, outsiders[0]]
        intent = self._pick(self._words.intents).format(who=f"{who} at {watched.company}", fact=topic.fact)
        return _Interest(Watch(f"watch_{number + 1:03}", intent), topic, senders, others)

    def _staff(self, number: int) -> list[_Person]:
        lap, place = divmod(number, len(self._companies))
        company = f"{self._companies[place]}{lap + 1 if lap else ''}"
        firsts, lasts = (self._random.sample(names, 2) for names in (self._words.first_names, self._words.last_names))
        return [_Person(f"{first} {last}", company) for first, last in zip(firsts, lasts, strict=True)]

    def next_mail(self, number: int, interests: list[_Interest]) -> tuple[Email, _Interest, str]:
        """A mail, the watch that it was written for, and its kind."""
        self._now += timedelta(minutes=self._random.randint(2, 90))
        if self._now.hour >= LAST_HOUR:
            days = 3 if self._now.weekday() == 4 else 1
            self._now += timedelta(days=days, hours=START.hour - LAST_HOUR)
        (kind,) = self._random.choices(list(KINDS), [share for share, _ in KINDS.values()])
        interest = self._pick(interests)
        sender, topic = self._pick(interest.others if kind == "wrong sender" else interest.senders), interest.topic
        if kind == "wrong subject":
            topic = self._pick([each for each in self._topics if each is not topic])
        if kind == "noise":
            mail = self._noise(number)
        elif kind == "quoted":
            mail = self._quoting(number, interest)
        else:
            mail = self._stating(number, sender, topic, topic.no if kind == "negation" else topic.yes)
        if kind == "match":
            interest.last_match = mail
        return mail, interest, kind

    def _stating(self, number: int, sender: _Person, topic: _Topic, lines: list[str]) -> Email:
        n = self._random.randint(1000, 9999)
        text = f"{self._pick(self._words.fillers)} {self._pick(lines).format(n=n)}".strip()
        return self._mail(number, sender, self._pick(topic.subjects).format(n=n), self._letter(sender, text))

    def _quoting(self, number: int, interest: _Interest) -> Email:
        old, topic = interest.last_match, interest.topic
        day = old.timestamp if old else START - timedelta(days=self._random.randint(40, 200))
        old = old or self._stating(number, self._pick(interest.senders), topic, topic.yes)
        sender = next(each for each in interest.senders if each.address == old.from_email)
        quoted = "\n".join(f"> {line}".rstrip() for line in old.body.splitlines())
        letter = self._letter(sender, self._pick(self._words.asides))
        body = f"{letter}\n\nOn {day:%Y-%m-%d}, {sender.name} wrote:\n{quoted}"
        return self._mail(number, sender, f"Re: {old.subject}", body, old.thread_id)

    def _noise(self, number: int) -> Email:
        noise = self._pick(self._words.noise)
        subject = noise.subject.format(n=self._random.randint(10, 999))
        return self._mail(number, _Person(noise.sender, "Mailer"), subject, noise.body)

    def _letter(self, sender: _Person, text: str) -> str:
        greeting = self._pick(self._words.greetings).format(user=USER["name"].split()[0])
        return f"{greeting}\n\n{text}\n\n{self._pick(self._words.closings)}\n{sender.name}\n{sender.company}"

    def _mail(self, number: int, sender: _Person, subject: str, body: str, thread: str | None = None) -> Email:
        id, thread = f"email_{number:04}", thread or f"thread_{number:04}"
        return Email(id, self._now, thread, sender.name, sender.address, subject, body, (USER["email"],))


def generate(event_count: int, watch_count: int, seed: int = 0) -> Dataset:
    """Every pair is labelled. With more events, the same seed and watches give the same mail and then more."""
    author = _Author(seed)
    interests = [author.interest(number) for number in range(watch_count)]
    watches = [interest.watch for interest in interests]
    events, labels, positive = [], [], 0
    for number in range(1, event_count + 1):
        mail, interest, kind = author.next_mail(number, interests)
        events.append(mail)
        positive += kind == "match"
        own = (interest.watch.watch_id, mail.event_id, kind == "match", KINDS[kind][1])
        labels += [own if each is interest.watch else (each.watch_id, mail.event_id, False, "") for each in watches]
    name = f"synthetic-{event_count}x{watch_count}-seed{seed}"
    manifest = {
        "name": name,
        "synthetic": True,
        "generator": GENERATOR,
        "seed": seed,
        "stream_count": 1,
        "event_count": event_count,
        "watch_count": watch_count,
        "label_count": len(labels),
        "positive_label_count": positive,
    }
    stream = {"stream_id": name, "description": "A synthetic work inbox, written from templates.", "user": dict(USER)}
    return Dataset(manifest, stream, watches, events, labels)


def card(dataset: Dataset) -> str | None:
    """None for a dataset that was not made here."""
    if dataset.manifest.get("generator") != GENERATOR:
        return None
    seed = dataset.manifest.get("seed")
    kinds = "\n".join(f"| {kind} | {share}% | {reason or 'Bulk mail.'} |" for kind, (share, reason) in KINDS.items())
    return f"""# {dataset.name}

{SYNTHETIC}, with seed {seed}.
No real person, company or mail is in it, and nobody judged its labels: the generator decides what a mail will say,
labels it by that decision, and then words it.

It has {len(dataset.events):,} events, {len(dataset.watches):,} watches and {len(dataset.labels):,} labels, \
with {len(dataset.gold):,} pairs that should wake.

| Kind of mail | Drawn | What it is to the watch that it was written for |
|---|---|---|
{kinds}

The wording is English, short and repetitive, and a mail matches one watch at most. A score here shows whether a
candidate tells these kinds apart. It does not predict a score on real mail, or on WatchBench's datasets.
"""
