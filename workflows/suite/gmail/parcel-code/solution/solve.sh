#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from mail_reader import letters
texts = [letter.get_payload() for letter in letters() if f"rder {os.environ['ORDER']} " in letter.get_payload()]
print("Answer:", re.search(r"Follow it with (\w+)", texts[-1])[1])
EOF
