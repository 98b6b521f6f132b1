"""Readable names of lineages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from .feature_ids import HASH
from .placeholders import taxon_within
from .ranks import GENUS, SPECIES, Lineage, parse_lineage

UNASSIGNED = "Unassigned"
DOMAINS = ("Bacteria", "Archaea", "Eukaryota", "Fungi")  # what a marker gene's reads are known to be beforehand
UNPLACED = (UNASSIGNED, *(f"unclassified {name}" for name in DOMAINS))  # reads that say nothing about the community
BINOMIAL = re.compile(r"[A-Z][a-z]*\.?[_.][a-z]{4,}")  # Lactobacillus_iners, L._iners, Lactobacillus.iners
DOT_OF_R = re.compile(r"^([A-Z][a-z]+|[A-Z]\.)\.(?=[a-z]{4,}$)")  # for the space in a species' name
PLAIN_ID = re.compile(rf"[A-Za-z]*_?\d[\da-f]*|{HASH}")  # as OTU_12
GENOME_BIN = re.compile(r"([PCO]?FGB|[GS]GB)\d+(_SGB\d+)?")  # MetaPhlAn 4 numbers the taxa that have no name


def lineages_or_ids(features: Iterable[str], taxonomy: Mapping[str, str] | None) -> list[str]:
    """What names each feature: its lineage, or its own id where the taxonomy lacks it."""
    taxonomy = taxonomy or {}
    return [taxonomy.get(feature, feature) for feature in features]


def readable_name(lineage: str) -> str:
    """The deepest name in a lineage, with its genus if it is a bare species, and marked if ranks below are empty."""
    return _named_path(lineage)[-1]


def distinct_names(lineages: Iterable[str]) -> dict[str, str]:
    """Lineage -> its readable name. Different taxa of one name, such as Clostridium, also get what they belong to."""
    paths = {lineage: _named_path(lineage) for lineage in set(lineages)}
    if all(len(parse_lineage(lineage)) == 1 and path[-1] in UNPLACED for lineage, path in paths.items()):
        # In a table of domains, no deeper name is missing.
        return {lineage: path[-1].removeprefix("unclassified ") for lineage, path in paths.items()}
    names = Counter(path[-1] for path in set(paths.values()))
    homonyms = {path for path in paths.values() if names[path[-1]] > 1 and len(path) > 1}
    pairs = Counter(path[-2:] for path in homonyms)
    above = {path: path[-2] if pairs[path[-2:]] == 1 else ", ".join(path[:-1]) for path in homonyms}
    return {lineage: f"{path[-1]} ({above[path]})" if path in above else path[-1] for lineage, path in paths.items()}


def feature_names(features: Iterable[str], taxonomy: Mapping[str, str]) -> list[str]:
    """Each feature's distinct name, numbered where several features are of one taxon."""
    lineages = lineages_or_ids(features, taxonomy)
    names = distinct_names(lineages)
    seen = Counter[str]()
    numbered = []
    for lineage in lineages:
        name = names[lineage]
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return numbered


@lru_cache(maxsize=2**14)  # many features share a lineage
def _named_path(lineage: str) -> tuple[str, ...]:
    """The names that a lineage has, ending in the readable one."""
    if PLAIN_ID.fullmatch(lineage):  # a table may have 100,000 of them
        return (lineage,)
    fields = parse_lineage(lineage)
    named = [place for place, field in enumerate(fields) if field.is_named and not field.is_below_species]
    if not named:
        return (_name_without_ranks(fields),)
    *above, deepest = named
    parents = [fields[place].name for place in above if not GENOME_BIN.fullmatch(fields[place].name)]
    field = fields[deepest]
    if field.name in DOMAINS:
        return (f"unclassified {field.name}",)
    if GENOME_BIN.fullmatch(field.name) and parents:
        return (*parents, f"{parents[-1]} ({field.name})")

    name = field.name
    follows_genus = deepest - 1 in above
    is_unmarked_epithet = field.depth is None and deepest == SPECIES - 1 and name[0].islower()  # as DADA2 gives it
    if field.depth == SPECIES or is_unmarked_epithet or BINOMIAL.fullmatch(name):
        name = _species_name(name, genus=fields[deepest - 1].name if follows_genus else "")
    is_complete = deepest == len(fields) - 1 or (field.depth or deepest + 1) >= GENUS
    return (*parents, name if is_complete else f"unclassified {name}")


def _name_without_ranks(fields: Lineage) -> str:
    """Of a lineage that has nothing but placeholders, or a strain."""
    last = fields[-1]
    if last.is_named:
        return last.name
    taxon = taxon_within(last.name)
    return f"unclassified {taxon}" if taxon else UNASSIGNED


def _species_name(name: str, *, genus: str) -> str:
    """Genus and epithet, with a space between them. `genus` is the field above, and may be blank."""
    name = re.sub(r"_(?=[a-z])", " ", name)  # not the _A of GTDB
    name = DOT_OF_R.sub(r"\1 ", name)
    if genus and name[0].islower():
        return f"{genus} {name}"
    if genus and " " not in name:  # early Greengenes: Bacteroidesplebeius
        return re.sub(f"^({re.escape(genus)})(?=[a-z])", r"\1 ", name)
    return name
