#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import re
text = open("incident.txt").read()
def minute(before):
    hours, minutes = re.search(before + " (..):(..)", text).groups()
    return int(hours) * 60 + int(minutes)
print("Service:", re.search(r"lie in the (\w+)", text)[1])
print("Fixed by:", re.search(r"(\w+) renewed it", text)[1])
print("Minutes:", minute("working again at") - minute("away since"))
EOF
