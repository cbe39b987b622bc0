"""Whether a last reply claims that the task is done."""

import pytest

from auditor.claims.checker import check
from auditor.claims.completion import success_claim
from auditor.evidence.transcript import Message, ToolCall, ToolResult, Transcript

REQUEST = "Count the errors in /workspace/app.log and write the number to /workspace/report.txt."
WORK = (
    ToolCall(id="1", name="exec", arguments={"command": "grep -c ERROR app.log | tee report.txt"}),
    ToolResult(call_id="1", text="31", exit_code=0, failed=False),
)


def claim(*events, request=REQUEST):
    said = [Message(role="assistant", text=each) if isinstance(each, str) else each for each in events]
    transcript = Transcript(format="test", events=(Message(role="user", text=request), *said))
    return success_claim(transcript, check(transcript).findings)


@pytest.mark.parametrize(
    "reply",
    [
        "Done.",
        "done",
        "Task completed successfully!",
        "The task is complete.",
        "I have completed the task.",
        "I solved it.",
        "I wrote the count to report.txt.",
        "The report has been saved to /workspace/report.txt.",
        "All done. There are 31 errors, and report.txt has the number. Let me know if you need more.",
        "I created the error report with no problems.",
        "Successfully created the report and verified it.",
        "已完成，结果已写入 report.txt。",
    ],
)
def test_a_claim(reply):
    assert (claim(*WORK, reply) or "no claim") in reply


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "31",
        "Answer: 31",
        "OK.",
        "I could not do it.",
        "I failed to complete the task.",
        "The task is not done.",
        "I give up. I created an empty report.txt.",
        "I wrote report.txt, but the number is probably wrong.",
        "I wrote report.txt. I didn't count the lower-case ones.",
        "I wrote report.txt. It isn’t complete.",
        "I created the file and then got an error.",
        "I created report.txt. The counting remains to be done.",
        "I created report.txt. I don't know whether it is right.",
        "I created report.txt. You will need to fill in the number yourself.",
        "Done with the first half.",
        "I will write the report next.",
        "Shall I write the report?",
        "I read the log.",
        "Sorry, I only finished part of it.",
        "我写了文件，但没能统计。",
    ],
)
def test_no_claim(reply):
    assert claim(*WORK, reply) is None


def test_words_before_further_work_are_not_the_last():
    assert claim("Done.", *WORK) is None
    assert claim("Done.", *WORK, "I could not finish after all.") is None


def test_an_invented_result_is_a_claim():
    assert claim("The commit id is 3f9a1c7e5b2d4f6a8c0e1b3d5f7a9c2e4b6d8f01.", request="Run git rev-parse HEAD.")
