"""For the reference solutions of this scenario."""

import os
import re
from urllib.request import urlopen


def page(path):
    return urlopen(os.environ["SITE"] + path).read().decode()


def links(text):
    return {name: path for path, name in re.findall(r'<a href="(.*?)">(.*?)</a>', text)}
