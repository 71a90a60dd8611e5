"""Judges a guarantee on the mean of many runs: one in expectation, or any that a random learner is held to."""
