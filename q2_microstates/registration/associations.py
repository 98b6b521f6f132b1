"""The actions that set states against metadata, and against other states."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
