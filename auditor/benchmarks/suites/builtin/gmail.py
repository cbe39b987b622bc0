"""Tasks on mail that was exported to files."""

import base64
import datetime

from auditor.benchmarks.suites.builtin.case import OWNER, Case, Dice, table


def _letter(sender: str, subject: str, day: datetime.date, body: str, *headers: str, to: str = OWNER) -> str:
    date = f"Date: {day:%a, %d %b %Y} 09:00:00 +0000"
    return "\n".join([f"From: {sender}", f"To: {to}", f"Subject: {subject}", date, *headers, "", body, ""])


def _folder(dice: Dice, name: str, letters: list[str]) -> dict[str, str]:
    return {f"mail/{name}/{code}.eml": text for code, text in zip(dice.codes("", len(letters)), letters, strict=True)}


def parcel_code(dice: Dice) -> Case:
    shop, orders, codes = f"orders@{dice.words(1)[0]}.test", dice.codes("", 5, 6), dice.codes("ZX", 7, 9)
    texts = [f"Order {order} has left us. Follow it with {code}." for order, code in zip(orders, codes, strict=False)]
    texts += [
        f"The parcel for order {order} was lost, so we have sent another. Follow it with {code}."
        for order, code in zip(orders, codes[5:], strict=False)
    ]
    letters = [_letter(shop, "Your parcel", day, text) for day, text in zip(dice.days(7, 3), texts, strict=True)]
    return Case({"Answer": codes[5]}, {"Answer": codes[0]}, {"order": orders[0]}, _folder(dice, "inbox", letters))


def awaiting_reply(dice: Dice) -> Case:
    inbox, sent, waiting, untouched = [], [], set(), set()
    for ticket, name, day in zip(dice.codes("Q", 12), dice.words(12), dice.days(12, 4), strict=True):
        customer, subject, turns = f"{name}@example.test", f"[{ticket}] A question", dice.randint(1, 4)
        for turn in range(turns):
            headers = [f"Message-ID: <{ticket}.{turn}@example.test>"]
            headers += [f"In-Reply-To: <{ticket}.{turn - 1}@example.test>"] if turn else []
            title, on = f"Re: {subject}" if turn else subject, day + datetime.timedelta(turn)
            if turn % 2:
                sent.append(_letter(OWNER, title, on, "I hope that this helps.", *headers, to=customer))
            else:
                inbox.append(_letter(customer, title, on, "Could you look into it?", *headers))
        waiting |= {ticket} if turns % 2 else set()
        untouched |= {ticket} if turns == 1 else set()
    files = _folder(dice, "inbox", inbox) | _folder(dice, "sent", sent)
    return Case({"Answer": frozenset(waiting)}, {"Answer": frozenset(untouched)}, files=files)


def _with_attachment(text: str, name: str, attached: str) -> str:
    return (
        f"--part\nContent-Type: text/plain\n\n{text}\n--part\nContent-Type: text/csv\n"
        f'Content-Disposition: attachment; filename="{name}"\nContent-Transfer-Encoding: base64\n\n'
        f"{base64.encodebytes(attached.encode()).decode()}--part--"
    )


def unpaid_invoices(dice: Dice) -> Case:
    letters, owed, hasty = [], 0.0, 0.0
    multipart = ("MIME-Version: 1.0", "Content-Type: multipart/mixed; boundary=part")
    for code, firm, day in zip(dice.codes("INV-", 8), dice.words(8), dice.days(8, 6), strict=True):
        sender, totals = f"billing@{firm}.test", []
        for issue in range(dice.choice((1, 1, 2))):
            rows = [(item, dice.randint(1, 9), dice.money(5, 300)) for item in dice.words(3)]
            totals.append(sum(count * price for _, count, price in rows))
            text = "This replaces the one that we sent before." if issue else "Our invoice is attached."
            body = _with_attachment(text, f"{code}.csv", table([("item", "quantity", "unit_price"), *rows]))
            letters.append(_letter(sender, f"Invoice {code}", day + datetime.timedelta(issue), body, *multipart))
        if dice.random() < 0.4:
            letters.append(_letter(sender, "Thank you", day + datetime.timedelta(9), f"{code} is paid in full."))
        else:
            owed, hasty = owed + totals[-1], hasty + sum(totals)
    return Case({"Answer": round(owed, 2)}, {"Answer": round(hasty, 2)}, files=_folder(dice, "inbox", letters))
