"""A process that searches with `re`, and gives up after so much processor time. `patterns.py` starts it.

Each line in is [pattern, flags, text, seconds]. Each line out is where the match starts, -1 for none, or null.
"""

import json
import re
import signal
import sys
import warnings


def _give_up(*_: object) -> None:
    raise TimeoutError


def _search(pattern: str, flags: int, text: str, seconds: float) -> int | None:
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        found = re.search(pattern, text, flags)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return None
    return found.start() if found else -1


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, _give_up)
    for line in sys.stdin:
        print(json.dumps(_search(*json.loads(line))), flush=True)
