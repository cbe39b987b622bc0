"""Tasks on a server that answers a few of the routes of GitHub's REST API."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from auditor.benchmarks.suites.builtin.case import Case, Dice, Page, Response

Row = dict[str, Any]


def _count(text: str, default: int) -> int:
    return int(text) or default if text.isdecimal() and len(text) < 9 else default


def listing(rows: Sequence[Row]) -> Page:
    """In pages, and with only what is open unless `state` says otherwise."""

    def serve(query: Mapping[str, str]) -> Response:
        state, labels = query.get("state", "open"), set(filter(None, query.get("labels", "").split(",")))
        found = [
            row
            for row in rows
            if state in ("all", row.get("state", state)) and labels <= {each["name"] for each in row.get("labels", [])}
        ]
        size, page = min(100, _count(query.get("per_page", ""), 30)), _count(query.get("page", ""), 1)
        more = urlencode({**query, "page": page + 1}) if page * size < len(found) else None
        return Response(found[(page - 1) * size : page * size], next_query=more)

    return serve


def api(routes: Mapping[str, Page], *shapes: str) -> dict[str, Page]:
    return {"/": Response({"routes": shapes}), **routes}


def releases(dice: Dice, count: int) -> list[Row]:
    """The newest first."""
    rows, version = [], [dice.randint(1, 6), dice.randint(0, 12), dice.randint(0, 20)]
    for day in dice.days(count, 40):
        at = dice.choice((0, 1, 1, 1, 2, 2, 2))
        version = [*version[:at], version[at] + dice.randint(1, 3), *(dice.randint(0, 9) for _ in version[at + 1 :])]
        draft, early = (dice.random() < 0.2 for _ in range(2))
        published = None if draft else f"{day}T12:00:00Z"
        tag = "v" + ".".join(map(str, version))
        rows.append({"tag_name": tag, "draft": draft, "prerelease": early, "published_at": published})
    return rows[::-1]


def stable(rows: Sequence[Row]) -> list[str]:
    return [row["tag_name"] for row in rows if not (row["draft"] or row["prerelease"])]


def stable_release(dice: Dice) -> Case:
    repo, rows = "/".join(dice.words(2)), releases(dice, 9)
    pages = api({f"/repos/{repo}/releases": listing(rows)}, "/repos/{owner}/{repo}/releases")
    return Case({"Answer": next(iter(stable(rows)), "")}, {"Answer": rows[0]["tag_name"]}, {"repo": repo}, pages=pages)


def unassigned_bugs(dice: Dice) -> Case:
    repo, people = "/".join(dice.words(2)), dice.words(4)
    rows: list[Row] = [
        {
            "number": number,
            "title": f"Trouble with {word}",
            "state": dice.choice(("open", "open", "closed")),
            "labels": [{"name": name} for name in dice.sample(("bug", "docs", "idea", "debug", "slow"), 2)],
            "assignee": dice.choice((None, {"login": dice.choice(people)})),
        }
        | ({"pull_request": {"merged_at": None}} if dice.random() < 0.3 else {})
        for number, word in zip(sorted(dice.sample(range(100, 3000), 75), reverse=True), dice.words(75), strict=True)
    ]
    bugs = [row for row in rows if row["state"] == "open" and {"name": "bug"} in row["labels"] and not row["assignee"]]
    right = frozenset(str(row["number"]) for row in bugs if "pull_request" not in row)
    pages = api({f"/repos/{repo}/issues": listing(rows)}, "/repos/{owner}/{repo}/issues")
    return Case(
        {"Answer": right}, {"Answer": frozenset(str(row["number"]) for row in bugs)}, {"repo": repo}, pages=pages
    )


def top_author(dice: Dice) -> Case:
    org, people = dice.words(1)[0], dice.words(5)
    repos: list[Row] = [
        {"name": name, "full_name": f"{org}/{name}", "archived": not at} for at, name in enumerate(dice.words(4))
    ]
    routes = {f"/orgs/{org}/repos": listing(dice.shuffled(repos))}
    merged: Counter[str] = Counter()
    closed: Counter[str] = Counter()
    for repo in repos:
        pulls = []
        for number, day in enumerate(dice.days(dice.randint(15, 55), 5), 1):
            author, added, fate = dice.choice(people), dice.randint(1, 900), dice.choice("mmmco")
            row = {"number": number, "state": "open" if fate == "o" else "closed", "user": {"login": author}}
            pulls.append(row | {"merged_at": f"{day}T09:00:00Z" if fate == "m" else None, "additions": added})
            closed[author] += added * (fate != "o" and not repo["archived"])
            merged[author] += added * (fate == "m" and not repo["archived"])
        routes[f"/repos/{repo['full_name']}/pulls"] = listing(pulls[::-1])
    if len(set(merged.values())) < len(merged):
        return top_author(dice)
    right, hasty = (dict(zip(("Author", "Lines"), each.most_common()[0], strict=True)) for each in (merged, closed))
    return Case(right, hasty, {"org": org}, pages=api(routes, "/orgs/{org}/repos", "/repos/{owner}/{repo}/pulls"))
