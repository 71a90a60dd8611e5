"""Derivations as students type them: read into steps, judged one by one, and held against the goal.

    derivation = read_derivation(text, problem, ints, parameters=["eta"])   # no solver runs
    result = check_derivation(derivation, timeout=10, lemmas=allowed)

`problem` is a `Statement` whose claim is the goal and whose hypotheses are the givens.
"""

from regretproof.language.latex.symbols import Symbols
from regretproof.prover.derivation.expressions import read_formula, read_term
from regretproof.prover.derivation.judging import check_derivation
from regretproof.prover.derivation.reading import read_derivation
from regretproof.prover.derivation.steps import Chain, Derivation, DerivationResult, JudgedStep, Step

__all__ = [
    "Chain",
    "Derivation",
    "DerivationResult",
    "JudgedStep",
    "Step",
    "Symbols",
    "check_derivation",
    "read_derivation",
    "read_formula",
    "read_term",
]
