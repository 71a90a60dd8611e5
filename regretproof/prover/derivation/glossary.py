"""Notation that only words explain, such as `\\#\\text{errors}` or `C_{me}^T`, given a meaning in the problem's terms.

The meaning is the one that makes a line of the text into the goal or a given, or that an equation gives it. It is a
guess, so a step that rests on it must be proved as it then reads, and is called false only on further evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import phrases
from regretproof.language.latex.chance import average_ahead
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.relations import link
from regretproof.language.latex.symbols import Symbols, used_as_index
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import COUNTERS
from regretproof.language.latex.vectors import unused_index
from regretproof.language.letters import GREEK
from regretproof.logic.ranges import shift_of
from regretproof.logic.statement import Statement
from regretproof.logic.terms import RELATIONS as COMPARISONS
from regretproof.logic.terms import Lambda, SortError, Term, app, at, conjuncts, quantifiers, subterms, transform, var
from regretproof.logic.wide_operators import NUMBER
from regretproof.prover.derivation.products import ProblemReader
from regretproof.prover.derivation.steps import composed
from regretproof.prover.derivation.unifying import Bindings, Unifier, filled
from regretproof.prover.derivation.uses import (
    NameUse,
    TokenReplacement,
    function_word_at,
    is_an_index,
    is_bound,
    is_unknown_set,
    script,
    spelled_letter,
    spelled_name,
    stem_length,
    use_at,
)

MAX_ENTRIES = 20
_MAX_PATTERNS = 80  # relations with a hole that are held against the problem
_MAX_LENGTH = 40  # tokens of one piece of notation
_A_WORD = re.compile(r"[A-Za-z]{3,}|[A-Z]{2}")
_BARS = {"|": "|", r"\|": r"\|", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
_ORDERS = ("O", "o", "calO", "Theta", "Omega", "Pi")
_TELLING = frozenset({"E", "Pr", "Var", "sum", "prod", "bigmax", "bigmin", *COMPARISONS})  # parts that are compared


class _WritersNames(NamedTuple):
    key: tuple[str, ...]  # its spelling, with a dot for each index
    indices: list[Tokens]
    length: int
    power: Tokens | None = None  # an exponent among its scripts

    @property
    def is_a_letter(self) -> bool:
        return len(self.key) == 1 and not self.indices and is_letter(self.key[0])


class WritersGlossary:
    def __init__(self, symbols: Symbols) -> None:
        self._problem = symbols.fork()  # where a piece of notation ends must not change as the text defines names
        self._names: dict[tuple[str, ...], str] = {}
        self._sequences: set[str] = set()  # the names of those that look like b_t
        self.meanings: Bindings = {}

    def rewriting(self, tokens: Tokens, chain: Tokens) -> TokenReplacement | None:
        notation = self._notation(tokens) if self.meanings else None
        name = self._names.get(notation.key, "") if notation else ""
        if not notation or name not in self.meanings or (notation.is_a_letter and is_bound(tokens[0].text, chain)):
            return None
        doubt = f"{source(tokens[: notation.length])} is taken to be {self.meanings[name].body}"
        return TokenReplacement(_spelled(name, notation, tokens[0]), notation.length, doubt)

    def learn(self, symbols: Symbols, problem: Statement, passages: Sequence[Passage]) -> bool:
        """Whether a meaning was found. The text has been read once, so `symbols` has its definitions too."""
        symbols, letters = symbols.fork(), set[str]()
        patterns = [each for passage in passages for each in self._patterns(symbols, passage, letters)]
        speaks_of_a_total = any(phrases.TOTAL_WEIGHT.search(passage.before) for passage in passages)
        solver = _Solver(symbols, problem, set(self._names.values()), letters, speaks_of_a_total)
        self.meanings = solver.solved(patterns[:_MAX_PATTERNS])
        for key, name in self._names.items():  # what is left may be a sequence about which a lemma is quoted
            if name in self._sequences and name not in self.meanings:
                index = var("i", integer=True)
                self.meanings[name] = Lambda((index,), at(key[0], index))
        return bool(self.meanings)

    def _patterns(self, symbols: Symbols, passage: Passage, letters: set[str]) -> Iterator[Term]:
        """Each link that has a hole, and the relation between the two ends of the chain."""
        if passage.supposed and not passage.defining:
            return
        tokens, rest = list[Token](), passage.tokens
        while rest:
            hole = self._hole(symbols, rest, letters, passage.tokens)
            length = hole.length if hole else stem_length(symbols, rest)
            tokens, rest = [*tokens, *(hole.tokens if hole else rest[:length])], rest[length:]
        sides, signs = split(tokens, RELATIONS)
        links = []
        for left, sign, right in zip(sides, signs, sides[1:], strict=False):
            with suppress(InputError):
                links.append(link(ProblemReader(symbols, sign), left, sign, right))
        whole = composed(links) if len(links) == len(signs) > 1 else None
        yield from (each for each in (*links, whole) if each and not each.free.isdisjoint(self._names.values()))

    def _hole(self, symbols: Symbols, tokens: Tokens, letters: set[str], chain: Tokens) -> TokenReplacement | None:
        notation = self._notation(tokens)
        if notation is None or not (_is_foreign(symbols, notation, tokens) or self._is_a_total(notation)):
            return None
        if notation.is_a_letter and not _may_name_something(symbols, tokens[0], chain):
            return None
        if notation.key not in self._names and len(self._names) < MAX_ENTRIES:
            stem = "".join(filter(str.isalpha, notation.key[0])) or "size"
            self._names[notation.key] = name = f"{stem}_named{len(self._names)}"
            symbols.arities[name] = len(notation.indices)
            symbols.ints.add(name)
            if notation.key[1:] == (".",) and tokens[0].text in ascii_lowercase and tokens[1].text == "_":
                self._sequences.add(name)
            letters.update([name] if notation.is_a_letter else [])
        name = self._names.get(notation.key, "")
        return TokenReplacement(_spelled(name, notation, tokens[0]), notation.length) if name else None

    def _is_a_total(self, notation: _WritersNames) -> bool:
        """`C_n` where the problem's C has no such entry, and the text indexes its own C by blocks."""
        stem, indices = notation.key[0], [source(index) for index in notation.indices]
        has_blocks = any(
            key[0] == stem and key[1:2] != (".",) and "".join(key[1:2]).endswith(".") for key in self._names
        )
        return (
            has_blocks
            and len(indices) == 1
            and indices[0] in self._problem.ints
            and not self._problem.fits((stem, 0), indices)
        )

    def _notation(self, tokens: Tokens) -> _WritersNames | None:
        return self._around(tokens) or self._of_a_name(tokens)

    def _around(self, tokens: Tokens) -> _WritersNames | None:
        """The size of a set, or a mean where nothing is random, is one piece with what it encloses."""
        first, symbols = tokens[0].text, self._problem
        is_a_mean = first in (r"\mathbb{E}", "E") and texts(tokens[1:2]) in (["["], ["("]) and not symbols.random
        is_a_size = first in _BARS and len(tokens) > 2 and is_unknown_set(symbols, tokens[1])
        start = 2 if is_a_mean else 1
        inner = self._of_a_name(tokens[start:]) if (is_a_size or is_a_mean) and tokens[start:] else None
        if inner is None or inner.power or not _is_foreign(symbols, inner, tokens[start:]):
            return None
        after = texts(tokens[start + inner.length :][:1])
        if after not in ([["]"], [")"]] if is_a_mean else [[_BARS[first]]]):
            return None
        return _WritersNames((*inner.key, "E" if is_a_mean else "|"), inner.indices, start + inner.length + 1)

    def _of_a_name(self, tokens: Tokens) -> _WritersNames | None:
        word = _word_at(self._problem, tokens)
        shortened = [*spelled_name(tokens[0], word), *tokens[len(word) :]] if word else tokens
        use = use_at(self._problem, shortened[: _MAX_LENGTH + 1])
        if use is None or use.name.spellings[0] in _ORDERS or "'" in use.name.spellings[0]:
            return None
        if use.name.spellings[0] == "e" and use.name.above:
            return None
        arguments, above, power = self._own_arguments(use), use.name.above, None
        is_small = use.name.below is None and use.name.spellings[0].islower()
        is_a_round = texts(above or []) in (["0"], ["1"]) and not is_small
        if above and not (is_wrapped(above, "(") or is_a_round) and (is_small or all(map(str.isdigit, texts(above)))):
            above, power = None, above
        is_plain = use.head == 1 + len(script("^", power, tokens[0])) or use.head == 1 + 2 * bool(power)
        key = [tokens[0].text if is_plain and not word and tokens[0].text != TEXT else use.name.spellings[0]]
        indices = list[Tokens]()
        for part in (use.name.below, above[1:-1] if above and is_wrapped(above, "(") else above, arguments):
            for item in split([each for each in part or () if each.text != GAP], (",", ";"))[0] if part else ():
                is_a_block = len(item) == 3 and item[1].text == "_" and is_unknown_set(self._problem, item[0])
                label, index = (item[0].text, item[2:]) if is_a_block else ("", item)  # the block B_j has the number j
                is_index = self._is_an_index(index)
                key.append(f"{label}." if is_index else "".join(each.words or each.text for each in item))
                indices += [index] if is_index else []
        length = (use.length if arguments else use.head) + len(tokens) - len(shortened)
        return _WritersNames(tuple(key), indices, length, power)

    def _own_arguments(self, use: NameUse) -> Tokens | None:
        """Brackets hold a factor if they have a number of the problem, and an event if they have a relation."""
        arguments, symbols = use.arguments or [], self._problem
        if not RELATIONS.isdisjoint(texts(arguments)):
            return None
        spelled = [each.words or each.text.removeprefix("\\") for each in arguments]
        numbers = [name for name in spelled if symbols.arities.get(name) == 0 and name not in symbols.objects]
        numbers += [name for name, after in pairwise(spelled) if symbols.arities.get(name) and after in "_^"]
        is_a_sum = any(outside(arguments, ("+", "-"))) and not (is_an_index(arguments) and self._is_an_index(arguments))
        return None if is_a_sum or not symbols.ints.issuperset(numbers) else use.arguments

    def _is_an_index(self, item: Tokens) -> bool:
        with suppress(InputError):
            base = shift_of(Reader(self._problem, item[0]).read(item))[0] if item else var("")
            is_known = self._problem.is_index(base.name) or base.name in self._problem.ints
            is_usual = base.name in COUNTERS and base.name not in self._problem.arities
            return base.op == "num" or (base.op == "var" and (is_known or is_usual))
        return False


def _spelled(name: str, notation: _WritersNames, place: Token) -> list[Token]:
    indices = [token for index in notation.indices for token in (*place.spelled(","), *index)][1:]
    named = [*spelled_name(place, name), *script("_", indices, place)]
    return [*place.spelled("("), *named, *place.spelled(")"), *script("^", notation.power, place)]


def _word_at(symbols: Symbols, tokens: Tokens) -> str:
    """Letters such as `miss` before a bracket or a subscript, most of which mean nothing on their own."""
    run = _A_WORD.match(source(tokens[: _MAX_LENGTH // 2]))
    word = run[0] if run and texts(tokens[: len(run[0])]) == [*run[0]] else ""
    strangers = [letter for letter in word if letter not in symbols.arities and not symbols.is_index(letter)]
    is_applied = texts(tokens[len(word) : len(word) + 1]) in (["("], ["_"])
    is_taken = word in symbols.arities or function_word_at(symbols, tokens)
    return word if is_applied and strangers and not is_taken else ""


def _is_foreign(symbols: Symbols, notation: _WritersNames, tokens: Tokens) -> bool:
    """Whether it has no meaning as it stands. A sequence of the problem with other indices is no new notation."""
    own, reader = tokens[: notation.length], Reader(symbols, tokens[0])
    reader.cursor = Cursor(tokens, tokens[0])
    if average_ahead(reader) and notation.key[-1] != "E":
        return False
    stem = symbols.spelled(notation.key[0].removeprefix("\\"))
    if stem and set(notation.key[1:]) <= {"."}:  # but the X_i that add up to the problem's number X are
        letters = [source(index) for index in notation.indices]
        is_a_number = not symbols.arities[stem] and stem not in symbols.objects and stem not in GREEK
        return is_a_number and texts(tokens[1:2]) == ["_"] and bool(letters) and all(map(symbols.is_index, letters))
    if notation.is_a_letter:
        letter = notation.key[0].removeprefix("\\")
        return not (symbols.is_index(letter) or letter in COUNTERS or letter == "pi")
    try:
        term = reader.read(own)
    except InputError:
        return True
    return not all(name in symbols.arities or name in used_as_index(term) for name in term.free)


def _may_name_something(symbols: Symbols, letter: Token, chain: Tokens) -> bool:
    """A lone letter is general, unless it is a whole side, or a random name in small type."""
    is_a_side = any([each for each in side if each.text != GAP] == [letter] for side in split(chain, RELATIONS)[0])
    return (is_a_side or letter.text.upper() in symbols.random) and not is_bound(letter.text, chain)


class _Solver:
    """`letters` are the holes that are single letters. Those may be general, so far less is guessed about them."""

    def __init__(
        self, symbols: Symbols, problem: Statement, holes: set[str], letters: set[str], speaks_of_a_total: bool
    ) -> None:
        self._total = _total_weight(symbols) if speaks_of_a_total else None
        self._symbols, self._holes, self._letters = symbols, holes, letters
        self._goal = _relations([problem.claim])
        self._givens = _relations(problem.hypotheses)
        named = {
            each.args[0].name: each.args[1] for each in self._givens if each.op == "=" and each.args[0].op == "var"
        }
        self._unfolded = [
            goal.with_args(named.get(side.name, side) if side.op == "var" else side for side in goal.args)
            for goal in self._goal
        ]
        self._parts = [part for part in subterms(problem.claim) if part.op in _TELLING]

    def solved(self, patterns: Sequence[Term]) -> Bindings:
        """The surest source of a meaning is asked first, and again after each that is found."""
        found: Bindings = {}
        sources = (
            self._as_the_goal,
            self._by_equation,
            self._as_a_given,
            self._as_a_part,
            self._by_case,
            self._by_words,
        )
        while more := next((more for ask in sources for pattern in patterns if (more := ask(pattern))), None):
            found |= more
            patterns = list(self._filled(patterns, more))
        return {name: _with_plain_indices(meaning) for name, meaning in found.items()}

    def _filled(self, patterns: Sequence[Term], meanings: Bindings) -> Iterator[Term]:
        for pattern in patterns:
            with suppress(SortError):
                if not (pattern := filled(pattern, meanings)).free.isdisjoint(self._holes):
                    yield pattern

    def _only_match(self, pattern: Term, targets: Iterable[Term]) -> Bindings | None:
        known = self._symbols.arities.keys() - self._holes
        if pattern.free.isdisjoint(known) and not pattern.free <= self._holes - self._letters:
            return None
        unifier = Unifier(self._holes, pattern.free - self._symbols.arities.keys(), known)
        found = [each for target in targets if (each := unifier.solution(pattern, target))]
        found = [each for each in found if all(meaning.body.free for meaning in each.values())]
        return found[0] if found and all(each == found[0] for each in found) else None

    def _as_the_goal(self, pattern: Term) -> Bindings | None:
        letters, sides = pattern.free & self._letters, {side.name for side in pattern.args}
        is_anchored = not pattern.free <= self._holes or any(len(side.args) > 1 for side in pattern.args)
        if not (letters <= sides and is_anchored):
            return None
        return self._only_match(pattern, self._goal) or self._only_match(pattern, self._unfolded)

    def _as_a_given(self, pattern: Term) -> Bindings | None:
        is_anchored = not (pattern.free - self._holes).isdisjoint(self._symbols.arities)
        return self._only_match(pattern, self._givens) if is_anchored and not pattern.free & self._letters else None

    def _as_a_part(self, pattern: Term) -> Bindings | None:
        """As `E(sum(x[s] for s in 1..n))` may be a part of the goal."""
        parts = [part for part in subterms(*pattern.args) if part.op in _TELLING and part.free & self._holes]
        usable = [part for part in parts if not part.free & self._letters and not part.free <= self._holes]
        return next(filter(None, (self._only_match(part, self._parts) for part in usable)), None)

    def _by_equation(self, pattern: Term) -> Bindings | None:
        for hole, value in (pattern.args, pattern.args[::-1]) if pattern.op == "=" else ():
            meaning = Lambda(hole.args, value)
            is_general = all(arg.op == "var" for arg in hole.args) and len({*hole.args}) == len(hole.args)
            is_known = value.free and meaning.free <= self._symbols.arities.keys() - self._holes
            if hole.name in self._holes - self._letters and is_general and is_known and value.sort is NUMBER:
                return {hole.name: meaning}
        return None

    def _by_case(self, pattern: Term) -> Bindings | None:
        """A random `Y` is often `y` inside a probability, and a sequence may be typed in the other case."""
        for hole in (part for part in subterms(pattern) if part.name in self._holes and part.args):
            other = hole.name.partition("_")[0].swapcase()
            if self._symbols.arities.get(other) == len(hole.args) and other not in self._symbols.definitions:
                with suppress(InputError):
                    return {hole.name: self._as_entry(hole, other)}
        inside = [part for part in subterms(pattern) if part.op in ("E", "Pr", "Var")]
        for name in sorted(name for part in inside for name in part.free & self._letters):
            letter = name.partition("_")[0].upper()
            if letter in self._symbols.random and not self._symbols.arities[letter]:
                return {name: Lambda((), var(letter, letter in self._symbols.ints, drawn=True))}
        return None

    def _as_entry(self, hole: Term, name: str) -> Lambda:
        if any(arg.op != "var" for arg in hole.args) or len({*hole.args}) < len(hole.args):
            raise InputError("its indices are no letters")
        place, formals = Token("", 1, 1), hole.args
        indices = [token for arg in formals for token in (*place.spelled(","), *spelled_letter(place, arg.name))]
        return Lambda(
            formals, Reader(self._symbols, place).read([*spelled_name(place, name), *script("_", indices[1:], place)])
        )

    def _by_words(self, pattern: Term) -> Bindings | None:
        """A capital with a round is "the total weight", if the words speak of that. With no round it is the last."""
        if self._total is None:
            return None
        stems = {name.partition("_")[0] for name in self._holes if self._symbols.arities[name] == 1}
        for hole in (part for part in subterms(pattern) if part.name in self._holes and part.name[0].isupper()):
            if len(hole.args) == 1:
                return {hole.name: self._total}
            if hole.name in self._letters and hole.name.partition("_")[0] in stems:
                moments = self._symbols.updated()[self._total.body.body.name]
                return {hole.name: Lambda((), self._total.body.replacing(moments.now, moments.last))}
        return None


def _total_weight(symbols: Symbols) -> Lambda | None:
    """The sum over the second index of the problem's only table that is updated."""
    tables = [(name, moments) for name, moments in symbols.updated().items() if symbols.arities[name] == 2]
    if len(tables) != 1 or len(spans := symbols.slot_spans((tables[0][0], 1))) != 1:
        return None
    name, moments = tables[0]
    index = unused_index(moments.now, *next(iter(spans)))
    return Lambda((moments.now,), app("sum", index, *spans.pop(), at(name, moments.now, index)))


def _relations(formulas: Iterable[Term]) -> list[Term]:
    found = []
    for formula in formulas:
        while formula.op in ("growth", "eventually"):
            formula = formula.args[0]
        found += [quantifiers(part)[1] for part in conjuncts(quantifiers(formula)[1])]
    return found


def _with_plain_indices(meaning: Lambda) -> Lambda:
    """Without the marks that unification puts on bound variables, where that changes nothing."""
    names = {part.name for part in subterms(meaning.body, *meaning.indices)}

    def unmarked(part: Term) -> Term:
        plain = part.name.rstrip("'")
        return Term(part.op, part.args, plain, integer=part.integer) if plain not in names else part

    return Lambda(tuple(map(unmarked, meaning.indices)), transform(meaning.body, unmarked))


def repeats_a_given(formula: Term, symbols: Symbols, problem: Statement) -> bool:
    """Up to its order, and the letters of its indices."""
    unifier = Unifier((), formula.free - symbols.arities.keys(), symbols.arities)
    return any(unifier.solution(formula, given) is not None for given in _relations(problem.hypotheses))
