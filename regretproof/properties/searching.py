"""A theorem as an executable property: a search for cases that break its text, and the replay of one."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from regretproof.errors import InputError
from regretproof.language.plain.attackline import is_protocol
from regretproof.language.plain.prooffile import ProofFile, read_proof
from regretproof.problems import Problem
from regretproof.properties.attack import Attack, OwnAttack
from regretproof.properties.attacks import load
from regretproof.properties.findings import SearchResult, Violation
from regretproof.properties.game_search import GameSearch
from regretproof.properties.input_search import InputSearch
from regretproof.properties.instance_search import InstanceSearch
from regretproof.properties.wide_games import WideGameSearch
from regretproof.prover.numeric.arrays import quiet
from regretproof.schema.witnesses import AuditWitness, TheoremWitness

_Search = InputSearch | InstanceSearch | GameSearch | WideGameSearch


@quiet
def search(
    proof: ProofFile, seed: int = 0, learner: Callable[..., Any] | None = None, *, cases: int | None = None
) -> SearchResult:
    """Look for a violation of the claim, of a step or lemma, or of the learner's agreement with the definitions.

    `learner` plays instead of the one that the `attack` line names. `cases` is how many games or inputs to draw.

    >>> from regretproof.bounds import library
    >>> search(library.theorem("cosh")).violations
    ()
    >>> [violation.kind for violation in search(library.theorem("slip-range")).violations]  # an erratum
    ['claim']
    """
    start = time.perf_counter()
    result = _search_for(proof, learner).run(seed, cases)
    in_lemmas = [
        replace(violation, kind="step")
        for lemma in _lemmas(proof)
        for violation in _search_for(lemma, None).run(seed, cases).violations
    ]
    return replace(result, violations=(*result.violations, *in_lemmas), seconds=time.perf_counter() - start)


@quiet
def replay(
    witness: AuditWitness | TheoremWitness, learner: Callable[..., Any] | None = None, proof: ProofFile | None = None
) -> Violation | None:
    """Try a `Violation.witness` again, on the theorem's file as it is now. None if it no longer breaks anything."""
    try:
        proof = proof or read_proof(Path(witness.path))
        if isinstance(witness, AuditWitness) or "." not in witness.theorem:
            return _replayed(_search_for(proof, learner), witness)
        for lemma in _lemmas(proof):
            if lemma.id == witness.theorem:
                violation = _replayed(_search_for(lemma, None), witness)
                return violation and replace(violation, kind="step")
        raise InputError(f"{proof.path}: the witness is for the lemma {witness.theorem}, which is no longer here")
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"the witness cannot be used: {error}") from None


def _replayed(search: _Search, witness: AuditWitness | TheoremWitness) -> Violation | None:
    if isinstance(search, WideGameSearch) and isinstance(witness, TheoremWitness) and witness.recipe:
        search = search.instances
    if isinstance(search, GameSearch | WideGameSearch):
        return search.replay(witness)
    if isinstance(witness, AuditWitness):
        raise InputError("the witness is a game, and the theorem no longer has an `attack` line")
    return search.replay(witness)


def _lemmas(proof: ProofFile) -> list[ProofFile]:
    """Each is tested on inputs of its own. Its witness goes by the name THEOREM.LEMMA."""
    return [replace(lemma, id=f"{proof.id}.{lemma.id}", attack="") for lemma in proof.lemmas]


def _search_for(proof: ProofFile, learner: Callable[..., Any] | None) -> _Search:
    is_wide = any(line.formula.wide for line in proof.lines)
    attack = _attack_of(proof) if proof.attack else None
    if attack is None and learner is not None:
        raise InputError(f"{proof.path}: there is no `attack` line, so there is no game for a learner to play")
    if attack is None or not (learner or _has_a_player(attack.problem)):
        return InstanceSearch(proof) if is_wide else InputSearch(proof)
    return (WideGameSearch if is_wide else GameSearch)(proof, attack, learner)


def _has_a_player(problem: Problem) -> bool:
    return bool(problem.learner or problem.rules.own_law or not problem.rules.without_a_reference)


def _attack_of(proof: ProofFile) -> Attack:
    if is_protocol(proof.attack):
        return OwnAttack(proof)
    try:
        return load(proof.attack)
    except InputError as error:
        raise InputError(f"{proof.path}: {error}") from None
