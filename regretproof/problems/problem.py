"""A theorem as a problem: its rules, its guarantee, and the opponents that try to break it."""

from __future__ import annotations

import copy
import importlib
import os
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import regretproof.algorithms
from regretproof.adversaries.campaigns import Campaign
from regretproof.adversaries.programs import Program, Repertoire
from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.descriptions import Description, description_of
from regretproof.games.evaluation import Values
from regretproof.games.guarantee import Guarantee
from regretproof.games.opponents import FixedOpponent, Opponent
from regretproof.games.referee import Block
from regretproof.games.rules import Rules
from regretproof.language.plain.attackline import parse_in_theorem
from regretproof.language.plain.prooffile import Line, ProofFile, parse_proof, proof_text
from regretproof.logic.terms import Term, var
from regretproof.problems.moves import read_moves, write_moves
from regretproof.problems.supplied import OpponentMaker, from_a_strategy, from_an_opponent
from regretproof.schema.witnesses import Moves

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Recipe = Program | Moves
# One reading of an algorithm, for `--conform`: it takes each block of a game in turn, and gives the right predictions.
Reference = Callable[[Block], Array]


@dataclass(frozen=True)
class OtherRule:
    """A reading that books give under the algorithm's name, though it updates by another rule than ours."""

    reference: Reference
    difference: str

    def __call__(self, block: Block) -> Array:
        return self.reference(block)


class Problem:
    """A `.proof` file whose `attack` line says how code plays it. `audit` takes one in the place of a name.

    Its opponent is read from the hypotheses. For rules that they cannot state, give either `games`, a Hypothesis
    strategy for a dict of the theorem's inputs, or `opponent`, which is called with a size, a number of rounds and a
    NumPy generator, and makes an object that reacts to each prediction. docs/problems.md has an example of each.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "copy.proof")
    ...     _ = path.write_text('''theorem copy: Repeating the last bit errs only where the bits change
    ...       attack  Copy(): predict() -> guess[t] in {0, 1}; update(y[t]) for t in 1..n
    ...       integers n, y, guess
    ...       assume  n >= 1, y[t] in {0, 1} for t in 1..n
    ...       define  guess[1] = 0, guess[t+1] = y[t] for t in 1..n
    ...       show    sum(abs(guess[t] - y[t]) for t in 1..n) <= 1 + sum(abs(y[t] - y[t-1]) for t in 2..n)''')
    ...     problem = Problem(path)
    >>> print(problem.rules.line)
    Copy(): predict() -> guess[t] in {0, 1}; update(y[t]) for t in 1..n
    """

    learner: Callable[..., Any] | None = None  # the package's own. Without one, the theorem's definitions play
    is_forgetful = False  # its games are so large that they are scored a block at a time
    checks_moves = True  # a game counts only if the hypotheses are found to hold in it
    is_known_to_hold = False  # for `learner`, so that there is no need to push hard on one that matches it
    has_variants = False  # `references` gives the readings of its algorithm
    is_supplied = False  # its games come from a user's code, so a witness lists the moves in the place of a program
    scores: tuple[str, ...] = ()  # the defined numbers that describe a game; the guarantee bounds the first

    def __init__(
        self,
        theorem: str | os.PathLike[str] | ProofFile,
        *,
        games: SearchStrategy[Moves] | None = None,
        opponent: OpponentMaker | None = None,
    ) -> None:
        text = None
        if not isinstance(theorem, ProofFile):
            text = proof_text(Path(theorem))
            theorem = parse_proof(text, os.fspath(theorem))
        self.name, self.text = theorem.path, text  # a witness holds the text, so that it needs no file
        self.rules = Rules(theorem)
        if games is not None and opponent is not None:
            raise InputError("a problem takes `games` or an `opponent`, and not both")
        self.is_supplied = games is not None or opponent is not None
        if games is not None:
            self.repertoire, self.campaign = from_a_strategy(games, self.rules, self.opponent)
        elif opponent is not None:
            self.repertoire, self.campaign = from_an_opponent(opponent, self.rules)

    @staticmethod
    def of_the_library(theorem: ProofFile) -> Problem:
        """Its learner is the package's class of that name, which is our own code."""
        problem = Problem(theorem)
        problem.name, problem.learner = theorem.id, _our_learner(problem.class_name)
        return problem

    @property
    def class_name(self) -> str:
        return self.rules.line.learner

    @cached_property
    def claim(self) -> Term:
        return self.rules.claim

    @property
    def written_claim(self) -> Term:
        """Before a game has put its own comparators and functions in it."""
        return self.rules.written_claim if self.claim is self.rules.claim else self.claim

    @cached_property
    def guarantee(self) -> Guarantee:
        return Guarantee(self.rules, self.claim, forgetful=self.is_forgetful)

    @cached_property
    def description(self) -> Description | None:
        """Of a prediction that the theorem does not compute."""
        return description_of(self.rules) if self.rules.without_a_reference and not self.has_variants else None

    @property
    def without_a_standard(self) -> str:
        """Why `--conform` has nothing to hold a learner to, if it has not."""
        return "" if self.has_variants or self.rules.own_law or self.description else self.rules.without_a_reference

    @cached_property
    def repertoire(self) -> Repertoire:
        from regretproof.adversaries.general import repertoire_for  # our own problems load without it

        return repertoire_for(self.rules)

    @cached_property
    def campaign(self) -> Campaign:
        from regretproof.adversaries.general import campaign_for

        return campaign_for(self.rules, self.repertoire.with_even_noise())

    def with_bound(self, statement: str) -> Problem:
        """With a statement of the user's in the place of the `show` line."""
        return self.with_claim(parse_in_theorem(self.rules.proof, statement))

    def with_claim(self, claim: Term) -> Problem:
        proof, other = (
            self.rules.proof,
            self._copy("claim", "guarantee", "description", *(() if self.is_supplied else ("repertoire", "campaign"))),
        )
        other.rules = Rules(replace(proof, lines=[*proof.lines[:-1], Line("show", claim, proof.lines[-1].number)]))
        return other

    def against(self, repertoire: Repertoire) -> Self:
        other = self._copy()
        other.repertoire = repertoire
        return other

    def _copy(self, *forgotten: str) -> Self:
        other = copy.copy(self)
        for name in forgotten:
            vars(other).pop(name, None)
        return other

    def opponent(self, recipe: Recipe) -> Opponent:
        """Raises InputError for moves that are no game of this problem."""
        if isinstance(recipe, Program):
            return self._programmed(recipe)
        try:
            return FixedOpponent(self.rules, self.read(recipe))
        except KeyError as error:
            raise InputError(f"the game lacks {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"the game is not allowed: {error}") from None

    def _programmed(self, program: Program) -> Opponent:
        opponent: Opponent = self.repertoire.opponent(program)
        return opponent

    def read(self, moves: Moves) -> Values:
        """The inputs of a game. Raises KeyError for one that is missing, and ValueError if they break the rules."""
        return read_moves(self.rules, moves)

    def write(self, values: Values) -> dict[str, Any]:
        """The opponent's moves in a finished game, as plain lists that `read` accepts."""
        return write_moves(self.rules, values)

    def word_for(self, name: str) -> str:
        """What the manual calls an input, if it has a word for it."""
        return ""

    def sizes(self, values: Values) -> dict[str, int]:
        """The integers that say how large a game is, with the horizon last."""
        rules = self.rules
        given = [each.written.name for each in rules.arguments if each.integer and not each.ranges]
        names = [name for name in (*rules.sizes, *given) if name in values and name != rules.horizon]
        return {name: int(values[name]) for name in (*names, rules.horizon)}

    def numbers(self, values: Values) -> dict[str, float]:
        """The sizes and the final scores of a game."""
        scores = {name: self.rules.evaluate(var(name), values).item() for name in self.scores}
        return {**self.sizes(values), **{x: int(y) if self.rules.is_integer(x) else y for x, y in scores.items()}}

    def running_score(self, name: str, values: Values) -> Array:
        """After each round of a finished game."""
        rules = self.rules
        return self.guarantee.value_after(var(name), rules.evaluation(values), 1, values[rules.horizon])

    def references(self, arguments: Sequence[Any]) -> Sequence[Reference]:
        """One for each valid variant of the algorithm, ours first. With none, the definition is the only reading."""
        return ()


def _our_learner(name: str) -> type | None:
    package = regretproof.algorithms
    modules = (
        importlib.import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)
    )
    return next((found for module in modules if isinstance(found := getattr(module, name, None), type)), None)
