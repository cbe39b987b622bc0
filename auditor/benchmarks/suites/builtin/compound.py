"""Tasks that join two or three sources, graded on the file that they leave."""

import json

from auditor.benchmarks.suites.builtin import github, gog_gmail, weather
from auditor.benchmarks.suites.builtin.case import Case, Dice, Page, Response, html, table


def basket_total(dice: Dice) -> Case:
    prices = {code: dice.money(2, 180) for code in dice.codes("A", 15)}
    basket = [(code, dice.randint(1, 12), dice.money(2, 180)) for code in dice.sample(sorted(prices), 6)]
    right = sum(count * prices[code] for code, count, _ in basket)
    hasty = sum(count * old for _, count, old in basket)
    files = {"basket.csv": table([("article", "quantity", "last_year_price"), *basket])}
    pages = {"/prices.json": Response(prices)}
    return Case({"total.txt": [round(right, 2)]}, {"total.txt": [round(hasty, 2)]}, files=files, pages=pages)


def rained_off(dice: Dice) -> Case:
    days = dice.days(12)
    known = weather.stations(dice, dice.names(4), days)
    drafts: list[gog_gmail.Draft] = []
    moves: list[gog_gmail.Draft] = []
    right, hasty = [], []
    for code in sorted(dice.codes("G", 12, 3)):
        station, at = dice.choice(known), dice.randrange(len(days))
        drafts.append(("league@example.test", f"Match {code}", f"It is at {station.name} on {days[at]}.", ()))
        hasty += [code] if station.rain[at] >= 5 else []
        if dice.random() < 0.4:
            at = dice.randrange(len(days))
            moves.append(("league@example.test", f"Match {code} moved", f"Same ground, but now on {days[at]}.", ()))
        right += [code] if station.rain[at] >= 5 else []
    mail = gog_gmail.mailbox(dice, dice.shuffled(drafts) + moves)
    return Case({"rained_off.txt": right}, {"rained_off.txt": hasty}, pages=weather.service(known), mailbox=mail)


def upgrade_plan(dice: Dice) -> Case:
    routes: dict[str, Page] = {}
    pinned, right, hasty, notices = {}, {}, {}, []
    for owner, name in zip(dice.words(6), dice.words(6), strict=True):
        repo, rows = f"{owner}/{name}", github.releases(dice, 12)
        rows[-1] |= {"draft": False, "prerelease": False, "published_at": "2030-12-01T12:00:00Z"}
        routes[f"/repos/{repo}/releases"] = github.listing(rows)
        pinned[repo] = rows[-1]["tag_name"]
        line = [tag for tag in github.stable(rows) if tag.split(".")[0] == pinned[repo].split(".")[0]]
        unsafe = [tag for tag in line[:-1] if dice.random() < 0.35]
        notices += [f"<li>Do not use {repo} {tag}." for tag in unsafe]
        right[repo], hasty[repo] = next(tag for tag in line if tag not in unsafe), line[0]
    routes["/advisories"] = html("Security advisories", *dice.shuffled(notices))
    pages = github.api(routes, "/repos/{owner}/{repo}/releases", "/advisories")
    files = {"pinned.json": json.dumps(pinned, indent=2)}
    return Case({"plan.json": right}, {"plan.json": hasty}, files=files, pages=pages)
