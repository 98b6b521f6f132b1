"""The one spelling in which the names of taxa are compared."""

import re
from functools import lru_cache
from typing import NamedTuple

from .feature_ids import HASH
from .placeholders import taxon_within
from .ranks import depths, parse_lineage

SPECIES_RANKS = ("s", "D_6", "")  # a field without a mark may be a species too
BINOMIAL = re.compile(r"(\[?[A-Z][a-z]+\]?(?:_[A-Z]{1,2})?(?:_\d+)?(?=[ _.])|[A-Z]\.)[ _.]?((?:[a-z]{3}|sp[ _.\d]).*)")
NODE = re.compile(r"_\d{5,}(?=$|[ _])")  # Greengenes2 numbers the clades of a taxon
HASH_OR_NUMBER = re.compile(rf"\d+|{HASH}")
CANDIDATUS = re.compile(r"^(Candidatus|Ca)[ _.]+(?=[A-Z])")
SEPARATORS = re.compile(r"[\s_./-]+")


class Name(NamedTuple):
    """A taxon in one spelling: lower case, with spaces."""

    path: tuple[str, ...]  # its named ranks, the deepest last
    genus: str = ""  # blank unless the taxon is a species
    epithet: str = ""  # likewise
    placeholder: str = ""  # what the lineage has below its deepest name, such as incertae sedis
    depths: tuple[float | None, ...] = ()  # of the ranks in `path`; None for a name that stands alone, without a mark

    @property
    def key(self) -> str:
        return self.path[-1] if self.path else "unassigned"

    @property
    def stem(self) -> str:
        """The genus of a species, or else the name, without a suffix such as GTDB's _A."""
        return (self.genus or self.key).partition(" ")[0]

    @property
    def abbreviated(self) -> str:
        return f"{self.genus[:1]} {self.epithet}" if self.epithet else ""

    @property
    def keys(self) -> list[tuple[str, ...]]:
        """What it is looked up by, the most exact first."""
        return [(*self.path[-2:], "", self.placeholder), self.path[-2:], (self.key,)]

    def lies_within(self, other: "Name") -> bool:
        """Whether this is the other taxon or a part of it. Anything may be what is unassigned."""
        return not other.path or other.key in (*self.path, self.genus)


def taxon_name(lineage: str) -> Name:
    """The taxon that a lineage, a plain name or an id stands for, in the spelling in which names are compared."""
    if HASH_OR_NUMBER.fullmatch(lineage):  # a table may have 100,000 of them
        return Name((lineage,), depths=(None,))
    path: list[str] = []
    genus = epithet = placeholder = ""
    fields = parse_lineage(lineage)
    field_depths = depths(fields) if len(fields) > 1 else [fields[0].depth]
    path_depths: list[float | None] = []
    for field, depth in zip(fields, field_depths, strict=True):
        if not field.is_named:
            placeholder = placeholder or _plain(field.name)
            if not path and (parent := taxon_within(field.name)):
                path.append(_plain(parent))
                path_depths.append(None)
            continue
        if field.is_below_species and epithet:
            continue
        placeholder = ""
        name = NODE.sub("", field.name) if field.prefix else field.name
        if name.startswith("Ca"):
            name = CANDIDATUS.sub("", name)
        may_be_species = field.rank in SPECIES_RANKS
        if may_be_species and path and name[0].islower():  # Greengenes gives the epithet alone
            genus, epithet = path[-1], _plain(name)
        elif may_be_species and (binomial := BINOMIAL.fullmatch(name)):
            genus, epithet = _plain(binomial[1].replace("[", "").replace("]", "")), _plain(binomial[2])
        else:
            genus = epithet = ""
        path.append(f"{genus} {epithet}" if epithet else _plain(name))
        path_depths.append(depth)
    return Name(tuple(path), genus, epithet, placeholder, tuple(path_depths))


@lru_cache(maxsize=2**14)  # lineages share most of their names
def _plain(name: str) -> str:
    return SEPARATORS.sub(" ", name).strip().casefold() or name
