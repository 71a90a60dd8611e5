"""The theorem library, with each theorem bound to its learner and adversaries."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)  # see regretproof/clashes.py
