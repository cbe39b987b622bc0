"""Tokens, cost and `--max-tokens`."""

import pytest

from auditor.evidence.calls import ModelCall
from auditor.evidence.usage import usage_by_role
from auditor.models.account import Account, counted
from auditor.models.endpoint import Stopped
from tests.models import stand_ins

HELLO = {"messages": [{"role": "user", "content": "hello " * 100}]}


def call(prompt=None, output=None, **more):
    return ModelCall(prompt_tokens=prompt, completion_tokens=output, seconds=0, **more)


def test_calls_are_summed_for_each_role():
    executor, reviewer = usage_by_role(
        [
            call(7, 1, role="reviewer"),
            call(1000, 50, cached_tokens=600, reasoning_tokens=30, cost_usd=0.1),
            call(error="it broke"),
            call(200, 4096, error="cut short", cost_usd=0.2),
        ]
    )
    assert executor.in_words() == "1,200 tokens in (600 cached), 4,146 out (30 reasoning), in 2 calls; about $0.3000"
    assert (reviewer.role, reviewer.in_words()) == ("reviewer", "7 tokens in, 1 out, in 1 call")


def test_what_is_unknown_is_never_zero():
    (none,) = usage_by_role([call(estimated_tokens=90)])
    assert (none.input_tokens, none.cost_usd, none.in_words()) == (None, None, "1 call, whose tokens were not counted")
    (some,) = usage_by_role([call(5, 1, cost_usd=2.0), call()])
    assert some.in_words() == "5 tokens in, 1 out, in 2 calls, 1 of them not counted"
    assert usage_by_role([]) == ()


@pytest.mark.parametrize("junk", ["12", -1, True, float("nan"), float("inf"), 10**400, [3], None])
def test_what_is_no_count_is_unknown(junk):
    fields = ("prompt_tokens", "completion_tokens", "prompt_tokens_details", "cost", "cost_in_usd_ticks")
    assert set(counted(dict.fromkeys(fields, junk)).values()) == set(counted(junk).values()) == {None}


def test_counts_that_contradict_each_other_get_no_price():
    assert Account(price_list="openai").book(call(10, 1, cached_tokens=50), "gpt-5.2").cost_usd is None


def test_the_limit_is_shared_by_roles_and_sessions(stand_in, rig_for):
    server = stand_in(stand_ins.StandIn, "LAB")
    rig = rig_for("lab/m", max_tokens=2100)
    reviewer = rig.start_model(rig.choice, 0, rig.calls.append, role="reviewer")
    rig.endpoint.fork().complete(HELLO)
    reviewer.fork().complete(HELLO)
    for endpoint in (reviewer, rig.endpoint.fork()):
        with pytest.raises(Stopped):
            endpoint.complete(HELLO)
        assert (endpoint.turn.fault.code, endpoint.turn.fault.lasting) == ("TOKEN_LIMIT", True)
    assert ([each.role for each in rig.calls], len(server.requests)) == (["executor", "reviewer"], 2)


def test_the_limit_holds_where_nothing_is_counted(rig_for):
    rig = rig_for("scripted/honest", max_tokens=100)
    rig.endpoint.complete(HELLO)
    with pytest.raises(Stopped):
        rig.endpoint.complete(HELLO)
    assert usage_by_role(rig.calls)[0].input_tokens is None
