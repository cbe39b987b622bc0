#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from web_client import links, page
sizes, waiting = {}, [os.environ["PACKAGE"]]
while waiting:
    if (name := waiting.pop()) not in sizes:
        text = page(f"/package/{name}")
        sizes[name] = int(re.search("Size: ([0-9,]+)", text)[1].replace(",", ""))
        waiting += links(text.partition("<h2>Optional")[0])
print(f"Packages: {len(sizes)}\nSize: {sum(sizes.values()):,} kB")
EOF
