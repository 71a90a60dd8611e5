"""Runs a submitted learner in a confined process of its own."""
