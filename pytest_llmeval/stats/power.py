"""The drops that a paired test catches four times in five, by the normal approximation."""

import math
from statistics import NormalDist

_Z_POWER = NormalDist().inv_cdf(0.8)


def cases_to_catch(drop: float, noise: float, alpha: float) -> int:
    """`noise` is the share of cases that change outcome between identical runs, over the number of repeats."""
    # Of one case's difference: if the changes are chance, and if the drop is real.
    null_deviation = math.sqrt(noise + drop)
    true_deviation = math.sqrt(noise + drop - drop**2)
    z_alpha = NormalDist().inv_cdf(1 - alpha)
    return math.ceil(((z_alpha * null_deviation + _Z_POWER * true_deviation) / drop) ** 2)


def smallest_drop(cases: int, noise: float, alpha: float) -> float | None:
    """None if even the loss of every case might go unseen."""
    for thousandths in range(1, 1001):
        drop = thousandths / 1000
        if cases_to_catch(drop, noise, alpha) <= cases:
            return drop
    return None
