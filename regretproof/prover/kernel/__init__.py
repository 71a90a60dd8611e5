"""An LCF-style kernel: the only code that can make a theorem.

Inside the kernel every function is total, so that a formula always has a truth value: `x/0` is 0, an undefined
power or root is 0, `argmax` of an empty range is its first index, and `log` and `factorial` outside their domains
have values of which nothing is known. `conclude` then demands a proof that no such case is met.

A range holds the integers between its ends. A name that is marked as an integer in one place and not in another
stands for the floor of its value where it is marked.
"""
