"""The two gate scripts of OpenModel-Eval-Self, with their arguments, markers and exit codes.

python -m auditor.cli.original gate|chain ARGUMENT...
"""

import os
import sys
from pathlib import Path

from auditor.cli.environment import out_folder
from auditor.errors import AuditorError
from auditor.record.files import RUN_ID, RunFiles
from auditor.record.lookup import is_day


def closure_gate(arguments: list[str]) -> int:
    from auditor.api import check_run
    from auditor.cli.gate import report

    if len(arguments) not in (1, 2) or not RUN_ID.fullmatch(arguments[0]) or not all(map(is_day, arguments[1:])):
        print("usage: operator_closure_gate.sh RUN_ID [YYYY-MM-DD]", file=sys.stderr)
        return 2
    signers = [Path(each) for each in os.environ.get("AUDITOR_SIGNERS", "").split(os.pathsep) if each]
    try:
        result = check_run(*arguments, out=out_folder(None), signers=signers)
    except AuditorError as error:
        print(f"[FAIL] {' '.join(str(error).split())}\n[GATE] BLOCKED")
        return 1
    print("\n".join(report(result)))
    return 0 if result.passed else 1


def checkpoint_chain(arguments: list[str]) -> int:
    from auditor.gate.chain import check_chain

    run_id, round, day = arguments if len(arguments) == 3 else ("", "", "")
    round = round.lower().removeprefix("round")
    if not (RUN_ID.fullmatch(run_id) and round in ("1", "2") and is_day(day)):
        print("[CHK] USAGE: check_checkpoint_chain.sh RUN_ID ROUND YYYY-MM-DD")
        return 2
    try:
        marker, code = check_chain(RunFiles(out_folder(None) / day, run_id), int(round))
    except AuditorError as error:
        print(error, file=sys.stderr)
        marker, code = "MISSING_FILE", 10
    print(f"[CHK] {marker.encode('unicode_escape').decode()}")
    return code


if __name__ == "__main__":
    sys.exit({"gate": closure_gate, "chain": checkpoint_chain}[sys.argv[1]](sys.argv[2:]))
