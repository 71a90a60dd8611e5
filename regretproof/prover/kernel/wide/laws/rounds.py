"""The laws of rounds."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import Term

LAWS: dict[str, Callable[..., Term]] = {}
