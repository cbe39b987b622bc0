#!/bin/bash
python3 - > /logs/agent/response.txt <<'EOF'
import csv
from mail_reader import letters
owed = {}
for letter in letters():
    if letter.is_multipart():
        attached = letter.get_payload()[1]
        rows = csv.DictReader(attached.get_payload(decode=True).decode().splitlines())
        owed[attached.get_filename()[:-4]] = sum(int(row["quantity"]) * float(row["unit_price"]) for row in rows)
    else:
        del owed[letter.get_payload().split()[0]]
print(f"Answer: {sum(owed.values()):,.2f}")
EOF
