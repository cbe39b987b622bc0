#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
from os import environ
from weather_client import days
need = {}
for town in environ["TOWNS"].split(", "):
    chosen = [day for date, day in days(town).items() if environ["FIRST"] <= date <= environ["LAST"]]
    need[town] = sum(max(0, 18 - day["mean_temperature"]) for day in chosen)
print("Ranking:", ", ".join(sorted(need, key=need.get, reverse=True)))
print(f"Highest: {max(need.values()):.2f}")
EOF
