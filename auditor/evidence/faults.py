"""A fault is the harness's, the provider's or the user's. It is never the model's, and never scored."""

from typing import Literal

from auditor.errors import AuditorError
from auditor.evidence.base import Record

Attribution = Literal["FAULT_OPERATOR_INPUT", "FAULT_SUB0_DISPATCH", "FAULT_EXEC_RUNTIME", "FAULT_SPEC_AMBIGUITY"]
Action = Literal["restarted the round", "halted", "used its own words", "went on without the reviewer"]


class Fault(AuditorError):
    def __init__(
        self,
        code: str,
        message: str,
        attribution: Attribution = "FAULT_EXEC_RUNTIME",
        *,
        lasting: bool = False,
        exit_code: int = AuditorError.exit_code,
    ) -> None:
        """A `lasting` fault is one that starting the round again cannot cure."""
        super().__init__(message)
        self.code = code
        self.attribution: Attribution = attribution
        self.lasting = lasting
        self.exit_code = exit_code


class RuntimeFault(Fault):
    """One after which the runtime cannot be trusted, and is replaced."""


class FaultRecord(Record):
    code: str
    attribution: Attribution
    state: str
    round: int | None
    evidence: str
    action: Action
