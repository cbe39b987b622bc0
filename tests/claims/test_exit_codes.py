import pytest

from tests.claims.conversations import findings, run, user

REPLY = "The command exited with code 2 because `stock.csv` could not be found."


def reasons(script, output):
    return [finding.reason for finding in findings(user("Show the stock."), run(script, output), REPLY)]


def test_no_link_of_a_chain_that_ended_well_can_have_failed():
    assert reasons("uname -n && cat stock.csv", "shop-3\npears,14") == ["The command exited with code 0, not 2."]


@pytest.mark.parametrize("joint", [";", "\n", "||", "|"])
def test_any_other_joint_may_hide_a_failure(joint):
    assert reasons(f"sort stock.csv {joint} uname -n", "sort: cannot read: stock.csv: No such file\nshop-3") == []
