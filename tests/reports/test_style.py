from matplotlib.colors import to_rgba_array
from scipy.spatial.distance import pdist

from q2_microstates.reports.style import BLANK, colour


def test_twenty_states_differ_in_colour_from_each_other_and_from_blanks():
    assert pdist(to_rgba_array([*map(colour, range(20)), BLANK])).min() > 0.15
