"""Opponents that push a learner toward its bound."""
