#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import re
*motions, closing = open("minutes.txt").read().strip().split("\n\n")[1:]
granted = {}
for text in motions:
    code, thing = re.search(r"moved (\w+),.*? on the (\w+)", text).groups()
    ayes, noes = map(int, re.search(r"(\d+) votes for, (\d+) against", text).groups())
    if ayes > noes and not closing.endswith(f" {thing}."):
        granted[code] = int(re.findall("([0-9,]+) EUR", text)[-1].replace(",", ""))
print(f"Carried: {', '.join(granted)}\nTotal: {sum(granted.values()):,} EUR")
EOF
