"""The theorem library, with each theorem bound to its learner and adversaries."""
