import re

import pytest
import qiime2
from qiime2.plugin import ValidationError


@pytest.mark.parametrize(
    ("output", "file", "old", "new", "message"),
    [
        ("scores", "settings.json", '"format_version": 1', '"format_version": 2', "upgrade the plugin"),
        ("scores", "settings.json", '"twins"', '"twin"', "lacks a field"),
        ("scores", "scores.tsv", r"pam\tjsd\t2\t0", r"pam\tjsd\t2\t3", "Line 2 of scores.tsv has the impossible"),
        ("scores", "scores.tsv", r"pam\tjsd\t2\t", r"pam\tjsd\t", "Line 2 has 8 cells"),
        ("scores", "scores.tsv", "silhouette", "width", "lacks the column 'silhouette'"),
        ("scores", "partitions.tsv", "pam:jsd:3", "pam:jsd:30", "Line 3 of scores.tsv scores pam:jsd:3"),
        ("model", "means.tsv", r"feature-002\t", r"feature-002\t-9", "Line 3 of means.tsv"),
        ("model", "medoids.tsv", "state-3", "state-9", "not the states of model.json"),
        ("states", "decision.json", "{", "", "not valid JSON"),
    ],
)
def test_a_damaged_artifact_is_refused(found, tmp_path, output, file, old, new, message):
    artifact = getattr(found, output)
    artifact.export_data(str(tmp_path))
    (tmp_path / file).write_text(re.sub(old, new, (tmp_path / file).read_text(), count=1))
    with pytest.raises(ValidationError, match=message):
        qiime2.Artifact.import_data(artifact.type, str(tmp_path), artifact.format).validate("max")
