#!/bin/bash
python3 - <<'EOF'
import os
for name in os.listdir("scans"):
    year = open(f"scans/{name}").readline().split()[1][:4]
    os.renames(f"scans/{name}", f"archive/{year}/{name}")
EOF
