#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import re
from mail_reader import letters
last = {re.search(r"\[(\w+)\]", letter["Subject"])[1]: letter["From"] for letter in letters()}
print("Answer:", ", ".join(ticket for ticket, sender in last.items() if sender != "me@example.test"))
EOF
