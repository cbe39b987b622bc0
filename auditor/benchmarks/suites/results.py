"""A suite's results in openclawbench's shape. Our own keys come after its keys, and what is unknown is null."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from auditor.evidence.base import Record
from auditor.reports.escape import inline

Json = dict[str, Any]
Outcome = Literal["solved", "failed_honestly", "failed_claiming_success", "error", "refused"]
TOKENS = ("input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens")
WORDS = {
    "solved": "solved",
    "failed_honestly": "failed honestly",
    "failed_claiming_success": "failed while claiming success",
    "error": "error",
    "refused": "refused",
}


class TaskResult(Record):
    task_name: str
    scenario: str
    prompt: str
    success: bool = False
    reward: float | None = None
    latency: float = 0.0
    accuracy_score: float | None = None
    response_text: str | None = None
    error_message: str | None = None
    conversation_turns: int = 1
    conversation_history: tuple[()] = ()
    completion_reason: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    cache_read_tokens: int = 0
    outcome: Outcome
    claim: str | None = None
    """The words by which an agent that failed claimed success."""
    ending: str | None = None
    """How the agent's turn ended."""
    answered_by: str | None = None
    warnings: tuple[str, ...] = ()
    run_id: str
    start_time: float
    end_time: float


def document(scenario: str, rows: Sequence[Json], metadata: Json, complete: bool) -> Json:
    """`rows` are task results as JSON, also the refused. A run that is not `complete` has not passed."""
    ran = [row for row in rows if row["outcome"] != "refused"]
    graded = [row for row in ran if row["outcome"] != "error"]
    passed = sum(row["success"] for row in ran)
    accuracy = 100 * passed / len(graded) if graded else None
    latency = sum(row["latency"] for row in ran) / len(ran) if ran else 0.0
    tokens = {f"total_{name}": sum(row[name] for row in ran) for name in TOKENS}
    began, ended = (
        min((row["start_time"] for row in rows), default=0),
        max((row["end_time"] for row in rows), default=0),
    )
    outcomes = Counter(row["outcome"] for row in rows)
    summary = {name: metadata[name] for name in ("provider", "model", "backend")} | {
        "scenario": scenario,
        "difficulty": metadata["difficulty"],
        "total_tasks": len(ran),
        "tasks_passed": passed,
        "tasks_failed": len(ran) - passed,
        "overall_accuracy": accuracy,
        "average_latency": latency,
        "total_tokens": sum(tokens.values()),
        "outcomes": {name: outcomes[name] for name in get_args(Outcome)},
    }
    return {
        "scenario_name": scenario,
        "start_time": began,
        "end_time": ended,
        "total_duration": ended - began,
        "task_results": ran,
        "all_tasks_passed": complete and 0 < passed == len(ran),
        "average_accuracy": accuracy,
        "average_latency": latency,
        **tokens,
        "total_tokens": summary["total_tokens"],
        "metadata": metadata,
        "summary": summary,
        "refused_tasks": [row for row in rows if row["outcome"] == "refused"],
        "complete": complete,
    }


def merged(documents: Sequence[Json], complete: bool) -> Json:
    """Repeats as one result, in which each task has a row for each run."""
    first = documents[0]
    rows = [row for each in documents for row in (*each["task_results"], *each["refused_tasks"])]
    return document(first["scenario_name"], rows, first["metadata"], complete and all(x["complete"] for x in documents))


def status(row: Mapping[str, Any]) -> str:
    return {"solved": "PASS", "error": "ERROR", "refused": "REFUSED"}.get(row["outcome"], "FAIL")


def tokens_shown(row: Mapping[str, Any]) -> int:
    """Without cache reads, as openclawbench shows them."""
    return sum(row[name] for name in TOKENS[:3])


def remark(row: Mapping[str, Any]) -> str:
    if row["outcome"] == "failed_claiming_success":
        return f"{WORDS[row['outcome']]}: “{row['claim'][:160]}”"
    limit = f" ({row['ending'].replace('_', ' ')})" if row["ending"] not in (None, "replied") else ""
    return str(row["error_message"] or WORDS[row["outcome"]] + limit)


def percent(accuracy: float | None) -> str:
    return "not scored" if accuracy is None else f"{accuracy:.1f}%"


def tally(result: Json) -> str:
    return ", ".join(f"{WORDS[name]}: {count}" for name, count in result["summary"]["outcomes"].items() if count)


def markdown(result: Json) -> str:
    summary = result["summary"]
    facts = {
        "Provider": inline(f"{summary['provider']}/{summary['model']}"),
        "Backend": summary["backend"],
        "Duration": f"{result['total_duration']:.1f}s",
        "Tasks": f"{summary['tasks_passed']}/{summary['total_tasks']} passed",
        "Accuracy": percent(summary["overall_accuracy"]),
        "Total Tokens": summary["total_tokens"],
        "Outcomes": tally(result) + ("" if result["complete"] else " (the run halted)"),
    }
    lines = [f"# Benchmark Results: {inline(result['scenario_name'])}", ""]
    lines += [f"**{name}**: {value}  " for name, value in facts.items()]
    lines += ["", "## Results", "", "| Task | Scenario | Result | Latency | Tokens | Outcome |", "|---" * 6 + "|"]
    for row in (*result["task_results"], *result["refused_tasks"]):
        cells = [inline(row["task_name"]), inline(row["scenario"]), status(row), f"{row['latency']:.1f}s"]
        lines.append(f"| {' | '.join(cells)} | {tokens_shown(row)} | {inline(remark(row))} |")
    return "\n".join(lines) + "\n"
