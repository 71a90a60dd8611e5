"""The student's own symbols: `S`, `L^*`, `\\Phi_t` or `f(x)` alone on one side of an equation."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import names
from regretproof.language.latex.chance import average_ahead, indicator_of
from regretproof.language.latex.cursor import Cursor, Tokens, texts
from regretproof.language.latex.ranges import is_index_list
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP
from regretproof.language.latex.tokens import Token
from regretproof.language.latex.vectors import INDEX, check_bound, is_vector, unused_index
from regretproof.language.letters import GREEK
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.terms import ONE, Lambda, Term, app, at, fresh, substitute, transform, var
from regretproof.logic.wide_operators import NUMBER, REGION
from regretproof.prover.derivation.points import defines_a_function_of_vectors
from regretproof.prover.derivation.products import ProblemReader
from regretproof.prover.kernel.calculus import NotSmoothError, derivative


class NewSymbol(NamedTuple):
    name: str
    meaning: Lambda

    @property
    def equation(self) -> Term:
        indices, body = self.meaning
        if points := [each for each in indices if each.dimension]:
            function = Term("fn", tuple(each for each in indices if each.integer), self.name)
            return Term("=", (app("call", function, *points), body))
        if body.sort is not NUMBER:
            size = (body.dimension,) if body.dimension else (ONE, ONE)
            return Term("=", (Term("vec" if body.dimension else "set", (*indices, *size), self.name), body))
        return Term("=", (at(self.name, *indices) if indices else var(self.name), body))


def definition(symbols: Symbols, head: Tokens, body: Tokens, may_replace: bool) -> NewSymbol | None:
    """The definition that `head = body` is, if the head is a new name. `may_replace` admits the student's old ones."""
    head = [token for token in head if token.text != GAP]
    if texts(head[-6:-4]) == ["_", "{"] and texts(head[-3:]) == ["+", "1", "}"]:  # y_{t+1} = ...
        made = definition(symbols, [*head[:-3], head[-1]], body, may_replace=False)
        if not made or not made.meaning.indices:
            return None
        (index, *others), value = made.meaning
        return NewSymbol(made.name, Lambda((index, *others), value.replacing(index, index - ONE)))
    if not head or not names.starts_name(head[0].text):
        return None
    reader = ProblemReader(symbols, head[0])
    reader.cursor = cursor = Cursor(head, head[0])
    if average_ahead(reader):
        return None
    try:
        name = names.written(reader)
        arguments = cursor.group() if cursor.text in ("(", "[") else None
    except InputError:
        return None
    if arguments and not cursor.text and (made := _function_of_vectors(reader, name, arguments, body)):
        return made
    # In H(p) or KL(p || q), the brackets are part of the name.
    labels = names.letters(arguments) if all(symbols.arities.get(each) for each in names.letters(arguments)) else []
    arguments = None if labels else arguments
    above = name.above[1:-1] if name.above and name.above[0].text == "(" else name.above
    if (
        above
        and texts(above) == ["2"]
        and not (cursor.text or name.below or arguments or symbols.spelled(*name.spellings))
    ):
        square = reader.read(body)
        is_new = name.spellings[0] in GREEK and name.spellings[0] not in square.free | {"pi"}
        return NewSymbol(name.spellings[0], Lambda((), app("sqrt", square))) if is_new else None
    if cursor.text or any(part is not None and not is_index_list(part) for part in (arguments, above)):
        return None
    stem, old = name.spellings[0], symbols.spelled(*name.spellings)
    labelled = f"{stem}_{name.label}"
    is_own = old is None or name.has_word or (may_replace and old in symbols.definitions)
    is_constant = stem in ("e", "pi") and name.below is None and (not may_replace or bool(above))
    takes_a_real = not all(map(symbols.is_index, names.letters(arguments)))
    primes_own = stem.rstrip("'") in symbols.definitions and not may_replace
    is_derivative = stem.endswith("'") and bool(arguments) and (takes_a_real or primes_own)
    # The a of Y_a is a number or a vector of the problem, and so only a label.
    is_of_a_value = not above and symbols.arities.get(name.label) == 0 and name.label not in symbols.ints
    is_of_a_value |= name.label in symbols.objects and not symbols.objects[name.label].indices
    may_replace |= is_of_a_value and not symbols.spelled(labelled)
    if (
        is_constant
        or is_derivative
        or (not is_own and (not name.label or symbols.arities[old or ""] or not may_replace))
    ):
        return None
    if name.label and symbols.spelled(labelled) and not (may_replace and labelled in symbols.definitions):
        return None
    indices = names.letters(above) + (names.letters(name.below) if name.below and is_index_list(name.below) else [])
    if is_of_a_value:
        indices, is_own = [], False
    formals = [var(letter, integer=True) for letter in indices]
    formals += [var(letter, letter in symbols.ints or symbols.is_index(letter)) for letter in names.letters(arguments)]
    if any(symbols.arities.get(formal.name) for formal in formals):
        return None
    term = (indicator_of(reader, body) if symbols.random else None) or reader.read(body)
    if term.sort is REGION:
        return None
    if stem in ("e", "pi") and not term.free:  # "with e = 2.718" only recalls its value
        return None
    entry = None
    if is_vector(term):  # u = y x defines each entry
        entry = unused_index(term, *formals)
        term = substitute(term, {INDEX.name: entry})
    check_bound(term, head[0])
    if (stem in term.free and not name.has_word) or len({formal.name for formal in formals}) < len(formals):
        return None
    if name.below is not None and not (is_own and is_index_list(name.below) and term.free >= set(indices)):
        is_label = name.label and not above and not arguments
        return NewSymbol(labelled, Lambda((entry,) if entry else (), term)) if is_label else None
    if not term.free >= {formal.name for formal in formals}:
        return None
    declared = {formal.name: formal for formal in formals}
    term = transform(term, lambda part: declared.get(part.name, part) if part.op == "var" else part)
    if labels:
        symbols.labels[old or stem] = labels
    return NewSymbol(old or stem, Lambda((*formals, entry) if entry else tuple(formals), term))


def _function_of_vectors(
    reader: ProblemReader, name: names.Written, arguments: Tokens, body: Tokens
) -> NewSymbol | None:
    """`\\Phi(x) = ...`, whose x is its own although the problem may have vectors x[t]."""
    symbols, letters = reader.symbols, names.letters(arguments)
    rounds = names.letters(name.below)
    if not defines_a_function_of_vectors(symbols, name, arguments) or not all(map(symbols.is_index, rounds)):
        return None
    (size,) = symbols.dimensions
    points = {letter: Term("vec", (size,), fresh(letter, symbols.arities)) for letter in letters}
    reader.points = reader.points | points
    term = reader.read(body)
    formals = (*[var(letter, integer=True) for letter in rounds], *points.values())
    return NewSymbol(name.spellings[0], Lambda(formals, term)) if term.free >= {each.name for each in formals} else None


def attained_at(reader: ProblemReader, left: Tokens, sign: Token, right: Tokens) -> NewSymbol | None:
    """`\\max_j A_j = A_k`, for a new k, names an index at which the maximum is attained."""
    if sign.text != "=" or {r"\max", r"\min"}.isdisjoint(token.text for token in (*left, *right)):
        return None
    symbols, sides = reader.symbols, (reader.read(left), reader.read(right))
    for extreme, value in (sides, sides[::-1]):
        new = value.free - symbols.arities.keys()
        if extreme.op in ("bigmax", "bigmin") and len(new) == 1 and extreme.free <= symbols.arities.keys():
            (name,) = new
            if not symbols.is_index(name) and extreme.body.replacing(extreme.index, var(name, integer=True)) is value:
                return NewSymbol(name, Lambda((), Term(extreme.op.replace("big", "arg"), extreme.args)))
    return None


def name_derivatives(symbols: Symbols, tokens: Tokens) -> None:
    """Give f' and f'' their meaning, for each function of one real variable that these tokens differentiate."""
    primed = {a.text.removeprefix("\\") for a, b in pairwise(t for t in tokens if t.text not in "^{") if b.text == "'"}
    for name in primed & symbols.definitions.keys():
        formals, body = symbols.definitions[name]
        if len(formals) != 1 or formals[0].integer or body.wide:
            continue
        for primes in ("'", "''"):
            symbols.forget(name + primes)
        with suppress(NotSmoothError, TooLargeError):
            for primes in ("'", "''"):
                body = normal(derivative(normal(body), formals[0]))
                symbols.define(name + primes, Lambda(formals, body))
