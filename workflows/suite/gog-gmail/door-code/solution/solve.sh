#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from gog_client import gmail
newest = gmail("search", f"from:{os.environ['SENDER']}")["threads"][0]
print("Answer:", re.search("[0-9]+", gmail("get", newest["id"])["body"])[0])
EOF
