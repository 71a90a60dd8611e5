"""Opponents that push a learner toward its bound."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)  # see regretproof/clashes.py
