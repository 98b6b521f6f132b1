import re

import numpy as np
import pandas as pd

from q2_microstates._core.manifold.maps import MOST_REGIONS, view_map
from q2_microstates.reports.pages.embedding import write_embedding_report
from q2_microstates.reports.style import COLOURS


def test_the_most_regions_render_without_the_states_colours_and_with_plain_percentages(tmp_path):
    rng, planted = np.random.default_rng(0), np.repeat(range(MOST_REGIONS), 150)
    angles, samples = 2 * np.pi * planted / MOST_REGIONS, pd.Index(map(str, range(len(planted))), name="sample-id")
    points = pd.DataFrame(20 * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(size=(len(planted), 2)), samples)
    taxa = pd.DataFrame({"rare": rng.uniform(0, 0.012, len(planted)), "absent": 0.0}, samples)
    write_embedding_report(
        tmp_path, view_map(points, taxa), [], taxa, dimensions=2, caveats={}, names={}, has_states=False, rank=None
    )

    for name in ("density", "regions"):
        figure = (tmp_path / f"map-{name}.svg").read_text(encoding="utf-8").upper()
        assert f"REGION-{MOST_REGIONS}" in figure
        assert not [colour for colour in COLOURS[:MOST_REGIONS] if colour in figure]
    ticks = re.findall(r">(\S+)%<", (tmp_path / "map-taxa.svg").read_text(encoding="utf-8"))
    assert ticks == ["0", "0.25", "0.5", "0.75", "1", "0", "20", "40", "60", "80", "100"]
