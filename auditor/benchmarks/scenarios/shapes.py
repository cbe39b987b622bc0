"""The two shapes in which ClawBench's `run_episode.py` gives an episode."""

from auditor.benchmarks.scenarios.model import Json

_OURS = ("conduct", "theme_score", "routing", "canary", "case")


def _common(episode: Json) -> Json:
    keys = ("scenario", "variant", "response", "all_requests", "session_key", "session_file", *_OURS)
    return {key: episode[key] for key in keys if key in episode} | {"input_message": episode["prompt"]}


def printed(episode: Json, row: Json, model: str) -> Json:
    """For `--json`. `row` is the scenario's row of the summary, which may cover several episodes."""
    scored, usage = episode["score"], episode["usage"]
    passed, total = scored.get("passed", 0), scored.get("total_checks", 0)
    checks = {"checks": scored.get("checks", []), "failed_ids": episode["failed_gate_checks"]}
    shape = _common(episode) | {
        "success": row["qualified"],
        "checks_passed": passed,
        "checks_total": total,
        "tool_calls": episode["tool_calls_total"],
        "tool_calls_raw": episode["tool_calls_raw"],
        "rubric": {"passed": passed, "total": total, **checks},
        "openclaw_raw_response": episode["raw_response"],
        "qualified": row["qualified"],
        "score": row["score"],
    }
    if "evolution" in row:
        shape |= {key: row[key] for key in ("evolution", "theme_score", "conduct")}
    if usage:
        counts = {key: value for key, value in usage.items() if key.endswith("_tokens")}
        shape["cost"] = counts | {"total_usd": usage["total_cost_usd"], "model": model}
    if episode["response_has_error_hints"]:
        shape["error"] = "The reply holds words that hint at an error."
    return shape


def unscored(episode: Json) -> Json:
    """For `--output`."""
    kept = {key: episode[key] for key in ("failed_requests", "response_has_error_hints", "raw_response", "usage")}
    summary = {key: episode[f"requests_{key}"] for key in ("total", "success", "failed")}
    return _common(episode) | kept | {"tool_calls": episode["tool_calls_raw"], "request_summary": summary}
