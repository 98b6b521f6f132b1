"""The user's word on which of a model's features a name stands for."""

from collections.abc import Mapping
from functools import cache

import pandas as pd

from ..tables.ranks import ranks
from ..tables.taxon_names import Name, taxon_name


class Synonyms:
    """Each pair goes from an id, a lineage or a single name to a feature of the model."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._by_text = {ranks(source): target for source, target in pairs.items()}
        self._by_name = {taxon_name(source).key: target for source, target in pairs.items() if len(ranks(source)) == 1}

    def __bool__(self) -> bool:
        return bool(self._by_text)

    def of(self, feature: str, text: str, name: Name) -> str | None:
        """The synonym of a feature's id, or else of its lineage `text`, or else of its taxon's name."""
        return self._by_text.get(ranks(feature)) or self._by_text.get(ranks(text)) or self._by_name.get(name.key)

    def of_genus(self, name: Name) -> str | None:
        return self._by_name.get(name.genus)

    def set_apart(self, taxa: pd.Series, taxonomy: Mapping[str, str]) -> dict[str, str]:
        """Feature -> lineage, for those whose own synonym would be lost if they were summed into their taxon."""
        name_of = cache(taxon_name)
        apart = {}
        for feature, taxon in taxa[taxa != ""].items():
            text = taxonomy.get(feature, feature)
            if self.of(feature, text, name_of(text)) not in (None, self.of(taxon, taxon, name_of(taxon))):
                apart[feature] = text
        return apart
