"""Collapsing features to a rank of their lineages."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..wording import some
from .names import UNASSIGNED
from .ranks import GENUS, KINGDOM, RANKS, SPECIES, Lineage, depths, has_several_fields, parse_lineage

PADDING = "__"  # what q2-taxa writes for each rank that a lineage does not reach


def taxa_at_level(features: Sequence[str], taxonomy: Mapping[str, str] | None, level: int) -> list[str]:
    """The taxon that each feature is summed into, named as q2-taxa names it.

    Levels 1 to 7 are the ranks from domain to species, wherever a lineage has them. If the lineages do not mark that
    rank, the level counts fields from the left.
    """
    texts = _lineages(features, taxonomy)
    lineages = {text: parse_lineage(text) for text in dict.fromkeys(texts)}
    depth = _depth_of_level(lineages.values(), level)
    if depth is None:
        longest = max(lineages, key=lambda text: len(lineages[text]))
        most = len(lineages[longest])
        raise ValueError(
            f"`level` is {level}, but the lineages mark no such rank and have at most {most} fields, as in "
            f"{longest!r}. Choose {most} or less, or leave `level` out."
        )
    taxa = dict(zip(lineages, collapsed(lineages.values(), depth), strict=True))
    return [taxa[text] for text in texts]


def collapsed(lineages: Iterable[Lineage], depth: float) -> list[str]:
    """Each lineage down to the rank at `depth`. One that ends above it is padded to the length of the others."""
    cuts = [_cut(lineage, depth) for lineage in lineages]
    width = max((len(fields) for fields, is_reached in cuts if is_reached), default=0)
    taxa = []
    for fields, is_reached in cuts:
        missing = 0 if is_reached else max(width - len(fields), int(fields[-1].is_named))
        taxa.append(";".join([field.text for field in fields] + [PADDING] * missing))
    return taxa


def _cut(lineage: Lineage, depth: float) -> tuple[Lineage, bool]:
    """The fields down to `depth`, but at least one, and whether they reach it."""
    found = depths(lineage)
    length = max(next((place for place, each in enumerate(found) if each > depth), len(found)), 1)
    return lineage[:length], found[length - 1] >= depth


def _depth_of_level(lineages: Collection[Lineage], level: int) -> float | None:
    """The depth of the rank that `level` asks for, or None if no lineage reaches it."""
    if level <= SPECIES and any(field.depth == level for lineage in lineages for field in lineage):
        return level
    long_enough = [lineage for lineage in lineages if len(lineage) >= level]
    if not long_enough:
        return None
    marked = _usual_depth(lineage[level - 1].depth for lineage in long_enough)
    return marked or _usual_depth(depths(lineage)[level - 1] for lineage in long_enough)


def _usual_depth(found: Iterable[float | None]) -> float | None:
    counts = Counter(depth for depth in found if depth is not None)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def reaches_level(lineages: Iterable[str], level: int) -> bool:
    """Whether these can be collapsed to `level`. Bare names and ids cannot."""
    parsed = [parse_lineage(text) for text in set(lineages) if has_several_fields(text)]
    return _depth_of_level(parsed, level) is not None


def depth_of_taxa(taxa: Iterable[str]) -> float | None:
    """The depth of the rank that these were collapsed to, or None if they mark no ranks."""
    return _usual_depth(parse_lineage(taxon)[-1].depth for taxon in set(taxa))


def marked_level(taxa: Iterable[str]) -> int | None:
    """The level of the main rank that these were collapsed to, or None if they mark none."""
    depth = depth_of_taxa(taxa)
    return int(depth) if depth and depth in range(1, SPECIES + 1) else None


def level_of_taxa(taxa: Iterable[str], level: int) -> int:
    """The level that gives another table the rank of these taxa, which `level` gave in theirs."""
    return marked_level(taxa) or level


def rank_in_words(taxa: Iterable[str], level: int) -> str:
    """What `level` made of a table, for reports: 'genus level', or 'level 6' where the taxa mark no rank."""
    names: dict[float | None, str] = {KINGDOM: "kingdom"}
    names.update(RANKS.items())
    rank = names.get(depth_of_taxa(taxa))
    return f"{rank} level" if rank else f"level {level}"


def genus_level(features: Sequence[str], taxonomy: Mapping[str, str] | None) -> int | None:
    """The level that gives genera, or None if the lineages have none."""
    lineages = [parse_lineage(text) for text in set(_lineages(features, taxonomy))]
    return GENUS if _depth_of_level(lineages, GENUS) == GENUS else None


def known_lineages(features: Iterable[str], taxonomy: Mapping[str, str] | None) -> dict[str, str]:
    """Feature -> its lineage, for those that the taxonomy has."""
    return {feature: lineage for feature in features if (lineage := (taxonomy or {}).get(feature))}


def _lineages(features: Sequence[str], taxonomy: Mapping[str, str] | None) -> Sequence[str]:
    missing = [feature for feature in features if feature not in (taxonomy or {})]
    if taxonomy is not None and not missing:
        return [taxonomy[feature] or UNASSIGNED for feature in features]
    if sum(has_several_fields(feature) or PADDING in feature for feature in features) > len(features) / 2:
        return features  # an already collapsed table names its features by lineage
    if taxonomy is None:
        raise ValueError(
            f"`level` needs lineages, and feature ids such as {features[0]!r} are none. "
            "Give a `taxonomy`, or leave `level` out."
        )
    raise ValueError(
        f"The taxonomy lacks these features of the table: {some(missing)}. "
        "Give the taxonomy that was made from this table, or filter those features out."
    )


def refuse_unrelated(features: Sequence[str], taxonomy: Mapping[str, str]) -> None:
    """A taxonomy that only names taxa may lack some, but one that has none of them is a mistake."""
    if not any(feature in taxonomy for feature in features):
        _lineages(features, taxonomy)
