"""Walking all trees at once gives what walking each of them does."""

from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.claims.doubts.weighing import MOST_LEAVES, SCALE, Scales

names, amounts = st.sampled_from("abcd"), st.sampled_from([-1, -0.5, 0, 0.5, 1, 2.5, 3])
trees = st.recursive(
    st.integers(-2000, 2000), lambda tree: st.tuples(names, amounts, tree, tree).map(list), max_leaves=MOST_LEAVES - 1
)


def walk(tree, signs):
    while isinstance(tree, list):
        tree = tree[3] if signs.get(tree[0], 0) > tree[1] else tree[2]
    return tree


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(trees, min_size=1, max_size=5), st.dictionaries(names | st.just("unknown"), amounts))
def test_the_sum_is_that_of_the_leaves_that_a_walk_reaches(forest, signs):
    assert Scales(forest).weigh(signs) == sum(walk(tree, signs) for tree in forest) / SCALE
