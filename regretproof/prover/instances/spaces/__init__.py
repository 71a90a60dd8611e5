"""Finite probability spaces. On each, a statement with random names becomes one with none."""

from regretproof.prover.instances.spaces.cases import narrowed

__all__ = ["narrowed"]
