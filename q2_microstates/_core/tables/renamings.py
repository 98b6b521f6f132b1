"""What a taxon is called today, and the wider taxa in which other databases count it.

Two tables beside this file relate names: ncbi_names.tsv, which ci/ncbi_names.py writes, and the short other_names.tsv.

    is           an older name or a nickname, and the current name of the same taxon
    split from   a taxon, and the wider one that older databases still count it in
    filed under  a genus, and the one that GTDB has merged it into
    stands for   a bare genus, and the taxon of a reference that classifiers label so
"""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from .names import PLAIN_ID
from .ranks import GENUS, RANKS, SPECIES
from .taxon_names import Name, taxon_name

TABLES = ("ncbi_names.tsv", "other_names.tsv")
DEPTH_OF_RANK = {rank: depth for depth, rank in RANKS.items()}
# GTDB's Blautia_A and SILVA's Prevotella_9 are parts of the genus that other databases keep whole.
PART_OF_GENUS = re.compile(r"([a-z]+) (?:[a-z]{1,2}|\d{1,2}|sensu stricto(?: \d+)?)")
PART_OF_SPECIES = re.compile(r"([a-z]+ [a-z]{4,}) [a-z]{1,2}")  # GTDB's Finegoldia magna_H
NO_SPECIES = re.compile(r"|sp\d*( .*)?|bacterium( .*)?")


class Relations(NamedTuple):
    """In the spelling of `Name`."""

    current: dict[str, dict[int, str]]  # a name -> the depth of each rank that has had it -> the current name
    split_from: dict[str, str]
    filed_under: dict[str, str]
    stands_for: dict[str, str]
    genera: set[str]  # all that the tables mention


@cache
def relations() -> Relations:
    found = Relations({}, {}, {}, {}, set())
    simple = {"split from": found.split_from, "filed under": found.filed_under, "stands for": found.stands_for}
    for table in TABLES:
        for line in (files(__package__) / table).read_text(encoding="utf-8").lower().splitlines():
            if line.startswith("#"):
                continue
            name, relation, other, rank = line.split("\t")
            if relation == "is":
                found.current.setdefault(name, {})[DEPTH_OF_RANK[rank]] = other
            else:
                simple[relation][name] = other
            if rank in ("genus", "species"):
                found.genera.update((name.partition(" ")[0], other.partition(" ")[0]))
    return found


class Taxon(NamedTuple):
    """A name as the tables read it. All names in it are current ones."""

    written: Name  # the only one that is not translated
    name: Name
    splits: tuple[str, ...]  # the taxon itself, then each wider one of its rank that it was split from
    genera: tuple[str, ...]  # that some database counts it in, the likeliest first; of a higher taxon, its `splits`
    written_genus: str  # the one in the name as it was written; of a higher taxon, itself
    is_species: bool  # with a real epithet

    @property
    def has_moved(self) -> bool:
        """Whether it was written under a genus that it has since left."""
        return self.genera[0] != self.written_genus

    @property
    def host(self) -> str:
        """The genus that GTDB files this one under, or nothing."""
        return relations().filed_under.get(self.genera[0], "")

    @property
    def stand_in(self) -> "Taxon | None":
        """What classifiers mean by this genus, when they name no species."""
        meant = None if self.is_species else relations().stands_for.get(self.genera[0])
        return read_taxon(meant.capitalize()) if meant else None


@lru_cache(maxsize=2**14)  # collapsing and matching read the same lineages
def read_taxon(lineage: str) -> Taxon:
    """The taxon that a lineage, a plain name or an id stands for, under its current names."""
    written = taxon_name(lineage)
    if PLAIN_ID.fullmatch(lineage) and written.key not in relations().genera:  # a table may have 100,000 of them
        return Taxon(written, written, (written.key,), (written.key,), written.key, is_species=False)
    name = current_name(written)
    is_species = not NO_SPECIES.fullmatch(name.epithet)
    splits = _splits(name.key)
    has_no_genus = not is_species and (not name.epithet or name.epithet.startswith("bacterium"))
    if has_no_genus:  # as Lachnospiraceae bacterium or UBA629 sp900465875, which only the lineage may place
        genera = _splits(name.path[name.depths.index(GENUS)]) if GENUS in name.depths else splits
        return Taxon(written, name, splits, genera, genera[0], is_species)

    written_genus = current_key(written.genus or name.genus, GENUS)
    # A database that divides a genus has chosen the species' place itself.
    first, second = (written_genus, name.genus) if " " in written_genus else (name.genus, written_genus)
    genera = tuple(dict.fromkeys((first, second, *_splits(first), *_splits(second))))
    return Taxon(written, name, splits, genera, written_genus, is_species)


def current_name(written: Name) -> Name:
    """With each rank under its current name. A species drops the suffix of its genus."""
    if not written.epithet and relations().current.keys().isdisjoint(written.path):
        return written
    path = list(map(current_key, written.path, written.depths))
    if written.epithet:
        path[-1] = _current_species(written)
    elif " " not in path[-1] or path[-1] == written.key:
        return written._replace(path=tuple(path))
    genus, _, epithet = path[-1].partition(" ")
    return written._replace(path=tuple(path), genus=genus, epithet=epithet)


def current_key(key: str, depth: float | None) -> str:
    """Bacteroidetes was a phylum and a class, so without a rank such a name stays as it is."""
    by_depth = relations().current.get(key)
    if not by_depth:
        return key
    if depth is None or depth >= GENUS:  # a nickname or a species may stand in the place of a genus
        choices = [name for rank, name in by_depth.items() if depth is None or rank >= GENUS]
        return choices[0] if len(choices) == 1 else key
    return by_depth.get(int(depth), key)


def _current_species(written: Name) -> str:
    epithet, space, strain = written.epithet.partition(" ")
    if NO_SPECIES.fullmatch(written.epithet):
        return f"{current_key(written.stem, GENUS)} {written.epithet}"
    return current_key(f"{written.stem} {epithet}", SPECIES) + space + strain


@lru_cache(maxsize=2**14)
def _splits(key: str) -> tuple[str, ...]:
    part = PART_OF_GENUS.fullmatch(key) or PART_OF_SPECIES.fullmatch(key)
    if part and key.partition(" ")[0] in relations().genera:
        return (key, *_splits(current_key(part[1], GENUS)))
    wider = relations().split_from.get(key)
    return (key, *_splits(wider)) if wider else (key,)
