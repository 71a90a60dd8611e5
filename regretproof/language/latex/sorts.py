"""Which names of a text are integers, vectors or random, going by where they stand in its formulas."""

from __future__ import annotations

import re
from collections.abc import Sequence

from regretproof.errors import InputError
from regretproof.language.latex.dots import TRANSPOSED
from regretproof.language.latex.vectors import INNER, NORMS
from regretproof.language.letters import GREEK
from regretproof.language.plain.declare import declare
from regretproof.logic.terms import BINDERS, WIDE_BINDERS, ZERO, SortError, Term, app, subterms, var

DIMENSION = var("dim", integer=True)
_AVERAGES = ("E", "Pr", "Var", "E-given", "Pr-given", "Var-given")
_USUAL_NOISE = re.compile(r"[A-Z]|xi|zeta|.*(hat|bar|tilde)")
_NORM_OF = {mark: op for op, mark in NORMS.items()}


def stem(name: str) -> str:
    return re.split(r"[_\[(‹′]|hat|bar|tilde|star", name)[0]


def _is_a_parameter(name: str) -> bool:
    return stem(name) in GREEK and stem(name).islower() and stem(name) not in ("ell", "xi", "zeta", "theta")


class Sorts:
    def __init__(self, formulas: Sequence[Term]) -> None:
        self.integers = {DIMENSION.name}.union(*map(_in_an_index, formulas))
        self.vectors: set[str] = set()
        parts = list(subterms(*formulas))
        must_be = [arg for part in parts if part.name in (*_NORM_OF, INNER, TRANSPOSED) for arg in part.args]
        for is_guessing in (False, True):
            for term in must_be:
                self._make_a_vector(term, is_guessing)
            for part in [*parts, *parts]:
                if part.op in ("=", "+", "-") and any(map(self._is_vector, part.args)) and len(part.args) == 2:
                    for side in part.args:
                        self._make_a_vector(side, is_guessing)
                elif part.op == "*" and part.args[0].name == TRANSPOSED:
                    self._make_a_vector(part.args[1], is_guessing)
        self.random = self._random_names(formulas)

    def _is_vector(self, term: Term) -> bool:
        if term.op in ("var", "at"):
            return term.name in self.vectors or term.name == TRANSPOSED
        if term.op == "*":
            return self._is_vector(term.args[0]) != self._is_vector(term.args[1])
        return any(map(self._is_vector, _carriers(term)))

    def _make_a_vector(self, term: Term, is_guessing: bool) -> None:
        """In a product with no known vector, the guess is the last factor that is no parameter."""
        if term.op in ("var", "at") and term.name not in (*self.integers, *_NORM_OF, INNER, TRANSPOSED):
            self.vectors.add(term.name)
        elif term.op == "*" and not any(map(self._is_vector, term.args)):
            options = [arg for arg in term.args if not all(map(_is_a_parameter, arg.free - self.integers))]
            if len(options) == 1 or (options and is_guessing):
                self._make_a_vector(options[-1], is_guessing)
        for part in _carriers(term):
            self._make_a_vector(part, is_guessing)

    def _random_names(self, formulas: Sequence[Term]) -> set[str]:
        """Those that stand under an average, and not beside one. Each average gets at least one."""
        averages = [part for part in subterms(*formulas) if part.op in _AVERAGES]
        with_one = [formula for formula in formulas if any(part.op in _AVERAGES for part in subterms(formula))]
        beside = {name for formula in with_one for name in _outside_averages(formula)}
        ends = {name for part in subterms(*formulas) if part.op in BINDERS for end in part.ends for name in end.free}
        bound = {part.index.name for part in subterms(*formulas) if part.op in BINDERS}
        indexed, random = {part.name for part in subterms(*averages) if part.op == "at"}, set[str]()
        for average in sorted(averages, key=lambda each: each.size):
            names = sorted(_outside_averages(average.args[0]) - ends - bound - {*_NORM_OF, INNER, TRANSPOSED})
            likely = [name for name in names if not _is_a_parameter(name) or name in indexed] or names
            found = [name for name in likely if name not in beside]
            if not found and random.isdisjoint(names):
                found = [name for name in likely if _USUAL_NOISE.match(name)] or likely
            random.update(found)
        for formula in [*formulas, *formulas]:
            if formula.op == "=" and formula.args[0].name and random & _outside_averages(formula.args[1]):
                random.add(formula.args[0].name)
        return random - {*_NORM_OF, INNER}

    def sorted(self, formula: Term) -> Term:
        """With its vectors and random names marked. Raises if they do not fit together."""
        try:
            return self._built(formula, frozenset())
        except SortError as error:
            raise InputError(f"cannot tell the vectors from the numbers: {error}") from None

    def declared(self, formula: Term) -> Term:
        return declare(
            formula, self.integers | {part.name for part in subterms(formula) if part.op == "var" and part.integer}
        )

    def _built(self, term: Term, bound: frozenset[str]) -> Term:
        if term.op in BINDERS or term.op in WIDE_BINDERS:
            outside = [self._built(arg, bound) for arg in term.args[1:-1]]
            return term.with_args((term.index, *outside, self._built(term.body, bound | {term.index.name})))
        args = [self._built(arg, bound) for arg in term.args]
        if term.name == TRANSPOSED:
            return args[0]
        if term.name in _NORM_OF:
            return app(_NORM_OF[term.name] if args[0].dimension else "abs", *args)
        if term.name == INNER or term.op == "*":
            return app("dot" if all(arg.dimension for arg in args) else "*", *args)
        if term.name and term.name not in bound:
            is_vector, drawn = term.name in self.vectors, term.name in self.random
            return Term("vec" if is_vector else term.op, (*args, *[DIMENSION] * is_vector), term.name, drawn=drawn)
        if term.op == "abs" and args[0].dimension:
            return app("norm", *args)
        if term.op in ("=", "!=", "if") and any(arg.dimension for arg in args):
            args = [app("origin", DIMENSION) if arg is ZERO else arg for arg in args]
        return term.with_args(args)


def _carriers(term: Term) -> Sequence[Term]:
    """The arguments that are vectors if the term is one, products aside."""
    if term.op in ("+", "-", "neg"):
        return term.args
    return {
        "/": term.args[:1],
        "E": term.args[:1],
        "E-given": term.args[:1],
        "sum": term.args[-1:],
        "if": term.args[1:],
    }.get(term.op, ())


def _in_an_index(formula: Term) -> set[str]:
    marks = (*_NORM_OF, INNER, TRANSPOSED)
    indices = [arg for part in subterms(formula) if part.op == "at" and part.name not in marks for arg in part.args]
    indices += [end for part in subterms(formula) if part.op in BINDERS for end in part.ends]
    indices += [part.args[1] for part in subterms(formula) if part.op.endswith("-given")]
    indices += [arg for part in subterms(formula) if part.op == "factorial" for arg in part.args]
    return {name for index in indices for name in index.free}


def _outside_averages(term: Term) -> set[str]:
    if term.op in _AVERAGES:
        return set()
    return {term.name} - {""} | {name for arg in term.args for name in _outside_averages(arg)}
