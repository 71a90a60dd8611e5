"""The error of an exact question left open. It stands apart, so that catching it does not load Arb."""


class NotSureError(ArithmeticError):
    """The question could not be settled within the limits on work."""
