"""One run of many tasks, each of which shows one thing."""

import json
import socket

import pytest

import auditor
from tests.suites.kit import HAS_OUT, PASS, WRITES_OUT, obedient, run, task
from tests.support import ModelServer, completion, failure
from tests.support import Answer as Served

ANSWER = "the-answer-is-7391"
TOKEN, KEY = "ghp-token-for-the-task-1", "sk-key-of-the-provider-1"
READS_JSON = """
python3 - > /logs/verifier/reward.txt <<'EOF'
import json
print(int(json.load(open("/workspace/out.txt")) == 42))
