"""Exact PAM (Kaufman and Rousseeuw 1990) for many k at once.

With d1 and d2 a sample's distances to its two nearest medoids, the total distance after
candidate c takes the place of medoid s is ``added[c] + removed[s, c]``, where

    added[c]      = sum of min(d(o, c), d1)                     over all samples o
    removed[s, c] = sum of min(d(o, c), d2) - min(d(o, c), d1)  over the samples o of s

Both are kept up to date by streaming only the rows whose d1, d2 or medoid changed. They are
sums of the distances' leading 15 bits, which fit the cache and never drift. They only screen:
every move that could be the best is then priced on the full distances.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import int32, int64, uint16, uint64

from ..runtime.compiling import kernel
from ..runtime.vectors import LINE_BYTES, aligned, prefetch

COARSE = 16  # the low bits that screening ignores
FAR = np.uint32(2**32 - 1)  # the distance to a medoid that is not there
STRETCH = 128  # coarse rows are padded to a multiple of this, and are streamed a stretch at a time
LINE = LINE_BYTES // 2  # coarse distances in a line of the cache
MOST_COARSE = 2**15 - 1  # so that the difference of two coarse distances fits an int16
MOST_INT32 = 2**31 - 1
MOST_INT64 = 2**63 - 1
LAST_RANK = 2**62  # of moves that tie, the one of least rank wins

# Labelling packs a distance, a medoid's position and a slot into one key, so that the least key breaks ties too.
SLOT_BITS = 15
SLOT_MASK = 2**SLOT_BITS - 1
POSITION_BITS = 16


class Search(NamedTuple):
    """A set of medoids, each in a slot, and what it takes to price every move from there."""

    medoids: np.ndarray  # slot -> position among the members
    to_medoid: np.ndarray  # (slot, member) distances
    nearest: np.ndarray  # member -> slot
    first: np.ndarray  # member -> d1
    second: np.ndarray  # member -> d2
    added: np.ndarray  # candidate -> coarse sum
    removed: np.ndarray  # (slot, candidate) coarse sums


def pam(distances: np.ndarray, members: np.ndarray, others: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """Cluster `members` for each of the ascending `ks`, and give `others` their nearest medoid.

    `distances` are (sample, sample) steps, and `members` and `others` are positions in them.
    Returns labels of shape (k, sample), with -1 for samples in neither set. There are fewer than
    k clusters where the members have fewer than k distinct profiles. Ties follow R's
    ``cluster::pam`` on the members in the order given.
    """
    return _pam(distances, room_for_coarse(len(members)), members, others, ks)


def room_for_coarse(size: int) -> np.ndarray:
    # NumPy asks the system for huge pages, and numba does not: on large tables, page faults would take a third of PAM.
    return np.empty((size, math.ceil(size / STRETCH) * STRETCH), uint16)


@kernel
def _pam(
    distances: np.ndarray, coarse: np.ndarray, members: np.ndarray, others: np.ndarray, ks: np.ndarray
) -> np.ndarray:
    built = _no_medoids(_coarsen(distances, members, coarse), len(members), ks[-1])
    labels = np.full((len(ks), len(distances)), -1, np.int16)
    k = int64(0)  # typed, as are the flags below: numba compiles a callee anew for each literal
    for row in range(len(ks)):
        # BUILD is nested, so each k goes on from the one before.
        while k < ks[row]:
            slot, candidate = _best_move(built, distances, members, k, np.bool_(True))
            if candidate < 0:
                break
            k += 1
            _move(built, distances, members, coarse, k, slot, candidate)
        swapped = _copy(built)
        while True:
            slot, candidate = _best_move(swapped, distances, members, k, np.bool_(False))
            if candidate < 0:
                break
            _move(swapped, distances, members, coarse, k, slot, candidate)
        _label(swapped, distances, members, others, k, labels[row])
    return labels


@kernel
def _coarsen(distances: np.ndarray, members: np.ndarray, coarse: np.ndarray) -> np.ndarray:
    """Fill `coarse` with the leading bits of the distances among `members`, and return the sums of its columns."""
    size, width = coarse.shape
    totals = aligned(np.zeros(width, int32))
    columns = members.astype(np.uint32)
    for o in range(size):
        sample = members[o]
        next_sample = members[min(o + 1, size - 1)]
        for c in range(uint64(size)):
            column = columns[c]
            prefetch(distances, next_sample, column)
            coarse[o, c] = distances[sample, column] >> COARSE
        for c in range(size, width):
            coarse[o, c] = 0
        for c in range(uint64(width)):  # apart from the gathering, so that it vectorises
            coarse[o, c] = min(coarse[o, c], uint16(MOST_COARSE))
            totals[c] += coarse[o, c]
    return totals


@kernel
def _no_medoids(totals: np.ndarray, size: int, slots: int) -> Search:
    return Search(
        medoids=np.zeros(slots, int64),
        to_medoid=np.empty((slots, size), np.uint32),
        nearest=np.zeros(size, int32),
        first=np.full(size, FAR),
        second=np.full(size, FAR),
        added=totals,
        removed=aligned(np.zeros((slots, len(totals)), int32)),
    )


@kernel
def _copy(search: Search) -> Search:
    medoids, to_medoid, nearest, first, second, added, removed = search
    return Search(
        medoids.copy(), to_medoid.copy(), nearest.copy(), first.copy(), second.copy(), aligned(added), aligned(removed)
    )


@kernel
def _best_move(search: Search, distances: np.ndarray, members: np.ndarray, k: int, building: bool) -> tuple[int, int]:
    """The slot and candidate of the best BUILD step or swap from k medoids; -1 if there is none."""
    medoids, _, nearest, first, second, added, removed = search
    size = len(members)
    # Totals this close differ only by the rounding of the distances, and so are tied.
    slack = int64(2 * np.sqrt(size))
    slots = range(k, k + 1) if building else range(k)  # BUILD fills an empty slot

    best = int64(0)
    for o in range(size):
        best += first[o]

    # Screen: the least coarse total of each slot, and from those a ceiling on the best full total.
    least = np.empty(k + 1, int64)
    ceiling = best
    for slot in slots:
        lowest = int32(MOST_INT32)
        for c in range(size):
            lowest = min(lowest, int32(added[c] + removed[slot, c]))
        least[slot] = lowest
        ceiling = min(ceiling, (lowest + size) << COARSE)

    # Price the moves that are left. BUILD takes a move that ties with none at all, and a swap must do better.
    best_slot = best_candidate = -1
    best_rank = LAST_RANK if building else -LAST_RANK
    for slot in slots:
        # A coarse total never exceeds the full one, so nothing above the ceiling can win.
        limit = (ceiling + slack) >> COARSE
        if least[slot] > limit:
            continue
        for c in range(size):
            if added[c] + removed[slot, c] > limit or first[c] == 0:
                continue
            sample = members[c]
            total = int64(0)
            for o in range(size):
                kept = second[o] if nearest[o] == slot else first[o]
                total += min(distances[sample, uint64(members[o])], kept)
            rank = -c if building else c * size + medoids[slot]
            if total < best - slack or (total <= best + slack and rank < best_rank):
                best = min(best, total)
                best_slot, best_candidate = slot, c
                best_rank = rank
                ceiling = min(ceiling, total)
                limit = (ceiling + slack) >> COARSE
    return best_slot, best_candidate


@kernel
def _move(
    search: Search, distances: np.ndarray, members: np.ndarray, coarse: np.ndarray, k: int, slot: int, candidate: int
) -> None:
    """Put `candidate` in `slot`, one of k, and bring the sums up to date."""
    medoids, to_medoid, nearest, first, second, _, _ = search
    size = len(members)
    medoids[slot] = candidate
    sample = members[candidate]
    for o in range(size):
        to_medoid[slot, o] = distances[sample, uint64(members[o])]

    # Find each member's two nearest medoids anew.
    now_nearest = np.zeros(size, int32)
    now_first = np.full(size, FAR)
    now_second = np.full(size, FAR)
    for s in range(k):
        for o in range(size):
            distance = to_medoid[s, o]
            now_nearest[o] = s if distance < now_first[o] else now_nearest[o]
            now_second[o] = min(now_second[o], max(now_first[o], distance))
            now_first[o] = min(now_first[o], distance)

    _update_sums(search, coarse, now_nearest, now_first, now_second)
    for o in range(size):
        nearest[o] = now_nearest[o]
        first[o] = now_first[o]
        second[o] = now_second[o]


@kernel
def _update_sums(
    search: Search, coarse: np.ndarray, now_nearest: np.ndarray, now_first: np.ndarray, now_second: np.ndarray
) -> None:
    """Stream the rows whose medoid, d1 or d2 has changed, each while the next is on its way from memory."""
    _, _, nearest, first, second, added, removed = search
    size, width = coarse.shape
    changed = np.zeros(size + 1, int64)
    count = 0
    for o in range(size):
        changed[count] = o
        count += (nearest[o] != now_nearest[o]) | (first[o] != now_first[o]) | (second[o] != now_second[o])

    for place in range(count):
        o, following = changed[place], changed[place + 1]
        was, now = nearest[o], now_nearest[o]
        was1, now1 = uint16(first[o] >> COARSE), uint16(now_first[o] >> COARSE)
        was2, now2 = uint16(second[o] >> COARSE), uint16(now_second[o] >> COARSE)
        for start in range(0, width, STRETCH):
            for line in range(0, STRETCH, LINE):
                prefetch(coarse, following, start + line)
            candidates = range(uint64(start), uint64(start + STRETCH))
            if was != now:
                for c in candidates:
                    d = coarse[o, c]
                    added[c] += np.int16(min(d, now1) - min(d, was1))
                    removed[was, c] -= np.int16(min(d, was2) - min(d, was1))
                    removed[now, c] += np.int16(min(d, now2) - min(d, now1))
            elif was1 != now1:
                for c in candidates:
                    d = coarse[o, c]
                    change = np.int16(min(d, now1) - min(d, was1))
                    added[c] += change
                    removed[now, c] += np.int16(min(d, now2) - min(d, was2)) - change
            else:
                for c in candidates:
                    d = coarse[o, c]
                    removed[now, c] += np.int16(min(d, now2) - min(d, was2))


@kernel
def _label(
    search: Search, distances: np.ndarray, members: np.ndarray, others: np.ndarray, k: int, labels: np.ndarray
) -> None:
    """Number the clusters by first appearance, and break ties, as R does."""
    medoids, to_medoid = search.medoids, search.to_medoid
    size = len(members)
    # A member that is equally near to two medoids joins the earlier medoid.
    keys = np.full(size, MOST_INT64)
    for slot in range(k):
        tag = medoids[slot] << SLOT_BITS | slot
        for o in range(size):
            keys[o] = min(keys[o], int64(to_medoid[slot, o]) << (POSITION_BITS + SLOT_BITS) | tag)
    cluster = np.full(k, -1)
    found = 0
    for o in range(size):
        slot = keys[o] & SLOT_MASK
        if cluster[slot] < 0:
            cluster[slot] = found
            found += 1
        labels[members[o]] = cluster[slot]

    # Any other sample joins the earlier cluster.
    keys = np.full(len(others), MOST_INT64)
    for slot in range(k):
        medoid = members[medoids[slot]]
        tag = cluster[slot]
        for o in range(len(others)):
            keys[o] = min(keys[o], int64(distances[medoid, uint64(others[o])]) << SLOT_BITS | tag)
    for o in range(len(others)):
        labels[others[o]] = keys[o] & SLOT_MASK
