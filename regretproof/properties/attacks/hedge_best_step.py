"""Hedge at twice the lecture's step."""

from dataclasses import replace

from regretproof.algorithms.hedge_variants import TunedHedge
from regretproof.properties.attacks import hedge

ATTACK = replace(hedge.ATTACK, learner=TunedHedge, parameters={})
