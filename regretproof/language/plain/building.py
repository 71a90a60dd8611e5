"""From phrases to terms. The declarations say what each name is."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.language.plain.declarations import (
    AVERAGES,
    CLASSES,
    WITH_A_CONSTANT,
    Convexity,
    Declarations,
    region_of,
)
from regretproof.language.plain.declare import MAX_SIZE, TOO_LONG
from regretproof.language.plain.syntax import Phrase
from regretproof.logic.operators import OPERATORS, Syntax, written_as
from regretproof.logic.terms import (
    ONE,
    ZERO,
    Lambda,
    Term,
    app,
    at,
    conjunction,
    is_infinite,
    num,
    quantifiers,
    substitute,
    var,
    within,
)
from regretproof.logic.wide_operators import ORDERS, REGION, SET, VECTOR

MAX_DIGITS = 1_000
# The ends of a span that holds every named set. It is finite, since they are.
HIDDEN_ENDS = (var("%first"), var("%last"))

_CONSTANTS = {entry.word: entry for entry in written_as(Syntax.CONSTANT)}
_FUNCTIONS = {entry.word: entry for entry in written_as(Syntax.FUNCTION)} | {"ln": OPERATORS["log"]}
_BIG_OPERATORS = {entry.word: entry.name for entry in written_as(Syntax.BIG)} | {"sup": "bigmax", "inf": "bigmin"}
_OVER_A_DOMAIN = {
    **{"sum": "sum-over", "prod": "prod-over", "forall": "all", "max": "greatest", "min": "least"},
    **{"argmax": "maximiser", "argmin": "minimiser", "sup": "greatest", "inf": "least"},
}
# Each word of the wide language that takes a list of arguments, with how many, and an example.
_USES = {
    "reals": ((1,), "reals(d)"),
    "simplex": ((1,), "simplex(N)"),
    "dot": ((2,), "dot(a, b)"),
    "norm": ((1, 2), "norm(a), norm(a, 1) or norm(a, inf)"),
    "card": ((1,), "card(S)"),
    "subset": ((2,), "subset(S, 1..N)"),
    "convex_set": ((2,), "convex_set(K, d)"),
    "proj": ((2,), "proj(K, v)"),
    "grad": ((2,), "grad(f, x)"),
    "diff": ((2,), "diff(x^2, x)"),
    **{word: ((1,), f"{word}(sqrt(T))") for word in ORDERS},
    **{word: ((1,), f"{word}({'X > 0' if word == 'Pr' else 'X'})") for word in AVERAGES},
    **{word: ((2,), f"{word}(X[t], t)") for word in ("known", "fresh")},
    **{word: ((1, 2), f"{word}(f) or {word}(f, K)") for word in CLASSES},
    **{word: ((2, 3), f"{word}(f, c) or {word}(f, c, K)") for word in WITH_A_CONSTANT},
    "strongly_convex": ((2, 3, 4), "strongly_convex(f, mu), strongly_convex(f, mu, K) or strongly_convex(f, mu, K, 1)"),
}


def _error(phrase: Phrase, message: str) -> InputError:
    return InputError(f"column {phrase.column}: {message}" if phrase.column else message)


class TermBuilder:
    """The terms that it builds have no integers marked yet. `declare` does that."""

    def __init__(self, declared: Declarations, ints: Collection[str]) -> None:
        self._declared, self._ints = declared, ints
        self._bound: dict[str, Term] = {}
        self._differentiated = frozenset[str]()  # of the bound names, those that only a derivative binds
        self._orders: int | None = None  # how many were met, where they are allowed

    def claim(self, phrase: Phrase) -> Term:
        fixed = [Term("row", name=name.word) for name in phrase.parts[1:]] if phrase.kind == "fixing" else []
        inner = phrase.parts[0] if fixed else phrase
        self._orders = 0
        formula = app("eventually", *map(self.term, inner.parts)) if inner.kind == "eventually" else self.term(inner)
        if not self._orders and (fixed or inner.kind == "eventually"):
            raise InputError("`as` and `fixing` belong to an order of growth, such as R = O(sqrt(T))")
        return app("growth", formula, *fixed) if self._orders else formula

    def definition(self, phrase: Phrase) -> Term:
        """`F[t](y) = ...` is read as `F[t](y) = ... for y in reals(d)`, inside the ranges that it has."""
        if phrase.kind == "for":
            with self._ranging(phrase) as (variable, domain):
                return self._bind("forall", variable, domain, self.definition(phrase.parts[1]))
        if phrase.kind != "=" or (head := phrase.parts[0]).kind != "call":
            return self.term(phrase)
        for place, argument in enumerate(head.parts[1:]):
            if argument.kind != "name" or argument.parts:
                raise _error(head, f"each argument of {head.function} must be a letter, as in {head.function}(y) = ...")
            if argument.word not in self._bound:
                domain = self._space(head.parts[0], place)
                with self._binding(argument, domain) as variable:
                    return app("all", variable, domain, self.definition(phrase))
        return self.term(phrase)

    def term(self, phrase: Phrase) -> Term:
        parts = phrase.parts
        match phrase.kind:
            case "number":
                return _number(phrase)
            case "name":
                return self._name(phrase)
            case "call":
                return self._call(parts[0], parts[1:])
            case "for":
                return self._big("forall", phrase)
            case "member" if parts[1].kind == "listed":
                return app("in", *map(self.term, (parts[0], *parts[1].parts)))
            case "member":
                return self._member(*parts)
            case "span" | "filter":
                return self._domain(phrase)
            case "coordinate":
                return app("entry", *map(self.term, parts))
            case "draw":
                return self._draw(*parts)
            case "listed":
                raise InputError("a list in braces stands only after `in`, as in y in {-1, 1}")
            case "fixing" | "eventually":
                raise InputError("`as` and `fixing` stand only at the end of a claim that is an order of growth")
        args = [self.term(part) for part in parts]
        if phrase.kind in ("=", "!=", "if", "+", "-") and (size := args[-1].dimension or args[-2].dimension):
            args = [app("origin", size) if arg is ZERO else arg for arg in args]
        return Term(phrase.kind, tuple(args))

    # Names

    def _name(self, phrase: Phrase) -> Term:
        word, declared = phrase.word, self._declared
        indices = tuple([self.term(part) for part in phrase.parts])
        if word in self._bound:
            variable = self._bound[word]
            if variable.sort is VECTOR and len(indices) == 1:
                return app("entry", variable, *indices)
            return at(word, *indices) if indices else variable
        if word in declared.functions:
            raise _error(phrase, f"{word} is a function; write {word}(...)")
        drawn = word in declared.random
        if word in declared.sets:
            span = declared.sets[word]
            ends = [self._outside(end, phrase) for end in span.parts] if span else HIDDEN_ENDS
            return Term("set", (*indices, *ends), word, drawn=drawn)
        if region := declared.regions.get(word):
            return Term("region", (*indices, self._outside(region.dimension, phrase)), word, drawn=drawn)
        if (size := self._dimension(phrase)) is not None:
            return Term("vec", (*indices, size), word, drawn=drawn)
        if indices:
            return at(word, *indices, drawn=drawn)
        if word in _FUNCTIONS and _FUNCTIONS[word].reserved:
            raise _error(phrase, f"{word} is a function; write {word}(...)")
        return app(_CONSTANTS[word].name) if word in _CONSTANTS and not drawn else var(word, drawn=drawn)

    def _dimension(self, name: Phrase) -> Term | None:
        """Of the vector that the name is, with so many indices."""
        declared = self._declared
        shapes = [declared.vectors[name.word]] if name.word in declared.vectors else declared.rows.get(name.word, ())
        sizes = {self._outside(shape.dimension, name): None for shape in shapes if shape.rank == len(name.parts)}
        if len(sizes) > 1:
            ends = " and to ".join(map(str, sizes))
            raise _error(name, f"the last index of {name.word} runs to {ends}; say `{name.word} in reals(...)`")
        return next(iter(sizes), None)

    def _outside(self, phrase: Phrase, user: Phrase) -> Term:
        """A part of a declaration, which means here what it meant there."""
        if any(part.kind == "name" and self._declared.has_a_size(part.word) for part in phrase.walk()):
            raise _error(user, f"{user.word} is declared with a size or an end that itself holds a vector or a set")
        term = TermBuilder(self._declared, self._ints).term(phrase) if phrase.kind != "name" else self._size(phrase)
        if hidden := sorted(term.free & self._bound.keys()):
            raise _error(user, f"{user.word} is declared in terms of {hidden[0]}, which is also the name of an index")
        return term

    def _size(self, name: Phrase) -> Term:
        if name.parts or name.word in self._declared.random:
            raise _error(name, f"a dimension, or the end of a span that holds a set, cannot be {name.word}")
        return var(name.word)

    def _object(self, phrase: Phrase) -> Term:
        """An argument of `random`, `independent`, `known` or `fresh`. It may have indices left off, or be a family."""
        if phrase.kind == "for":
            with self._ranging(phrase) as (variable, domain):
                return app("family", variable, domain, self._object(phrase.parts[1]))
        word, declared = phrase.word, self._declared
        if phrase.kind != "name" or word in self._bound:
            return self.term(phrase)
        may_be_vector = word in declared.vectors or (phrase.parts and word not in self._ints)
        if len(phrase.parts) < declared.ranks.get(word, 0) and not (may_be_vector and self._dimension(phrase)):
            return Term("row", tuple(map(self.term, phrase.parts)), word, drawn=word in declared.random)
        return self._function(phrase) if word in declared.functions else self.term(phrase)

    def _function(self, name: Phrase) -> Term:
        if name.kind != "name" or name.word not in self._declared.functions or name.word in self._bound:
            which = name.word if name.kind == "name" else "the first argument"
            raise _error(name, f"{which} is no function; a hypothesis such as function(f) or convex(f) declares one")
        return Term("fn", tuple(map(self.term, name.parts)), name.word, drawn=name.word in self._declared.random)

    def _space(self, function: Phrase, place: int = 0) -> Term:
        """All the points that an argument of the function may be."""
        sizes = self._declared.functions.get(function.word, ())
        size = sizes[place] if place < len(sizes) else None
        return app("space", self._outside(size, function)) if size else app("reals")

    # Ranges

    def _domain(self, phrase: Phrase, span: str = "span") -> Term:
        """What stands after `in`. `span` is the operator that `a..b` means here."""
        if phrase.kind == "span":
            first, last = map(self._end, phrase.parts)
            if (is_infinite(first) and first.op != "neg") or (is_infinite(last) and last.op == "neg"):
                raise InputError("a range may start at -inf and end at inf, and not the other way round")
            return app(
                "integers" if span == "span" and (is_infinite(first) or is_infinite(last)) else span, first, last
            )
        if phrase.kind == "filter":
            domain = self._domain(phrase.parts[0])
            with self._binding(phrase, domain) as variable:
                return app("filter", variable, _finite(domain), self.term(phrase.parts[1]))
        if phrase.is_name("reals") and "reals" not in self._declared.sets:
            return app("reals")
        domain = self.term(phrase)
        if domain.sort not in SET | REGION:
            advice = "write a range as 1..N, or declare it by subset(S, 1..N) or convex_set(K, d)"
            raise _error(phrase, f"{domain} is no set; {advice}")
        return domain

    def _end(self, phrase: Phrase) -> Term:
        if phrase.kind == "neg" and is_infinite(end := self._end(phrase.parts[0])):
            return -end
        is_a_word = phrase.is_name("inf") and "inf" not in self._ints and "inf" not in self._bound
        return app("infinity") if is_a_word else self.term(phrase)

    @contextmanager
    def _binding(self, name: Phrase, domain: Term) -> Iterator[Term]:
        if name.word in _CONSTANTS:
            raise _error(name, f"{name.word} is a constant and cannot be an index")
        if name.word in _FUNCTIONS and _FUNCTIONS[name.word].reserved:
            raise _error(name, f"{name.word} is a function; write {name.word}(...)")
        if domain.dimension and name.word in domain.dimension.free:
            raise _error(name, f"{name.word} is the dimension, and cannot also name a point")
        outer, differentiated = self._bound, self._differentiated
        self._differentiated -= {name.word}
        variable = Term("vec", (domain.dimension,), name.word) if domain.dimension else var(name.word)
        self._bound = {**outer, name.word: variable}
        yield variable
        self._bound, self._differentiated = outer, differentiated

    @contextmanager
    def _ranging(self, each: Phrase, span: str = "span") -> Iterator[tuple[Term, Term]]:
        domain = self._domain(each.parts[0], span)
        with self._binding(each, domain) as variable:
            yield variable, domain

    def _big(self, word: str, each: Phrase) -> Term:
        with self._ranging(each) as (variable, domain):
            inner = each.parts[1]
            if inner.kind == "for" and word in ("argmax", "argmin"):
                raise _error(each, f"{word} cannot run over this range; sum, prod, max and min can")
            return self._bind(
                word, variable, domain, self._big(word, inner) if inner.kind == "for" else self.term(inner)
            )

    def _bind(self, word: str, variable: Term, domain: Term, body: Term) -> Term:
        if domain.op == "span":
            return app(_BIG_OPERATORS.get(word, word), variable, *domain.args, body)
        if domain.op == "filter" and word in ("forall", "sum", "prod"):
            condition = domain.body.replacing(domain.index, variable)
            nothing = ONE if word == "prod" else app("origin", body.dimension) if body.dimension else ZERO
            kept = app("implies", condition, body) if word == "forall" else app("if", condition, body, nothing)
            if domain.index is variable:
                return self._bind(word, variable, domain.domain, kept)
        if word == "sum" and domain.op == "integers":
            return app("series", variable, domain, body)
        if domain.sort is REGION and word in ("sum", "prod"):
            raise InputError(f"{word} runs over finitely many integers, and {domain} is no such set")
        op = word if word in ("sup", "inf") and domain.sort is REGION else _OVER_A_DOMAIN[word]
        return app(op, variable, _finite(domain), body)

    def _member(self, point: Phrase, whole: Phrase) -> Term:
        member, domain = self.term(point), _finite(self._domain(whole))
        return app("member", app("origin", domain.dimension) if member is ZERO and domain.dimension else member, domain)

    # Calls

    def _call(self, name: Phrase, arguments: tuple[Phrase, ...]) -> Term:
        word = name.word
        if word in self._declared.functions:
            return self._applied(name, [self.term(argument) for argument in arguments])
        if name.parts and word not in AVERAGES:
            raise _error(name, f"{word} is no function; a product needs *, and function({word}) declares a function")
        if word in ("random", "independent"):
            return app(word, *map(self._object, arguments))
        if word == "function":
            parts = [app(word, self._function(argument)) for argument in arguments]
            return app("and", *parts) if len(parts) > 1 else parts[0]
        if word in _USES:
            counts, example = _USES[word]
            if len(arguments) not in counts:
                raise _error(name, f"{word} is written {example}")
            return self._wide_call(name, arguments)
        if len(arguments) == 1 and (each := arguments[0]).kind == "for":
            if word in ("vector", "integral"):
                with self._ranging(each, "interval" if word == "integral" else "span") as (variable, domain):
                    if domain.op not in ("span", "interval") or each.parts[1].kind == "for":
                        raise _error(name, f"{word} takes one range a..b, with no filter")
                    return app(word, variable, domain, self.term(each.parts[1]))
            if word not in _BIG_OPERATORS:
                raise _error(name, f"{word} cannot run over this range; sum, prod, max and min can")
            return self._big(word, each)
        return _core_call(name, [self.term(argument) for argument in arguments])

    def _applied(self, name: Phrase, points: list[Term]) -> Term:
        sizes = self._declared.functions[name.word]
        if len(sizes) not in (0, len(points)):
            raise _error(name, f"{name.word} has {len(points)} arguments here, and elsewhere {len(sizes)}")
        return app("call", self._function(name), *[self._point_of(name, *each) for each in enumerate(points)])

    def _point_of(self, function: Phrase, place: int, point: Term) -> Term:
        size = self._space(function, place).dimension
        if size and point is ZERO:
            return app("origin", size)
        if self._declared.functions[function.word] and point.dimension is not size:
            kind = f"a vector of {size} entries" if size else "a number"
            raise _error(function, f"elsewhere {function.word} takes {kind} where here it takes {point}")
        return point

    def _wide_call(self, name: Phrase, arguments: tuple[Phrase, ...]) -> Term:
        word, first, last = name.word, arguments[0], arguments[-1]
        match word:
            case "reals":
                return app("space", self.term(first))
            case "norm" if len(arguments) == 2:
                if last.word not in ("1", "2", "inf") or last.parts:
                    raise _error(name, f"norm is written {_USES[word][1]}")
                return app("norm" if last.word == "2" else f"norm-{last.word}", self.term(first))
            case "card" | "subset":
                return app(word, *[self._domain(argument) for argument in arguments])
            case "convex_set":
                region = self._domain(first)
                if region.dimension is not self.term(last):
                    raise _error(name, f"{region} is not a set of vectors with {self.term(last)} entries")
                return app(word, region)
            case "proj":
                return app(word, self._domain(first, "interval"), self.term(last))
            case "grad":
                return self._gradient(first, self.term(last))
            case "diff":
                return self._derivative(first, last)
            case "known" | "fresh":
                return app(word, self._object(first), self.term(last))
            case "E" | "Pr" | "Var" if name.parts:
                if len(name.parts) > 1:
                    raise _error(name, f"{word}[t] takes one round")
                return app(f"{word}-given", self.term(first), self.term(name.parts[0]))
            case _ if word in CLASSES:
                return self._class(name, arguments)
            case _ if word in ORDERS:
                if self._orders is None:
                    raise _error(name, f"{word}(...) stands only in a whole claim: no hypothesis or step holds one")
                self._orders += 1
        return app(word, *map(self.term, arguments))

    def _class(self, name: Phrase, arguments: tuple[Phrase, ...]) -> Term:
        function, where = self._function(arguments[0]), region_of(Phrase("call", (name, *arguments)))
        if len(self._declared.functions[function.name]) > 1:
            raise _error(name, f"{name.word} is said of a function of one argument, and {function.name} has more")
        space = self._space(arguments[0])
        region = self._domain(where, "interval") if where else space
        if region.dimension is not space.dimension or region.op == "filter":
            raise _error(name, f"{function.name} takes a point of {space}, and {region} is no convex set of those")
        op = name.word
        if len(arguments) == 4:
            if arguments[3].kind != "number" or arguments[3].word not in ("1", "2") or not region.dimension:
                raise _error(name, f"strongly_convex is written {_USES[op][1]}")
            op += "-1" if arguments[3].word == "1" else ""
        return app(op, function, *([self.term(arguments[1])] if name.word in WITH_A_CONSTANT else []), region)

    def _gradient(self, name: Phrase, point: Term) -> Term:
        function = self._function(name)
        point, classes = self._point_of(name, 0, point), self._declared.convex.get(name.word)
        if name.word in self._declared.differentiable or not classes:
            return app("grad", function, point)
        regions = {self._convex_on(each, function, name): None for each in classes}
        if len(regions) > 1:
            places = " and on ".join(map(str, regions))
            raise _error(name, f"{name.word} is declared convex on {places}, so its subgradient could mean either")
        return app("subgrad", function, point, *regions)

    def _convex_on(self, declaration: Convexity, function: Term, user: Phrase) -> Term:
        """The region of the declaration, for the member of a sequence of functions that is meant here."""
        if declaration.region is None:
            return self._space(user)
        there = TermBuilder(self._declared, self._ints)
        there._bound = {word: var(word) for word in declaration.bound}
        region = there._domain(declaration.region, "interval")
        places = zip(declaration.function.parts, function.indices, strict=False)
        indices = {
            place.word: index for place, index in places if place.is_name(place.word) and place.word in there._bound
        }
        if (region.free - indices.keys()) & (there._bound.keys() | self._bound.keys()):
            raise _error(user, f"cannot tell on which set {function} is convex; use other letters for the indices")
        return substitute(region, indices)

    def _derivative(self, body: Phrase, name: Phrase) -> Term:
        point = self.term(name)
        if point.op != "var" or (point.name in self._ints and point.name not in self._bound):
            raise _error(name, f"a derivative is taken in a real variable, and {point} is none")
        is_global = point.name not in self._bound or point.name in self._differentiated
        with self._binding(name, app("reals")) as variable:
            self._differentiated |= {point.name} if is_global else set()
            term = self.term(body)
        return app("diff", variable, point, self._unfolded(term, name) if is_global else term)

    def _unfolded(self, term: Term, variable: Phrase) -> Term:
        """A defined name moves with the variable in which it is defined, so its definition takes its place."""
        moving = self._declared.defined_through(variable.word)
        for _ in moving:
            term = substitute(term, {word: self._meaning(word, variable) for word in sorted(moving & term.free)})
            if term.size > MAX_SIZE:
                raise InputError(TOO_LONG)
        if left := sorted(moving & term.free):
            raise _error(variable, f"{left[0]} is defined by a recursion, so it has no derivative here")
        return term

    def _meaning(self, word: str, variable: Phrase) -> Lambda:
        clause, *others = self._declared.clauses[word]
        builder = TermBuilder(self._declared, self._ints)
        ranges, equation = quantifiers(builder.term(clause)) if word not in self._declared.functions else ([], ZERO)
        places = equation.args[0].args if equation.op == "=" and equation.args[0].op in ("var", "at") else None
        if others or places is None or len(places) != len(ranges) or set(places) != {index for index, _, _ in ranges}:
            raise _error(variable, f"{word} depends on {variable.word}; write its definition out under diff")
        # Outside its ranges an entry has no definition, and the root of -1 makes the claim undefined there.
        inside = conjunction(within(*bounds) for bounds in ranges)
        meaning = Lambda(
            places, equation.args[1] + app("if", inside, 0, app("sqrt", -ONE)) if ranges else equation.args[1]
        )
        if hidden := sorted(meaning.free & self._bound.keys() - {variable.word}):
            raise _error(variable, f"{word} is defined in terms of {hidden[0]}, which is also the name of an index")
        return meaning

    def _draw(self, name: Phrase, chances: Phrase) -> Term:
        action = self.term(name)
        if action.op not in ("var", "at") or len(action.args) > 1:
            raise _error(name, "a draw is written A[t] ~ p[t], with the round as the only index of A")
        return app("draw", action, self.term(chances), *(action.args or [ONE]))


def _finite(domain: Term) -> Term:
    if domain.op == "integers":
        raise InputError("inf is an end only of a sum, an integral or an interval")
    return domain


def _number(phrase: Phrase) -> Term:
    digits, _, exponent = phrase.word.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > len(f"-{MAX_DIGITS}") or abs(int(exponent or 0)) > MAX_DIGITS:
        raise _error(phrase, f"a number may have at most {MAX_DIGITS} digits")
    return num(Fraction(phrase.word))


def _core_call(name: Phrase, args: list[Term]) -> Term:
    word, function = name.word, _FUNCTIONS.get(name.word)
    if function and function.sorts(len(args)):
        return app(function.name, *args)
    if word in _BIG_OPERATORS or word in ("vector", "integral"):
        raise _error(name, f"{word} needs a range, as in {word}(A[j] for j in 1..N)")
    if function:
        wanted = "one argument" if len(function.takes) == 1 else f"{len(function.takes)} arguments"
        raise _error(name, f"{word} takes {wanted}, not {len(args)}")
    raise _error(name, f"{word} is no function; write {word}*(...) for a product, {word}[...] for an entry")
