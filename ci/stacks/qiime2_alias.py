"""Installed as `qiime2.py` in the current stack: `qiime2.x` is then the very module `rachis.x`.

The conda distributions supply this alias. The wheel of rachis on PyPI does not.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, spec_from_loader


def renamed(name):
    return name.replace("qiime2", "rachis", 1)


class AliasImporter:
    def find_spec(self, name, path=None, target=None):
        if name.startswith("qiime2.") and find_spec(renamed(name)):
            return spec_from_loader(name, self)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        sys.modules[module.__name__] = import_module(renamed(module.__name__))


sys.meta_path.insert(0, AliasImporter())
sys.modules["qiime2"] = import_module("rachis")
