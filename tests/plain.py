"""Slow, literal versions of the kernels, for expected values."""

from itertools import combinations

import numpy as np


def distance(metric, x, y):
    p, q = x / x.sum(), y / y.sum()
    m = (p + q) / 2
    jsd = max(sum(s[s > 0] @ np.log(s[s > 0] / m[s > 0]) for s in (p, q)) / 2, 0)
    shared = np.minimum(x, y).sum()
    return {
        "jsd": jsd,
        "rjsd": np.sqrt(jsd),
        "braycurtis": 1 - 2 * shared / (x.sum() + y.sum()),
        "horn": 1 - 2 * (p @ q) / (p @ p + q @ q),
        "kulczynski": 1 - shared * (1 / x.sum() + 1 / y.sum()) / 2,
    }[metric]


def pam_medoids(d, k):
    """The last best candidate in BUILD, and the first best swap, as R chooses."""

    def cost(medoids):
        return d[medoids].min(axis=0).astype(np.int64).sum()

    medoids = []
    while len(medoids) < k and (not medoids or cost(medoids)):
        medoids.append(min(reversed(range(len(d))), key=lambda c: cost([*medoids, c])))
    while True:
        swaps = [[*(m for m in medoids if m != out), c] for c in range(len(d)) for out in sorted(medoids)]
        best = min(swaps, key=cost)
        if cost(best) >= cost(medoids):
            return sorted(medoids)
        medoids = best


def pam(d, k):
    return by_first_appearance(d[pam_medoids(d, k)].argmin(axis=0))


def average_linkage(d, k):
    clusters = [[sample] for sample in range(len(d))]

    def height(pair):
        return d[np.ix_(clusters[pair[0]], clusters[pair[1]])].astype(np.int64).mean()

    while len(clusters) > 1:
        a, b = min(combinations(range(len(clusters)), 2), key=height)
        if len(clusters) <= k and height((a, b)) > 0:
            break
        clusters[a] += clusters.pop(b)
    return np.array([next(i for i, own in enumerate(clusters) if sample in own) for sample in range(len(d))])


def by_first_appearance(labels):
    order = list(dict.fromkeys(labels))
    return np.array([order.index(label) for label in labels])
