"""Sums, products, powers and brackets. Where two readings differ and nothing settles which, it raises."""

from __future__ import annotations

import re
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.language.latex import (
    calculus,
    chance,
    dots,
    functions,
    names,
    open_names,
    operators,
    sets,
    stand_ins,
    vectors,
)
from regretproof.language.latex.cursor import CLOSERS, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.open_symbols import OpenSymbols
from regretproof.language.latex.reader import Factor, TermReader
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, MAX_NESTING, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.language.plain.building import MAX_DIGITS
from regretproof.language.plain.declare import MAX_DEPTH
from regretproof.logic.terms import ONE, ZERO, SortError, Term, app, at, num

MAX_WORK = 20_000  # the factors read for one formula, second tries included

_DIGITS = frozenset("0123456789")
_OTHERWISE = re.compile(r"[oO]therwise|else|o\.w\.|否则|其他")
_LEAD = re.compile(r"(\\text\{ ?)?(if|when|otherwise|else)(?![a-z])")
_ROUNDING = {r"\lfloor": "floor", r"\lceil": "ceil"}
_ADVICE = {
    r"\infty": "it stands only as an end of a sum or an integral",
    r"\lim": "limits cannot be checked",
    r"\lg": "write \\log_2 or \\ln",
    r"\pm": "write the two cases apart",
}


class Reader(TermReader):
    """Reads tidy tokens into terms, which `declare` has yet to check."""

    def __init__(self, symbols: Symbols, place: Token, contrary: bool = False) -> None:
        super().__init__(symbols, place, contrary)
        self._depth = self._work = 0

    def read(self, tokens: Tokens) -> Term:
        try:
            with self.reading(tokens):
                halves, overs = split(tokens, (r"\over", r"\choose"))
                if len(overs) == 1:
                    top, bottom = map(self.read, halves)
                    return top / bottom if overs[0].text == r"\over" else functions.binomial(top, bottom)
                term = self.expression()
                if self.cursor.text:
                    raise self.unexpected()
                return term
        except SortError as error:
            raise (tokens[0] if tokens else self.cursor.peek()).error(str(error)) from None
        finally:
            self.is_open = self.is_transposed = False

    def domain(self, tokens: Tokens) -> Term | None:
        return sets.domain(self, tokens)

    def entry_of(self, vector: Term, index: Term) -> Term:
        return vectors.entry_of(vector, index)

    def expression(self) -> Term:
        parts: list[tuple[Token, Term, bool]] = []
        while not parts or self.cursor.text in ("+", "-"):
            sign = self.cursor.take() if parts else self.cursor.peek()
            factors = self.factors()
            parts.append((sign, self.multiply(factors), factors[-1].is_open))
            if len(parts) > MAX_DEPTH:
                raise sign.error(f"a sum may have at most {MAX_DEPTH} terms")
        return operators.add(self, parts)

    def factors(self) -> list[Factor]:
        cursor = self.cursor
        found = [self._factor("")]
        while True:
            gap = self.skip_gaps()
            if self.ends_product():
                return found
            token = cursor.peek()
            times = (r"\cdot", "*", ".") if self.symbols.is_open else (r"\cdot", "*")
            sign = "/" if cursor.skip("/") else "*" if cursor.skip(*times) else ""
            factor = self._factor(sign)
            if not sign:
                self._check_neighbours(found, factor, gap)
            if not sign and found[-1].sign == "/" and self._joins_divisor(found, factor, gap):
                found[-1] = found[-1]._replace(term=found[-1].term * factor.term)
            else:
                found.append(factor)
            if len(found) > MAX_DEPTH:
                raise token.error(f"a product may have at most {MAX_DEPTH} factors")

    def multiply(self, factors: list[Factor]) -> Term:
        terms = [factor.term for factor in factors]
        if dots.DOTS in terms[1:] and all(factor.sign != "/" for factor in factors):
            start, end, product = dots.filled("prod", self.counted(terms), factors[0].token)
            factors = [*factors[:start], factors[start]._replace(term=product), *factors[end:]]
        term = factors[0].term
        is_transposed = factors[0].is_transposed
        for factor in factors[1:]:
            if term.dimension and factor.term.dimension:
                if factor.sign == "/" or factor.is_transposed or not (is_transposed or factor.sign == "*"):
                    raise factor.token.error("two vectors stand side by side; write an inner product")
                term = app("dot", term, factor.term)
            elif vectors.is_vector(term) and vectors.is_vector(factor.term):
                term = vectors.dot(self, term, factor)
            else:
                term = term / factor.term if factor.sign == "/" else term * factor.term
            is_transposed = bool(term.dimension) and (is_transposed or factor.is_transposed)
        return term

    def _factor(self, sign: str) -> Factor:
        negative = False
        while self.skip_gaps() or self.cursor.text in ("+", "-"):
            negative ^= self.cursor.text == "-"
            self.cursor.skip("+", "-")
        token = self.cursor.peek()
        term = self.power()
        return Factor(sign, -term if negative else term, token, self.is_open, self.is_transposed)

    def _check_neighbours(self, found: list[Factor], factor: Factor, gap: bool) -> None:
        last, term = found[-1], factor.term
        if last.token.text not in _DIGITS or last.term.op not in ("num", "neg") or last.term.free:
            return
        if factor.token.text in _DIGITS and term.op == "num":
            raise factor.token.error(f"two numbers stand side by side; write \\cdot before {term} for a product")
        if factor.token.text == r"\frac" and not gap and term.op == "/" and all(a.op == "num" for a in term.args):
            raise factor.token.error(f"{last.term} {term} may be a mixed number or a product; write + or \\cdot")

    def _joins_divisor(self, found: list[Factor], factor: Factor, gap: bool) -> bool:
        """Whether the c of a/bc is under the line."""
        divisor = found[-1].term
        coefficient = found[-2].term in (ONE, -ONE) and factor.token.spaced and factor.token.text in functions.NAMED
        if gap or factor.is_open or coefficient:
            return self.contrary and not factor.is_open
        if self.symbols.divides_by(divisor * factor.term):
            return not self.contrary
        raise factor.token.error(f"it is unclear whether {factor.term} is under the /; use \\frac or brackets")

    def power(self) -> Term:
        token = self.cursor.peek()
        self._depth, self._work, self.is_open = self._depth + 1, self._work + 1, False
        self.is_transposed = False
        try:
            if self._depth > MAX_NESTING or self._work > MAX_WORK:
                raise token.error(f"a formula may nest at most {MAX_NESTING} deep and have {MAX_WORK} factors")
            term = self._atom_or_stand_in()
            while self.cursor.text in ("^", "!") and term.depth <= MAX_DEPTH:
                mark = self.cursor.take()
                term = app("factorial", term) if mark.text == "!" else self.raised(term, self.script())
                if self.cursor.text == mark.text:
                    raise mark.error(f"{mark.text} stands twice in a row; add brackets")
            if term.depth > MAX_DEPTH:
                raise token.error(f"operations may nest at most {MAX_DEPTH} deep")
            return term
        finally:
            self._depth -= 1

    def raised(self, base: Term, exponent: Tokens) -> Term:
        if base.dimension and vectors.may_transpose(exponent):
            self.is_transposed = True
            return base
        if self.symbols.is_open and vectors.may_transpose(exponent):
            is_followed = names.starts_name(self.cursor.text) or self.cursor.text in ("(", r"\nabla")
            if exponent[0].text != "T" or (is_followed and base.free and base.op != "/"):
                return at(dots.TRANSPOSED, base)
        elif vectors.is_transpose(self.symbols, exponent):
            return vectors.transposed(base)
        power = self.read(exponent)
        if base.dimension and texts(exponent) == ["2"]:
            self.doubt = "the square of a vector is taken to be that of its norm"
            return app("norm", base) ** power
        return app("exp", power) if base.op == "e" else base**power

    def script(self) -> Tokens:
        cursor, start = self.cursor, self.cursor.position
        token = cursor.peek()
        if token.text == "{":
            return cursor.group()
        if token.text == "(":  # TeX would raise only the bracket, but the meaning is plain
            cursor.group()
            return cursor.tokens[start : cursor.position]
        cursor.take()
        if token.text == "-" and cursor.peek(-2).text == "^" and self._is_one_last_factor():  # e^-x
            cursor.take()
            return cursor.tokens[start : cursor.position]
        if token.text in ("-", "+") or (token.text in _DIGITS and self.digit_follows()):
            raise token.error(f"only {token.text} is taken here, as in TeX; put the whole of it in braces")
        for _ in range({r"\frac": 2, r"\sqrt": 1, r"\hat": 1, r"\bar": 1, r"\tilde": 1}.get(token.text, 0)):
            cursor.argument()
        return cursor.tokens[start : cursor.position]

    def _is_one_last_factor(self) -> bool:
        token, after = self.cursor.peek(), self.cursor.peek(1)
        return (is_letter(token.text) or token.text in _DIGITS) and not token.spaced and after.text in ("", "+", "-")

    def digit_follows(self) -> bool:
        after = self.cursor.peek(self.cursor.text == ".")
        return after.text in _DIGITS and not after.spaced

    def _atom_or_stand_in(self) -> Term:
        if not isinstance(self.symbols, OpenSymbols):
            return self._atom()
        cursor, tokens, start = self.cursor, self.cursor.tokens, self.cursor.position
        try:
            term = self._atom()
            if cursor.text == "_":
                raise cursor.peek().error("cannot read a subscript here")
            return term
        except (InputError, SortError) as error:
            cursor.tokens, cursor.position, self.is_open = tokens, start, False
            cause = error if isinstance(error, InputError) else cursor.peek().error(str(error))
            return stand_ins.for_an_atom(self, cause)

    def _atom(self) -> Term:
        cursor = self.cursor
        token = cursor.peek()
        text = token.text
        if text in _DIGITS or (text == "." and self.digit_follows()):
            return self._number()
        if cursor.skip(r"\dots"):
            return dots.DOTS
        if text == "{":
            return self._braces()
        if text in ("(", "[", r"\{"):
            return self._bracket()
        if text in _ROUNDING:
            return app(_ROUNDING[text], self.read(cursor.group()))
        if text in vectors.OPENERS:
            size = open_names.size_ahead(self, self.symbols) if isinstance(self.symbols, OpenSymbols) else None
            return size or vectors.fenced(self)
        if text in (r"\frac", r"\binom"):
            cursor.take()
            halves = cursor.argument(), self.script()
            if text == r"\frac" and (slope := calculus.derivative(self, *halves, token)):
                return slope
            top, bottom = map(self.read, halves)
            return top / bottom if text == r"\frac" else functions.binomial(top, bottom)
        if text == r"\indicator" or (text == "I" and chance.holds_an_event(cursor, 1)):
            return self._indicator()
        if text == r"\begin{cases}":
            return self._cases()
        if text == r"\#" and cursor.take():
            return self.power() if self.symbols.is_open else app("card", self.power())
        if found := chance.average_ahead(self):
            return chance.average(self, *found)
        if text == r"\nabla" and isinstance(self.symbols, OpenSymbols):
            return open_names.gradient(self, self.symbols)
        if term := calculus.rule_ahead(self):
            return term
        word = names.function_word(self) or text
        if word in operators.BIG:
            return operators.big(self, word)
        if word in functions.NAMED and (word != r"\lg" or self.symbols.has_base_two or self.symbols.is_open):
            return functions.applied(self, word)
        if names.starts_name(text) and isinstance(self.symbols, OpenSymbols):
            return open_names.named(self, self.symbols)
        if names.starts_name(text):
            return names.named(self)
        raise self.unexpected()

    def unexpected(self) -> InputError:
        token = self.cursor.peek()
        text = token.text
        if not text:
            return token.error("a term is missing here")
        if text in CLOSERS.values():
            return token.error(f"this {text} closes no bracket")
        if text in _ADVICE or (text[1:2].isalpha() and text != TEXT):
            return token.error(f"cannot read {text}: {_ADVICE.get(text, 'it is no known sign, function or macro')}")
        return token.error(f"did not expect {source([token])} here")

    def _number(self) -> Term:
        cursor = self.cursor
        first = cursor.take()
        digits = first.text
        while self.digit_follows() and not (cursor.text == "." and "." in digits):
            digits += cursor.take().text
            if len(digits) > MAX_DIGITS:
                raise first.error(f"a number may have at most {MAX_DIGITS} digits")
        ahead = [cursor.peek(i) for i in range(3)]
        if digits == "1" and ahead[0].text == "e" and ahead[1 + (ahead[1].text == "-")].text in _DIGITS:
            raise first.error("write a power of ten as 10^{...}, since e is Euler's number")
        return num(Fraction(digits))

    def _bracket(self) -> Term:
        """Perhaps with the subscript + of a positive part, or the two ends of an antiderivative."""
        is_curly, inside = self.cursor.text == r"\{", self.cursor.group()
        if is_curly and self.symbols.is_open and any(outside(inside, (*RELATIONS, ":", ","))):
            raise inside[0].error("the members of this set are not known")
        if not is_curly and (product := vectors.in_round_brackets(self, inside)):
            return product
        term, start = (sets.builder(self, inside) if is_curly else None) or self.read(inside), self.cursor.position
        if self.cursor.skip("_", "^") and texts(self.cursor.argument()) == ["+"]:
            return app("max", term, ZERO)
        self.cursor.position = start
        return calculus.between_its_ends(self, term) or term

    def _braces(self) -> Term:
        """Braces do not show on the page, so they may not stand in for brackets."""
        cursor = self.cursor
        before, token = cursor.peek(-1).text if cursor.position else "", cursor.peek()
        inside = cursor.group()
        term = self.read(inside)
        is_sum = any(outside(inside, ("+", "-"))) and term.op in ("+", "-")
        is_product = term.op in ("*", "neg") and not is_wrapped(inside, CLOSERS)
        stands_alone = before in ("", "+", "|", GAP) and (self.ends_product() or cursor.text == "|")
        if (is_sum and not stands_alone) or (is_product and cursor.text in ("^", "!")):
            raise token.error(f"it is unclear whether {term} is meant as one factor; put it in brackets")
        return term

    def _indicator(self) -> Term:
        token = self.cursor.take()
        inside = self.script() if self.cursor.skip("_") else None
        if inside is None and self.cursor.text not in ("(", "[", r"\{", "{"):
            raise token.error("an indicator needs its condition in brackets")
        return app("if", chance.event(self, self.cursor.group() if inside is None else inside), ONE, ZERO)

    def _cases(self) -> Term:
        token = self.cursor.peek()
        rows = [_cells(row) for row in split(self.cursor.group(), (r"\\",))[0] if set(texts(row)) - {GAP, r"\quad"}]
        if not 2 <= len(rows) <= MAX_NESTING or any(len(row) != 2 for row in rows):
            raise token.error("write each case as `value & condition`")
        values = [self.read(row[0]) for row in rows]
        if _OTHERWISE.search(source(rows[-1][1])):
            rows.pop()
        tests = [chance.event(self, _without_lead(row[1])) for row in rows]
        if len(tests) == len(values) == 2 and _are_opposite(*tests):
            tests.pop()
        elif len(tests) == len(values) and self.symbols.is_open:
            values.append(stand_ins.stand_in(self, [token._replace(text=TEXT, words="otherwise"), *rows[-1][1]]))
        elif len(tests) == len(values):
            raise token.error("the last case must be `otherwise`")
        term = values.pop()
        for test, value in reversed(list(zip(tests, values, strict=True))):
            term = app("if", test, value, term)
        return term


def _cells(row: Tokens) -> list[Tokens]:
    """The value and the condition, which a word or a wide space may part in place of an &."""
    cells = [cell for cell in map(_trimmed, split(row, "&")[0]) if cell]
    if len(cells) == 1:
        row = cells[0]
        starts = [at for at in range(1, len(row)) if row[at].text == r"\quad" or _LEAD.match(source(row[at : at + 9]))]
        return [_trimmed(row[: starts[0]]), _trimmed(row[starts[0] :])] if starts else cells
    return [cells[0], [token for cell in cells[1:] for token in cell]] if cells else cells


def _trimmed(cell: Tokens) -> Tokens:
    kept = [place for place, token in enumerate(cell) if token.text not in (GAP, r"\quad", ",", ".", ";")]
    return cell[kept[0] : kept[-1] + 1] if kept else []


def _without_lead(test: Tokens) -> Tokens:
    if test[0].words in ("if", "for", "when"):
        return test[1:]
    lead = _LEAD.match(source(test[:9]))
    return test[len(lead[0]) :] if lead and test[0].text != TEXT else test


def _are_opposite(a: Term, b: Term) -> bool:
    return a.args == b.args and {a.op, b.op} in ({"<=", ">"}, {"<", ">="}, {"=", "!="})
