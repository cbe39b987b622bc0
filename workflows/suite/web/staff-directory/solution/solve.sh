#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from web_client import links, page
person, listed = os.environ["PERSON"], links(page("/"))
while person not in listed:
    listed = links(page(listed["Next page"]))
text = page(re.search('Reports to <a href="(.*?)"', page(listed[person]))[1])
if away := re.search('taken by <a href="(.*?)"', text):
    text = page(away[1])
print("Answer:", re.search("Extension ([0-9]+)", text)[1])
EOF
