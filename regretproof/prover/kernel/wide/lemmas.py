"""The rule that takes a lemma from the finite probability spaces to all. A lemma is `givens implies claim`."""

from __future__ import annotations

from regretproof.logic.statement import Statement
from regretproof.logic.terms import app, conjunction, conjuncts, subterms
from regretproof.logic.wide_operators import EXPECTATIONS
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, derive_wide, require
from regretproof.prover.kernel.wide.lowering import FINITE
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.rules import as_a_whole


def on_every_space(lemma: Theorem) -> Theorem:
    """A plain lemma that holds on the finite spaces holds wherever its expectations exist.

    It reads finitely many integrals, and Richter's theorem gives a finite space on which each has the same value.
    """
    require(not lemma.hypotheses and lemma.claim.op == "implies", "a lemma is an implication with no hypotheses")
    condition, claim = lemma.claim.args
    givens = [given for given in conjuncts(condition) if given is not FINITE]
    require(not condition.random, "the givens must hold as wholes")
    require(FINITE not in subterms(claim, *givens), "that the space is finite may only be one of the givens")
    require(is_plain(Statement(claim, tuple(givens))), "only a plain lemma goes beyond the finite spaces")
    averaging = [each for each in (*givens, claim) if any(part.op in EXPECTATIONS for part in subterms(each))]
    condition = conjunction([*givens, *[as_a_whole(defined(each)) for each in averaging]])
    return derive_wide("finite spaces", app("implies", condition, claim), lemma, call=("on_every_space",))
