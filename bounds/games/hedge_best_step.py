"""Hedge at twice the lecture's step."""

from dataclasses import replace

from algorithms.hedge_variants import TunedHedge
from bounds.games import hedge

ATTACK = replace(hedge.ATTACK, learner=TunedHedge, parameters={})
