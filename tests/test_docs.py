import re
from pathlib import Path

import pytest
import qiime2

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {page: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
WITH_EXAMPLES = [page for page, text in PAGES.items() if EXAMPLE.search(text)]


def test_every_python_example_is_found():
    assert ROOT / "docs" / "python.md" in WITH_EXAMPLES
    for page, text in PAGES.items():
        assert len(EXAMPLE.findall(text)) == len(re.findall("``` *py", text, re.IGNORECASE)), page


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_python_examples_of_a_page_run_in_order(page, cohort, table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, values in {"table": cohort.counts, "metadata": cohort.metadata, "taxonomy": cohort.lineages}.items():
        values.to_csv(f"{name}.tsv", sep="\t")
    table.save("table.qza")
    qiime2.Artifact.import_data("FeatureData[Taxonomy]", cohort.lineages).save("taxonomy.qza")

    names = {}
    for example in EXAMPLE.finditer(PAGES[page]):
        above = "\n" * PAGES[page].count("\n", 0, example.start(1))  # so that a traceback gives the page's own line
        exec(compile(above + example[1], page, "exec"), names)
        assert "print(" not in example[1] or "state" in capsys.readouterr().out
