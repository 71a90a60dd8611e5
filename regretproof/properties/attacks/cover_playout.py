"""The random playout, averaged over every future that it could draw."""

from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np

from regretproof.algorithms.minimax_forecaster import PlayoutForecaster
from regretproof.properties.attacks import cover_exact


class MeanPlayout(PlayoutForecaster):
    def predict(self) -> float:
        futures = product((-1, 1), repeat=len(self.remaining_advice()) - 1)
        return fmean(self.predict_given(np.array(future)) for future in futures)


ATTACK = replace(cover_exact.ATTACK, learner=MeanPlayout, openings=(), max_rounds=7)
