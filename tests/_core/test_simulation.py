import pytest

from q2_microstates import simulate_cohort


def test_each_of_many_communities_has_a_letter():
    assert set(simulate_cohort(200, 1, [1 / 12] * 12).metadata.planted) == set("ABCDEFGHIJKL")


@pytest.mark.parametrize("shares", [(5, 3), (1.5, -0.5), (), [1 / 27] * 27])
def test_shares_must_be_those_of_a_whole(shares):
    with pytest.raises(ValueError, match="`shares` must"):
        simulate_cohort(shares=shares)
