"""A formula as it was read, turned into one of the wide language once the sorts of its names are known."""

from __future__ import annotations

import re

from regretproof.errors import InputError
from regretproof.language.latex.dots import TRANSPOSED
from regretproof.language.latex.open_symbols import HOLE, MARKS, parts_of
from regretproof.language.latex.sorts import Sorts, stem
from regretproof.language.latex.usage import COUNTERS
from regretproof.language.latex.vectors import INNER, NORMS
from regretproof.language.plain.declare import declare
from regretproof.logic.terms import BINDERS, WIDE_BINDERS, ZERO, SortError, Term, app, subterms, var

_NORM_OF = {mark: op for op, mark in NORMS.items()}


class Spellings:
    """One letter with two meanings is two symbols, `x` and `x‹2›`, so that any lines can be judged together."""

    def __init__(self) -> None:
        self._meanings: dict[str, list[object]] = {letter: [(0, False, True, False, None)] for letter in COUNTERS}

    def of(self, base: str, meaning: object) -> str:
        known = self._meanings.setdefault(base, [])
        if meaning not in known:
            known.append(meaning)
        return f"{base}‹{known.index(meaning) + 1}›" if known.index(meaning) else base


def sorted_formula(formula: Term, sorts: Sorts, spellings: Spellings) -> Term:
    """Raises if the sorts do not fit together."""
    if matrices := sorted(formula.free & sorts.matrices):
        raise InputError(f"{parts_of(var(matrices[0])).base} seems to be a matrix, and those cannot be checked")
    builder = _SortedBuilder(sorts, spellings)
    try:
        built = builder.built(formula, frozenset())
    except SortError as error:
        raise InputError(f"cannot tell the vectors from the numbers: {error}") from None
    return declare(built, builder.integers | sorts.dimension.free)


class _SortedBuilder:
    def __init__(self, sorts: Sorts, spellings: Spellings) -> None:
        self._sorts, self._spellings = sorts, spellings
        self.integers: set[str] = set()

    def built(self, term: Term, bound: frozenset[str]) -> Term:
        if term.op in BINDERS or term.op in WIDE_BINDERS:
            outside = [self.built(arg, bound) for arg in term.args[1:-1]]
            return term.with_args((term.index, *outside, self.built(term.body, bound | {term.index.name})))
        args = [self.built(arg, bound) for arg in term.args]
        if term.op == "independent" and not args[0].body.random:
            raise SortError(f"{args[0].body} is not random")
        if term.name in MARKS:
            return self._marked(term, args)
        if term.name and term.name not in bound:
            return self._named(term, args, bound)
        if term.op == "*" and all(arg.dimension for arg in args):
            return app("dot", *args)
        if term.op == "abs" and args[0].dimension:
            return app("norm", *args)
        if term.op in ("=", "!=", "if") and any(arg.dimension for arg in args):
            args = [app("origin", self._sorts.dimension) if arg is ZERO else arg for arg in args]
        return term.with_args(args)

    def _marked(self, term: Term, args: list[Term]) -> Term:
        """Double bars may also give the size of a set, or of a difference between values of a function."""
        if term.name in _NORM_OF and not args[0].dimension and _may_be_a_set(term.args[0]):
            return app("abs", *args)
        args = [app("origin", self._sorts.dimension) if arg is ZERO else arg for arg in args]
        if not all(arg.dimension for arg in args):
            raise SortError(f"{next(arg for arg in args if not arg.dimension)} stands where a vector is needed")
        return args[0] if term.name == TRANSPOSED else app("dot" if term.name == INNER else _NORM_OF[term.name], *args)

    def _named(self, term: Term, args: list[Term], bound: frozenset[str]) -> Term:
        """A call is a name of its own, such as `f[•](x[•])`, with an index for each that stands in it."""
        sorts, (base, indices, points) = self._sorts, parts_of(term)
        is_vector, is_integer = sorts.is_vector.get(term.name, False), term.name in sorts.integers
        drawn, holes = term.name in sorts.random, args[: len(indices)]
        if points:
            head = f"{base}[{', '.join(HOLE for _ in indices)}]" if indices else base
            patterns = [self._pattern(point, holes, bound, frozenset()) for point in args[len(indices) :]]
            base = f"{head}({', '.join(map(str, patterns))})".replace("'", "′")
            drawn = drawn or any(point.random for point in args[len(indices) :])
        row = f"{base}‹{len(indices) - 1}›" if len(indices) > 1 else base
        is_an_entry = bool(indices) and not (points or is_vector or is_integer) and row in sorts.with_entries
        drawn |= is_an_entry and row in sorts.random
        if term.name in sorts.with_entries:
            drawn |= f"{base}‹{len(indices) + 1}›" in sorts.random
        length = sorts.dimension if is_vector or is_an_entry else None
        lacks_entries = is_vector and term.name not in sorts.with_entries
        name = self._spellings.of(base, (len(holes) + is_vector, lacks_entries, is_integer, drawn, length))
        name = f"{name}‹1›" if name in bound else name
        self.integers.update([name] if is_integer else [])
        if is_vector:
            return Term("vec", (*holes, sorts.dimension), name, drawn=drawn)
        return Term("at" if holes else "var", tuple(holes), name, drawn=drawn)

    def _pattern(self, term: Term, holes: list[Term], bound: frozenset[str], inner: frozenset[str]) -> Term:
        """The term with a hole for each index, which is added to `holes`. `inner` is bound within the argument."""
        if term.op == "var" and term.name not in inner and (term.name in bound or term.name in self.integers):
            holes.append(term)
            return var(HOLE)
        if term.op in ("at", "vec") and all(index.free.isdisjoint(inner) for index in term.indices):
            holes += term.indices
            name = term.name if HOLE in term.name else f"{term.name}[{', '.join(HOLE for _ in term.indices)}]"
            rest = term.args[len(term.indices) :]
            return Term("vec" if rest else "var", rest, name if term.indices else term.name)
        if term.op in BINDERS or term.op in WIDE_BINDERS:
            ends = [self._pattern(end, holes, bound, inner) for end in term.args[1:-1]]
            return term.with_args(
                (term.index, *ends, self._pattern(term.body, holes, bound, inner | {term.index.name}))
            )
        if term.op == "origin" or (term.op == "vec" and not inner):
            return term
        own = term.indices if term.op == "vec" else term.args
        patterns, rest = [self._pattern(arg, holes, bound, inner) for arg in own], term.args[len(own) :]
        if HOLE in term.name:  # a call within the argument, whose indices go into its name
            indices = iter(patterns)
            return Term("vec" if rest else "var", rest, re.sub(HOLE, lambda _: str(next(indices)), term.name))
        return term.with_args([*patterns, *rest])


def _may_be_a_set(term: Term) -> bool:
    names = [part.name for part in subterms(term) if part.name]
    if term.op in ("+", "-"):
        return all(parts_of(arg).points for arg in term.args)
    return bool(term.name) and any(name.startswith(("cal", "‹")) or stem(name).isupper() for name in names)
