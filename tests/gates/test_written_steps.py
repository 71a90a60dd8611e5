"""Every one-line step of benchmarks/steps.toml stays proved."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import steps


@pytest.mark.mostly_slow(quick_every=20)
@pytest.mark.parametrize("step", list(steps.steps()), ids=lambda step: step.id)
def test_a_written_step_is_still_proved(step):
    assert step.status(seconds=20) == "proved"
