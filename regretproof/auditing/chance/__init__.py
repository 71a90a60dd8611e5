"""Chance in one game: the laws of its random inputs, and the score of a run whose mean a guarantee bounds."""
