"""95% intervals for the mean of scores from 0 to 1."""

import math
from collections.abc import Sequence

import numpy as np

RESAMPLES = 2000
METHOD = (
    f"95% intervals over questions: Wilson for right-or-wrong scores, and a seeded bootstrap of {RESAMPLES:,} "
    "resamples for recall and F1."
)
_Z = 1.959964


def wilson(values: Sequence[float]) -> tuple[float, float]:
    n, share = len(values), sum(values) / len(values)
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return max(min(centre - reach, share), 0), min(max(centre + reach, share), 1)


def bootstrap(values: Sequence[float]) -> tuple[float, float]:
    if len(set(values)) == 1:  # Every resample would agree, and claim certainty from a handful of questions.
        return wilson(values)
    levels, counts = np.unique(values, return_counts=True)
    resamples = np.random.default_rng(0).multinomial(len(values), counts / len(values), RESAMPLES)
    low, high = np.percentile(resamples @ levels / len(values), [2.5, 97.5])
    return float(low), float(high)
