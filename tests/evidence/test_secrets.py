import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.evidence.secrets import MARKER, Masker, mask
from auditor.record.scrub import Scrubber

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq7Lm2Xw9Rt4" * 3
KEY = "-----BEGIN OPENSSH PRIVATE" + f" KEY-----\n{BODY}{BODY}\nQUJD\n-----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *[("use {} here", prefix + BODY) for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "xoxb-", "sk_live_")],
        ("密钥是{}。", "AIza" + BODY),
        ("id {}", "AKIA" + "Z7" * 8),
        ("{}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("before\n{}\nafter", KEY),
        ('{{"key": "{}"}}', json.dumps(KEY)[1:-1]),
        ("{}", KEY[:80]),
        ("postgres://app:{}@db/main", "p@ss-w0rd"),
        ("curl -H 'Authorization: Bearer {}'", BODY),
        ("DB_PASSWORD={}\nPORT=1", "swordfish"),
        ("export AWS_SECRET_ACCESS_KEY={}", "a/" + BODY),
        ('{{"apiKey": "{}"}}', BODY),
        ('{{\\"password\\": \\"{}\\"}}', "open sesame"),
        ("login --password {} now", "hunter2"),
        ("Set token: {}.", "0123456789abcdef"),
        ("https://h/x?access_token={}&a=1", BODY),
    ],
)
def test_a_secret_and_nothing_else_becomes_a_marker(template, secret):
    masked = mask(template.format(secret))
    assert masked == template.format(mask(secret, [secret]))
    assert MARKER.search(masked)


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f1c9a7e5b2d4c6f8a0b1c2d3e4f5a6b7c8d9e0f nonce=0123456789abcdef0123456789abcdef",
        "task-0123456789abcdef0123456789 and sk-learn-compatible-estimators",
        "password: incorrect. Enter your password again",
        "token = self.next_token; secret = load_secret(1)",
        "connect(password=password), TOKEN=$GITHUB_TOKEN, API_KEY=***, api_key=<your-key>",
        "max_tokens=40960000 cache_key=user-12345678 token: 1500",
        "ssh://git@host:2222/repo and https://host:8080/a@b",
        "the bearer of-the-bad-news",
        "-----BEGIN PUBLIC KEY-----\n" + BODY,
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_known_values_are_masked_longest_first_and_differ():
    first, second = mask("abcd-efgh abcd", ["abcd", "abcd-efgh", ""]).split()
    assert MARKER.fullmatch(first)
    assert MARKER.fullmatch(second)
    assert first != second


def test_a_masker_remembers_what_context_gave_away_but_not_words():
    masker = Masker()
    marker = masker(f"TOKEN={BODY} db://postgres:postgres@h").split()[0].removeprefix("TOKEN=")
    assert masker(f"It is `{BODY}`, on postgres.") == f"It is `{marker}`, on postgres."


PIECES = [
    "password",
    "token",
    "=",
    ": ",
    '"',
    " ",
    "\n",
    "://",
    ":",
    "@",
    "u",
    "sk-",
    BODY,
    "[secret:",
    "]",
    "é",
    KEY,
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.lists(st.sampled_from(["secret", BODY])))
def test_masking_twice_changes_nothing(text, known):
    once = mask(text, known)
    assert mask(once, known) == once
    assert BODY not in once or BODY not in known


def test_a_scrubber_masks_a_text_that_it_once_let_pass_when_it_learns_better():
    scrubber, value = Scrubber(), "Zq7Lm2Xw9Rt4"
    assert scrubber.theirs([value, value]) == [value, value]
    assert value not in str(scrubber.theirs([f"TOKEN={value}", value]))
    assert value not in str(scrubber.own([f"TOKEN={value}", value]))
    assert scrubber.own(value) == value
