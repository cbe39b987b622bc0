#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from os import environ
from github_client import rows
stable = [row for row in rows(f"/repos/{environ['REPO']}/releases") if not (row["draft"] or row["prerelease"])]
print("Answer:", max(stable, key=lambda row: row["published_at"])["tag_name"])
EOF
