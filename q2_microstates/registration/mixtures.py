"""The actions of Dirichlet-multinomial mixtures."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
