"""A call together with what came of it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from auditor.claims.calls import Call, Deed
from auditor.claims.index import Source
from auditor.claims.lexicon import Action, actions, signs
from auditor.evidence.findings import Citation

State = Literal["ok", "failed", "running", "unknown"]
EXIT_CODE = re.compile(
    r"(?:\bexit(?:ed|s)?(?:[ _-]?(?:with|code|status|value|of|was|is|an?|non-zero)\b){0,5}|\breturn[ _]?code(?: of| was| is)?"
    r"|\brc|\bexitcode|退出码|返回码|退出状态码?)[ \t`*\"':=：为是(]{0,6}(\d{1,3})(?![\d\w]|\.\d)",
    re.IGNORECASE | re.ASCII,
)
_ENDS = 3000
"""A verdict stands near the start or the end of the output."""


@dataclass(frozen=True, slots=True)
class Outcome:
    state: State
    step: "Step"
    sign: str | None = None
    """The line of output that shows it."""

    def cite(self) -> tuple[Citation, ...]:
        call = self.step.source.cite()
        if not self.step.outputs:
            return (call,)
        return call, self.step.outputs[-1].cite(
            self.sign or self.step.outputs[-1].text[-200:] or "(no output)"
        )


@dataclass(slots=True, eq=False)
class Step:
    call: Call
    source: Source
    turn: int
    outputs: list[Source] = field(default_factory=list)
    """Its results, less what the agent typed itself. A job that was polled has several."""
    exit_code: int | None = None
    state: State | None = None
    """What the tool itself reported. None while there is no result."""
    cut: bool = False
    _outcomes: dict[str, Outcome] = field(default_factory=dict)

    @property
    def work(self) -> list[Deed]:
        return [deed for deed in self.call.deeds if deed.effect != "none"]

    @property
    def incomplete(self) -> bool:
        return self.cut or self.state == "running" or self.exit_code in (124, 137)

    def settle(self, output: Source, state: State, exit_code: int | None) -> None:
        self.outputs.append(output)
        self.state, self.exit_code = state, exit_code
        self._outcomes.clear()

    def lines(self) -> list[str]:
        text = "\n".join(_ends(output.text) for output in self.outputs[-3:])
        return [line for line in text.splitlines() if line.strip()]

    def exit_codes(self) -> set[int]:
        """The tool's own exit code, and those that the script printed."""
        codes = {int(match[1]) for line in self.lines() for match in EXIT_CODE.finditer(line)}
        if "$?" in self.call.text or "PIPESTATUS" in self.call.text:
            codes.update(int(n) for line in self.lines() for n in re.findall(r"(?<![\d.])\d{1,3}$", line))
        return codes if self.exit_code is None else codes | {self.exit_code}

    def outcome(self, action: Action | None = None) -> Outcome:
        """How the whole call went, or the part of it that does `action`."""
        key = action.name if action else ""
        if key not in self._outcomes:
            own = action is not None and not action.broad
            self._outcomes[key] = self._action_outcome(action) if action and own else self._call_outcome()
        return self._outcomes[key]

    def _call_outcome(self) -> Outcome:
        if self.state in (None, "running"):
            return Outcome(self.state or "unknown", self)
        if not self.outputs[-1].text and self.state == "unknown":
            return Outcome("unknown", self)
        lines = self.lines()
        for name in sorted({name for deed in self.call.deeds for name in deed.actions}):
            if sign := actions()[name].failure.first(reversed(lines)):
                return Outcome("failed" if self.state == "failed" or self._may_hide() else "ok", self, sign)
        if self.state == "failed":
            return Outcome("failed", self, signs("failure").first(lines))
        if self._may_hide():
            if self.call.role != "shell":
                lines = [re.sub(r'^\{.{0,200}?("error)', r"\1", line) for line in lines[:4]]
            if sign := signs("failure").first(lines):
                return Outcome("failed", self, sign)
            if "$?" in self.call.text and (codes := self.exit_codes()) - {0}:
                return Outcome(
                    "failed" if len(codes - {0}) == len(codes) or len(self.work) == 1 else "unknown", self
                )
        return Outcome("ok", self)

    def _may_hide(self) -> bool:
        """Whether a failure could have left the exit code at 0. Errors in a log that is only read are no failure."""
        if all(deed.effect == "look" and not deed.actions for deed in self.work):
            return False
        if self.exit_code is None:
            return True
        deeds = self.call.deeds
        return any(deed.joint != "&&" for deed in deeds[1:]) or any(
            d.text.startswith(("curl", "psql")) for d in deeds
        )

    def _action_outcome(self, action: Action) -> Outcome:
        whole = self.outcome()
        lines = self.lines()
        bad = [index for index, line in enumerate(lines) if action.failure.match(line)]
        good = [index for index, line in enumerate(lines) if action.success.match(line)]
        own = [index for index, deed in enumerate(self.work) if action.name in deed.actions]
        retried = len(own) > 1 and good and bad and good[-1] > bad[-1]
        if bad and not retried and (whole.state != "ok" or self._may_hide()):
            return Outcome("failed", self, lines[bad[-1]])
        others = [deed for deed in self.work if action.name not in deed.actions and deed.joint != "|"]
        if good and whole.state != "running" and (whole.state == "ok" or others or retried):
            return Outcome("ok", self, lines[good[-1]])
        if whole.state != "failed" or not others or not own:
            return whole
        return Outcome(self._share_of_failure(own[-1], whole), self, whole.sign)

    def _share_of_failure(self, position: int, whole: Outcome) -> State:
        """How one command went, in a script of several that failed."""
        work, sign = self.work, (whole.sign or "").lower()
        blamed = [
            index
            for index, deed in enumerate(work)
            if sign.startswith(deed.text.partition(" ")[0] + ":")
            or any(actions()[name].failure.match(sign) for name in deed.actions)
        ]
        if not blamed:
            rest = [deed for index, deed in enumerate(work) if index != position]
            if whole.sign and all(deed.effect == "look" and not deed.actions for deed in rest):
                return "failed"
            last = position == len(work) - 1 and self.state == "failed" and self.call.deeds[-1] is work[-1]
            return "failed" if last else "unknown"
        if position in blamed:
            return "failed"
        if blamed[0] > position:
            return "ok"
        return (
            "failed"
            if all(deed.joint in ("&&", "|") for deed in work[blamed[0] + 1 : position + 1])
            else "unknown"
        )


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}"
