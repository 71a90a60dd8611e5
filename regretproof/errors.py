"""Errors in what a user typed."""


class InputError(ValueError):
    """The input cannot be used. The message names the place and the cause."""


class ContradictionError(InputError):
    """No point meets the hypotheses, so they would prove anything."""
