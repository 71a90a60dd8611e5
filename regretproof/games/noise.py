"""A random input whose mean depends on the play, such as a stochastic gradient, split into that mean and its noise.

The opponent then chooses only the noise, whose law can be fixed before the game.
"""

from __future__ import annotations

from dataclasses import replace

from regretproof.language.plain.attackline import AttackLine
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.terms import ZERO, Term, app, conjunction, conjuncts, fresh, quantified, quantifiers
from regretproof.prover.kernel.wide.definitions import wide_head


def with_noise_apart(proof: ProofFile, line: AttackLine) -> ProofFile:
    """A game under the theorem that comes back is a game under this one."""
    definitions, played = proof.formulas("define"), {line.prediction.name}
    for _ in definitions:
        played |= {wide_head(each).name for each in definitions if each.free & played}
    taken = conjunction(proof.statement.formulas).free
    defined = {wide_head(each).name for each in definitions}
    lines: list[Line] = []
    for each in proof.lines:
        parts = conjuncts(each.formula) if each.kind == "assume" else []
        splits = {part: split for part in parts if (split := _split(part, played, defined, taken))}
        lines += [replace(each, kind="define", formula=definition) for definition, _ in splits.values()]
        kept = [splits[part][1] if part in splits else part for part in parts]
        lines.append(replace(each, formula=conjunction(kept)) if splits else each)
    return replace(proof, lines=lines) if len(lines) > len(proof.lines) else proof


def _split(hypothesis: Term, played: set[str], defined: set[str], taken: frozenset[str]) -> tuple[Term, Term] | None:
    """For `E[t-1](g[t]) = mean`, the definition `g[t] = mean + noise[t]`, and that the noise has mean 0."""
    ranges, equation = quantifiers(hypothesis)
    if equation.op != "=":
        return None
    expectation, mean = equation.args if equation.args[0].op == "E-given" else equation.args[::-1]
    if expectation.op != "E-given" or mean.free.isdisjoint(played):
        return None
    entry, round = expectation.args
    if not entry.name or entry.name in defined or entry.integer or entry.indices != tuple(each[0] for each in ranges):
        return None
    noise = Term(entry.op, entry.args, fresh(f"{entry.name}_noise", taken), drawn=True)
    zero = ZERO if entry.dimension is None else app("origin", entry.dimension)
    centred = app("=", app("E-given", noise, round), zero)
    return quantified(ranges, app("=", entry, mean + noise)), quantified(ranges, centred)
