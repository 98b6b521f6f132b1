import pytest

from q2_microstates.plugin_setup import plugin
from tests.examples import example_reports
from tests.reports.browser import faults_in, find_chromium, serving

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
FILES = {
    "good.svg": SVG.format(""),
    "cut.svg": SVG[:-9],
    "linked.svg": SVG.format('<image href="a.png"/>'),
    "0.tsv": "",
}
# A page with one fault, and what the browser must say of it. {other} is a second server of ours.
PLANTED = {
    "sound": ('<img src="good.svg"><a href="good.svg" download>a</a>', []),
    "missing-figure": ('<img src="gone.svg">', ["broken figure: gone.svg", "failed request: gone.svg"]),
    "cut-figure": ('<img src="cut.svg">', ["broken figure: cut.svg"]),
    "linked-figure": ('<img src="linked.svg">', ["broken figure: linked.svg"]),
    "missing-style": ('<link rel="stylesheet" href="gone.css">', ["failed request: gone.css"]),
    "missing-download": ('<a href="gone.tsv" download>a</a>', ["broken link: gone.tsv", "failed request: gone.tsv"]),
    "empty-download": ('<a href="0.tsv" download>a</a>', ["broken link: 0.tsv"]),
    "missing-anchor": ('<a href="#gone">a</a>', ["broken link: #gone"]),
    "outside-script": ('<script src="{other}/a.js"></script>', ["outside request: {other}/a.js"]),
    "outside-style": ("<style>@import '{other}/a.css';</style>", ["outside request: {other}/a.css"]),
    "wide": ('<details><p style="width: 400px">a</p></details>', ["wider than a phone"]),
    "scrolled": ('<p style="overflow: auto"><img src="good.svg" width="400"></p>', ["cut on a phone: good.svg"]),
}


@pytest.fixture(scope="module")
def chromium():
    return find_chromium()


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("other")) as server:
        yield server


@pytest.fixture(scope="module")
def faults(chromium, other, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name in plugin.visualizers:
        for title, report in example_reports(name).items():
            report.export_data(str(folder / f"{name}.{title}"))
    for name, (body, _) in PLANTED.items():
        (folder / name).mkdir()
        for file, text in (FILES | {"index.html": "<!DOCTYPE html><h1>A</h1>" + body.format(other=other.url)}).items():
            (folder / name / file).write_text(text)
    return faults_in(chromium, folder)


@pytest.mark.parametrize("visualizer", plugin.visualizers)
def test_every_report_works_offline_and_fits_a_phone(faults, visualizer):
    own = {name: found for name, found in faults.items() if name.startswith(f"{visualizer}.")}
    assert own, "No usage example makes this report."
    assert own == {name: [] for name in own}


@pytest.mark.parametrize("name", PLANTED)
def test_the_browser_finds_a_planted_fault(faults, other, name):
    assert faults[name] == [fault.format(other=other.url) for fault in PLANTED[name][1]]
    assert not other.requests


def test_without_chromium_the_tests_are_skipped_unless_it_is_required(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("REQUIRE_BROWSER", raising=False)
    outcomes = (pytest.skip.Exception, pytest.fail.Exception)
    with pytest.raises(outcomes, match="not installed") as optional:
        find_chromium()
    monkeypatch.setenv("REQUIRE_BROWSER", "1")
    with pytest.raises(outcomes, match="REQUIRE_BROWSER") as required:
        find_chromium()
    assert (optional.type, required.type) == outcomes
