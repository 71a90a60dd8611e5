"""The laws of chance."""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import Term

LAWS: dict[str, Callable[..., Term]] = {}
