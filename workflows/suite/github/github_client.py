"""For the reference solutions of this scenario."""

import itertools
import json
import os
from urllib.request import urlopen


def get(path):
    return json.load(urlopen(os.environ["SITE"] + path))


def rows(path, query=""):
    for number in itertools.count(1):
        if not (found := get(f"{path}?{query}&page={number}")):
            return
        yield from found
