"""Sums, products and extrema over an index, and how far their bodies reach."""

from __future__ import annotations

from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex import chance, dots, names
from regretproof.language.latex.cursor import Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.open_symbols import OpenSymbols, index_names
from regretproof.language.latex.ranges import WrittenRange, limits, settled
from regretproof.language.latex.reader import Factor, TermReader
from regretproof.language.latex.symbols import used_as_index
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token
from regretproof.language.latex.usage import COUNTERS
from regretproof.logic.terms import BIG_OPERATORS, SortError, Term, app, quantified, var
from regretproof.logic.wide_operators import SET

BIG = {r"\sum": "sum", r"\prod": "prod", r"\argmax": "argmax", r"\argmin": "argmin"}
BIG |= {r"\max": "bigmax", r"\sup": "bigmax", r"\min": "bigmin", r"\inf": "bigmin"}
_OVER_A_DOMAIN = {"sum": "sum-over", "prod": "prod-over", "bigmax": "greatest", "bigmin": "least"}
_OVER_A_DOMAIN |= {"argmax": "maximiser", "argmin": "minimiser"}
_OPEN = (*BIG_OPERATORS, *_OVER_A_DOMAIN.values(), "series", "sup", "inf")  # their bodies may have no brackets


def big(reader: TermReader, word: str, is_argument: bool = False) -> Term:
    """`is_argument` says that a function such as log stands right before it."""
    cursor, op = reader.cursor, BIG[word]
    token = names.take_word(reader, word)
    scripts = reader.scripts()
    reader.skip_gaps()
    if not scripts and op.startswith("big") and cursor.text in ("(", "[", r"\{", "{"):
        start = cursor.position
        inside = cursor.group()
        inside = inside[1:-1] if is_wrapped(inside, ("(", r"\{")) else inside
        if len(split(inside, ",")[0]) > 1:
            terms = reader.read_list(inside)
            if dots.DOTS in terms:
                first, end, extreme = dots.filled(op, reader.counted(terms), token)
                terms[first:end] = [extreme]
            return app(op.removeprefix("big"), *terms) if len(terms) > 1 else terms[0]
        if reader.symbols.is_open and any(outside(inside, RELATIONS)):
            raise token.error("an extreme of a set that is given by a condition cannot be checked")
        cursor.position = start
    below, test = _filtered(reader, scripts.get("_", [])) if op in ("sum", "prod") else (scripts.get("_", []), [])
    if whole := _wide_domain(reader, op, below, scripts.get("^")) or _real_domain(reader, op, below):
        return _over_a_domain(reader, op, token, below[0], whole, test, is_argument)
    if reader.symbols.is_open and op not in ("sum", "prod"):
        _check_is_finite(reader, op, below, token)
    written, outer = limits(reader, below, scripts.get("^"), token), reader.bound
    with reader.binding(**{each.name: each.last.free if each.last else frozenset() for each in written if each.name}):
        only_if = chance.event(reader, test) if test else None
        factors = reader.factors()
    other_indices = set(filter(is_letter, texts(scripts.get("_", [])))) - reader.symbols.arities.keys()
    other_indices -= {*outer, *[each.name for each in written]}
    if any(other_indices & factor.term.free for factor in factors) and "^" not in scripts:
        reader.doubt = f"{word} may run over pairs, and so over {min(other_indices)} too"
    if not written[0].name:
        written = [written[0]._replace(name=_only_index(reader, factors, token))]
    inside_body, beyond = _reach(reader, factors, written, op == "prod" or is_argument)
    body = reader.multiply(inside_body)
    strays = (used_as_index(body) & body.free) - outer.keys() - reader.symbols.arities.keys()
    if strays and not only_if and body.free.isdisjoint(each.name for each in written):
        reader.slip = f"the body of {word} lacks its index, for which {min(strays)} may stand"
        reader.doubt = reader.doubt or reader.slip
    body = _where(only_if, body, op)
    if op.startswith("arg") and len(written) > 1:
        raise token.error(f"{word} takes one index")
    for each in written if op not in ("sum", "prod") and not reader.symbols.is_open else ():
        if not (each.name in ("i", "j", "k") or reader.symbols.is_index(each.name) or each.name in used_as_index(body)):
            raise token.error(f"{each.name} is no index, and an extreme over real numbers cannot be checked")
    term = quantified([settled(reader.symbols, each, body, token) for each in written], body, op)
    if beyond and is_argument:
        raise beyond[0].token.error(f"it is unclear whether {beyond[0].term} is inside the function; add brackets")
    reader.is_open = True
    return reader.multiply([factors[0]._replace(term=term), *beyond])


def _check_is_finite(reader: TermReader, op: str, below: Tokens, token: Token) -> None:
    """In a text with no problem, an extreme is read over an index, or over the members of a set that has a name."""
    letters = [text.removeprefix("\\") for text in texts(below) if is_letter(text)]
    is_named = texts(below[1:2]) == [r"\in"] and len(below) > 2 and names.starts_name(below[2].text)
    if letters and not any(map(reader.symbols.is_index, letters[:1])) and (op.startswith("arg") or not is_named):
        raise token.error(f"{letters[0]} is no index, and an extreme over real numbers cannot be checked")


def _where(only_if: Term | None, body: Term, op: str) -> Term:
    nothing = app("origin", body.dimension) if body.dimension else int(op == "prod")
    return app("if", only_if, body, nothing) if only_if else body


def _wide_domain(reader: TermReader, op: str, below: Tokens, above: Tokens | None) -> Term | None:
    """What the index runs over, if it is a set, a region, or the integers up to infinity."""
    if not below or not is_letter(below[0].text):
        return None
    if op == "sum" and texts(below[1:2]) == ["="] and texts(above or [])[-1:] == [r"\infty"]:
        return app("integers", reader.read(below[2:]), app("infinity"))
    is_endless = op == "sum" and texts(below[1:2]) == [">="] and above is None and not reader.symbols.is_open
    if is_endless and not _indexes_the_body(reader, below[0].text):  # or else it ends where the entries do
        return app("integers", reader.read(below[2:]), app("infinity"))
    return reader.domain(below[2:]) if texts(below[1:2]) == [r"\in"] and above is None else None


def _real_domain(reader: TermReader, op: str, below: Tokens) -> Term | None:
    """That of `\\inf_{s > 0}` or `\\min_\\eta`, whose letter is no index of anything."""
    symbols, name = reader.symbols, below[0].text.removeprefix("\\") if below else ""
    if op in ("sum", "prod") or symbols.is_open or not below or not is_letter(below[0].text) or name in "ijk":
        return None
    if len(below) == 1 and (point := reader.points.get(name)) and point.dimension:
        return app("space", point.dimension)
    if symbols.is_index(name) or name in symbols.ints or symbols.arities.get(name) or _indexes_the_body(reader, name):
        return None
    if texts(below[1:]) in ([], [r"\in", r"\mathbb{R}"]):
        return app("reals")
    if texts(below[1:2]) not in ([">"], [">="], [r"\in"]) or {r"\{", "N"} & {*texts(below)}:
        return None
    with reader.binding_point(point := var(name)):
        return app("filter", point, app("reals"), chance.event(reader, below))


def _indexes_the_body(reader: TermReader, name: str) -> bool:
    cursor = reader.cursor
    with suppress(InputError, SortError), reader.reading(cursor.tokens[cursor.position :]), reader.binding(name):
        return any(name in used_as_index(factor.term) for factor in reader.factors())
    return True


def _over_a_domain(
    reader: TermReader, op: str, token: Token, letter: Token, whole: Term, test: Tokens, is_argument: bool
) -> Term:
    name, is_index = letter.text.removeprefix("\\"), whole.sort is SET or whole.op == "integers"
    variable = Term("vec", (whole.dimension,), name) if whole.dimension else var(name, integer=is_index)
    with reader.binding(name) if is_index else reader.binding_point(variable):
        only_if = chance.event(reader, test) if test else None
        factors = reader.factors()
        while not is_index and _goes_on(reader, letter):
            sign, body = reader.cursor.take().text, reader.multiply(factors)
            factors = [factors[0]._replace(term=app(sign, body, reader.multiply(reader.factors())))]
    inside, beyond = _reach(reader, factors, [WrittenRange(name)], op == "prod" or is_argument)
    wide = {"integers": "series"}.get(whole.op) or _OVER_A_DOMAIN[op]
    if not is_index and token.text in (r"\sup", r"\inf"):
        wide = token.text[1:]
    term = app(wide, variable, whole, _where(only_if, reader.multiply(inside), op))
    reader.is_open = True
    return reader.multiply([factors[0]._replace(term=term), *beyond])


def _goes_on(reader: TermReader, letter: Token) -> bool:
    """Whether the next term of a sum still uses the point, and does not bind it anew."""
    if reader.cursor.text not in ("+", "-"):
        return False
    spelled = texts(split(reader.cursor.tokens[reader.cursor.position + 1 :], ("+", "-"))[0][0])
    return letter.text in spelled and spelled[spelled.index(letter.text) + 1 :][:1] != [r"\in"]


def _filtered(reader: TermReader, below: Tokens) -> tuple[Tokens, Tokens]:
    """The range and the condition of `i : x_i > 0`, `i \\ne k` or `y_i = 1`."""
    below = [token for token in below if token.text != GAP]
    halves, (sides, signs) = split(below, (":", "|", ";"))[0], split(below, RELATIONS)
    if len(halves) == 2 and (split(halves[1], RELATIONS)[1] or TEXT in texts(halves[1])):
        return halves[0], halves[1]
    is_in_a_subset = reader.symbols.is_open and texts(below[1:2]) in ([r"\in"], [r"\notin"]) and len(signs) == 1
    is_in_a_subset = is_in_a_subset and below[0].text in COUNTERS and names.starts_name("".join(texts(below[2:3])))
    if texts(below[1:2]) == ["!="] or is_in_a_subset:
        return below[:1], below
    if reader.symbols.is_open and TEXT in texts(sides[0]):
        return [token for token in sides[0] if is_letter(token.text)][:1], below
    return ([], below) if len(signs) == 1 and not {"_", "("}.isdisjoint(texts(sides[0])) else (below, [])


def _only_index(reader: TermReader, factors: list[Factor], token: Token) -> str:
    free = {name for factor in factors for name in factor.term.free if name.isidentifier()}
    loose = free - reader.symbols.arities.keys() - reader.bound.keys()
    if isinstance(reader.symbols, OpenSymbols):
        loose = {name for name in loose if name.islower() and any(name in index_names(f.term) for f in factors)}
        loose = loose - reader.symbols.given or loose
    if len(loose) != 1:
        raise token.error("it is unclear which index this runs over; write it below the sign")
    return loose.pop()


def _reach(
    reader: TermReader, factors: list[Factor], written: list[WrittenRange], matters: bool
) -> tuple[list[Factor], list[Factor]]:
    """The factors of the body and those after it. A last factor without the index may belong to either."""
    indices = {each.name for each in written}
    end = max((i + 1 for i, factor in enumerate(factors) if indices & factor.term.free), default=len(factors))
    if end == len(factors) or factors[end].term.op in _OPEN:
        return factors[:end], factors[end:]
    if matters and reader.symbols.is_open:
        return (factors[:end], factors[end:]) if reader.contrary else (factors, [])
    if matters:
        raise factors[end].token.error(f"it is unclear how far the body reaches at {factors[end].term}; add brackets")
    return factors, []


def add(reader: TermReader, parts: list[tuple[Token, Term, bool]]) -> Term:
    """A sum of signed terms. A big operator's body ends at + or -, unless its index goes on."""
    if len(parts) > 1 and any(term is dots.DOTS for _, term, _ in parts):
        terms = [-term if i and sign.text == "-" else term for i, (sign, term, _) in enumerate(parts)]
        if dots.DOTS in terms:
            start, end, total = dots.filled("sum", reader.counted(terms), parts[terms.index(dots.DOTS)][0])
            parts = [*parts[:start], (parts[start][0]._replace(text="+"), total, False), *parts[end:]]
    declared = reader.symbols.arities.keys() | reader.bound.keys()
    for place, (sign, term, is_open) in enumerate(parts):
        later = parts[place + 1 :]
        if reader.long_sums and is_open and later and not any(is_sum for _, _, is_sum in later) and _open_indices(term):
            parts = [*parts[:place], (sign, _extended(term, later), False)]
            break
        loose = set(_open_indices(term)) - declared if is_open else set()
        if escaped := [part for part in later if loose & part[1].free]:
            if len(escaped) < len(later) and not reader.symbols.is_open:
                raise later[0][0].error("it is unclear which of these terms are in the sum before; add brackets")
            end = later.index(escaped[-1]) + 1
            return add(reader, [*parts[:place], (sign, _extended(term, later[:end]), False), *later[end:]])
    return _total(parts[0][1], parts[1:])


def _total(first: Term, rest: list[tuple[Token, Term, bool]]) -> Term:
    for sign, term, _ in rest:
        first = app(sign.text, first, term)
    return first


def _open_indices(term: Term) -> list[str]:
    """The indices of the big operators at the right end of a product, outermost first."""
    found = []
    while term.op in ("*", "/", "neg", *_OPEN):
        if term.op in _OPEN:
            found.append(term.index.name)
        term = term.args[-1]
    return found


def _extended(term: Term, later: list[tuple[Token, Term, bool]]) -> Term:
    """`term` with the later terms moved into the innermost body whose index they use."""
    *others, last = term.args
    deeper = term.op not in _OPEN or any(name in part.free for name in _open_indices(last) for _, part, _ in later)
    return term.with_args([*others, _extended(last, later) if deeper else _total(last, later)])
