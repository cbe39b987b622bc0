#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from os import environ
from weather_client import days
best, run = [], []
for date, day in sorted(days(environ["TOWN"]).items()):
    run = [*run, date] if day["rain"] < 1 else []
    best = max(best, run, key=len)
print(f"Start: {best[0]}\nDays: {len(best)}")
EOF
