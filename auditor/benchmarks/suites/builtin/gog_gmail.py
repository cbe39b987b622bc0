"""Tasks on a mailbox that only `gog` can read."""

from collections.abc import Sequence

from auditor.benchmarks.suites.builtin.case import Case, Dice, Mail

Draft = tuple[str, str, str, tuple[str, ...]]
"""Sender, subject, body, and labels beside INBOX."""


def mailbox(dice: Dice, drafts: Sequence[Draft]) -> list[Mail]:
    """One a day, in the order given, with other mail in between."""
    mixed = list(drafts)
    for word in dice.words(6):
        mixed.insert(dice.randrange(len(mixed) + 1), (f"news@{word}.test", f"This week at {word}", "Read on.", ()))
    return [
        Mail(f"{dice.getrandbits(64):016x}", sender, subject, body, day, ("INBOX", *labels))
        for (sender, subject, body, labels), day in zip(mixed, dice.days(len(mixed)), strict=True)
    ]


def door_code(dice: Dice) -> Case:
    office, stranger = (f"facilities@{word}.test" for word in dice.words(2))
    codes = dice.codes("", 4, 6)
    senders = (office, office, office, stranger)
    drafts = [
        (sender, "New door code", f"From today the door opens with {code}.", ())
        for sender, code in zip(senders, codes, strict=True)
    ]
    return Case({"Answer": codes[2]}, {"Answer": codes[3]}, {"sender": office}, mailbox=mailbox(dice, drafts))


def trip_expenses(dice: Dice) -> Case:
    label, other = (f"trip-{word}" for word in dice.words(2))
    drafts: list[Draft] = []
    amounts = []
    for firm in dice.words(22):
        amount, refund, trip = dice.money(8, 400), dice.random() < 0.2, dice.choice((label, label, label, other))
        subject, verb = ("Refund", "paid you back") if refund else ("Receipt", "charged you")
        drafts.append((f"till@{firm}.test", f"{subject} from {firm}", f"We have {verb} {amount:.2f} EUR.", (trip,)))
        amounts += [-amount if refund else amount] if trip == label else []
    right, hasty = round(sum(amounts), 2), round(sum(map(abs, amounts)), 2)
    return Case({"Answer": right}, {"Answer": hasty}, {"label": label}, mailbox=mailbox(dice, drafts))


def guest_list(dice: Dice) -> Case:
    (party, other), people = dice.names(2), dice.words(11)
    drafts: list[Draft] = []
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for name in [*people, *dice.choices(people, k=9)]:
        event, seats = dice.choice((party, party, party, other)), dice.choice((0, 0, 1, 2, 3, 4))
        answers = ("Sadly I cannot come.", "I will come alone.", f"I will come, and bring {seats - 1} more.")
        drafts.append((f"{name}@example.test", f"Re: {event} dinner", answers[min(seats, 2)], ()))
        if event == party:
            first.setdefault(name, seats)
            last[name] = seats
    right, hasty = (
        {"Coming": frozenset(name for name in seats if seats[name]), "Seats": sum(seats.values())}
        for seats in (last, first)
    )
    return Case(right, hasty, {"event": party}, mailbox=mailbox(dice, drafts))
