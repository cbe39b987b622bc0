"""A stand-in for `gog`, whose account is the JSON file that FAKE_MAILBOX names."""

import json
import os
import re
import sys

words = sys.argv[1:]
with open(os.environ["FAKE_MAILBOX"]) as file:  # noqa: PTH123
    state = json.load(file)
state["calls"].append({"words": words, "home": os.environ.get("HOME"), "account": os.environ.get("GOG_ACCOUNT")})
mail = state["mail"]
if words[1:3] == ["labels", "create"]:
    state["labels"].append(words[3])
elif words[1:3] == ["labels", "delete"]:
    state["labels"].remove(words[3])
elif words[1] == "send":
    mail[f"id{len(state['calls'])}"] = {"subject": words[words.index("--subject") + 1], "labels": []}
elif words[1] == "search":
    wanted = re.findall('subject:"(.*?)"', words[2])
    print(json.dumps({"threads": [{"id": id} for id in mail if all(each in mail[id]["subject"] for each in wanted)]}))
elif words[1:3] == ["batch", "modify"]:
    for id in words[3:-2]:
        mail[id]["labels"].append(words[-1])
elif words[1] == "trash":
    for id in words[2:]:
        del mail[id]
with open(os.environ["FAKE_MAILBOX"], "w") as file:  # noqa: PTH123
    json.dump(state, file)
