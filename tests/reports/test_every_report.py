"""What all reports have in common, held against the report of every usage example."""

import re

import pytest

from q2_microstates.plugin_setup import plugin
from tests.examples import example_reports
from tests.helpers import Report

STATE_ID = r"(part of )?(state|signature)-\d+( \+ .*)?"


@pytest.fixture(scope="module", params=plugin.visualizers)
def reports(request, tmp_path_factory):
    return [Report(each, tmp_path_factory.mktemp("report")) for each in example_reports(request.param).values()]


def test_a_report_opens_with_a_next_command_and_says_what_it_analysed(reports):
    for report in reports:
        opening = report.html.partition("<h2")[0]
        assert "<code>qiime microstates " in re.search(r'</h1>\s*<p class="lead">(.*?)</p>', opening, re.S)[1]
        assert re.search(r"Analysed: [\d,]+ samples", opening)


def test_a_report_ends_with_its_methods(reports):
    for report in reports:
        last_heading = re.findall(r"<h2[^>]*>(.*?)</h2>", report.html)[-1]
        has_no_result = "<title>Partition scores" in report.html
        assert last_heading == ("Settings" if has_no_result else "Methods, for your paper")


def test_a_download_that_gives_states_by_id_also_gives_their_names(reports):
    for report in reports:
        if 'class="state-name"' not in report.html:  # labels from elsewhere have no names
            continue
        for path in report.folder.glob("*.tsv"):
            if path.stem.startswith("cross-table"):  # it stays a matrix of counts
                continue
            table = report.table(path.stem)
            for column in (column for column in table if table[column].str.fullmatch(STATE_ID).any()):
                names = table.get(f"{column}-name", table[column])
                assert not names.str.fullmatch(STATE_ID).any(), f"{path.name}: {column}"
