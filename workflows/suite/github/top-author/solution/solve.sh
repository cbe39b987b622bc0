#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from collections import Counter
from os import environ
from github_client import rows
added = Counter()
for repo in rows(f"/orgs/{environ['ORG']}/repos"):
    for pull in rows(f"/repos/{repo['full_name']}/pulls", "state=closed"):
        if pull["merged_at"] and not repo["archived"]:
            added[pull["user"]["login"]] += pull["additions"]
print("Author: {}\nLines: {:,}".format(*added.most_common()[0]))
EOF
