"""The actions that describe states, and look within them."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
