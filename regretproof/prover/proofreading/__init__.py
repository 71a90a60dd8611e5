"""Proofreading a text that comes with no goal and no givens.

`outline` reads it into lines, `context` picks the earlier lines that bear on each, and `judging` decides one line in a
worker. Only that last part runs the prover.
"""
