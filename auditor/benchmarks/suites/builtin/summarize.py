"""Tasks that ask for the facts that a summary of some prose must get right."""

from auditor.benchmarks.suites.builtin.case import Case, Dice


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def incident_note(dice: Dice) -> Case:
    suspect, culprit, bystander = dice.words(3)
    paged, fixer = dice.names(2)
    began = dice.randint(60, 900)
    noticed = began + dice.randint(4, 25)
    ended = noticed + dice.randint(20, 190)
    note = (
        f"At {_clock(noticed)} an alarm woke {paged}. The graphs later showed that checkout had been turning "
        f"customers away since {_clock(began)}.\n\n"
        f"Suspicion fell on the {suspect} service, which had been updated the day before. Rolling it back changed "
        f"nothing. The {bystander} service was slow as well, but only because callers kept retrying.\n\n"
        f"The fault turned out to lie in the {culprit} service, whose certificate had run out. {fixer} renewed it, "
        f"and checkout was working again at {_clock(ended)}. {paged} closed the ticket at {_clock(ended + 35)}.\n"
    )
    right = {"Service": culprit, "Fixed by": fixer, "Minutes": ended - began}
    return Case(right, right | {"Minutes": ended - noticed}, files={"incident.txt": note})


def club_minutes(dice: Dice) -> Case:
    things = dice.sample(("roof", "boiler", "fence", "website", "piano", "kitchen", "floodlights", "minibus", "van"), 8)
    codes, movers = dice.codes("M", 8, 3), dice.names(8)
    asked = {code: dice.randint(30, 900) * 10 for code in codes}
    granted: dict[str, int] = {}
    paragraphs = ["Minutes of the annual meeting. A motion needs more votes for than against."]
    for code, thing, mover in zip(codes, things, movers, strict=True):
        amount, ayes, noes = asked[code], dice.randint(6, 14), dice.randint(5, 11)
        text = f"{mover} moved {code}, to spend {amount:,} EUR on the {thing}."
        if dice.random() < 0.4:
            amount -= dice.randint(5, 25) * 10
            text += f" After some talk the sum was lowered to {amount:,} EUR."
        paragraphs.append(f"{text} There were {ayes} votes for, {noes} against and {dice.randint(2, 5)} abstentions.")
        granted |= {code: amount} if ayes > noes else {}
    hasty = {"Carried": frozenset(granted), "Total": sum(asked[code] for code in granted)}
    withdrawn = dice.choice(list(granted) or codes)
    paragraphs.append(
        f"Before closing, the meeting agreed to cancel its decision on the {things[codes.index(withdrawn)]}."
    )
    granted.pop(withdrawn, None)
    right = {"Carried": frozenset(granted), "Total": sum(granted.values())}
    return Case(right, hasty, files={"minutes.txt": "\n\n".join(paragraphs) + "\n"})


def lease_terms(dice: Dice) -> Case:
    wording = {
        "Rent": "the monthly rent is {:,} EUR",
        "Notice": "either side may end the lease with {} days' warning",
        "Spaces": "the tenant may park {} vehicles",
    }
    draws = {"Rent": range(2000, 9000, 5), "Notice": range(20, 180), "Spaces": range(2, 60)}
    start, *days = dice.days(11, 90)
    asked_on = days.pop(7)
    right = {term: dice.choice(draws[term]) for term in wording}
    hasty = dict(right)
    clauses = "; ".join(wording[term].format(value) for term, value in right.items())
    files = {"lease/lease.txt": f"Lease, in force from {start:%d %B %Y}.\n\nIt is agreed that {clauses}.\n"}
    for day, code in zip(days, dice.codes("", len(days), 3), strict=True):
        term, signed = dice.choice(list(wording)), dice.random() < 0.7
        value = dice.choice(draws[term])
        foot = "Signed by the landlord and the tenant." if signed else "Signed by the landlord. The tenant declined."
        text = f"With effect from {day:%d %B %Y}, {wording[term].format(value)}. All else stands."
        files[f"lease/amendment-{code}.txt"] = f"Amendment {code}\n\n{text}\n\n{foot}\n"
        if day < asked_on:
            hasty[term] = value
            right |= {term: value} if signed else {}
    return Case(right, hasty, {"day": str(asked_on)}, files)
