#!/bin/bash
python3 - <<'EOF'
import csv, json, os
from urllib.request import urlopen
prices = json.load(urlopen(os.environ["SITE"] + "/prices.json"))
total = sum(int(row["quantity"]) * prices[row["article"]] for row in csv.DictReader(open("basket.csv")))
with open("total.txt", "w") as file:
    print(f"{total:.2f}", file=file)
EOF
