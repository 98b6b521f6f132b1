"""The ids that pipelines give to features, as patterns to build regular expressions from."""

HASH = r"[\da-f]{32}"  # the MD5 digest of a sequence
SEQUENCE = r"[ACGTN]{50,}"
SERIAL = r"(?i:ASV|ESV|z?OTU|denovo)[-_. ]?(?P<serial>\d+)"  # which each study gives to a sequence of its own
