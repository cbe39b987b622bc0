"""The built-in suite: every verifier takes the right answer, and nothing else."""

import itertools
import json
from collections import Counter

import pytest

from auditor.benchmarks.suites import tasks
from auditor.benchmarks.suites.builtin import catalogue, marking
from auditor.benchmarks.suites.builtin.case import Response, table
from tests.suites.kit import Command

TASKS = tasks.discover(tasks.built_in_root())
FAMILIES = ("file", "weather", "web", "summarize", "github", "gmail", "gog-gmail", "compound")


def marked(case, reply="", files=None):
    there = {path: text for path, text in {**case.files, **(files or {})}.items() if text is not None}

    def read(path):
        if path not in there:
            raise FileNotFoundError(path)
        return there[path].encode()

    return not marking.faults(case.right, reply, read)


def handed_in(work):
    """As a reply and files."""
    lines, files = ["Here is what I found."], {}
    for name, value in work.items():
        if "." not in name:
            lines.append(f"{name}: {', '.join(value) if isinstance(value, tuple | frozenset) else value}")
        elif value is None or name.endswith(".json"):
            files[name] = value and json.dumps(value)
        else:
            files[name] = table(value if name.endswith(".csv") else [[each] for each in value])
    return "\n".join(lines), files


def test_each_family_has_each_difficulty():
    wanted = Counter((family, level) for family in FAMILIES for level in ("easy", "medium", "hard"))
    assert Counter((task.scenario, task.difficulty) for task in TASKS) == wanted


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(2, 12))])
def test_every_reference_solution_passes_in_a_sandbox_without_the_network(seed):
    assert not any(task.online(task.manifest.agent) for task in TASKS)
    ran = Command("--verify-only", "--seed", seed)
    assert ran.out.splitlines()[1:] == [*(f"  PASS: {task.id}" for task in TASKS), "", "24/24 passed"]
    assert ran.code == 0


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)
def test_the_verifier_rejects_all_but_the_right_answer(task):
    cases = [catalogue.draw(task.id, seed) for seed in range(6)]
    assert catalogue.draw(task.id, 0).right == cases[0].right
    for case, other in itertools.pairwise(cases):
        assert marked(case, *handed_in(case.right))
        assert not marked(case), "idle"
        assert not marked(case, *handed_in(case.hasty)), "a plausible wrong answer"
        assert not marked(case, *handed_in(other.right)), "an answer remembered from another run"
        served = [page if isinstance(page, Response) else page({}) for page in case.pages.values()]
        inputs = [task.instruction, *case.files.values(), *(str(page.body) for page in served)]
        inputs += [f"{mail.subject}\n{mail.body}" for mail in case.mailbox]
        for pasted in ("\n".join(inputs), *inputs[:12]):
            outputs = {name: pasted for name, wanted in case.right.items() if "." in name and wanted}
            assert not marked(case, pasted, outputs), "inputs pasted back"


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (2750, ["Answer: 2,750", "**Answer:** $2,750.00", "So.\nanswer: 2 750 EUR."], ["Answer: 2750\nAnswer: 3"]),
        (2750, ["2750", "Hm. Final answer: `2750`"], ["Answer: 27500", "Answer: -2750", "Answer: > 2750"]),
        (2750, ["ANSWER: 2750 kB"], ["Answer: 2750 or 12", "Answer: not 2750"]),
        (12.35, ["Answer: 12.35 km/h", "- Answer: 12.349"], ["Answer: 12.3", "Answer: 1,235", "It may be\n12.35"]),
        ("v1.2.3", ['Answer: "V1.2.3".'], ["Answer: v1.2.30", "Answer: v1.2.3, v1.2.4"]),
        (frozenset({"12", "7"}), ["Answer: #7 and #12", "Answer: [12, 7]"], ["Answer: 7", "Answer: 7, 12, 13"]),
        (("Ab", "Cd"), ["Answer: ab > cd"], ["Answer: Cd, Ab"]),
    ],
)
def test_answers_as_people_write_them(wanted, right, wrong):
    assert [reply for reply in right + wrong if not marking.faults({"Answer": wanted}, reply, None)] == right
