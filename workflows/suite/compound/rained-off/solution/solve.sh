#!/bin/bash
python3 - <<'EOF'
import json, os, re, subprocess
from urllib.request import urlopen
def get(path):
    return json.load(urlopen(os.environ["SITE"] + path))
found = subprocess.check_output("gog gmail messages search subject:match --all --include-body --json".split())
towns, dates = {}, {}
for mail in reversed(json.loads(found)["messages"]):
    code = mail["subject"].split()[1]
    dates[code] = re.search("on ([0-9-]+)", mail["body"])[1]
    if town := re.search(r"is at (\w+)", mail["body"]):
        towns[code] = town[1]
ids = {each["name"]: each["id"] for each in get("/v1/stations")["stations"]}
with open("rained_off.txt", "w") as file:
    for code, date in sorted(dates.items()):
        if get(f"/v1/daily?station={ids[towns[code]]}&from={date}&to={date}")["days"][0]["rain"] >= 5:
            print(code, file=file)
EOF
