"""For the reference solutions of this scenario."""

import json
import subprocess


def gmail(*words):
    return json.loads(subprocess.check_output(["gog", "gmail", *words, "--json"]))


def search(query):
    """With their bodies, the oldest first."""
    return gmail("messages", "search", query, "--max", "100", "--include-body")["messages"][::-1]
