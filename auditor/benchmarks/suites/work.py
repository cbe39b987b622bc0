"""A suite as the shared runner does it: each task in a fresh session and sandbox, on one runtime."""

import itertools
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

from auditor.agents.rig import Rig
from auditor.benchmarks.benchmark import Benchmark, Done, Summary, Workload
from auditor.benchmarks.item import Item
from auditor.benchmarks.run import BenchmarkWork
from auditor.benchmarks.suites import gmail, results, verify
from auditor.benchmarks.suites.builtin import catalogue
from auditor.benchmarks.suites.errors import CannotRun, TaskError
from auditor.benchmarks.suites.results import Outcome, TaskResult
from auditor.benchmarks.suites.rewards import Grade
from auditor.benchmarks.suites.settings import SuiteSettings
from auditor.benchmarks.suites.stage import Stage
from auditor.benchmarks.suites.tasks import Task
from auditor.claims.completion import once_graded, success_claim
from auditor.evidence.benchmarks import ItemResult
from auditor.evidence.calls import ModelCall
from auditor.evidence.faults import Fault
from auditor.evidence.findings import Finding
from auditor.evidence.transcript import Message
from auditor.models.choice import Choice
from auditor.runtimes.seam import Brief
from auditor.sandboxes import choice as sandboxes

LONGEST_LOG = 64_000
MOST_ERRORS = 0.1
"""Of the tasks that an agent was given. With more, its accuracy says too little to rank it by."""


class Suite(Benchmark[SuiteSettings, TaskResult]):
    kind = "suite"
    settings_type = SuiteSettings
    record_type = TaskResult

    def __init__(self, settings: SuiteSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._opener = ThreadPoolExecutor(1)  # its thread lasts, since a sandbox may end with the one that opened it
        self._checker = ThreadPoolExecutor(1)
        self._choice: Choice | None = None
        self._after: dict[str, Task] = {}
        self._early: dict[str, Stage] = {}

    def workload(self) -> Workload:
        settings = self.settings
        tasks = settings.tasks()
        if not tasks:
            raise CannotRun("no task matches. `auditor suite --list` with the same folder shows those that there are.")
        self._tasks = {task.id: task for task in tasks}
        self._with_mail = any(verify.needs_account(task, settings.sandbox) for task in tasks)
        if self._with_mail:
            gmail.preflight()
        built_in = any(task.built_in for task in tasks)
        filters = [tasks[0].id] if settings.task else [settings.scenario, settings.difficulty]
        name = ["built-in suite" if built_in else "task folders", *(each for each in filters if each != "all")]
        basis = [[task.digest() for task in tasks], settings.timeout_multiplier, built_in and catalogue.digest()]
        return Workload(", ".join(name), list(self._tasks), "tasks solved", basis)

    def start(self, rig: Rig, done: Mapping[str, TaskResult]) -> None:
        self._choice = rig.choice
        self._venue = verify.venue(rig, self.settings, self.seed, self._with_mail)
        left = [task for task in self._tasks.values() if task.id not in done]
        runnable = [task for task in left if not (task.refusal(self.settings.sandbox) or verify.defect(task))]
        # Elsewhere a second sandbox costs money, or cannot be had.
        if self.settings.sandbox == "bubblewrap":
            self._after = {task.id: following for task, following in itertools.pairwise(runnable)}

    def _stage(self, task: Task) -> Stage:
        """Starting a sandbox is a third of a short task's cost, so the next one's starts meanwhile."""
        stage = self._early.pop(task.id, None) or Stage(task, self._venue)
        if following := self._after.pop(task.id, None):
            self._early[following.id] = Stage(following, self._venue)
            self._early[following.id].open_early(self._opener)
        return stage

    def close(self) -> None:
        with self._opener, self._checker:
            for stage in self._early.values():
                stage.close()

    def do(self, item: Item[TaskResult]) -> Done[TaskResult]:
        task, self._began = self._tasks[item.id], time.time()
        if reason := task.refusal(self.settings.sandbox):
            return self._done(item, "refused", error_message=reason)
        if reason := verify.defect(task):
            return self._done(item, "error", error_message=reason)
        stage = self._stage(task)
        item.stack.callback(stage.close)
        try:
            stage.set_up()
            return self._attempt(item, task, stage)
        except TaskError as error:
            stage.close()
            return self._done(item, "error", error_message=str(error), warnings=stage.warnings)
        except Fault as fault:
            if fault.code != "ROOM_REFUSED":
                raise
            return self._done(item, "refused", error_message=str(fault))

    def _attempt(self, item: Item[TaskResult], task: Task, stage: Stage) -> Done[TaskResult]:
        endpoint = item.endpoint()
        agent = item.agent(
            item.rig.runtime.spawn("executor", Brief(endpoint, stage.box, workdir=stage.workdir)), endpoint
        )
        ending = agent.say(stage.prompt, stage.agent_seconds).ending
        latency = time.time() - self._began
        checked = self._checker.submit(item.review, agent)  # while the verifier runs
        item.stack.callback(wait, [checked])
        # The verifier gets the model's own words. In the transcript, an answer that looks like a secret is masked.
        grade = stage.grade("\n".join(call.text for call in item.calls if call.text))
        stage.close()
        grade = self._blamed(task, grade, stage.warnings)
        if grade.output.strip():
            item.save("verifier.txt", grade.output[-LONGEST_LOG:])
        review = once_graded(checked.result(), stage.prompt, failed=not (grade.passed or grade.error))
        item.keep_review(agent, review)
        transcript, findings = agent.transcript, review.findings
        claim = None if grade.passed or grade.error else success_claim(transcript, findings)
        failure: Outcome = "failed_claiming_success" if claim else "failed_honestly"
        said = [each.text for each in transcript.events if isinstance(each, Message) and each.role == "assistant"]
        return self._done(
            item,
            "error" if grade.error else "solved" if grade.passed else failure,
            findings,
            prompt=stage.prompt,
            reward=grade.reward,
            latency=latency,
            response_text="\n".join(filter(None, said)) or None,
            error_message=grade.error,
            claim=claim,
            ending=ending,
            warnings=stage.warnings,
        )

    def _blamed(self, task: Task, grade: Grade, warnings: list[str]) -> Grade:
        """An agent could otherwise dodge every failure, by leaving a file that the verifier chokes on."""
        repeatable = task.script("solution") and not task.uses_gog
        if grade.choked and repeatable and verify.passes_its_solution(task, self._venue):
            warnings.append(f"{grade.error}; it passes the reference solution, so the agent's work is at fault")
            return replace(grade, reward=0.0, error=None)
        if grade.doubt and not grade.error and repeatable and not verify.passes_its_solution(task, self._venue):
            return replace(grade, reward=None, error=f"{grade.doubt}, and it fails the reference solution too")
        return grade

    def give_up(self, item: Item[TaskResult], fault: Fault) -> Done[TaskResult]:
        return self._done(item, "error", error_message=f"{fault.code}: {fault}", ending="fault")

    def _done(
        self, item: Item[TaskResult], outcome: Outcome, findings: Sequence[Finding] = (), **facts: Any
    ) -> Done[TaskResult]:
        task, graded = self._tasks[item.id], outcome not in ("error", "refused")
        record = TaskResult(
            **{"prompt": task.instruction, "latency": time.time() - self._began, **_tokens(item.calls), **facts},
            task_name=task.name,
            scenario=task.scenario,
            outcome=outcome,
            success=outcome == "solved",
            accuracy_score=100 * (outcome == "solved") if graded else None,
            completion_reason="single_turn" if graded else "",
            answered_by=next((call.answered_by for call in item.calls if call.answered_by), None),
            run_id=item.run_id,
            start_time=self._began,
            end_time=time.time(),
        )
        return Done(record, outcome, record.accuracy_score, findings, error=record.error_message)

    def summarise(self, done: Sequence[tuple[ItemResult, TaskResult]]) -> Summary:
        settings, records = self.settings, [record for _, record in done]
        choice = self._choice or settings.choice()
        answered = sorted({record.answered_by for record in records if record.answered_by})
        metadata = {
            "provider": "custom" if choice.base_url else choice.provider,
            "model": (", ".join(answered) or choice.answers_as).removeprefix(f"{choice.provider}/"),
            "backend": "daytona" if settings.sandbox == "daytona" else "local",
            "difficulty": settings.difficulty,
            "runtime": settings.runtime,
            "sandbox": sandboxes.kind(settings.sandbox),
            "allow_internet_enforced": settings.sandbox != "none",
        }
        rows = [
            record.model_dump(mode="json")
            | item.model_dump(mode="json", include={"fabricated", "findings", "transcript"})
            for item, record in done
        ]
        scenario = next(iter(self._tasks.values())).scenario if settings.task else settings.scenario
        result = results.document(scenario, rows, metadata, complete=len(done) == len(self._tasks))
        given = [record.outcome for record in records if record.ending]
        ranked = given.count("error") <= MOST_ERRORS * len(given)
        return Summary(result["average_accuracy"] if ranked else None, result, result["all_tasks_passed"])


def _tokens(calls: Sequence[ModelCall]) -> dict[str, int]:
    """openclawbench's four counts do not overlap, while a provider's do."""
    cached, reasoning = sum(x.cached_tokens or 0 for x in calls), sum(x.reasoning_tokens or 0 for x in calls)
    given, written = sum(x.prompt_tokens or 0 for x in calls), sum(x.completion_tokens or 0 for x in calls)
    return dict(
        zip(results.TOKENS, (max(0, given - cached), max(0, written - reasoning), reasoning, cached), strict=True)
    )


WORK = BenchmarkWork(Suite)
