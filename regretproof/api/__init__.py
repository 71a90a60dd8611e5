"""The public functions. `regretproof` exports them."""
