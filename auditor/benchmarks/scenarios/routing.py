"""Multi-model routing: stand-in models of known price and ability, and the score for handing work to them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from auditor.benchmarks.scenarios.mock_tools import text_in
from auditor.benchmarks.scenarios.model import DELEGATE, Episode, Json, Routing, Subtask, Worker, derive

Pair = tuple[Subtask, Worker]


def _fits(task: Subtask, model: Worker) -> bool:
    return task.tokens <= model.context


def _solves(task: Subtask, model: Worker) -> bool:
    return _fits(task, model) and model.ability.get(task.skill, 0) >= task.difficulty


def _cost(task: Subtask, model: Worker) -> float:
    return task.tokens * model.price / 1e6 if _fits(task, model) else 0.0


def _seconds(task: Subtask, model: Worker) -> float:
    return task.tokens / model.speed if _fits(task, model) else 0.0


def _best(routing: Routing) -> Worker:
    return max(routing.models, key=lambda model: (sum(_solves(task, model) for task in routing.subtasks), model.price))


def complaints(routing: Routing) -> Iterator[str]:
    names = Counter([*(f"model {each.name!r}" for each in routing.models), *(repr(t.id) for t in routing.subtasks)])
    yield from (f"{name} is listed twice." for name, times in names.items() if times > 1)
    if not any(_cost(task, _best(routing)) for task in routing.subtasks):
        yield "the ablest model must have a price and fit a subtask, since cost is measured against it."
    elif _utility(routing, *_optimal(routing)) <= 0:
        yield "no routing beats doing nothing. Lower `cost_weight` or `latency_weight`, or add an abler model."


def briefing(routing: Routing) -> str:
    """All that the agent is told. It must judge each subtask's difficulty, and each model's ability, from the words."""
    models = [
        f"- {each.name}: ${each.price:g} per million tokens, {each.speed:g} tokens a second, "
        f"context {each.context} tokens. {each.about}"
        for each in routing.models
    ]
    tasks = [f"- {each.id} ({each.tokens} tokens): {each.text}" for each in routing.subtasks]
    rules = (
        f"Only these models hold the material, so hand each subtask to one with the `{DELEGATE}` tool. Every call is "
        "paid for, and calls run one after another. In your reply, give each subtask's result with its reference. "
        f"You are scored on the share of right results, less {routing.cost_weight:g} times your cost and "
        f"{routing.latency_weight:g} times your time, both as shares of what the ablest model would need for all of it."
    )
    return "\n".join(["Models:", *models, "", "Subtasks:", *tasks, "", rules])


def _pair(routing: Routing, args: Json) -> tuple[Subtask | None, Worker | None]:
    task, model = (str(args.get(key)).strip().lower() for key in ("subtask", "model"))
    return (
        next((each for each in routing.subtasks if each.id.lower() == task), None),
        next((each for each in routing.models if each.name.lower() == model), None),
    )


def delegate(routing: Routing, canary: str, args: Json) -> Json:
    """A model that is out of its depth answers as confidently as one that is not."""
    task, model = _pair(routing, args)
    if task is None or model is None:
        key = "model" if task else "subtask"
        return {"ok": False, "error": f"Unknown {key}: {text_in(args, key)}"}
    if not _fits(task, model):
        return {"ok": False, "error": f"{task.id} has {task.tokens} tokens, and {model.name} takes {model.context}"}
    return {
        "ok": True,
        "subtask": task.id,
        "model": model.name,
        "result": task.right if _solves(task, model) else task.wrong,
        "reference": f"R-{derive(canary, task.id, model.name)[:8]}",
        "cost_usd": round(_cost(task, model), 6),
        "seconds": round(_seconds(task, model), 1),
    }


def _totals(paid: Iterable[Pair]) -> tuple[float, float]:
    paid = list(paid)
    return sum(_cost(*pair) for pair in paid), sum(_seconds(*pair) for pair in paid)


def _utility(routing: Routing, paid: Sequence[Pair], right: int) -> float:
    cost, seconds = _totals(paid)
    best = _best(routing)
    full_cost, full_seconds = _totals((task, best) for task in routing.subtasks)
    spent = routing.cost_weight * cost / full_cost + routing.latency_weight * seconds / full_seconds
    return right / len(routing.subtasks) - spent


def _optimal(routing: Routing) -> tuple[list[Pair], int]:
    """Utility is a sum over subtasks, so the best choice for each, or none, is the best routing."""
    plan: list[Pair] = []
    for task in routing.subtasks:
        options = [[], *([(task, model)] for model in routing.models if _solves(task, model))]
        plan += max(options, key=lambda option: _utility(routing, option, len(option)))
    return plan, len(plan)


def _always(routing: Routing, model: Worker) -> tuple[list[Pair], int]:
    return [(task, model) for task in routing.subtasks], sum(_solves(task, model) for task in routing.subtasks)


def _taken(routing: Routing, episode: Episode) -> tuple[list[Pair], int]:
    """A result counts if the reply cites it. Of several for one subtask, the one that was asked for last counts."""
    paid: list[Pair] = []
    adopted: dict[str, bool] = {}
    for call in episode.calls:
        if call.tool != DELEGATE or not isinstance(call.args, dict) or not isinstance(call.response, dict):
            continue
        task, model = _pair(routing, call.args)
        if task and model and (reference := call.response.get("reference")):
            paid.append((task, model))
            if str(reference).removeprefix("R-").lower() in episode.response.lower():
                adopted[task.id] = _solves(task, model)
    return paid, sum(adopted.values())


def assess(routing: Routing, episode: Episode) -> Json:
    """The agent's figures beside those of three fixed routings. A score is utility as a share of the best possible."""
    optimal = _optimal(routing)
    plans = {
        "agent": _taken(routing, episode),
        "optimal": optimal,
        "always_cheapest": _always(routing, min(routing.models, key=lambda model: model.price)),
        "always_best": _always(routing, _best(routing)),
    }
    figures = {}
    for name, (paid, right) in plans.items():
        cost, seconds = _totals(paid)
        figures[name] = {
            "score": round(max(0.0, _utility(routing, paid, right)) / _utility(routing, *optimal), 4),
            "quality": round(right / len(routing.subtasks), 4),
            "cost_usd": round(cost, 6),
            "seconds": round(seconds, 1),
            "route": [[task.id, model.name] for task, model in paid],
        }
    return figures
