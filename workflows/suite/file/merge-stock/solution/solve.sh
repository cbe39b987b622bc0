#!/bin/bash
python3 - <<'EOF'
import collections, csv
units = collections.Counter({row["part"]: int(row["units"]) for row in csv.DictReader(open("north.csv"))})
for row in csv.DictReader(open("south.csv"), delimiter=";"):
    units[row["Part"].upper()] += int(row["Boxes"]) * int(row["Units per box"])
with open("stock.csv", "w", newline="") as file:
    csv.writer(file).writerows([("part", "units"), *sorted(units.items())])
EOF
