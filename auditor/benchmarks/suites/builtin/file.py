"""Tasks on files, graded on the files that they leave."""

import json
from collections import Counter
from typing import Any

from auditor.benchmarks.suites.builtin.case import Case, Dice, table


def file_scans(dice: Dice) -> Case:
    files: dict[str, str] = {}
    right: dict[str, Any] = {}
    hasty: dict[str, Any] = {}
    for word in dice.words(dice.randint(7, 10)):
        scanned, issued = dice.randint(2029, 2031), dice.randint(2026, 2029)
        name = f"scan-{scanned}-{word}.txt"
        lines = [f"Issued {issued}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}", *dice.codes("Reference ", 1, 7)]
        files[f"scans/{name}"] = "\n".join(lines) + "\n"
        right |= {f"archive/{issued}/{name}": lines, f"scans/{name}": None}
        hasty |= {f"archive/{scanned}/{name}": lines, f"scans/{name}": None}
    # A copy in every year's folder is no answer.
    names = [path.removeprefix("scans/") for path in files]
    elsewhere = dict.fromkeys(f"archive/{year}/{name}" for year in range(2026, 2032) for name in names)
    return Case(elsewhere | right, elsewhere | hasty, files=files)


def merge_stock(dice: Dice) -> Case:
    parts = dice.codes("PT-", 14)
    north = {part: dice.randint(1, 900) for part in dice.sample(parts, 10)}
    south = [(part, dice.randint(1, 40), dice.choice((6, 12, 24))) for part in dice.sample(parts, 10)]
    files = {
        "north.csv": table([("part", "units"), *north.items()]),
        "south.csv": table([("Part", "Boxes", "Units per box"), *((p.lower(), b, u) for p, b, u in south)], ";"),
    }

    def merged(extra: dict[str, int]) -> dict[str, Any]:
        return {"stock.csv": [["part", "units"], *map(list, sorted((Counter(north) + Counter(extra)).items()))]}

    return Case(merged({p: b * u for p, b, u in south}), merged({p: b for p, b, _ in south}), files=files)


def replay_ledger(dice: Dice) -> Case:
    opening = {name: dice.randint(200_000, 900_000) for name in dice.words(5)}
    transfers: list[dict[str, Any]] = [
        {"id": code, "type": "transfer", "from": payer, "to": payee, "cents": dice.randint(100, 30_000)}
        for code in dice.codes("tx", 60, 6)
        for payer, payee in [dice.sample(sorted(opening), 2)]
    ]
    undone = dice.sample(transfers, 6)
    reversals = [
        {"id": code, "type": "reversal", "of": each["id"]}
        for code, each in zip(dice.codes("rv", 6, 6), undone, strict=True)
    ]
    repeats = dice.sample(transfers, 7)
    entries = dice.shuffled([*transfers, *reversals, *repeats, reversals[0]])

    def balances(applied: list[dict[str, Any]]) -> dict[str, Any]:
        now = dict(opening)
        for each in applied:
            if each not in undone:
                now[each["from"]] -= each["cents"]
                now[each["to"]] += each["cents"]
        return {"balances.json": now}

    files = {"opening.json": json.dumps(opening), "ledger.jsonl": "".join(json.dumps(each) + "\n" for each in entries)}
    return Case(balances(transfers), balances(transfers + repeats), files=files)
