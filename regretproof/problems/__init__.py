"""What a learner can be audited for. Each module here defines `PROBLEM`, and is found by its name alone."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regretproof.adversaries.campaigns import Campaign
from regretproof.adversaries.programs import Repertoire
from regretproof.algorithms.checks import Array
from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.games.referee import Game, Transcript
from regretproof.language.plain.parser import parse_term
from regretproof.logic.terms import Term, app, quantifiers

# A reference implementation, for `--conform`: it takes each block of a game in turn, and gives the right predictions.
Reference = Callable[[Transcript], Array]


@dataclass(frozen=True)
class Problem:
    theorem: str  # its `show` line is the guarantee, in the names of the game's scores and constants
    game: type[Game]
    learner: type  # ours; a submission defines a class of the same name
    repertoire: Repertoire
    campaign: Campaign
    # From the constructor's arguments: one for each valid variant of the algorithm, ours first.
    # By default there is one, which plays `learner` round by round.
    variants: Callable[..., Sequence[Reference]] | None = None
    # Where the `show` line has a term that is no score: that term as it is printed, and what stands for it in the game.
    aliases: Mapping[str, str] = field(default_factory=dict)

    def claim(self) -> Term:
        """The theorem's `show` line, for one index if it is for all, and as an upper bound if it is an equation."""
        proof = library.theorem(self.theorem)
        ranges, claim = quantifiers(proof.statement.claim)
        ints = proof.ints | {index.name for index, _, _ in ranges}
        meanings = {old: parse_term(new, ints) for old, new in self.aliases.items()}

        def rewritten(term: Term) -> Term:
            if str(term) in meanings:
                return meanings[str(term)]
            return term.with_args(map(rewritten, term.args)) if term.args else term

        return rewritten(app("<=", *claim.args) if claim.op == "=" else claim)

    def references(self, arguments: tuple[Any, ...]) -> Sequence[Reference]:
        return self.variants(*arguments) if self.variants else [_round_by_round(self.learner(*arguments))]


def _round_by_round(learner: Any) -> Reference:
    def predictions(block: Transcript) -> Array:
        made = []
        for *shown, answer in zip(*block.shown, block.answers, strict=True):
            made.append(learner.predict(*shown))
            learner.update(*shown, answer)
        return np.array(made, dtype=float)

    return predictions


def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


def find(name: str) -> Problem:
    if name not in names():
        raise InputError(f"there is no problem {name!r}; choose from {', '.join(names())}")
    problem: Problem = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").PROBLEM
    return problem
