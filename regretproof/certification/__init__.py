"""Certifying theorems: which ones, with what lemmas, and what the prover and the search found."""
