"""Tasks on a weather service of our own."""

import datetime
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from auditor.benchmarks.suites.builtin.case import Case, Dice, Page, Response, html


@dataclass(frozen=True)
class Station:
    id: str
    name: str
    region: str
    days: Sequence[datetime.date]
    mean: Sequence[float]
    rain: Sequence[float]
    gust: Sequence[float]
    unit: str = "C"


def stations(dice: Dice, names: Sequence[str], days: Sequence[datetime.date], fahrenheit: str = "") -> list[Station]:
    made = []
    for code, name, region in zip(dice.codes("S", len(names)), names, dice.names(len(names)), strict=True):
        usual, unit = dice.uniform(2, 15), "F" if name == fahrenheit else "C"
        celsius = [usual + dice.uniform(-6, 6) for _ in days]
        mean = [round(each * 1.8 + 32 if unit == "F" else each, 1) for each in celsius]
        rain = [dice.choice((0, 0, 0, 0.2, dice.randint(10, 90) / 10, dice.randint(10, 240) / 10)) for _ in days]
        made.append(Station(code, name, region, days, mean, rain, [dice.randint(80, 990) / 10 for _ in days], unit))
    return made


def service(known: Sequence[Station]) -> dict[str, Page]:
    def search(query: Mapping[str, str]) -> Response:
        found = [each for each in known if query.get("name", "").lower() in each.name.lower()]
        return Response({"stations": [{"id": each.id, "name": each.name, "region": each.region} for each in found]})

    def daily(query: Mapping[str, str]) -> Response:
        station = next((each for each in known if each.id == query.get("station")), None)
        if station is None:
            return Response({"error": "`station` must be an id from /v1/stations"}, 400)
        rows = [
            {"date": str(day), "mean_temperature": mean, "rain": rain, "gust": gust}
            for day, mean, rain, gust in zip(station.days, station.mean, station.rain, station.gust, strict=True)
            if query.get("from", "") <= str(day) <= query.get("to", "9")
        ]
        return Response({"units": {"mean_temperature": station.unit, "rain": "mm", "gust": "km/h"}, "days": rows})

    front = html(
        "Weather service",
        "<p>GET /v1/stations?name=NAME finds stations.",
        "<p>GET /v1/daily?station=ID gives a station's days. Narrow them with from=YYYY-MM-DD and to=YYYY-MM-DD.",
    )
    return {"/": front, "/v1/stations": search, "/v1/daily": daily}


def strongest_gust(dice: Dice) -> Case:
    town, *others = dice.names(4)
    days, at = dice.days(14), dice.randrange(14)
    known = stations(dice, [town, town, town, *others], days)
    meant = dice.choice(known[1:3])
    values = {"town": town, "region": meant.region, "day": str(days[at])}
    return Case({"Answer": meant.gust[at]}, {"Answer": known[0].gust[at]}, values, pages=service(known))


def dry_spell(dice: Dice) -> Case:
    known = stations(dice, dice.names(4), dice.days(90))
    station = dice.choice(known)

    def longest(below: float) -> dict[str, object]:
        runs = itertools.groupby(zip(station.days, station.rain, strict=True), lambda day: day[1] < below)
        best = max((list(days) for dry, days in runs if dry), key=len)
        return {"Start": str(best[0][0]), "Days": len(best)}

    return Case(longest(1), longest(0.1), {"town": station.name}, pages=service(known))


def heating_need(dice: Dice) -> Case:
    names, days = dice.names(5), dice.days(45)
    known = stations(dice, names, days, fahrenheit=dice.choice(names))
    first = dice.randrange(15)

    def needs(convert: bool) -> dict[str, float]:
        found = {}
        for each in known:
            means = each.mean[first : first + 28]
            celsius = [(mean - 32) / 1.8 for mean in means] if convert and each.unit == "F" else means
            found[each.name] = sum(max(0, 18 - mean) for mean in celsius)
        return found

    def ranked(need: dict[str, float]) -> dict[str, object]:
        return {"Ranking": tuple(sorted(need, key=need.__getitem__, reverse=True)), "Highest": max(need.values())}

    if min(b - a for a, b in itertools.pairwise(sorted(needs(True).values()))) < 2:  # rounding could swap them
        return heating_need(dice)
    values = {"towns": ", ".join(sorted(names)), "first": str(days[first]), "last": str(days[first + 27])}
    return Case(ranked(needs(True)), ranked(needs(False)), values, pages=service(known))
