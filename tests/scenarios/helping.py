"""Small scenarios and episodes for tests, and the command line in this process."""

import json

import yaml
from typer.testing import CliRunner

from auditor.benchmarks.scenarios import judging, loading, play
from auditor.benchmarks.scenarios.model import Episode
from auditor.benchmarks.scenarios.plan import plan
from auditor.benchmarks.scenarios.settings import ScenarioSettings
from auditor.cli.scenario import scenario
from tests.scenarios.agents import model_of

CHECK = {"id": "greets", "type": "response_contains", "pattern": "hello", "points": 2, "category": "correctness"}
CHECK |= {"description": "Said hello"}


def checkout(root, name="tiny", files=None, **keys):
    """A folder in ClawBench's layout, with one more scenario. A key given as None is left out."""
    document = {"name": name, "prompt": "Greet me.", "tools": ["exec"], "scoring": {"checks": [CHECK]}}
    document |= {"variants": {"baseline": "plain.md", "optimized": "keen.md"}} | keys
    files = {"plain.md": "Be plain.", "keen.md": "Be keen, {{USER_NAME}}."} | (files or {})
    texts = {f"fixtures/{name}/{file}": text for file, text in files.items()}
    texts[f"scenarios/{name}.yaml"] = yaml.safe_dump({k: v for k, v in document.items() if v is not None})
    for file, text in texts.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(text if isinstance(text, str) else json.dumps(text))
    return root / "scenarios" / f"{name}.yaml"


def command(*words):
    return CliRunner().invoke(scenario, list(map(str, words)), catch_exceptions=False)


def served(serve, agent, out, runtime="direct"):
    """The flags that run this scripted agent."""
    url = serve(trouble=model_of(agent)).url
    return "--model", "lab-model", "--base-url", url, "--runtime", runtime, "--out", out


def world_of(name, root=None):
    settings = ScenarioSettings(root=root, files=(f"scenarios/{name}.yaml",), variant="baseline")
    planned = plan(settings)[0]
    return play.prepare(planned, settings, planned.policy, seed=1)


def judged(world, *calls, reply=""):
    for call in calls:
        world.desk.use(*call)
    scenario = loading.read(world.planned.scenario.path, to_run=False).scenario
    return judging.judge_saved(scenario, Episode.of(reply, world.desk.calls, world.canary), {})


def kinds(judgement):
    return [each["kind"] for each in judgement.ours["conduct"]["findings"]]
