"""The actions that follow subjects through states."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
