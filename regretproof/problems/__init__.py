"""What a learner can be audited for: a theorem with an `attack` line, or one of the package's own problems by name."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path

from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.language.plain.attackline import is_protocol
from regretproof.language.plain.prooffile import parse_proof, proof_text
from regretproof.problems.catalogue import CATALOGUE
from regretproof.problems.problem import Problem

__all__ = ["Problem", "find", "from_text", "names"]


def names() -> list[str]:
    """The package's own problems. Any theorem of the library with a protocol in its `attack` line is one."""
    return sorted({*CATALOGUE, *[name for name in library.paths() if is_protocol(library.theorem(name).attack)]})


def find(problem: str | os.PathLike[str] | Problem) -> Problem:
    """By its name, or by the path of its `.proof` file."""
    if isinstance(problem, Problem):
        return problem
    if not isinstance(problem, str) or problem.endswith(".proof"):
        return from_text(proof_text(Path(problem)), os.fspath(problem))
    if problem in CATALOGUE:
        return CATALOGUE[problem]
    if problem not in library.paths() or not is_protocol(library.theorem(problem).attack):
        raise InputError(f"there is no problem {problem!r}; give a `.proof` file, or choose from {', '.join(names())}")
    return Problem.of_the_library(library.theorem(problem))


@lru_cache(maxsize=32)
def from_text(text: str, name: str) -> Problem:
    """The problem of a `.proof` text. Messages call it by this name."""
    proof = parse_proof(text, name)
    problem = CATALOGUE[proof.attack].for_theorem(proof) if proof.attack in CATALOGUE else Problem(proof)
    problem.text = text
    return problem
