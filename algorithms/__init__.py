"""Learners and the games they play."""
