"""One module for each `attack` line: a game, its learner, and the names that theorems have for its moves."""

from __future__ import annotations

import importlib
import pkgutil

from regretproof.errors import InputError
from regretproof.properties.attack import Attack


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def load(name: str) -> Attack:
    if name not in names():
        raise InputError(f"there is no attack {name!r}; there are {', '.join(names())}")
    attack: Attack = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").ATTACK
    return attack
