#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import os, re
from web_client import links, page
print("Answer:", re.search("<ins>(.*?)</ins>", page(links(page("/"))[os.environ["PRODUCT"]]))[1])
EOF
