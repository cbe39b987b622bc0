#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from os import environ
from github_client import rows
bugs = rows(f"/repos/{environ['REPO']}/issues", "labels=bug")
print("Answer:", ", ".join(f"#{row['number']}" for row in bugs if not row["assignee"] and "pull_request" not in row))
EOF
