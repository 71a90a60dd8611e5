"""The convex set that a learner is given in a game."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class Ball(NamedTuple):
    """About 0. A learner for any convex set needs only `project`.

    >>> Ball(1).project([3, 4])
    array([0.6, 0.8])
    """

    radius: float

    def project(self, point: Any) -> Any:
        """The nearest point of the set."""
        point = np.asarray(point, dtype=float)
        return point * (self.radius / max(self.radius, float(np.linalg.norm(point))))
