"""Writes docs/reference/actions.md from the plugin's registration: `python ci/reference.py`."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from qiime2.sdk import PluginManager

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "actions.md"
INTRODUCTION = """\
# Action reference

<!-- Written by ci/reference.py. Change the registration, and run that again. -->

`qiime microstates ACTION --help` gives the same text, with examples. Each `--m-NAME-column` needs its `--m-NAME-file`.
In [Python](../guide/python.md), options have underscores and no prefix. Those that several actions share are explained
once, [at the end](#shared-options), with their usual defaults.
"""
PLAIN = {"Int": "integer", "Float": "number", "Str": "text", "Bool": "flag", "Threads": "integer or `auto`"}


class Option(NamedTuple):
    kind: str
    default: str
    meaning: str


def dashed(name):
    return name.replace("_", "-")


def type_of(ast):
    """From the type's tree, since its own spelling differs between releases."""
    if ast["type"] == "union":
        return " or ".join(map(type_of, ast["members"]))
    name = ast["name"]
    predicate = ast["predicate"]
    fields = ast["fields"]
    if predicate and predicate["name"] == "Choices":
        return ", ".join(f"`{choice}`" for choice in predicate["choices"])
    if predicate and predicate["name"] == "Range":
        return f"{PLAIN[name]} {limits(predicate)}"
    if name == "MetadataColumn":
        return "column"
    if name in ("List", "Collection"):
        return f"{name.lower()} of {type_of(fields[0])}"
    return PLAIN.get(name) or name + "".join(f"[{type_of(field)}]" for field in fields)


def limits(predicate):
    includes_low, includes_high = predicate["inclusive"]
    low, high = predicate["range"]
    if includes_low and includes_high and None not in (low, high):
        return f"{low:,} to {high:,}"
    signs = ("≥" if includes_low else ">", "≤" if includes_high else "<")
    return ", ".join(f"{sign} {end:,}" for sign, end in zip(signs, (low, high), strict=True) if end is not None)


def default_of(spec):
    if not spec.has_default():
        return "required"
    if spec.default is None or spec.default is False:
        return ""
    return "on by default" if spec.default is True else f"default `{spec.default}`"


def flag_of(prefix, name, kind):
    if kind == "column":
        return f"--m-{name}-column"
    return f"--m-{name}-file" if kind == "Metadata" else f"--{prefix}-{name}"


def options_of(action):
    """Flag -> its Option, for inputs, parameters and outputs in turn."""
    signature = action.signature
    options = {}
    for prefix, specs in (("i", signature.inputs), ("p", signature.parameters), ("o", signature.outputs)):
        for name, spec in specs.items():
            kind = type_of(spec.qiime_type.to_ast())
            default = "" if prefix == "o" else default_of(spec)
            meaning = spec.description if spec.has_description() else "The report."
            options[flag_of(prefix, dashed(name), kind)] = Option(kind, default, meaning)
    return options


def entry(flag, option):
    return f"- `{flag}` ({'; '.join(filter(None, (option.kind, option.default)))}): {option.meaning}\n"


def shared_options(options_by_action):
    """Flag -> its commonest Option, where several actions have that."""
    uses = defaultdict(Counter)
    for options in options_by_action.values():
        for flag, option in options.items():
            uses[flag][option] += 1
    return {flag: option for flag, counts in uses.items() for option, count in counts.most_common(1) if count > 1}


def section(name, action, options, shared):
    explained_here = []
    explained_below = []
    for flag, option in options.items():
        usual = shared.get(flag)
        if usual == option:
            explained_below.append(f"`{flag}`")
        elif usual and usual._replace(default=option.default) == option:
            explained_below.append(f"`{flag}` ({option.default or 'optional'})")
        else:
            explained_here.append(entry(flag, option))
    parts = [f"## {name}\n", f"{action.description}\n"]
    if explained_here:
        parts.append("".join(explained_here))
    if explained_below:
        parts.append(f"Shared options: {', '.join(explained_below)}.\n")
    return "\n".join(parts)


def listed_actions(plugin):
    """By their names on the command line. A leading underscore hides an action here, as it does in the help."""
    return {dashed(name): plugin.actions[name] for name in sorted(plugin.actions) if not name.startswith("_")}


def reference(plugin):
    actions = listed_actions(plugin)
    options = {name: options_of(action) for name, action in actions.items()}
    shared = shared_options(options)
    return "\n".join(
        [
            INTRODUCTION,
            ", ".join(f"[{name}](#{name})" for name in actions) + "\n",
            *(section(name, action, options[name], shared) for name, action in actions.items()),
            "## Shared options\n",
            "".join(entry(flag, option) for flag, option in sorted(shared.items())),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(reference(PluginManager().plugins["microstates"]), encoding="utf-8")
