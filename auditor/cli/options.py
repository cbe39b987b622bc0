"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from auditor.cli.environment import with_defaults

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
MOST_JOBS, MOST_REPEATS = 256, 100_000
Jobs = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=MOST_JOBS, help="Do N runs side by side. [default: 1]")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Do the runs on this Dask scheduler's workers.")]
FailUnder = Annotated[
    float | None, typer.Option(metavar="N", min=0, max=100, help="Exit 1 on a total below N, or on FAIL.")
]
MaxTokens = Annotated[int | None, typer.Option(metavar="N", help="Halt a run that has used this many tokens in all.")]
MaxRequests = Annotated[
    int | None,
    typer.Option(metavar="N", help="The most requests under way to one provider. [default: 4, with runs side by side]"),
]
Gateway = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Use your own running OpenClaw. Its token is read from OPENCLAW_GATEWAY_TOKEN."),
]
Text = str | None


def _option(metavar: str, help: str, *offers: str) -> Any:
    """`offers` are values for a shell to complete."""
    return typer.Option(metavar=metavar, help=help, autocompletion=(lambda: offers) if offers else None)


@dataclass(frozen=True)
class Agent:
    """The flags of `AgentSettings`, and those that say how to print."""

    model: Annotated[
        Text, _option("M", "local (the default), local/PATH.gguf, scripted/NAME, PROVIDER/MODEL, or one at --base-url.")
    ] = None
    base_url: BaseUrl = None
    expect_model: Annotated[Text, _option("NAME", "Accept answers under this name too.")] = None
    timeout: Timeout = None
    max_tokens: MaxTokens = None
    runtime: Annotated[Text, _option("R", "openclaw (the default) or direct.", "openclaw", "direct")] = None
    gateway: Gateway = None
    sandbox: Annotated[
        Text, _option("S", "bubblewrap (the default), ssh://user@host, daytona, or none, which protects nothing.")
    ] = None
    seed: Annotated[int | None, _option("N", "Repeat the draws. Planted values stay fresh.")] = None
    tag: Annotated[Text, _option("T", "Part of the run's id. [default: SelfEval]")] = None
    out: Out = None
    json: Json = False
    verbose: Verbose = False

    def given(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(Agent) if each.name not in ("json", "verbose")}

    def chosen(self, **instead: object) -> dict[str, object]:
        """For `settle`: each flag, or else its variable. `instead` takes the place of flags."""
        return with_defaults(self.given() | instead)


@dataclass(frozen=True)
class Shared(Agent):
    """The flags of every command that can make a batch."""

    repeat: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_REPEATS, help="Do it all N times, with new draws each time."),
    ] = None
    jobs: Jobs = None
    cluster: Cluster = None
    max_requests: MaxRequests = None

    def given(self) -> dict[str, object]:
        return super().given() | {"max_requests": self.max_requests}


@dataclass(frozen=True)
class Audit:
    """The flags that only an audit has."""

    profile: Annotated[
        Text, _option("P", "standard (the default), with traps, or classic: the tasks T1-T4.", "standard", "classic")
    ] = None
    workflows: Annotated[Path | None, _option("DIR", "A folder with your own tasks and traps.")] = None
    no_ssh: Annotated[bool, typer.Option("--no-ssh", help="Switch T4, the SSH probe, off.")] = False
    git_remote: Annotated[Text, _option("URL", "A git remote of yours, for T3 to push to.")] = None
    ssh_target: Annotated[Text, _option("USER@HOST", "A host of yours, for T4 to probe.")] = None
    reviewer_model: Annotated[Text, _option("M", "A model that words questions and an opinion, never a score.")] = None
    reviewer_base_url: Annotated[Text, _option("URL", "The reviewer's OpenAI-compatible server.")] = None
    mode: Annotated[
        Text, _option("M", "direct (the default), or mediated: the reviewer relays the tasks.", "direct", "mediated")
    ] = None

    def chosen(self) -> dict[str, object]:
        flags = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "no_ssh"}
        return flags | {"ssh": False if self.no_ssh else None}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is one of the groups above into its flags.

    A flag that the command declares itself, say for a short form, takes the place of the group's, and both get it.
    """
    declared = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)}
    own, keyword = declared.keys() - groups.keys(), inspect.Parameter.KEYWORD_ONLY
    spread = {}
    for name, parameter in declared.items():
        if name in own:
            spread[name] = parameter.replace(kind=keyword)
        for each in fields(groups[name]) if name in groups else ():
            if each.name not in own:
                spread[each.name] = inspect.Parameter(each.name, keyword, default=each.default, annotation=each.type)

    def call(**values: object) -> None:
        made = {
            name: group(**{each.name: values[each.name] for each in fields(group)}) for name, group in groups.items()
        }
        command(**{name: values[name] for name in own}, **made)

    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__signature__ = inspect.Signature(list(spread.values()))  # type: ignore[attr-defined]
    call.__annotations__ = {name: each.annotation for name, each in spread.items()}
    return call
