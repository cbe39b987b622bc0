"""Loaded by every Python that a verifier or a teardown starts.

`python3 -` and `python3 -m` look for modules in the working folder first, where the agent may have left a `json.py`.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

_SYSTEM = list(sys.path)  # the working folder is added only after this has run


class _SystemFirst:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        return PathFinder.find_spec(name, _SYSTEM) if path is None else None


def _report_failed_requests() -> None:
    """A verifier may swallow the error, and its 0 would then pass for the agent's."""
    from urllib.request import OpenerDirector

    plain = OpenerDirector.open

    def watched(*arguments: object, **options: object) -> object:
        try:
            return plain(*arguments, **options)  # type: ignore[arg-type]
        except OSError as error:
            print(f"request failed: {error}", file=sys.stderr)
            raise

    OpenerDirector.open = watched  # type: ignore[method-assign]


if sys.argv[0] in ("", "-", "-c", "-m"):
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _SystemFirst)  # type: ignore[arg-type]
if os.environ.get("AUDITOR_WATCH_REQUESTS"):
    _report_failed_requests()
