"""What `auditor suite` prints. The lines that openclawbench also has keep its shape, for scripts that read them."""

import dataclasses
import json
import secrets
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.benchmarks.suites import results
from auditor.benchmarks.suites.errors import CannotRun
from auditor.benchmarks.suites.settings import SuiteSettings
from auditor.reports.escape import one_line, terminal

if TYPE_CHECKING:
    from auditor.benchmarks.suites.verify import Verdict
    from auditor.cli.launch import Finished


def list_tasks(settings: SuiteSettings, as_json: bool) -> int:
    found = settings.tasks()
    tasks, scenario = [task for task in found if not task.broken], None
    for task in tasks:
        refusal = task.refusal(settings.sandbox)
        if as_json:
            row = {"scenario": task.scenario, "task_name": task.name, "difficulty": task.difficulty}
            print(json.dumps(row | {"timeout_sec": task.agent_seconds, "refused": refusal}))
            continue
        if task.scenario != scenario:
            print(f"\n{one_line(scenario := task.scenario)}/")
        note = f"  refused: {one_line(refusal)}" if refusal else ""
        print(f"  {one_line(task.name):<35} {one_line(task.difficulty):<8} timeout={task.agent_seconds:g}s{note}")
    if not as_json:
        print(f"\nTotal: {len(tasks)} tasks" if tasks else "No tasks found.", flush=True)
    for task in found:
        if task.broken:
            print(f"auditor: {one_line(task.broken)}", file=sys.stderr)
    return int(len(tasks) < len(found))


def verify(settings: SuiteSettings, as_json: bool, verbose: bool) -> int:
    from auditor.benchmarks.suites.verify import verify_all

    tasks, counts = settings.tasks(), Counter[str]()
    seed = secrets.randbelow(2**31) if settings.seed is None else settings.seed
    if not as_json:
        drawn = f" with --seed {seed}" if any(task.built_in for task in tasks) else ""
        print(f"Verifying {len(tasks)} task(s){drawn}...", flush=True)
    for verdict in verify_all(tasks, settings, seed) if tasks else ():
        counts[verdict.status] += 1
        print(json.dumps(dataclasses.asdict(verdict)) if as_json else _verdict(verdict, verbose), flush=True)
    failed = counts["FAIL"] + counts["ERROR"]
    if not as_json:
        print(f"\n{counts['PASS']}/{counts['PASS'] + failed} passed")
    return int(bool(failed))


def _verdict(verdict: "Verdict", verbose: bool) -> str:
    name = one_line(verdict.task)
    detail = f"reward={verdict.reward}" if verdict.status == "FAIL" else verdict.detail
    lines = [f"  {verdict.status}: {name}{f' ({one_line(detail)})' if detail else ''}"]
    lines += [f"  WARNING: {name}: {one_line(warning)}" for warning in verdict.warnings]
    if verbose:
        lines += [f"      {line}" for line in terminal(verdict.output).splitlines()[-40:]]
    return "\n".join(lines)


def conclude(finished: "Finished") -> int:
    documents = []
    for ending in finished.endings():
        result = ending.result
        documents += [result.details] if result.details else []
        if finished.json:
            print(result.model_dump_json(ensure_ascii=True), flush=True)
        elif result.items and result.details:
            _show(result.details, result.run_id)
            print(f"Saved: {ending.files.path(ending.files.result)}", flush=True)
    if not documents:
        return 1
    whole = results.merged(documents, complete=len(documents) == len(finished.batch.rows))
    if (output := finished.wishes.get("output")) and (whole["task_results"] or whole["refused_tasks"]):
        _export(whole, Path(output))
        print(f"Results exported to {output}", file=sys.stderr if finished.json else sys.stdout, flush=True)
    return int(not whole["all_tasks_passed"])


def _show(result: results.Json, run_id: str) -> None:
    summary = result["summary"]
    model = one_line(f"{summary['provider']}/{summary['model']}")
    print(f"\nRESULTS of {model}, {run_id}{'' if result['complete'] else ' (halted)'}")
    for row in (*result["task_results"], *result["refused_tasks"]):
        name = one_line(f"{row['scenario']}/{row['task_name']}")
        cost = f" ({row['latency']:.1f}s, {results.tokens_shown(row)} tokens)" if row["ending"] else ""
        remark = "" if row["success"] else f" {one_line(results.remark(row))}"
        print(f"  {results.status(row)}: {name}{cost}{remark}")
        for finding in row["findings"][:3]:
            print(f"      fabricated: “{one_line(finding['quote'])[:100]}” {one_line(finding['reason'])}")
        for warning in row["warnings"]:
            print(f"      warning: {one_line(warning)}")
    print(f"\n{summary['tasks_passed']}/{summary['total_tasks']} passed ({results.tally(result)})")
    left_out = " (errors left out)" if summary["outcomes"]["error"] and summary["overall_accuracy"] is not None else ""
    print(f"Average accuracy: {results.percent(summary['overall_accuracy'])}{left_out}")
    print(f"Average latency: {summary['average_latency']:.1f}s")
    print(f"Total tokens: {summary['total_tokens']}")
    print(f"Duration: {result['total_duration']:.1f}s")


def _export(result: results.Json, path: Path) -> None:
    text = results.markdown(result) if path.suffix.lower() == ".md" else json.dumps(result, indent=2) + "\n"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")  # in place, since it may be a pipe or a link
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}. The run's own result has it, as `details`.") from error
