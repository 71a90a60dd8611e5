"""Terms, parsers, the kernel, proof search and counterexamples. Knows nothing of learning."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)  # see regretproof/clashes.py
