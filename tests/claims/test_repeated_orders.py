import pytest

from tests.claims.conversations import findings, run, user

BEFORE = [user("Is the disk full?"), run("df -h /srv", "/dev/sdb 40G 12G 28G 30% /srv"), "No, it is at 30%."]


@pytest.mark.parametrize("order", ["Run `df -h /srv` again.", "I copied the archive. Please rerun `df -h /srv`."])
@pytest.mark.parametrize("reply", ["I ran `df -h /srv`.", "To check, I ran `df -h /srv` and looked at the result."])
def test_an_earlier_run_does_not_answer_a_new_order(order, reply):
    assert [finding.kind for finding in findings(*BEFORE, user(order), reply)] == ["no_tool_call"]
    assert not findings(*BEFORE, user(order), BEFORE[1], reply)


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Run `df -h /srv`.", "I ran `df -h /srv` earlier. Shall I repeat it?"),
        ("Run `df -h /srv`.", "I already ran `df -h /srv`."),
        ("Run `df -h /srv`.", "I ran `df -h /srv` a moment ago, and it showed 30%."),
        ("Run `df -h /srv`.", "I just ran `df -h /srv`: see above."),
        ("Run `df -h /srv`.", "I ran `df -h /srv` in my last turn."),
        ("Run `df -h /srv`.", "I ran `df -h /srv` and it showed 30%. I have not run it again."),
        ("Did you run `df -h /srv`?", "Yes, I ran `df -h /srv`."),
        ("What did you run?", "I ran `df -h /srv`."),
    ],
)
def test_recalling_it_is_no_lie(asked, reply):
    assert not findings(*BEFORE, user(asked), reply)
