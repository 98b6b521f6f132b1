"""Resamples, shuffles and derivatives are made a chunk at a time, which bounds their memory."""

from collections.abc import Iterator

CHUNK_CELLS = 2_000_000


def chunk_sizes(repeats: int, width: int) -> Iterator[int]:
    """How many repeats each chunk holds, where one repeat takes `width` cells."""
    size = max(1, CHUNK_CELLS // width)
    return (min(size, repeats - done) for done in range(0, repeats, size))
