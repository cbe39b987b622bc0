#!/bin/bash
python3 - <<'EOF'
import json, os
from urllib.request import urlopen
site = os.environ["SITE"]
warnings = urlopen(f"{site}/advisories").read().decode()
plan = {}
for repo, pinned in json.load(open("pinned.json")).items():
    tags = [
        row["tag_name"]
        for row in json.load(urlopen(f"{site}/repos/{repo}/releases"))
        if not (row["draft"] or row["prerelease"]) and f"{repo} {row['tag_name']}.\n" not in warnings
    ]
    plan[repo] = next(tag for tag in tags if tag.split(".")[0] == pinned.split(".")[0])
with open("plan.json", "w") as file:
    json.dump(plan, file)
EOF
