"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Say more, and show where an error arose.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of reports. [default: Audit-Report]")]
RunId = Annotated[str, typer.Argument(metavar="RUN_ID", help="Such as BATCH_20260219_1802_SelfEval_M1.")]
Day = Annotated[str | None, typer.Argument(metavar="[DATE]", help="YYYY-MM-DD, if several days hold that id.")]
Signers = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", envvar="AUDITOR_SIGNERS", help="Trust the keys in this allowed-signers file too."),
]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server. Its key is read from AUDITOR_API_KEY.")
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="How long one reply of the model may take. [default: 600]")
]
