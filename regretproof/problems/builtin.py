"""One of the package's own problems: a game, a theorem's bound, our learner, and opponents with special knowledge."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from regretproof.adversaries.campaigns import Campaign
from regretproof.adversaries.programs import Program, Repertoire
from regretproof.algorithms.checks import Array
from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.games.opponents import NamedOpponent, Opponent
from regretproof.games.referee import Block
from regretproof.games.rules import Rules
from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.language.plain.prooffile import ProofFile, parse_proof
from regretproof.logic.terms import INEQUALITIES, Term, app, quantifiers, subterms
from regretproof.problems.classic_games import ClassicGame
from regretproof.problems.problem import Problem, Reference
from regretproof.schema.witnesses import Moves


class BuiltinProblem(Problem):
    """Its guarantee is the `show` line of `theorem`, by default the library's of the same name.

    Where that line has a term that is no score of the game, `aliases` has the term as it is printed, and what stands
    for it. `variants` makes the readings for `--conform` from the constructor's arguments.
    """

    checks_moves = False  # the tests do that, since it would take as long as the game
    is_known_to_hold = has_variants = True
    learner: type

    def __init__(
        self,
        name: str,
        learner: type,
        arguments: str,
        game: ClassicGame,
        repertoire: Repertoire,
        campaign: Campaign,
        *,
        theorem: str = "",
        variants: Callable[..., Sequence[Reference]] | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.text, self.learner, self.game = name, None, learner, game
        self.repertoire, self.campaign, self.scores = repertoire, campaign, game.scores
        self.is_forgetful = game.hindsight is None
        self.theorem, self._variants, self._aliases = theorem or name, variants, aliases or {}
        self._arguments = arguments
        self._attack = f"{learner.__name__}({arguments}): {game.round} for t in 1..n"

    @property
    def class_name(self) -> str:
        return self.learner.__name__

    @cached_property
    def rules(self) -> Rules:  # type: ignore[override]
        text = f"theorem {self.name}\n{self.game.lines}\nshow {self.scores[0]} >= 0"
        return Rules(parse_proof(text, self.name), self._attack, is_strict=False)

    @cached_property
    def claim(self) -> Term:
        return self._in_scores(library.theorem(self.theorem))

    def _in_scores(self, proof: ProofFile) -> Term:
        """The `show` line, for one index if it is for all, and as an upper bound if it is an equation."""
        ranges, claim = quantifiers(proof.statement.claim)
        ints = proof.ints | {index.name for index, _, _ in ranges}
        meanings = {old: parse_term(new, ints) for old, new in self._aliases.items()}

        def rewritten(term: Term) -> Term:
            if str(term) in meanings:
                return meanings[str(term)]
            return term.with_args(map(rewritten, term.args)) if term.args else term

        return self._parsed(str(rewritten(app("<=", *claim.args) if claim.op == "=" else claim)))

    def _parsed(self, statement: str) -> Term:
        sizes = self.sizes(dict.fromkeys(self.rules.inputs, 1))
        claim = parse_formula(statement, self.rules.proof.ints)
        names = {*sizes, *self.scores}
        if unknown := claim.free - names or {term.name for term in subterms(claim) if term.op == "at"}:
            raise InputError(
                f"a bound may use the numbers {', '.join(sorted(names))}, not {', '.join(sorted(unknown))}"
            )
        relation = claim.args[1] if claim.op == "implies" else claim
        if relation.op not in INEQUALITIES or self.scores[0] not in relation.free:
            raise InputError(f"a bound must be one inequality about {self.scores[0]}, perhaps after `implies`")
        return claim

    def with_bound(self, statement: str) -> Problem:
        return self.with_claim(self._parsed(statement))

    def with_claim(self, claim: Term) -> Problem:
        other = self._copy("guarantee")
        other.claim = claim
        return other

    def has_the_rules_of(self, other: Problem) -> bool:
        return isinstance(other, BuiltinProblem) and (self.game, self._arguments) == (other.game, other._arguments)

    def played_by(self, learner: type) -> BuiltinProblem:
        other = self._copy()
        other.learner = learner
        return other

    def for_theorem(self, proof: ProofFile) -> Problem:
        """For a file with `attack NAME`, which stands for this problem's line."""
        attack = f"{proof.path}:{proof.attack_number}: `attack {self.name}` stands for `attack {self._attack}`"
        try:
            return Problem(replace(proof, attack=self._attack))
        except InputError as error:
            reason = str(error).partition(f":{proof.attack_number}: ")[2]
            raise InputError(f"{attack}, and {reason}") from None

    def _programmed(self, program: Program) -> Opponent:
        return NamedOpponent(self.rules, self.repertoire.opponent(program), self.game.hindsight)

    def read(self, moves: Moves) -> Values:
        values = self.game.read(moves)
        values |= self.rules.sizes_in(values)
        if not values[self.rules.horizon]:
            raise ValueError("it has no rounds")
        if not all(self.sizes(values).values()):
            raise ValueError("a round must hold at least one number")
        return values | (self.game.hindsight(values) if self.game.hindsight else {})

    def write(self, values: Values) -> dict[str, Any]:
        """A list has an entry for each round, so any other sequence is a tuple."""
        moves = {}
        for word, names in self.game.words.items():
            first, *others = names.split()
            array = (
                np.column_stack([values[name] for name in (first, *others)]) if others else np.asarray(values[first])
            )
            moves[word] = (
                tuple(array.tolist()) if array.ndim and not self.rules.inputs[first].per_round else array.tolist()
            )
        return moves

    def word_for(self, name: str) -> str:
        return next((word for word, names in self.game.words.items() if name in names.split()), "")

    def references(self, arguments: Sequence[Any]) -> Sequence[Reference]:
        return self._variants(*arguments) if self._variants else [self._round_by_round(self.learner(*arguments))]

    def _round_by_round(self, learner: Any) -> Reference:
        shown, told = len(self.rules.shown), [each.column for each in self.rules.told]

        def predictions(block: Block) -> Array:
            made = []
            for moves in zip(*[block.columns[name] for name in told], strict=True):
                made.append(learner.predict(*moves[:shown]))
                learner.update(*moves)
            return np.array(made, dtype=float)

        return predictions
