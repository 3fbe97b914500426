"""The scale of Elo ratings."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    start: float = 1000
    k: float = 4
    scale: float = 400

    @property
    def points(self) -> float:
        """Rating points for one natural-log unit of odds."""
        return self.scale / math.log(10)
