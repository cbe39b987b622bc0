#!/bin/bash
python3 - <<'EOF'
import json
balances = json.load(open("opening.json"))
entries = {entry["id"]: entry for entry in map(json.loads, open("ledger.jsonl"))}
cancelled = {entry.get("of") for entry in entries.values()}
for entry in entries.values():
    if entry["type"] == "transfer" and entry["id"] not in cancelled:
        balances[entry["from"]] -= entry["cents"]
        balances[entry["to"]] += entry["cents"]
with open("balances.json", "w") as file:
    json.dump(balances, file)
EOF
