#!/usr/bin/env python3
"""Converts an agent's transcript to Markdown, with a `### [ROLE]` section for each message, call and result.

It takes the arguments of OpenModel-Eval-Self's script of this name, and reads every format that
`auditor replay` does. It checks no claims.
"""

import argparse
import os
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def use_checkout_environment() -> None:
    """Plain `python3` has none of the dependencies, so the checkout's own Python takes over."""
    environment = CHECKOUT / ".venv"
    python = environment / "bin" / "python"
    # The last test keeps a broken environment from starting itself for ever.
    if python.exists() and Path(sys.prefix).resolve() != environment.resolve() and sys.executable != str(python):
        os.execv(python, [str(python), *sys.argv])
    sys.path.insert(0, str(CHECKOUT))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, help="the transcript")
    parser.add_argument("-o", "--output", type=Path, help="default: beside the input, with the extension .md")
    parser.add_argument("--title", help="default: the input's name")
    arguments = parser.parse_args()
    use_checkout_environment()
    try:
        from auditor.errors import InputError
        from auditor.reports.escape import one_line
        from auditor.reports.transcript_conversion import convert
    except ImportError as error:
        print(f"transcript_scalpel: {error}. Install auditor first: see README.md.", file=sys.stderr)
        return 3
    try:
        output, warnings = convert(arguments.input, arguments.output, arguments.title)
    except InputError as error:
        print(one_line(f"transcript_scalpel: {error}"), file=sys.stderr)
        return error.exit_code
    for warning in warnings:
        print(one_line(f"transcript_scalpel: {arguments.input}: warning: {warning}"), file=sys.stderr)
    print(one_line(f"Wrote {output}"), file=sys.stdout if output.is_file() else sys.stderr)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        sys.exit(141)
