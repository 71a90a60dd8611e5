"""Names that take one of a few values, such as a bit or a sign."""

from __future__ import annotations

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app
from regretproof.prover.kernel.rules import Theorem, assume, deduce, discharge
from regretproof.prover.search.algebra import PLAIN, linear_in, replace
from regretproof.prover.search.derived_rules import replaced
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.instances import instances


def values_of(ctx: Context, atom: Term) -> tuple[Theorem, list[Term]] | None:
    """The fact that the atom is one of a few numbers, and those numbers."""
    if atom.op not in PLAIN:
        return None
    home = ctx.home(atom)
    return home.memo.answer(("values", atom), lambda: _values_of(home, atom), None)


def _values_of(ctx: Context, atom: Term) -> tuple[Theorem, list[Term]] | None:
    choosing = [u for u in ctx.universals if atom.name in u.claim.free and _has_choice(u.claim)]
    for known in [*ctx.facts, *instances(ctx, [atom], choosing)]:
        if known.claim.op != "or":
            continue
        lines = [linear_in(option.args[0], atom) for option in known.claim.args if option.op == "="]
        values = [normal(-rest / slope) for slope, rest in filter(None, lines)]
        if len(values) == len(known.claim.args) and all(value.op == "num" for value in values):
            return known, values
    return None


def _has_choice(formula: Term) -> bool:
    return formula.op == "or" or (formula.op in ("forall", "and") and any(map(_has_choice, formula.args)))


def interpolated(ctx: Context, term: Term, atom: Term) -> Theorem | None:
    """A function of an atom with just two values is linear in that atom."""
    found = values_of(ctx, atom)
    if not found or len(found[1]) != 2:
        return None
    choice, (a, b) = found
    line = (replace(term, atom, a) * (b - atom) + replace(term, atom, b) * (atom - a)) / (b - a)
    cases = [app("=", atom, value) for value in (a, b)]
    in_each = [discharge(case, replaced(term - line, [assume(case)])) for case in cases]
    return deduce(app("=", term, line), [choice, *in_each])
