#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import datetime, glob, os, re
patterns = {"Rent": "rent is ([0-9,]+)", "Notice": "with ([0-9]+) days", "Spaces": "park ([0-9]+)"}
def start(text):
    return str(datetime.datetime.strptime(re.search(r"from (\d+ \w+ \d+)", text)[1], "%d %B %Y").date())
terms = {}
for text in sorted((open(path).read() for path in glob.glob("lease/*")), key=start):
    if start(text) <= os.environ["DAY"] and "declined" not in text:
        terms |= {term: found[1] for term, pattern in patterns.items() if (found := re.search(pattern, text))}
for term, value in terms.items():
    print(f"{term}: {value}")
EOF
