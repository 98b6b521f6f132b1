"""The actions that give known states to new samples."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
