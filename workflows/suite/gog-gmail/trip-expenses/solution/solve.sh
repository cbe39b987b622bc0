#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from gog_client import search
total = 0
for mail in search(f"label:{os.environ['LABEL']}"):
    amount = float(re.search("([0-9.]+) EUR", mail["body"])[1])
    total += -amount if "paid you back" in mail["body"] else amount
print(f"Answer: {total:.2f} EUR")
EOF
