"""Hedge at twice the lecture's step."""

from dataclasses import replace

from algorithms.hedge import Hedge
from bounds.games import hedge

ATTACK = replace(hedge.ATTACK, learner=lambda *sizes: Hedge(*sizes, eta=2 * Hedge(*sizes).eta), parameters={})
