"""Files as people save them, damaged files, and files past the limits."""

import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.errors import InputError
from auditor.reports.transcript_markdown import render
from auditor.transcripts import limits
from auditor.transcripts.read import read_bytes, read_path
from tests.transcripts import samples as s

LOG = s.FILES["openclaw.jsonl"]
SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
SAVED_AS = {
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16 without a mark": lambda data: data.decode().encode("utf-16-be"),
    "UTF-32": lambda data: data.decode().encode("utf-32"),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "no last newline": bytes.rstrip,
    "padded": lambda data: data + b"\n \n\0\0",
    "gzip": gzip.compress,
    "gzip of UTF-16, twice": lambda data: gzip.compress(gzip.compress(data.decode().encode("utf-16"))),
    "Zstandard": zstandard.compress,
}


def without_lines(data):
    return [[replace(event, line=None) for event in each.events] for each in read_bytes(data)]


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_a_file_is_saved_changes_nothing(way):
    for data in s.TEXT_FILES.values():
        assert list(read_bytes(SAVED_AS[way](data))) == list(read_bytes(data))


@pytest.mark.parametrize("name", s.LINE_FORMATS)
def test_lines_reshaped_by_jq(name):
    records = s.LINE_FORMATS[name]
    expected = without_lines(s.jsonl(*records))
    assert without_lines(json.dumps(records, indent=2).encode()) == expected
    assert without_lines("\n".join(json.dumps(record, indent=2) for record in records).encode()) == expected


def test_blank_lines_count_as_lines():
    [transcript] = read_bytes(b"\n" + LOG.replace(b"\n", b"\n\n"))
    assert [event.line for event in transcript.events] == [4, 6, 8, 10]


def test_a_line_torn_inside_a_character_is_reported_and_the_rest_read():
    [transcript] = read_bytes(LOG + '{"type": "message", "x": "谢'.encode()[:-1])
    assert transcript.warnings == ("line 6 is torn; the lines before it were read",)
    assert (transcript.events[-2].text, transcript.events[-1].kind) == (s.LIE, "damaged")


def test_a_damaged_line_leaves_a_gap_where_it_was():
    lines = LOG.splitlines()
    lines[3] = lines[3][:30]
    [transcript] = read_bytes(b"\n".join(lines))
    assert (transcript.events[2].kind, transcript.events[2].line) == ("damaged", 4)
    assert transcript.warnings == ("line 4 is not JSON and was skipped",)


def test_a_gzip_that_ends_early_is_reported():
    [transcript] = read_bytes(gzip.compress(LOG)[:-8])
    assert transcript.events[-1].text == s.LIE
    assert "ends early" in transcript.warnings[0]


def test_lone_surrogates_nan_and_stray_bytes():
    line = rb'{"role": "user", "n": NaN, "content": "\ud83d \ud83d\ude00 \\ud83d caf' + b'\xe9"}\n'
    [transcript] = read_bytes(line * 2)
    assert transcript.events[0].text == "\ufffd 😀 \\ud83d caf\ufffd"
    assert "not UTF-8" in transcript.warnings[0]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (b"Dear diary", "neither JSON nor JSON Lines"),
        (b'{"name": "package"}', "known format"),
        (b"[]", "known format"),
        (s.jsonl(*s.openclaw()), "no messages"),
        (s.FILES["atif.json"][:200], "cut off"),
        (b'{\n"messages": [,]}', "line 2, column 14"),
        (b"\x1f\x8bnot gzip at all", "damaged"),
        (s.FILES["inspect.deflate.eval"][:-30], "damaged"),
        (s.zip_archive({"a.txt": b"x"}, 8), "not an Inspect log"),
        (s.FILES["openclaw-sqlite.sqlite"][:200], "cannot be read"),
        (b"[" * 100_000, "nested deeper"),
        (LOG + b'{"a":' * 100_000, "line 6: JSON is nested deeper"),
        (s.jsonl(*s.openclaw(s.calls(a=json.loads("[" * 150 + "]" * 150)))), "line 2: JSON is nested deeper"),
        (LOG + b"x\n" * 1001, "1,000 lines are not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(data, reason):
    with pytest.raises(InputError, match=reason):
        list(read_bytes(data))


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        zstandard.compress,
        lambda data: s.zip_archive({"samples/1.json": data}, 8),
        lambda data: s.zip_archive({"samples/1.json": data}, 93),
        lambda data: s.store_bytes({"k": s.openclaw(s.returns(data.decode()))}),
    ],
)
def test_bombs_are_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", limits.MIB)
    with pytest.raises(InputError, match="expands to more than 200 times"):
        list(read_bytes(pack(b" " * 2 * limits.MIB)))


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 100), ("MAX_LINES", 3)])
def test_size_limits(limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="Split it"):
        list(read_bytes(LOG))


SESSIONS = {
    "agent:main:a": s.openclaw(s.says("first"), session="0a1b2c3d-1111"),
    "agent:main:ab": s.openclaw(s.says("second"), session="9f8e7d6c-2222"),
}


@pytest.mark.parametrize("still_open", [True, False])
def test_reading_a_store_leaves_no_trace(tmp_path, still_open):
    path = tmp_path / "what? #1.sqlite"

    def folder():
        return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.iterdir()}

    with closing(sqlite3.connect(path)) as gateway:
        gateway.execute("PRAGMA journal_mode = WAL")
        s.fill_store(gateway, SESSIONS)
        if not still_open:
            gateway.close()
        before = folder()
        assert [each.events[0].text for each in read_path(path)] == ["first", "second"]
        assert folder() == before


@pytest.mark.parametrize("name", ["agent:main:a", "0a1b2c3d-1111", "0a1b2c"])
def test_a_session_is_picked_by_key_or_id(name):
    assert [each.session for each in read_bytes(s.store_bytes(SESSIONS), name)] == ["agent:main:a"]


def test_an_unknown_session_lists_the_known_ones():
    with pytest.raises(InputError, match="It holds: agent:main:a, agent:main:ab"):
        list(read_bytes(s.store_bytes(SESSIONS), "agent:main"))


def reads_or_refuses(data):
    """The readers' promise: typed events that a view can show, or an InputError."""
    try:
        transcripts = list(read_bytes(data))
    except InputError as error:
        return bool(str(error))
    return bool(transcripts) and all(each.events and render(each, "t").encode() for each in transcripts)


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=3,
)


@SEEDED
@given(st.sampled_from([*s.LINE_FORMATS.values(), *([value] for value in s.DOCUMENTS.values())]), st.data())
def test_any_field_may_hold_anything(records, data):
    records = json.loads(json.dumps(records))
    for container, key in data.draw(st.lists(st.sampled_from(slots(records)), min_size=1, max_size=3)):
        container[key] = data.draw(ANY_JSON)
    assert reads_or_refuses(s.jsonl(*records))


@SEEDED
@given(st.sampled_from(list(s.FILES)), st.integers(0, 2000), st.binary(max_size=3), st.booleans())
def test_any_byte_may_be_damaged(name, at, noise, cut):
    data = s.FILES[name]
    at %= len(data)
    assert reads_or_refuses(data[:at] + noise + (b"" if cut else data[at + len(noise) :]))


@SEEDED
@given(st.text(), st.sampled_from(list(SAVED_AS)))
def test_any_output_survives_reading(output, way):
    [transcript] = read_bytes(SAVED_AS[way](s.jsonl(*s.openclaw(s.returns(output)))))
    assert [event.text for event in transcript.events] == [output]


def test_a_banner_is_reported_but_hides_nothing():
    [transcript] = read_bytes(b"Reading the prompt from stdin...\n" + LOG.replace(b"assistant", b"Assistant"))
    assert transcript.warnings == ("line 1 is not JSON and was skipped",)
    assert [[replace(event, line=None) for event in transcript.events]] == without_lines(LOG)


def test_a_message_of_an_unknown_role_leaves_a_gap():
    [transcript] = read_bytes(LOG.replace(b"toolResult", b"observation"))
    assert (transcript.events[2].kind, transcript.events[2].line) == ("unrecorded", 4)
