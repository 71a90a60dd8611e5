"""Proof search, in the LCF style: it only chooses which of the kernel's rules to call.

Nothing here is trusted, so a slip costs an `unknown` and never a wrong verdict. docs/search.md is the guide.
"""
