"""Two rules that take a lemma about one probability space to another. A lemma is `givens implies claim`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    WIDE_BINDERS,
    Range,
    Term,
    app,
    conjunction,
    conjuncts,
    quantified,
    subterms,
    transform,
    var,
)
from regretproof.logic.wide_operators import EXPECTATIONS, REGION, WIDE_OPERATORS
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, derive_wide, require
from regretproof.prover.kernel.wide.lowering import FINITE
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.rules import as_a_whole

PAST = var("#past", integer=True)  # how many rounds are given, until `put` says
_ONE_LAW = ("E", "Pr", "Var", "surely", "random", "finite-space")  # the averages that speak of no rounds or families


def _parts(lemma: Theorem) -> tuple[list[Term], Term]:
    require(not lemma.hypotheses and lemma.claim.op == "implies", "a lemma is an implication with no hypotheses")
    condition, claim = lemma.claim.args
    givens = conjuncts(condition)
    others = [claim, *[given for given in givens if given is not FINITE]]
    require(FINITE not in subterms(*others), "that the space is finite may only be one of the givens")
    return givens, claim


def on_every_space(lemma: Theorem) -> Theorem:
    """A plain lemma that holds on the finite spaces holds wherever its expectations exist.

    It reads finitely many integrals, and Richter's theorem gives a finite space on which each has the same value.
    """
    givens, claim = _parts(lemma)
    givens = [given for given in givens if given is not FINITE]
    require(is_plain(Statement(claim, tuple(givens))), "only a plain lemma goes beyond the finite spaces")
    averaging = [each for each in (*givens, claim) if any(part.op in EXPECTATIONS for part in subterms(each))]
    condition = conjunction([*givens, *[as_a_whole(defined(each)) for each in averaging]])
    require(not condition.random, "the givens must hold as wholes")
    return derive_wide("finite spaces", app("implies", condition, claim), lemma, call=("on_every_space",))


def given_the_past(lemma: Theorem, settled: Sequence[str]) -> Theorem:
    """A lemma with no rounds and no independence holds with E[t] for E, and with settled terms for some constants.

    At almost every outcome the conditional law is a probability space, on which each settled term is a constant.
    """
    givens, claim = _parts(lemma)
    parts = list(subterms(lemma.claim))
    averages = {part.op for part in parts if part.op in WIDE_OPERATORS and WIDE_OPERATORS[part.op].averages}
    require(averages.issubset(_ONE_LAW), "the lemma speaks of rounds or of independence")
    require(not any(given.random for given in givens), "the givens must hold as wholes")
    bound = {part.index.name for part in parts if part.op in BINDERS or part.op in WIDE_BINDERS}
    require(bound.isdisjoint(settled) and PAST.name not in {part.name for part in parts}, "a name is already in use")

    def conditioned(formula: Term) -> Term:
        def node(term: Term) -> Term:
            require(term.op != "exists" or term.args[0].op not in EXPECTATIONS, "existence may only be a given")
            if term.op == "surely":
                return app("=", app("Pr-given", *term.args, PAST), 1)
            if term.op in ("E", "Pr", "Var"):
                return app(f"{term.op}-given", *term.args, PAST)
            return _as_random(term) if term.name in settled else term

        return transform(formula, node)

    def asked(given: Term) -> Term:
        """What holds almost surely, or exists, does so under almost every conditional law. The converse may fail."""
        match given.op:
            case "and":
                return conjunction(map(asked, given.args))
            case "implies":
                return app("implies", conditioned(given.args[0]), asked(given.args[1]))
            case "forall" | "all" if given.args[1].sort is not REGION:  # points are too many for their null sets
                return given.with_args([given.index, *map(conditioned, given.args[1:-1]), asked(given.body)])
            case "surely":
                return as_a_whole(asked(given.args[0]))
            case "exists":
                return app("exists", conditioned(given.args[0]))
        return conditioned(given)

    needs = [app(">=", PAST, 0), *_settling(lemma.claim, frozenset(settled), (), frozenset())]
    condition = conjunction([*needs, *[as_a_whole(asked(given)) for given in givens]])
    call = ("given_the_past", tuple(settled))
    return derive_wide("conditioning", app("implies", condition, conditioned(claim)), lemma, call=call)


def _as_random(name: Term) -> Term:
    return Term(name.op, name.args, name.name, integer=name.integer, drawn=True)


def _settling(
    term: Term, settled: frozenset[str], ranges: tuple[Range, ...], varying: frozenset[str]
) -> Iterator[Term]:
    """That each entry of these names which the term reads is settled. `varying` variables are in none of the ranges."""
    if term.free.isdisjoint(settled):
        return
    require(term.op not in ("entry", "norm-inf"), "a settled vector may be read only up to its dimension")
    if term.name in settled:
        is_fixed = not term.drawn and not any(a.random or a.free & (settled | varying) for a in term.args)
        require(is_fixed and term.op != "row", "a settled name must be a constant, read at constant indices")
        yield quantified(ranges if term.args else (), app("known", _as_random(term), PAST))
    elif term.op in BINDERS or term.op in WIDE_BINDERS:
        index, *outside, body = term.args
        for each in outside:
            yield from _settling(each, settled, ranges, varying)
        if term.op in BINDERS and not any(end.wide or end.free & (settled | varying) for end in outside):
            # An empty maximum still reads its body at the first index.
            last = term.last if term.op in ("sum", "prod", "forall") else app("max", *outside)
            yield from _settling(body, settled, (*ranges, (index, term.first, last)), varying - {index.name})
        else:
            yield from _settling(body, settled, ranges, varying | {index.name})
    else:
        for each in term.args:
            yield from _settling(each, settled, ranges, varying)
