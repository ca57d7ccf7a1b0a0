"""Groups vectors without being told into how many, and sorts further ones into the groups.

scikit-learn and SciPy are imported where they are used, since every command would otherwise wait a second for them.
"""

from typing import NamedTuple

import numpy as np

from memory_core.store.vectors import Vectors
from memory_core.tables.rows import Ints
from memory_core.timeline.events import unit

NO_GROUP = -1
NEIGHBOURS, DIRECTIONS, STEPS = 10, 40, 6
NEARLY_AS_WIDE = 0.8
STRANGEST_MEMBERS, STRANGER = 5, 0.85


class Demands(NamedTuple):
    """On groups. A row's fit is its cosine with the rest of its group."""

    least_fit: float
    least_mean_fit: float
    fewest_members: int
    slack: float = 0.0
    """How much of the best silhouette is given up for fewer groups."""
    too_alike: float = 1.0
    """The cosine above which two groups are one."""


def group(vectors: Vectors, counts: range, demands: Demands) -> Ints:
    """Each vector's group, or NO_GROUP. They are centred, and of unit length.

    Ward's method joins them. It stops at the fewest groups whose silhouette is nearly the best.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import silhouette_score

    if np.ptp(vectors, axis=0).max() < 1e-4:  # They all say the same, and only rounding would part them.
        return np.zeros(len(vectors), np.int64)
    likeness = vectors @ vectors.T
    tree = linkage(np.hstack([vectors, _diffused(likeness)]), "ward")
    cuts = [fcluster(tree, count, "maxclust") - 1 for count in counts]
    cuts = [cut for cut in cuts if 0 < cut.max() < len(cut) - 1]
    if not cuts:
        return np.zeros(len(vectors), np.int64)
    distances = np.maximum(1 - likeness, 0)
    np.fill_diagonal(distances, 0)
    qualities = np.array([silhouette_score(distances, cut, metric="precomputed") for cut in cuts])
    # One tight group beside a heap of everything else has a fine silhouette too.
    covered = np.array([np.mean(_kept(vectors, cut, demands) >= 0) for cut in cuts])
    qualities = np.where(covered >= NEARLY_AS_WIDE * covered.max(), qualities, -1)
    best = cuts[int(np.argmax(qualities >= qualities.max() - demands.slack * abs(qualities.max())))]
    if demands.slack:  # Ward's method never moves a row that it has once placed, and large groups gather strays.
        fits = vectors @ centres(vectors, best).T
        fits[np.arange(len(best)), best] = fit_to_the_rest(vectors, best)
        best = fits.argmax(axis=1)
    return _joined(vectors, _kept(vectors, best, demands), demands.too_alike)


def fit_to_the_rest(vectors: Vectors, groups: Ints) -> Vectors:
    """The cosine of each with the other members of its group."""
    sums = _sums(vectors, groups)
    return np.asarray(np.einsum("ij,ij->i", vectors, unit(sums[groups] - vectors)))


def centres(vectors: Vectors, groups: Ints) -> Vectors:
    return unit(_sums(vectors, groups)[:-1])


class Sorter:
    """Learns the groups from some members. A row unlike even the strangest of a group's members joins none."""

    def __init__(self, vectors: Vectors, groups: Ints) -> None:
        from sklearn.linear_model import LogisticRegression

        self._only = int(groups[0]) if len(set(groups.tolist())) == 1 else None
        self._model = None if self._only is not None else LogisticRegression(C=30, tol=1e-3).fit(vectors, groups)
        self._centres, fits = unit(_sums(vectors, groups)), fit_to_the_rest(vectors, groups)
        self._least = np.zeros(len(self._centres))
        for one in np.unique(groups):
            self._least[one] = STRANGER * np.percentile(fits[groups == one], STRANGEST_MEMBERS)

    def sort(self, vectors: Vectors) -> Ints:
        groups = self._model.predict(vectors) if self._model else np.full(len(vectors), self._only)
        fits = np.einsum("ij,ij->i", vectors, self._centres[groups])
        return np.where(fits > np.maximum(self._least[groups], 0), groups, NO_GROUP)


def flattened(vectors: Vectors) -> Vectors:
    """Points on a plane, where those that are alike lie near each other."""
    from sklearn.manifold import TSNE

    # Its usual start, from the principal components, crashes the process where the vectors do not vary.
    layout = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), max_iter=500, init="random", random_state=0)
    return np.asarray(layout.fit_transform(vectors))


def _sums(vectors: Vectors, groups: Ints) -> Vectors:
    """The last is of those in no group."""
    members = np.equal.outer([*range(groups.max() + 1), NO_GROUP], groups)
    return np.asarray(members.astype(np.float32) @ vectors)


def _diffused(likeness: Vectors) -> Vectors:
    """Where a few steps from neighbour to neighbour lead. It holds together a group that is long and thin."""
    from scipy.linalg import eigh

    size = len(likeness)
    reach = min(NEIGHBOURS, max(size // 25, 3), size - 1)
    links = np.zeros_like(likeness)
    nearest = np.argsort(-likeness, axis=1)[:, 1 : reach + 1]
    np.put_along_axis(links, nearest, 1 / np.log2(np.arange(reach) + 2)[None], axis=1)
    links += links.T
    scale = links.sum(axis=1) ** -0.5
    strengths, directions = eigh(
        links * scale[:, None] * scale, subset_by_index=[max(size - DIRECTIONS - 1, 0), size - 1]
    )
    return unit(directions * np.maximum(strengths, 0) ** STEPS)


def _joined(vectors: Vectors, groups: Ints, too_alike: float) -> Ints:
    while groups.max() > 0:
        likeness = np.triu((own := centres(vectors, groups)) @ own.T, 1)
        if likeness.max() <= too_alike:
            break
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        groups = np.where(groups == second, first, groups - (groups > second))
    return groups


def _kept(vectors: Vectors, groups: Ints, demands: Demands) -> Ints:
    fits = fit_to_the_rest(vectors, groups)
    belongs = fits >= demands.least_fit
    sizes = np.bincount(groups, belongs)
    is_sound = np.bincount(groups, fits * belongs) >= demands.least_mean_fit * sizes
    kept = [one for one in np.argsort(-sizes, kind="stable") if is_sound[one] and sizes[one] >= demands.fewest_members]
    numbers = np.full(len(sizes), NO_GROUP)
    numbers[kept] = np.arange(len(kept))
    return np.where(belongs, numbers[groups], NO_GROUP)
