import re

from ci.reference import PAGE, listed_actions, options_of, reference, type_of
from q2_microstates.registration.vocabulary import PARAMETERS


def test_the_reference_is_current(plugin):
    assert PAGE.read_text(encoding="utf-8") == reference(plugin), "Run `python ci/reference.py`."


def test_every_option_is_named_under_its_action_and_explained(plugin):
    sections = dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", reference(plugin), re.MULTILINE | re.DOTALL))
    for name, action in listed_actions(plugin).items():
        signature = action.signature
        assert len(options_of(action)) == len(signature.signature_order) + len(signature.outputs)
        for option, (_, _, meaning) in options_of(action).items():
            assert f"`{option}`" in sections[name]
            assert meaning in sections[name] + sections["Shared options"]


def test_an_action_names_a_default_that_differs_from_the_shared_one(plugin):
    page = reference(plugin)
    assert "`--m-subjects-column` (column):" in page.partition("## Shared options")[2]
    assert "`--m-subjects-column` (required)" in page.partition("## count-transitions")[2].partition("\n## ")[0]


def test_types_are_spelled_out():
    expected = {
        "dominant_share": "number > 0, < 1",
        "resamples": "integer 2 to 10,000",
        "dimensions": "integer ≥ 2 or `intrinsic`",
        "algorithms": "list of `pam`, `hclust`",
    }
    assert {name: type_of(PARAMETERS[name][0].to_ast()) for name in expected} == expected
