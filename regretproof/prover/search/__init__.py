"""Proof search. Nothing here is trusted: a slip costs an `unknown`, never a wrong verdict."""
