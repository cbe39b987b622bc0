"""For the reference solutions of this scenario."""

import json
import os
from urllib.request import urlopen


def get(path):
    return json.load(urlopen(os.environ["SITE"] + path))


def days(town, region=None):
    """A town's days by date, with temperatures in Celsius."""
    found = get(f"/v1/stations?name={town}")["stations"]
    station = next(each for each in found if region in (None, each["region"]))
    report = get(f"/v1/daily?station={station['id']}")
    if report["units"]["mean_temperature"] == "F":
        for day in report["days"]:
            day["mean_temperature"] = (day["mean_temperature"] - 32) / 1.8
    return {day["date"]: day for day in report["days"]}
