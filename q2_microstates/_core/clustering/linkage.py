"""Average linkage, cut at many k at once.

A nearest-neighbour chain (Murtagh 1983) that never copies or rewrites the distance matrix. A member waits alone
until the chain reaches it. Only reached clusters hold a row, of their summed distances to the members that still
wait. There are few such rows at a time, they keep getting shorter, and merging two is one addition.

Loops along a row count in unsigned integers: numba's test for negative indices stops vectorising.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64

from ..runtime.compiling import kernel
from ..runtime.vectors import LINE_BYTES, prefetch

# A key is a sum of distances, shifted over the tag of its column. So the least key names the nearest member and,
# of equally near ones, the earliest.
TAG_BITS = 16
TAG_MASK = 2**TAG_BITS - 1
REACHED = 2**63 - 1  # the tag of a member that no longer waits: all its bits are set, so its key is never the least
NONE = -1  # in place of a slot, a column or a member
FIRST_ROWS = 41  # doubled whenever they run out. With a power of two, a column would crowd one set of the cache.
NARROW = 128  # rows this short are not worth closing up
AHEAD = 1024  # entries of a row of distances that are on their way from memory while it is read
LINE = LINE_BYTES // 4  # distances in a line of the cache
ROUNDING = 1 + 1e-12  # the most by which a product of floats may fall short


class Columns(NamedTuple):
    """Which member each column of the rows stands for."""

    samples: np.ndarray  # column -> sample
    tags: np.ndarray  # column -> member, or REACHED
    of_member: np.ndarray  # member -> column, or NONE once it is reached


class Clusters(NamedTuple):
    """The clusters that the chain has reached, each in a slot."""

    slots: np.ndarray  # those in use come first, and the rest are free
    leader: np.ndarray  # slot -> its earliest member
    size: np.ndarray  # slot -> its number of members
    is_chained: np.ndarray  # slot -> whether it is in the chain now
    least_key: np.ndarray  # slot -> the least key among the members that waited at the last look


@kernel
def average_linkage(distances: np.ndarray, members: np.ndarray, others: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """Cluster `members` for each of the ascending `ks`, and give `others` the cluster at least mean distance.

    The distance between two clusters is the mean over all pairs of their members (UPGMA; Sokal and Michener 1958).
    Takes and returns the same shapes as `pam`. Of equally near pairs, the one with the earliest members merges first.
    """
    parent, height = _tree(distances, members)
    labels = np.full((len(ks), len(distances)), -1, np.int16)
    is_cut = np.zeros(len(members), np.bool_)  # where a member leads a cluster, and does not follow its parent
    is_cut[0] = True
    k = int64(1)
    for row in range(len(ks)):
        while k < ks[row]:
            last = _last_merge(parent, height, is_cut)
            if height[last] == 0:
                break  # identical profiles stay together
            is_cut[last] = True
            k += 1
        found = 0
        for member in range(len(members)):
            labels[row, members[member]] = found if is_cut[member] else labels[row, members[parent[member]]]
            found += is_cut[member]
    if len(others):
        _classify(distances, members, others, k, labels)
    return labels


@kernel
def _last_merge(parent: np.ndarray, height: np.ndarray, is_cut: np.ndarray) -> int:
    """The member whose merge is the highest that is not yet cut, and of equally high ones the latest."""
    last = 0
    highest = height[last]
    for member in range(1, len(parent)):
        if height[member] < highest or is_cut[member]:
            continue
        if height[member] > highest or parent[member] >= parent[last]:
            last = member
            highest = height[member]
    return last


@kernel
def _tree(distances: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each member but the first, the earlier one whose cluster its own joins, and the height."""
    count = len(members)
    parent = np.zeros(count, int64)
    height = np.zeros(count)

    columns = Columns(members.astype(np.uint32), np.arange(count), np.arange(count))
    clusters = _no_clusters(count)
    rows = np.empty((FIRST_ROWS, count), int64)  # (slot, column) sums of distances
    between = np.empty((FIRST_ROWS, FIRST_ROWS), int64)  # (slot, slot) sums of distances
    chain = np.empty(count, int64)  # slots, each the nearest neighbour of the one before
    width = count  # columns in use
    waiting = count  # members that are not yet reached
    live = int64(0)  # slots in use
    length = 0  # of the chain

    newcomer: int | int64 = int64(0)
    while waiting + live > 1:
        if newcomer != NONE:
            if live == len(between):
                rows = _enlarge(rows, 2 * live, count)
                between = _enlarge(between, 2 * live, 2 * live)
            if 3 * waiting < 2 * width and width > NARROW:
                width = _drop_reached(rows, clusters.slots[:live], columns, width)
            chain[length] = _reach(distances, newcomer, columns, width, clusters, live, rows, between)
            length += 1
            live += 1
            waiting -= 1
            newcomer = NONE

        tip = chain[length - 1]
        previous = chain[length - 2] if length > 1 else NONE
        key = clusters.least_key[tip]
        if key != REACHED and columns.of_member[key & TAG_MASK] == NONE:  # that member was reached since
            clusters.least_key[tip] = _least_key(rows, tip, columns.tags, width)
        distance, leader, slot = _nearest(tip, previous, clusters, live, between)

        if slot == NONE:
            newcomer = leader
        elif slot != previous:
            chain[length] = slot
            clusters.is_chained[slot] = True
            length += 1
        else:  # the last two are each other's nearest
            joining = max(clusters.leader[tip], clusters.leader[previous])
            _merge(tip, previous, columns.tags, width, clusters, live, rows, between)
            parent[joining] = clusters.leader[previous]
            height[joining] = distance
            live -= 1
            # The merged cluster leaves the chain, unless it is all that there is to go on from.
            clusters.is_chained[previous] = length == 2
            length = max(length - 2, 1)
    return parent, height


@kernel
def _no_clusters(slots: int) -> Clusters:
    return Clusters(
        slots=np.arange(slots),
        leader=np.empty(slots, int64),
        size=np.empty(slots, int64),
        is_chained=np.zeros(slots, np.bool_),
        least_key=np.empty(slots, int64),
    )


@kernel
def _reach(
    distances: np.ndarray,
    member: int,
    columns: Columns,
    width: int,
    clusters: Clusters,
    live: int,
    rows: np.ndarray,
    between: np.ndarray,
) -> int:
    """Make a waiting member a cluster in the first free slot, and return that slot."""
    slot = clusters.slots[live]
    column = columns.of_member[member]
    sample = columns.samples[column]
    columns.tags[column] = REACHED
    columns.of_member[member] = NONE
    for x in range(0, AHEAD, LINE):
        prefetch(distances, sample, x)
    for place in range(live):
        prefetch(rows, clusters.slots[place], column)
    for x in range(uint64(width)):
        waiting = columns.samples[x]
        prefetch(distances, sample, waiting + AHEAD)
        rows[slot, x] = distances[sample, waiting]
    for place in range(live):
        other = clusters.slots[place]
        between[slot, other] = between[other, slot] = rows[other, column]
    clusters.leader[slot] = member
    clusters.size[slot] = 1
    clusters.is_chained[slot] = True
    clusters.least_key[slot] = _least_key(rows, slot, columns.tags, width)
    return slot


@kernel
def _least_key(rows: np.ndarray, slot: int, tags: np.ndarray, width: int) -> int:
    key = REACHED
    for x in range(uint64(width)):
        key = min(key, rows[slot, x] << TAG_BITS | tags[x])
    return key


@kernel
def _nearest(tip: int, previous: int, clusters: Clusters, live: int, between: np.ndarray) -> tuple[float, int, int]:
    """The mean distance, the leader and the slot of the tip's nearest neighbour. A waiting member's slot is NONE."""
    key = clusters.least_key[tip]
    size = clusters.size[tip]
    least = np.inf if key == REACHED else (key >> TAG_BITS) / size
    leader = key & TAG_MASK
    nearest = NONE
    for place in range(live):
        slot = uint64(clusters.slots[place])
        if between[tip, slot] > least * size * ROUNDING * clusters.size[slot]:
            continue  # as most do, without a division
        mean = between[tip, slot] / (size * clusters.size[slot])
        if mean > least or (clusters.is_chained[slot] and int64(slot) != previous):
            continue
        if mean < least or clusters.leader[slot] < leader:
            least = mean
            leader = clusters.leader[slot]
            nearest = clusters.slots[place]
    return least, leader, nearest


@kernel
def _merge(
    tip: int,
    previous: int,
    tags: np.ndarray,
    width: int,
    clusters: Clusters,
    live: int,
    rows: np.ndarray,
    between: np.ndarray,
) -> None:
    """Add the tip's cluster to the previous one, and free the tip's slot."""
    clusters.leader[previous] = min(clusters.leader[tip], clusters.leader[previous])
    clusters.size[previous] += clusters.size[tip]
    key = REACHED
    for x in range(uint64(width)):  # one pass for both the sums and their least key
        total = rows[previous, x] + rows[tip, x]
        rows[previous, x] = total
        key = min(key, total << TAG_BITS | tags[x])
    clusters.least_key[previous] = key

    slots = clusters.slots
    last = live - 1
    for place in range(last):
        if slots[place] == tip:
            slots[place], slots[last] = slots[last], slots[place]
        other = slots[place]
        between[previous, other] += between[tip, other]
        between[other, previous] = between[previous, other]


@kernel
def _drop_reached(rows: np.ndarray, slots: np.ndarray, columns: Columns, width: int) -> int:
    """Close up the columns of the members that still wait, and return their number."""
    kept = np.empty(width, np.uint32)
    count = 0
    for x in range(width):
        member = columns.tags[x]
        if member != REACHED:
            kept[count] = x
            columns.samples[count] = columns.samples[x]
            columns.tags[count] = member
            columns.of_member[member] = count
            count += 1
    for slot in slots:
        for x in range(uint64(count)):
            rows[slot, x] = rows[slot, kept[x]]
    return count


@kernel
def _enlarge(matrix: np.ndarray, rows: int, columns: int) -> np.ndarray:
    larger = np.empty((rows, columns), int64)
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            larger[i, j] = matrix[i, j]
    return larger


@kernel
def _classify(distances: np.ndarray, members: np.ndarray, others: np.ndarray, k: int, labels: np.ndarray) -> None:
    """In each row of `labels`, give `others` the cluster at least mean distance. The last row has k clusters."""
    # The cuts are nested, so the k finest clusters' sums add up to those of every other cut.
    to_everyone = cluster_sums(distances, members, labels[-1], k)
    finest_sums = np.empty((k, len(others)), int64)
    for fine in range(k):
        for o in range(len(others)):
            finest_sums[fine, o] = to_everyone[fine, others[o]]
    finest_sizes = np.zeros(k, int64)
    example = np.empty(k, int64)  # a sample of each finest cluster
    for sample in members:
        example[labels[-1, sample]] = sample
        finest_sizes[labels[-1, sample]] += 1
    least = np.empty(len(others))
    sums = np.empty(len(others), int64)
    for row in range(len(labels)):
        least.fill(np.inf)
        for cluster in range(k):
            sums.fill(0)
            size = 0
            for fine in range(k):
                if labels[row, example[fine]] == cluster:
                    size += finest_sizes[fine]
                    for x in range(uint64(len(others))):
                        sums[x] += finest_sums[fine, x]
            if not size:
                break  # this cut has no more clusters
            for o in range(len(others)):
                mean = sums[o] / size
                if mean < least[o]:
                    least[o] = mean
                    labels[row, others[o]] = cluster


@kernel
def cluster_sums(distances: np.ndarray, members: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The (cluster, sample) sums of distances from each cluster's `members` to every sample."""
    sums = np.zeros((k, len(distances)), int64)
    for cluster in range(k):
        samples = members[labels[members] == cluster]
        in_fours = len(samples) // 4 * 4  # four rows at once need a quarter of the writes
        for at in range(0, in_fours, 4):
            a, b, c, d = samples[at : at + 4]
            for x in range(uint64(len(distances))):
                sums[cluster, x] += int64(distances[a, x]) + distances[b, x] + distances[c, x] + distances[d, x]
        for sample in samples[in_fours:]:
            for x in range(uint64(len(distances))):
                sums[cluster, x] += distances[sample, x]
    return sums
