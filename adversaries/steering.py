"""Targeted property-based testing: Hypothesis draws recipes, hill-climbs on a score, and shrinks the one that fails."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from regretproof.adversaries.strategies import seeded_bytes

if TYPE_CHECKING:
    from hypothesis import strategies as st

T = TypeVar("T")
Failure = TypeVar("Failure")


class _FailedError(Exception):
    """Tells Hypothesis that a recipe fails."""


def steerable_choice(values: Sequence[T]) -> st.SearchStrategy[T]:
    """One of the values, shrinking toward the first. As a draw of its own, `target` can vary it alone."""
    return seeded_bytes(1).map(lambda byte: values[byte[0] * len(values) // 256])


def steer(
    recipes: st.SearchStrategy[T], attempt: Callable[[T], Failure | float], seed: int, cases: int, shrinks: float = 200
) -> Failure | None:
    """The failure of the simplest failing recipe. `attempt` gives a failure, or a score to raise.

    After the first failure, at most `shrinks` more recipes are tried.
    """
    import hypothesis  # it takes as long to load as a short audit, and many need none of it
    from hypothesis import HealthCheck, Phase, Verbosity

    outcomes: dict[str, Failure | float] = {}  # so that a learner with a memory or a coin cannot look flaky
    failures: list[Failure] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),  # not the profile of whoever runs this
        max_examples=cases,
        phases=(Phase.generate, Phase.target, Phase.shrink),
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),  # no recipe is ever rejected, and the cases are counted here
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(recipes)
    def holds(recipe: T) -> None:
        nonlocal shrinks
        key = repr(recipe)
        if key not in outcomes:
            if failures:
                shrinks -= 1
            outcomes[key] = attempt(recipe) if shrinks >= 0 else 0.0
        outcome = outcomes[key]
        if not isinstance(outcome, float):
            failures.append(outcome)
            raise _FailedError
        hypothesis.target(outcome)

    with suppress(_FailedError):
        holds()
    return failures[-1] if failures else None  # Hypothesis ends by running the simplest failure once more
