"""The convex set that a learner is given in a game."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class Ball(NamedTuple):
    """About 0. A learner for any convex set needs only `project`."""

    radius: float

    def project(self, point: Any) -> Any:
        """The nearest point of the set."""
        point = np.asarray(point, dtype=float)
        return point * (self.radius / max(self.radius, float(np.linalg.norm(point))))
