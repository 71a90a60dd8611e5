"""The definitions of one theorem, in the letters of another: `define L, W, p as in hedge-any-step with ...`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from regretproof.errors import InputError
from regretproof.logic.terms import Lambda, Range, SortError, Term, quantified, substitute, subterms, transform


def left_side(clause: Term) -> Term:
    """The name that a definition gives a value to, with its indices."""
    while clause.op in ("forall", "all"):
        clause = clause.body
    left = next(iter(clause.args), clause)
    return left.args[0] if left.op == "call" else left


def borrowed(
    clauses: Sequence[Term], names: Sequence[str], values: Mapping[str, Term | Lambda], ranges: Sequence[Range]
) -> list[Term]:
    """The clauses for these names. A bare name renames, and each range gives the names one more index, in front."""
    known = [left_side(clause).name for clause in clauses]
    if missing := [name for name in names if name not in known]:
        raise InputError(f"it does not define {missing[0]}; it defines {', '.join(dict.fromkeys(known)) or 'nothing'}")
    taken = [clause for clause in clauses if left_side(clause).name in names]
    if stray := sorted(values.keys() - {name for clause in taken for name in clause.free}):
        raise InputError(f"these definitions have no {stray[0]}")
    bound = {part.name for clause in taken for part in subterms(clause) if part.name not in clause.free}
    indices = tuple(index for index, _, _ in ranges)
    incoming = {name for each in (*values.values(), *indices) for name in each.free}
    if clash := sorted(incoming & bound):
        raise InputError(f"these definitions use {clash[0]} as an index, so it cannot mean anything else in them")
    terms = {name: value for name, value in values.items() if not _is_a_name(value)}
    if defined := sorted(terms.keys() & set(names)):
        raise InputError(f"{defined[0]} is being defined, so it can only be renamed, as in `with {defined[0]} = other`")
    # All names change at once, so those that are renamed keep out of the way until the terms are in.
    hidden = {name: f"#{name}" for name in [*names, *values.keys() - terms.keys()]}

    def hide(term: Term) -> Term:
        return _renamed(term, hidden[term.name], ()) if term.name in hidden else term

    def reveal(term: Term) -> Term:
        if not term.name.startswith("#"):
            return term
        name = term.name[1:]
        value = values.get(name)
        return _renamed(term, value.name if isinstance(value, Term) else name, indices if name in names else ())

    try:
        return [quantified(ranges, transform(substitute(transform(each, hide), terms), reveal)) for each in taken]
    except SortError as error:
        raise InputError(str(error)) from None


def _is_a_name(value: Term | Lambda) -> bool:
    return isinstance(value, Term) and bool(value.name) and not value.indices


def _renamed(named: Term, name: str, indices: tuple[Term, ...]) -> Term:
    op = "at" if named.op == "var" and indices else named.op
    return Term(op, (*indices, *named.args), name, integer=named.integer, drawn=named.drawn)
