"""A theorem without rounds holds on every space, so it holds under the law that is left after t rounds.

There `E` is `E[t]`, what is settled is a constant, and what is fresh in later rounds has the law that it always had.
"""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.terms import BINDERS, TRUE, WIDE_BINDERS, Term, app, conjunction, conjuncts, subterms, within
from regretproof.logic.wide_operators import EXPECTATIONS
from regretproof.prover.kernel.rules import Theorem, derive_wide, require
from regretproof.prover.kernel.wide.lowering import FINITE
from regretproof.prover.kernel.wide.plainness import ROUND_OPERATORS, is_one_a_round
from regretproof.prover.kernel.wide.reading import is_part, wherever_read


def conditioned(
    theorem: Theorem, rounds: Term, names: Sequence[str] = (), fresh: Term = TRUE, kept: Sequence[Term] = ()
) -> Theorem:
    """The theorem given so many rounds, with random names in place of these constants.

    It gains the hypotheses that the names are settled wherever they are read. The hypotheses in `kept` stay as they
    are, on the further hypotheses that all which is random in them is declared by `fresh`, in later rounds.
    """
    formulas = [theorem.claim, *(theorem.hypotheses - {FINITE, *kept})]
    parts = list(subterms(*formulas, *kept))
    require(rounds.integer and not rounds.random, "a round is a constant integer")
    require(not any(part.op in ROUND_OPERATORS or part is FINITE for part in parts), "the theorem has rounds already")
    require(
        not any(map(_is_integrability, subterms(theorem.claim))), "a mean may exist given the rounds, and not overall"
    )
    require(not any(part.drawn and part.name in names for part in parts), "only a constant can become settled")
    require(all(each.free.isdisjoint(names) for each in (rounds, fresh, *kept)), "a name must stay a constant")
    bound = {part.index.name for part in subterms(*formulas) if part.op in BINDERS or part.op in WIDE_BINDERS}
    require(bound.isdisjoint([*names, *rounds.free]), "a bound variable has the letter of a name or of the round")

    def demand(part: Term) -> Term | None:
        if part.name not in names:
            return TRUE if part.free.isdisjoint(names) else None
        require(not any(index.random for index in part.args), "a settled name is read at a random index")
        return app("known", part, rounds)

    claim, *hypotheses = changed = [given_rounds(formula, rounds, names, is_whole=True) for formula in formulas]
    needs = [wherever_read(formula, demand, rounds.free) for formula in changed]
    needs += [has_the_same_law(formula, fresh, rounds) for formula in kept]
    hypotheses += [*kept, *(theorem.hypotheses & {FINITE}), *conjuncts(conjunction(needs))]
    call = ("conditioned", rounds, tuple(names), fresh, tuple(kept))
    return derive_wide("conditioning", claim, theorem, call=call, hypotheses=hypotheses)


def _is_integrability(term: Term) -> bool:
    return term.op == "exists" and term.args[0].op in EXPECTATIONS


def given_rounds(term: Term, rounds: Term, names: Sequence[str], is_whole: bool = False) -> Term:
    """What holds almost surely does so under almost every conditional law, and what is integrable is so there.

    `surely` and `exists` speak of all those laws at once, so they may stand only as whole formulas: under `and`,
    and under ranges and conditions that are constant.
    """
    require(term.op != "independent", "independence does not survive conditioning")
    if term.op == "surely" or _is_integrability(term):
        require(is_whole, f"{term} stands under a condition that may be random")
    if term.op in ("forall", "implies"):
        around = [given_rounds(arg, rounds, names) for arg in term.args[:-1]]
        is_whole = is_whole and not any(each.random for each in around)
        return term.with_args([*around, given_rounds(term.args[-1], rounds, names, is_whole)])
    args = tuple([given_rounds(arg, rounds, names, is_whole and term.op in ("and", "surely")) for arg in term.args])
    if term.op in ("E", "Pr", "Var"):
        return app(f"{term.op}-given", *args, rounds)
    return Term(term.op, args, term.name, term.value, term.integer, term.drawn or term.name in names)


def has_the_same_law(formula: Term, fresh: Term, rounds: Term) -> Term:
    """Terms that are fresh in later rounds, one to a round, are together independent of the first rounds."""
    binders = (fresh,) if fresh.op == "forall" else ()
    declaration = fresh.body if binders else fresh
    require(declaration.op == "fresh" and is_one_a_round(declaration, binders), "no fresh terms are declared")
    require(not fresh.random, "the range of the fresh terms is random")

    def demand(part: Term) -> Term | None:
        if not part.drawn:
            return None
        member, inside = declaration, TRUE
        if binders:
            require(part.indices and not part.indices[0].wide, f"{part} belongs to no round")
            member, inside = declaration.replacing(fresh.index, part.indices[0]), within(part.indices[0], *fresh.ends)
        return conjunction([is_part(part, member.args[0]), inside, app(">", member.args[1], rounds)])

    require(not formula.random, "only a constant formula can be kept")
    return conjunction([fresh, wherever_read(formula, demand, fresh.free | rounds.free)])
