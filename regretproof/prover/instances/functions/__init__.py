"""Concrete functions and convex sets, in a few dimensions. A fault here could give a wrong `refuted`."""

from regretproof.prover.instances.functions.cases import narrowed

__all__ = ["narrowed"]
