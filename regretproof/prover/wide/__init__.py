"""The search for proofs of wide statements. It is not trusted: it only calls the kernel.

Each theory offers the instances of its laws that bear on a goal. The goal and the facts are then lowered, and the
core's search does the arithmetic.
"""
