"""What databases and classifiers write where they have no name for a rank."""

import re

# Dots and underscores are read as spaces before these are tried.
SEPARATORS = re.compile(r"[\s_.]+")
NAMELESS = ("unassigned", "unclassified", "unknown", "uncultured", "unidentified")
# Tables that were edited by hand drop a letter, as in Uknown or Unclassifed. No taxon is spelt so like these words.
MISSPELT = frozenset(word[:place] + word[place + 1 :] for word in NAMELESS for place in range(len(word)))
PLACEHOLDER = re.compile(
    rf"""
    | -1 | na | nan | <na> | none | other | unmapped | ambiguous\ taxa
    | ({"|".join(NAMELESS)})(\ .*)?                             # SILVA, RDP
    | .*metagenome | (human|mouse)\ gut                         # SILVA
    | .*\ (?-i:ph|cl|or|fa|ge)                                  # mothur's SILVA, for a rank without a name
    | (.*\ )?incertae\ sedis                                    # SILVA, UNITE, RDP
    | .*\ (unclassified|noname)                                 # mothur, MetaPhlAn
    | containing\ .*                                            # moshpit, for a rank that the lineage skips
    | (\S+\ )?spp?                                              # UNITE, PR2
    """,
    re.IGNORECASE | re.VERBOSE,
)
HITCHIP_GROUP = re.compile(r"Uncultured [A-Z][a-z]+(ales|aceae|etes|utes)( [IVX]+)?")  # a group of probes
PR2_FILLER = re.compile(r"_X+(_sp\.?)?$")
TAXON_WORD = re.compile(r"[A-Z][a-z]{3,}|[A-Z]+\d+")
FILLER_WORDS = ("Incertae", "Sedis", "Ambiguous", "Family", "Genus", "Species", "Order", "Class", "Phylum")


def is_placeholder(name: str) -> bool:
    """Whether a field of a lineage, without its prefix, names no taxon."""
    words = SEPARATORS.sub(" ", name).strip()
    if words.lower() in MISSPELT:
        return True
    return bool(PLACEHOLDER.fullmatch(words)) and not HITCHIP_GROUP.fullmatch(words)


def repeats_parent(name: str, parent: str) -> bool:
    """PR2 fills the ranks below Dinophyceae with Dinophyceae_X and Dinophyceae_XX. GTDB's Clostridium_X is a genus."""
    return bool(PR2_FILLER.search(name)) and PR2_FILLER.sub("", name) == PR2_FILLER.sub("", parent)


def taxon_within(placeholder: str) -> str:
    """The Alistipes of Alistipes_unclassified, or nothing. A table of bare names has no other word of the parent."""
    words = SEPARATORS.split(placeholder)
    taxa = (word for word in words if TAXON_WORD.fullmatch(word) and word not in FILLER_WORDS)
    return next((word for word in taxa if not is_placeholder(word)), "")
