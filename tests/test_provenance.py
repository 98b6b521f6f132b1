"""What a result says of its own making is enough to make it again, and to cite it."""

import biom
import pandas as pd
import pytest
import qiime2

from q2_microstates.registration.vocabulary import CITATIONS
from tests.helpers import column

try:
    from rachis.core.archive import provenance_lib
except ModuleNotFoundError:  # before the framework was renamed
    from qiime2.core.archive import provenance_lib


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_replaying_the_provenance_gives_the_same_states(run, table, cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A fourth state splits a community, so its stability depends on the seed and the subjects.
    settings = {"metrics": ["jsd", "horn"], "max_k": 4, "k": 4, "resamples": 10, "random_seed": 7, "n_jobs": 2}
    states = run("identify_states", table, subjects=column(cohort.metadata.subject), **settings).states
    driver = provenance_lib.usage_drivers.ReplayPythonUsage
    provenance_lib.replay_provenance(driver, states.save("states"), "replay.py", use_recorded_metadata=True)

    # QIIME 2 leaves these two blanks for the user to fill in.
    script = (tmp_path / "replay.py").read_text(encoding="utf-8")
    script = script.replace("<your data here>", "counts").replace("<column name>", "subject")
    exec(script, {"counts": table.view(biom.Table)})

    replayed = qiime2.Artifact.load("states_0.qza")
    assert replayed.uuid != states.uuid
    assert states.view(pd.DataFrame)["state-stability"].min() < 1
    pd.testing.assert_frame_equal(replayed.view(pd.DataFrame), states.view(pd.DataFrame), check_exact=True)


def test_the_states_cite_both_papers_and_the_methods_used(found):
    cited = {citation.fields.get("doi") for citation in found.states.citations.values()}
    assert cited >= {
        "10.7717/peerj.6657",  # the 2019 method
        "10.7717/peerj.15838",  # the 2023 framework
        "10.1002/9780470316801",  # PAM
        "10.1016/0377-0427(87)90125-7",  # silhouette
        "10.1198/106186005X59243",  # prediction strength
        "10.1016/j.csda.2006.11.025",  # Jaccard stability
        "10.1109/18.61115",  # Jensen-Shannon
        "10.2307/1942268",  # Bray-Curtis
        "10.1086/282436",  # Morisita-Horn
        "10.1007/BF00038687",  # Kulczynski
    }


def test_every_reference_is_complete_and_cited_by_an_action(plugin):
    cited = [citation for action in plugin.actions.values() for citation in action.citations]
    for key, citation in CITATIONS.items():
        assert {"author", "title", "year"} <= set(citation.fields), key
        assert {"journal", "booktitle", "publisher"} & set(citation.fields), key
        assert citation in cited, key
