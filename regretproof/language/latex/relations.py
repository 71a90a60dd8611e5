"""Single relations, memberships and short chains of them, as formulas."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise

from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.dots import DOTS
from regretproof.language.latex.open_names import in_a_space, membership
from regretproof.language.latex.open_symbols import OpenSymbols, named_term, parts_of
from regretproof.language.latex.ranges import limits
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.stand_ins import stand_in
from regretproof.language.latex.tidy import DEFINES, GAP, INCLUDED, RELATIONS, UNCHECKED
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import COUNTERS
from regretproof.language.latex.vectors import INDEX, is_vector, over_entries, unused_index
from regretproof.logic.terms import ONE, ZERO, SortError, Term, app, conjunction, num, subterms, var, within
from regretproof.logic.wide_operators import ORDERS, REGION, SET

_SLASHED_DERIVATIVE = re.compile(r"(?<![a-z])d(\^2)?[A-Za-z]?/d(?!\\(cdot|log|ln|sqrt))\\?[A-Za-z]")
_ORDERS = {r"\lesssim": "O", r"\gtrsim": "Omega"}
_AN_ORDER = re.compile(r"([Oo]|\\mathcal\{O\}|\\Theta|\\Omega)\(")
_NO_DERIVATIVE = "a derivative cannot be checked in this form; write \\frac{d}{dx} before the whole term"
_NUMBER_SETS = re.compile(
    r"\\mathbb\{(?P<set>[RNZ])\}(?P<above>\^\{?[A-Za-z]\}?)?([_^]\{?(?P<sign>\+|>=0|>0|\+\+|0)\}?)?"
)


def condition(reader: TermReader, tokens: Tokens) -> Term:
    """A chain such as 0 < x <= 1 as one formula."""
    tokens = [token for token in tokens if token.text != GAP]
    if is_wrapped(tokens, ("(", "[", r"\{")):
        tokens = tokens[1:-1]
    sides, signs = split(tokens, RELATIONS)
    if not signs:
        raise (tokens[0] if tokens else reader.cursor.peek()).error("a relation such as a \\le b is needed here")
    links = zip(sides, signs, sides[1:], strict=False)
    return conjunction(link(reader, left, sign, right) for left, sign, right in links)


def link(reader: TermReader, left: Tokens, sign: Token, right: Tokens) -> Term:
    """The left side may be a list, as in `a, b > 0`."""
    has_a_d = "d" in reader.symbols.arities or reader.symbols.is_open  # as a dimension, perhaps
    if _SLASHED_DERIVATIVE.search("".join(text for text in texts([*left, sign, *right]) if text != GAP)):
        raise sign.error(_NO_DERIVATIVE)
    terms = reader.read_list(left)
    if reader.symbols.is_open and sign.text == r"\in" and len(terms) > 2:
        terms = [term for term in terms if term is not DOTS]
    if any(before[-1].text.isdigit() and after[0].text.isdigit() for before, after in pairwise(split(left, ",")[0])):
        raise left[0].error("a comma stands between digits; write 0.5 or 1000")
    try:
        relation = conjunction(_relation(reader, term, sign, right) for term in terms)
    except SortError as error:
        raise sign.error(str(error)) from None
    if any(_may_be_a_derivative(part, has_a_d) for part in subterms(relation)):
        raise sign.error(_NO_DERIVATIVE)
    return relation


def _may_be_a_derivative(term: Term, has_a_d: bool) -> bool:
    """A fraction with a d in front above and below, in whatever font. Where d is a number, only `d.../dx` is one."""
    if term.op != "/" or term.args[1].op != "*" or any(_first_factor(half).name != "d" for half in term.args):
        return False
    variable = term.args[1].args[1]
    is_a_letter = bool(variable.name) or (variable.op == "^" and variable.args[1] is num(2))
    return not has_a_d or (term.args[1].args[0].name == "d" and is_a_letter)


def _first_factor(term: Term) -> Term:
    return _first_factor(term.args[0]) if term.op in ("*", "^") else term


def _relation(reader: TermReader, left: Term, sign: Token, right: Tokens) -> Term:
    digits = re.fullmatch(r"(-?\d{1,30}(?:\.(\d{1,30}))?)(\\dots)?", "".join(texts(right)))
    is_about = sign.text == r"\approx" or (sign.text == r"\sim" and (reader.symbols.is_open or not left.free))
    if digits and (is_about or (sign.text == "=" and digits[3])):  # it holds to its last digit
        value, unit = Fraction(digits[1]), Fraction(1, 10 ** len(digits[2] or ""))
        return within(left, num(value - unit), num(value + unit))
    if sign.text in _ORDERS:
        return app("<=" if sign.text == r"\lesssim" else ">=", left, app(_ORDERS[sign.text], reader.read(right)))
    if sign.text == r"\in" and _AN_ORDER.match("".join(texts(right))) and (order := reader.read(right)).op in ORDERS:
        return app("=", left, order)
    if sign.text == r"\in" and texts(right[:1]) == [r"\partial"]:
        reader.doubt, reader.is_abstract = "it may be another subgradient than the one that is chosen", True
        return app("=", left, reader.read([right[0]._replace(text=r"\nabla"), *right[1:]]))
    if sign.words == INCLUDED:
        return _included(reader, left, sign, [token for token in right if token.text != GAP])
    if sign.text in ("=", "!=") and left.sort is SET and texts(right) in ([r"\emptyset"], [r"\varnothing"]):
        return app(sign.text, app("card", left), ZERO)
    if sign.text == "=" and texts(right[:1]) == [r"\pm"] and not reader.symbols.is_open:
        amount = reader.read(right[1:])
        return app("in", left, -amount, amount)
    if sign.text in UNCHECKED:
        raise sign.error(f"{sign.text} makes no exact claim, so it cannot be checked")
    if sign.text in (r"\in", r"\notin"):
        member = _member(reader, left, sign, [token for token in right if token.text != GAP])
        member = _of_each_entry(reader, member, sign) if is_vector(member) else member
        return member if sign.text == r"\in" else app("not", member)
    if sign.text == "=" and is_vector(left) and (entry := _constant_entry(reader, right)):
        return _of_each_entry(reader, app("=", left, entry), sign)
    if sign.text == "=" and (entries := _alike_entries(reader, left, right)):
        return entries
    sides = [left, reader.read(right)]
    if size := sides[0].dimension or sides[1].dimension:
        sides = [app("origin", size) if side is ZERO else side for side in sides]
    link = app("=" if sign.text in DEFINES else sign.text, *sides)
    is_entrywise = all(map(is_vector, link.args)) if link.op == "=" else is_vector(left) and not link.args[1].free
    is_a_lemma = is_vector(link) and len(link.free - {INDEX.name}) == 1  # quoted in the letter of a sequence
    return _of_each_entry(reader, link, sign) if is_entrywise or is_a_lemma else link


def _alike_entries(reader: TermReader, vector: Term, tokens: Tokens) -> Term | None:
    """In a text with no problem, `w_1 = (1/N, \\dots, 1/N)` is about each entry of w_1."""
    base, indices, points = parts_of(vector)
    if not (reader.symbols.is_open and indices) or points or vector.free - {vector.name}:
        return None
    entry = _constant_entry(reader, [token for token in tokens if token.text != GAP])
    if entry is None or "i" in entry.free:
        return None
    return app("=", named_term(base, [*indices, var("i")]), entry)


def _constant_entry(reader: TermReader, tokens: Tokens) -> Term | None:
    """That of `(1, \\dots, 1)`, or of a bold 1."""
    if texts(tokens) == [r"\indicator"]:
        return ONE
    entries = split(tokens[1:-1], ",")[0] if is_wrapped(tokens, ("(", "[", r"\langle")) else []
    spelled = {"".join(texts(entry)) for entry in entries}
    return reader.read(entries[0]) if len(spelled) == 2 and r"\dots" in spelled else None


def _included(reader: TermReader, part: Term, sign: Token, tokens: Tokens) -> Term:
    whole = reader.domain(tokens)
    if whole and whole.op == "space" and whole.dimension is part.dimension and part.sort is REGION:
        return app("=", whole.args[0], whole.args[0])
    if part.sort is SET and whole is None and is_wrapped(tokens, ("[", r"\{")):
        _, first, last = limits(reader, [*sign.spelled("i", r"\in"), *tokens], None, sign)[0]
        whole = app("span", first, last) if first and last else None
    if whole is None or part.sort is not SET:
        raise sign.error("an inclusion can be read only between finite sets of the problem")
    return app("subset", part, whole)


def _of_each_entry(reader: TermReader, formula: Term, sign: Token) -> Term:
    closed = over_entries(reader, "forall", formula, sign)
    reader.doubt = "it is taken entry by entry, where a letter without its last index may stand for a total"
    return closed


def _in_number_set(term: Term, named: re.Match[str], is_integer: bool) -> Term:
    """Books differ on whether 0 is natural, and on whether it is in R_+. Here it is."""
    parts = [] if named["set"] == "R" or is_integer else [app("=", term, app("floor", term))]
    if named["sign"] in (">0", "++") or (named["sign"] == "+" and named["set"] != "R"):
        parts.append(app(">", term, 0))
    elif named["sign"] or named["set"] == "N":
        parts.append(app(">=", term, 0))
    return conjunction(parts or [app("=", term, term)])


def _in_an_unknown_set(reader: TermReader, term: Term, sign: Token, tokens: Tokens) -> Term:
    if term.name[:1] in COUNTERS and term.name.isalpha() and reader.symbols.is_index(term.name[0]):
        return membership(reader, term, tokens)
    base, indices, _ = parts_of(stand_in(reader, [sign, *tokens]))
    return app("=", named_term(base, indices, [term]), ONE)


def _in_a_box(reader: TermReader, vector: Term, sign: Token, side: Tokens, size: Term) -> Term:
    """`[0, 1]^n`"""
    index = unused_index(vector, size)
    if size is not (vector.dimension or over_entries(reader, "sum", vector, sign).last):
        raise sign.error(f"this vector does not have {size} entries")
    return app("forall", index, ONE, size, _member(reader, reader.entry_of(vector, index), sign, side))


def _member(reader: TermReader, term: Term, sign: Token, tokens: Tokens) -> Term:
    if not is_vector(term) and (whole := reader.domain(tokens)):
        return app("member", term, whole)
    named = _NUMBER_SETS.fullmatch("".join(texts(tokens)))
    if isinstance(reader.symbols, OpenSymbols) and (entries := in_a_space(reader, reader.symbols, term, tokens)):
        return entries
    if named and named[0] == r"\mathbb{R}" and reader.symbols.is_open:
        return app("member", term, app("reals"))
    if named and (is_vector(term) or not named["above"]):
        counts = all(name in reader.symbols.ints or reader.symbols.is_index(name) for name in term.free)
        return _in_number_set(term, named, term.integer and counts)
    if is_vector(term) and texts(tokens[:1]) == [r"\Delta"]:
        total = over_entries(reader, "sum", term, sign)
        return conjunction([over_entries(reader, "forall", app(">=", term, 0), sign), app("=", total, 1)])
    box, powers = split(tokens, "^")
    if len(powers) == 1 and (term.dimension or is_vector(term)) and is_wrapped(box[0], ("(", "[", r"\{")):
        return _in_a_box(reader, term, sign, box[0], reader.read(box[1]))
    inside = tokens[1:-1]
    if reader.symbols.is_open and not is_wrapped(tokens, ("(", "[", r"\{")):
        return _in_an_unknown_set(reader, term, sign._replace(text=r"\in"), tokens)
    if texts(inside) == [r"\pm", "1"]:
        return app("in", term, -1, 1)
    if is_wrapped(tokens, (r"\{",)) and r"\dots" not in texts(inside):
        return app("in", term, *reader.read_list(inside))
    ends = split(inside, ";" if ";" in texts(inside) else ",")[0]
    if is_wrapped(tokens, ("(", "[")) and len(ends) == 2:
        low, high = ("<=" if bracket.text in "[]" else "<" for bracket in (tokens[0], tokens[-1]))
        bounds = [] if texts(ends[0]) == ["-", r"\infty"] else [app(low, reader.read(ends[0]), term)]
        bounds += [] if texts(ends[1])[-1:] == [r"\infty"] else [app(high, term, reader.read(ends[1]))]
        return conjunction(bounds)
    if (term.integer or reader.symbols.is_open) and is_wrapped(tokens, ("[", r"\{")):
        _, first, last = limits(reader, [*sign.spelled("i"), sign, *tokens], None, sign)[0]
        if first and last:
            return within(term, first, last)
    raise sign.error(f"cannot read the set {source(tokens)}; write an interval or list its members")
