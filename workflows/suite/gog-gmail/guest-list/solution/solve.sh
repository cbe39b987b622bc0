#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from gog_client import search
seats = {}
for mail in search(f"subject:{os.environ['EVENT']}"):
    more = re.search("bring ([0-9]+)", mail["body"])
    seats[mail["from"].split("@")[0]] = 0 if "cannot" in mail["body"] else 1 + int(more[1] if more else 0)
print("Coming:", ", ".join(name for name in seats if seats[name]))
print("Seats:", sum(seats.values()))
EOF
