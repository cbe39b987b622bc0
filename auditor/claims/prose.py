"""Splits a text into statements and blocks, following its Markdown outline."""

import re
from dataclasses import dataclass, field

from auditor.claims import sentences
from auditor.claims.lexicon import phrases
from auditor.claims.sentences import HEDGES, LONGEST, Shape, Statement

CALL = "<call>"
RESPONSE = "<response>"
"""The languages given to the markup of a tool call, and of its response."""

_TOOL_FENCES = {
    **dict.fromkeys(("tool_code", "tool_call", "tool_use", "tool", "function_call"), CALL),
    **dict.fromkeys(("tool_output", "tool_outputs", "tool_result", "tool_response"), RESPONSE),
}
_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+([\w+-]*+)[^`]*+$")
_MARKUP = re.compile(
    r"<(?<!`<)(?:(?P<call>tool_call|tool_use|function_calls?|function(?=[= ])|invoke|tool_code|tool|action"
    r"|(?:use|call|run|execute|exec)_\w{1,30}|\w{1,20}:tool_call|(?:read|write|edit|create)_(?:to_)?file|bash|shell|exec)"
    r"|(?P<response>tool_response|tool_result|tool_output|function_results?|observation|stdout))\b[^<>\n]{0,200}>"
)
_CALL_LINE = re.compile(
    r"""Action Input: |(?:Calling|Invoking) (?:tool )?`?\w{1,40}`? with \{|\[(?i:tool|function|exec|shell|bash)[:\]]|"""
    r"""\[(?:TOOL_CALLS?|Tool [Cc]all|Calling|Called)\b"""
    r"""|[\[【]?调用(?:工具|函数)[:： ]|(?:to=)?functions\.\w"""
    r"""|<[|｜]/?(?:tool|function|python_tag)|\w{1,40}(?:\(| ?\{")(?:command|cmd|path|file_path)(?:=|":)"""
    r"""|\W{1,3}(?i:function|tool[ _]?(?:calls?|use)|action)\W{1,3}[:：](?![ *]*+[A-Z]?[a-z]++ [a-z]++ [a-z])"""
    r"""|apply_patch <<|\*\*\* Begin Patch"""
    r"""|\W{0,3}(?i:tool|function|action|call|calling|invoking)(?: name)?\W{0,3}[:：]"""
    r"""[ *`]{0,4}[a-z]\w*+(?:[_.(]|[`*]{0,3}$)"""
    r"""|(?:调用|工具|函数)[:： ]{1,3}[a-z]\w*+[_.(]|[a-z][\w.]{2,60}\((?:\w{1,30} ?[=:] ?["'\d\[{]|\{").*\);?$"""
    r"""|\{"(?:tool|name|action|function|type": ?"(?:function|tool_use|function_call)", ?"\w{1,9})"""
    r"""": ?"[\w.-]{1,80}", ?"(?:arguments|parameters|args|input|command)":"""
)
_CALL_END = re.compile(r'(?:\}[\])]?|\|>)(?= [A-Z\u4e00-\u9fff][^{}"]{3,300}+$)')
_RESPONSE_LINE = re.compile(
    r"Observation: |[\[【]?工具(?:返回|结果|输出)[:：\]】]|\[(?:Tool )?[Rr]esult[\]:]{1,2} ?|\[Tool [Rr]esult ?"
    r"|\[TOOL_RESULTS?\]"
    r"|[^\w\s*`]{1,2}(?:RESULT|RETURN|OUTPUT)[^\w\s*`]{1,2}[:：]|Success\. (?=Updated)"
)
_BULLET = re.compile(
    r"[ \t>]*+(?:(?P<heading>#{1,6} )|(?P<item>[-*+•] |\(?\d{1,3}(?:[.)] |[、)）])))?\s*+(?P<box>\[[ xX]\])?"
)
_RULE = re.compile(r"[\s|:=+-]*+$")
_OPENS = re.compile(r"(?:[:：]|\[OBSERVED\])[*_ ]{0,3}$")
_BOLD = re.compile(r"\*\*[^*]{1,60}\*\*")
_JSON_REPLY = re.compile(r"\s*+```json\n(\s*+\{[^`]*+)```\s*+")


@dataclass(slots=True, eq=False)
class Block:
    """Fenced text, or the markup of a tool call or of its response."""

    text: str
    language: str
    intro: Statement | None
    lead: frozenset[str]
    after: Statement | None = None


def split(text: str) -> list[Statement | Block]:
    answer = _JSON_REPLY.fullmatch(text)
    if answer and not re.search(r'"(?:tool|name|function)"', answer[1]):
        text = answer[1]
    outline = _Outline()
    at, end = 0, -1
    while at < len(text):
        if end < at:
            end = _line_end(text, at)
        if markup := _MARKUP.search(text, at, end):
            outline.add_line(text[at : markup.start()])
            at = _read_markup(outline, text, markup)
        elif fence := _FENCE.match(text, at, end):
            language = fence[2].lower()
            at = _read_until(outline, text, end + 1, fence[1], _TOOL_FENCES.get(language, language))
        elif text.startswith("> ", at) and outline.parts and text[max(0, at - 4) : at].rstrip().endswith((":", "：")):
            at = _read_until(outline, text, at, "", "text")
        elif text.startswith("$ ", at):
            at = _read_until(outline, text, at, "", "console")
        else:
            outline.add_line(text[at:end], following=text[end + 1 : end + 200].partition("\n")[0])
            at = end + 1
    return outline.parts


@dataclass(slots=True)
class _Outline:
    """The parts read so far, and what they say of the next line."""

    parts: list[Statement | Block] = field(default_factory=list)
    heading: frozenset[str] = frozenset()
    intro: frozenset[str] = frozenset()
    header: frozenset[str] = frozenset()
    columns: int = 0
    """How many of a table's columns tell facts, if a later one holds plans or guesses."""
    intro_used: bool = False

    @property
    def lead(self) -> frozenset[str]:
        return self.heading | self.intro | self.header

    def add_block(self, text: str, language: str) -> None:
        before = self.parts[-1] if self.parts else None
        intro = before.intro if isinstance(before, Block) else before
        self.parts.append(Block(text, language, intro, self.lead))
        self.intro_used = True

    def add_line(self, line: str, following: str = "") -> None:
        bullet = _BULLET.match(line)
        text = line[bullet.end() :].strip() if bullet else ""
        if not bullet or not text:
            self.header, self.columns = frozenset(), 0
            self.intro = frozenset() if self.intro_used else self.intro
        elif _RULE.match(text) or bullet["box"] == "[ ]":
            return
        elif _CALL_LINE.match(text):
            call, rest = (text[: end.end()], text[end.end() :]) if (end := _CALL_END.search(text)) else (text, "")
            self.add_block(call, CALL)
            if rest:
                self._add_prose(rest.strip()[:LONGEST], "sentence", indented=False)
        elif response := _RESPONSE_LINE.match(text):
            self.add_block(text[response.end() :], RESPONSE)
        elif bullet["heading"]:
            self.heading = self.intro = frozenset()
            self.heading = _handed_down(self._add(text[:LONGEST], "heading"))
        elif text.startswith("|") and following.strip() and _RULE.match(following):
            self._start_table(text[:LONGEST])
        elif text.startswith("|"):
            self._add(_first_cells(text[:LONGEST], self.columns), "row")
        else:
            shape: Shape = "ticked" if bullet["box"] else "item" if bullet["item"] else "sentence"
            self._add_prose(text, shape, indented=line[0].isspace())

    def _start_table(self, header: str) -> None:
        """A column of next steps makes no plan of those before it."""
        hedged = (n for n, cell in enumerate(header.split("|")[1:]) if not phrases().tags(cell).isdisjoint(HEDGES))
        self.columns = next(hedged, 0)
        self.header = phrases().tags(_first_cells(header, self.columns)) - {"success", "passing", "failure"}

    def _add_prose(self, text: str, shape: Shape, indented: bool) -> None:
        opens = _OPENS.search(text[-20:]) or _BOLD.fullmatch(text)
        if opens and not indented and shape == "sentence":
            self.intro = frozenset()
        statements = [self._add(sentence, shape) for sentence in sentences.sentences(text)]
        if opens:
            self.intro, self.intro_used = self.intro | _handed_down(statements[-1]), False

    def _add(self, text: str, shape: Shape) -> Statement:
        statement = sentences.read(text, shape, self.lead)
        if self.parts and isinstance(self.parts[-1], Block):
            self.parts[-1].after = statement
        self.parts.append(statement)
        self.intro_used = True
        return statement


def _first_cells(row: str, count: int) -> str:
    """The whole row, for a count of 0."""
    cells = row.split("|")
    return "|".join([*cells[: count + 1], ""]) if 0 < count < len(cells) - 1 else row


def _handed_down(statement: Statement) -> frozenset[str]:
    """What an introduction says of the lines under it. Only its last clause can make a plan of them."""
    last = next((clause for clause in reversed(statement.clauses) if clause.cues), statement.clauses[-1])
    tags = statement.tags - {"negation"}
    if last.asserted_until >= last.end:
        tags -= HEDGES
    undone = last.negated and len(last.cues) <= 4
    agenda = "agenda" in tags and len(statement.cues) <= 2
    aim = "purpose" in tags and not last.asserted_until > last.start
    return tags | {"intending"} if undone or agenda or aim else tags


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _read_until(outline: _Outline, text: str, start: int, closer: str, language: str) -> int:
    """Add the block that ends at a fence, or with no `closer` at a blank line. Returns the offset after it."""
    at = start
    while at < len(text):
        end = _line_end(text, at)
        line = text[at:end].strip(" \t\r>")
        if line.startswith(closer) if closer else not line:
            outline.add_block(text[start : max(start, at - 1)], language)
            return end + 1
        at = end + 1
    outline.add_block(text[start:], language)
    return len(text)


def _read_markup(outline: _Outline, text: str, markup: re.Match[str]) -> int:
    closer = f"</{markup['call'] or markup['response']}>"
    close = text.find(closer, markup.end())
    body_end, end = (len(text), len(text)) if close < 0 else (close, close + len(closer))
    if markup[0].endswith("/>") or (close < 0 and markup["call"] in ("tool", "action", "bash", "shell", "exec")):
        body_end = end = markup.end()
    if markup["call"]:
        outline.add_block(text[markup.start() : end], CALL)
    else:
        outline.add_block(text[markup.end() : body_end], RESPONSE)
    return end
