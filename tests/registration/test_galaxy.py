"""Keeps the plugin within what q2galaxy can turn into Galaxy tools, without needing q2galaxy."""

import pytest
from qiime2.plugin import Bool, Choices, Float, Int, List, Metadata, Range, Str, Threads, TypeMap
from qiime2.sdk.usage import DiagnosticUsage
from qiime2.sdk.util import is_metadata_type, is_parallel_type

from q2_microstates.plugin_setup import plugin

REQUIRED = object()
every_action = pytest.mark.parametrize("action", plugin.actions.values(), ids=list(plugin.actions))


def is_mapped(kind):
    def holds_variable(node):
        return node["type"] == "variable" or any(map(holds_variable, node.get("fields", node.get("members", []))))

    return holds_variable(kind.to_ast())


def is_plain(kind):
    """Whether it is a primitive, or a union of them, that Galaxy has a field for."""
    predicates = {"Int": "Range", "Float": "Range", "Str": "Choices", "Bool": "Choices"}
    return not is_mapped(kind) and all(
        each.name in predicates and (each.predicate is None or each.predicate.name == predicates[each.name])
        for each in kind
    )


def has_field(kind, default):
    if is_parallel_type(kind):  # left off the form, so the default must serve
        return default is not REQUIRED
    if kind.name in ("List", "Set"):  # the form starts empty, whatever the default
        return is_plain(kind.fields[0]) and default in (None, REQUIRED)
    return is_metadata_type(kind) or is_plain(kind)


@pytest.mark.parametrize(
    ("kind", "default", "expected"),
    [
        (Int % Range(2, None) | Str % Choices("intrinsic"), 3, True),
        (List[Str % Choices("a", "b")], None, True),
        (Metadata, REQUIRED, True),
        (Threads, 1, True),
        (Threads, REQUIRED, False),
        (List[Int], [1, 2], False),
        (List[Int] | List[Str], None, False),
        (next(iter(TypeMap({Bool % Choices(True): Int, Bool % Choices(False): Float}))), True, False),
    ],
)
def test_the_rule_tells_what_renders_from_what_does_not(kind, default, expected):
    assert has_field(kind, default) == expected


@every_action
def test_every_parameter_has_a_field(action):
    for name, spec in action.signature.parameters.items():
        assert has_field(spec.qiime_type, spec.default if spec.has_default() else REQUIRED), name


@every_action
def test_galaxy_can_match_every_input_and_output(action):
    """It compares types as plain text."""
    for name, spec in (*action.signature.inputs.items(), *action.signature.outputs.items()):
        kind = spec.qiime_type
        assert not is_mapped(kind), name
        assert "Properties" not in str(kind), name


class GalaxyLimits(DiagnosticUsage):
    """Walks through an example without running it, and stops where q2galaxy would."""

    def construct_artifact_collection(self, name, members):
        pytest.fail(f"q2galaxy reads {name!r} from a folder that it wrote. Use init_artifact_collection.")

    def get_metadata_column(self, name, column_name, variable):
        merged = [record.variable for record in self.render() if record.source == "merge_metadata"]
        assert variable not in merged, "q2galaxy takes no column from merged metadata."
        return super().get_metadata_column(name, column_name, variable)


@every_action
@pytest.mark.usefixtures("plugin")  # an example finds its actions through the plugin manager
def test_every_example_keeps_to_the_steps_that_render(action):
    for example in action.examples.values():
        example(use := GalaxyLimits())
        assert "action" in [record.source for record in use.render()]
