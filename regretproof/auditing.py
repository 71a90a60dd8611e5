"""Audit a learner from Python or pytest."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grading.audit import AuditResult, GameScore, Witness, audit_class, audit_file, replay, score_game
from prover.errors import InputError
from regretproof.caching import use_user_cache

__all__ = ["AuditResult", "GameScore", "Witness", "audit", "replay", "score_game"]


def audit(
    problem: str,
    learner: Callable[..., Any] | str | os.PathLike[str],
    *,
    conform: bool = False,
    seed: int = 0,
    depth: int = 1,
    bound: str | None = None,
    trusted: bool = False,
) -> AuditResult:
    """Search for a game in which the learner breaks the problem's guarantee, or `bound` if that is given.

    A class runs in this process. A path runs in the sandbox, confined unless it is `trusted`. With `conform` the
    learner must also be the lecture's algorithm. The result is true if nothing was found, and prints the finding:

        assert audit("hedge", MyHedge, bound="R <= 2 * sqrt(n * log(N))")
    """
    use_user_cache()
    if isinstance(learner, str | os.PathLike):
        return audit_file(problem, Path(learner), conform=conform, seed=seed, depth=depth, bound=bound, trusted=trusted)
    if not callable(learner):
        raise InputError(f"audit takes a class or the path of a file, not an instance of {type(learner).__name__}")
    return audit_class(problem, learner, conform=conform, seed=seed, depth=depth, bound=bound)
