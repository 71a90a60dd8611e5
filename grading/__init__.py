"""Audits, the sandbox, assignments and course-platform formats."""

import pkgutil

# Installed, this package outranks a user's plain folder of its name. That folder's modules must stay importable.
__path__ = pkgutil.extend_path(__path__, __name__)
