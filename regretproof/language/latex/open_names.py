"""Names in a text that declares none: which scripts are indices, and which brackets hold arguments."""

from __future__ import annotations

from regretproof.language.latex import names, vectors
from regretproof.language.latex.cursor import CLOSERS, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.open_symbols import GRADIENT, OpenSymbols, named_term, parts_of
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.stand_ins import stand_in
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.usage import is_an_argument, letter_of, stem_of
from regretproof.language.letters import ACCENTS
from regretproof.logic.terms import ONE, ZERO, Term, app, substitute, subterms, var, within

PROJECTIONS = ("Pi", "proj", "Proj", "calP")

_BETWEEN_ARGUMENTS = (",", ";", r"\|")
_SPELLED = {"+": "plus", "-": "minus", "*": "star", ":": "to", "<": "lt", ">": "gt", "<=": "le", ">=": "ge", "'": "′"}


def named(reader: TermReader, symbols: OpenSymbols, prefix: str = "") -> Term:
    cursor, usage, letter = reader.cursor, symbols.usage, _letter_ahead(reader)
    is_bold = any(cursor.peek(ahead).is_bold for ahead in range(3 if cursor.text[1:] in ACCENTS else 1))
    name = names.written(reader)
    stem, above = name.spellings[0], name.above
    is_called = cursor.text == "(" and (bool(prefix) or _is_called(reader, symbols, letter, name))
    is_called |= cursor.text in ("(", "[", r"\{") and letter in PROJECTIONS and not usage.is_a_number(letter)
    if name.below is None and not is_called and (own := _bound_or_constant(reader, symbols, stem, above)):
        return own if above is None else reader.raised(own, above)
    label, indices = _subscript(reader, symbols, letter, name.below)
    style = "_" * len(indices)
    raised = above[1:-1] if above and is_wrapped(above, "(") else above
    if above and raised and _is_a_raised_index(reader, symbols, letter, above, raised):
        indices, above = [*[_index(reader, each) for each in split(raised, ",")[0]], *indices], None
    elif raised and (_is_a_label(raised) or (is_called and texts(raised) == ["-", "1"])):
        label, above = label + _label(raised), None
    elif raised and is_called and any(map(is_letter, texts(raised))):  # the policy of V^\pi(s) is no exponent
        upper, varying = _subscript(reader, symbols, letter, raised)
        label, indices, above = label + upper, [*varying, *indices], None
    whole = prefix + (f"{stem}_{label}" if label else stem)
    if stem in reader.bound and stem in usage.members:  # it has entries or values of its own
        whole, indices = _member(reader, stem) + whole.removeprefix(stem), [var(stem), *indices]
    if is_called or (cursor.text == "[" and cursor.peek(2).text == "]" and usage.is_index([cursor.peek(1)])):
        term = _applied_again(reader, _applied(reader, symbols, letter, whole, indices, cursor.group()))
    else:
        term = named_term(whole, symbols.in_order(whole, style, indices))
    if is_bold and not parts_of(term).points:
        symbols.bold.add(term.name)
    return term if above is None else reader.raised(term, above)


def gradient(reader: TermReader, symbols: OpenSymbols) -> Term:
    """`\\nabla f_t(x_t)`, `\\nabla f_t` or `\\nabla_t`. The variable in `\\nabla_x f` is no index."""
    cursor, token = reader.cursor, reader.cursor.take()
    below = reader.script() if cursor.skip("_") else None
    reader.skip_gaps()
    if below and symbols.usage.is_index(below):
        if names.starts_name(cursor.text) and cursor.peek(1).text == "(":
            raise token.error("a partial derivative cannot be read")
        return named_term(GRADIENT, [_index(reader, below)])
    if not names.starts_name(cursor.text):
        raise token.error("a gradient can be read only as \\nabla f(x)")
    return named(reader, symbols, GRADIENT + (f"{_label(below)} " if below else ""))


def size_ahead(reader: TermReader, symbols: OpenSymbols) -> Term | None:
    """`|S|`, where some sum runs over the members of S."""
    cursor, start = reader.cursor, reader.cursor.position
    ahead = texts(cursor.tokens[start + 1 : start + 12])
    closer = CLOSERS.get(cursor.text, cursor.text)
    inside = ahead[: ahead.index(closer)] if closer in ahead else []
    if not (letter := symbols.usage.subsets.get("".join(inside))):
        return None
    cursor.position += len(inside) + 2
    index = var(letter, integer=True)
    counted = app("if", membership(reader, index, cursor.tokens[start + 1 : start + 1 + len(inside)]), ONE, ZERO)
    return app("sum", index, *symbols.spans(letter, counted)[0], counted)


def membership(reader: TermReader, index: Term, whole: Tokens) -> Term:
    """A set of indices is known by its indicator."""
    is_a_name = not any(outside(whole, (r"\cup", r"\cap", r"\setminus", "-", "^", r"\{")))
    base, indices, points = parts_of(reader.read(whole) if is_a_name else stand_in(reader, whole))
    return app("=", named_term(f"in_{base}" if is_a_name else base, [*indices, index], points), ONE)


def in_a_space(reader: TermReader, symbols: OpenSymbols, term: Term, whole: Tokens) -> Term | None:
    """What `x \\in [0,1]^d` or `p \\in \\Delta_N` says of the entries. A member of any such space is a vector."""
    sides = split(whole, ("^", "_"))[0]
    is_a_box = is_wrapped(sides[0], "[") and len(ends := split(sides[0][1:-1], ",")[0]) == 2
    is_a_simplex = texts(sides[0]) == [r"\Delta"]
    base, indices, points = parts_of(term)
    if len(sides) != 2 or not term.name or points or not (is_a_box or is_a_simplex or "{R}" in whole[0].text):
        return None
    if whole[len(sides[0])].text == "^" or is_a_simplex:
        symbols.bold.add(term.name)
    if not (is_a_box or is_a_simplex) or (size := reader.read(sides[1])).op != "var":
        return None
    index = vectors.unused_index(term, size)
    entry = named_term(base, [*indices, index])
    if is_a_box:
        return app("forall", index, ONE, size, within(entry, reader.read(ends[0]), reader.read(ends[1])))
    total = app("=", app("sum", index, ONE, size, entry), ONE)
    return app("and", app("forall", index, ONE, size, app(">=", entry, ZERO)), total)


def _is_called(reader: TermReader, symbols: OpenSymbols, letter: str, name: names.Written) -> bool:
    cursor, start = reader.cursor, reader.cursor.position
    inside, after = [token for token in cursor.group() if token.text != GAP], cursor.text
    cursor.position = start
    if name.above and vectors.may_transpose(name.above) and letter not in symbols.usage.raised:
        return False
    if texts(name.above or []) in (["2"], ["3"]) and symbols.usage.is_a_number(letter):
        return False
    if name.spellings[0].endswith("'") and letter in symbols.usage.functions:
        return True
    is_call = symbols.usage.is_call(letter, name.below, inside, after)
    is_open_to_doubt = letter in symbols.usage.functions and symbols.usage.is_a_number(letter)
    return is_call != (reader.contrary and is_open_to_doubt and not any(outside(inside, _BETWEEN_ARGUMENTS)))


def _letter_ahead(reader: TermReader) -> str:
    """Without its accent."""
    cursor = reader.cursor
    if cursor.text[1:] in ACCENTS:
        return stem_of(cursor.peek(1 + (cursor.peek(1).text == "{")).text)
    return names.word_ahead(reader) or stem_of(cursor.peek().words or cursor.text)


def _member(reader: TermReader, letter: str) -> str:
    """The members of a set are taken in some order, and its name as their number."""
    return "_".join(["member", *[parts_of(var(name)).base for name in sorted(reader.bound[letter] or letter)]])


def _bound_or_constant(reader: TermReader, symbols: OpenSymbols, stem: str, above: Tokens | None) -> Term | None:
    if stem in reader.points:
        return reader.points[stem]
    if stem in reader.bound and stem in symbols.usage.members:
        return named_term(_member(reader, stem), [var(stem)])
    if stem in reader.bound:
        return var(stem)
    is_constant = stem not in symbols.usage.on_the_left | symbols.usage.functions or (stem == "e" and above)
    return app(stem) if stem in ("e", "pi") and is_constant else None


def _label(tokens: Tokens) -> str:
    spelled = "".join(_SPELLED.get(token.text) or token.words or stem_of(token.text) for token in tokens)
    return "".join(letter for letter in spelled if letter.isalnum() or letter == "′")


def _is_a_label(script: Tokens) -> bool:
    spelled = "".join(texts(script))
    is_a_word = script[0].text == TEXT and len(script) == 1 and not vectors.may_transpose(script)
    is_a_word &= not script[0].words.startswith("number_")
    is_a_sign = spelled in ("+", "-", r"\dagger", r"\circ", "''", "**")
    return is_a_word or is_a_sign or spelled.startswith(r"\mathcal") or spelled in ("old", "new", "opt", "alg", "th")


def _index(reader: TermReader, tokens: Tokens) -> Term:
    is_bound = len(tokens) == 1 and letter_of(tokens[0].text) in reader.bound.keys() - reader.points.keys()
    return var(letter_of(tokens[0].text)) if is_bound else reader.read(tokens)


def _subscript(reader: TermReader, symbols: OpenSymbols, letter: str, below: Tokens | None) -> tuple[str, list[Term]]:
    """The label and the indices. The `c(k)` of `b_{c(k)}` is some of each."""
    label, indices, usage = "", list[Term](), symbols.usage
    for piece in split([token for token in below or [] if token.text != GAP], (",", ";"))[0] if below else ():
        spelled = texts(piece)
        is_bound = all(letter_of(text) in reader.bound for text in spelled) and 0 < len(spelled) < 3
        if "".join(spelled).isdigit() and letter not in usage.indexed:
            label += _label(piece)
        elif len(spelled) == 2 and all(map(is_letter, spelled)) and (is_bound or usage.is_index(piece)):  # z_{tj}
            indices += [_index(reader, [token]) for token in piece]
        elif is_bound or usage.is_index(piece):
            indices.append(_index(reader, piece))
        elif ":" in spelled and all(map(usage.is_index, ends := split(piece, ":")[0])):
            label, indices = label + "span", [*indices, *map(reader.read, ends)]
        elif spelled[1:2] in (["_"], ["("]) and usage.is_index(inner := _inside(piece[1:])):
            label, indices = label + _label(piece[:1]), [*indices, reader.read(inner)]
        else:
            varying = reader.bound.keys() | (usage.summed | usage.stepped if not "".join(spelled).isalpha() else set())
            is_a_word = "".join(spelled).isalpha() and len(spelled) > 2
            own = [token for token in piece if letter_of(token.text) in varying and not is_a_word]
            label += _label([token for token in piece if token not in own])
            indices += [_index(reader, [token]) for token in own]
    return label, indices


def _inside(script: Tokens) -> Tokens:
    script = script[1:] if script[0].text == "_" else script
    return script[1:-1] if is_wrapped(script, ("(", "{")) else script


def _is_a_raised_index(reader: TermReader, symbols: OpenSymbols, letter: str, above: Tokens, inside: Tokens) -> bool:
    usage, spelled = symbols.usage, "".join(texts(inside))
    if not all(usage.is_index(each) or (above is not inside and len(each) == 1) for each in split(inside, ",")[0]):
        return False
    if above is not inside:
        return all(map(usage.is_index, split(inside, ",")[0])) or spelled in reader.bound
    if spelled.isdigit():
        return spelled in ("0", "1") and letter in usage.raised
    if spelled == "T" and (names.starts_name(reader.cursor.text) or reader.cursor.text == r"\nabla"):
        return letter in usage.raised and letter.isupper()
    is_open_to_doubt = len(inside) == 1 and letter != "e" and (letter in usage.raised or letter.isupper())
    return (letter in usage.raised) != (reader.contrary and is_open_to_doubt)


def _applied_again(reader: TermReader, call: Term) -> Term:
    """`A(S)(x)` is one call with two arguments."""
    cursor, start, (base, indices, points) = reader.cursor, reader.cursor.position, parts_of(call)
    if points and cursor.text == "(" and not cursor.peek().spaced:
        inside = cursor.group()
        if is_letter(inside[0].text if inside else "") and is_an_argument(inside, cursor.text):
            return named_term(base, indices, [*points, *reader.read_list(inside)])
    cursor.position = start
    return call


def _applied(
    reader: TermReader, symbols: OpenSymbols, letter: str, name: str, indices: list[Term], inside: Tokens
) -> Term:
    """An entry if the arguments are indices. A function that the text defined is replaced by its formula."""
    usage, inside = symbols.usage, [token for token in inside if token.text != GAP]
    bars = [bar for bar in ("|", r"\|") if texts(inside).count(bar) == 1]
    pieces, marks = split(inside, (",", ";", *bars))
    name += f"_given{texts(marks).index('|') + 1}" if "|" in texts(marks) else ""
    pieces = [each for each in pieces if each]
    if not pieces or any(outside(inside, RELATIONS)):
        raise reader.cursor.peek(-1).error(f"cannot read the arguments of {name}")
    points = [var("⋯") if texts(piece) == [r"\dots"] else reader.read(piece) for piece in pieces]
    meaning = symbols.formulas.get(named_term(name.rstrip("'"), indices, points).name)
    if meaning and not (name.endswith("'") and any(parts_of(part).points for part in subterms(meaning[1]))):
        formals, body = meaning
        for _ in range(len(name) - len(name.rstrip("'"))):
            body = app("diff", formals[-1], formals[-1], body)
        return substitute(body, {formal.name: each for formal, each in zip(formals, indices + points, strict=True)})
    if any(not point.free.isdisjoint(reader.points) for point in points):
        raise inside[0].error(f"{name} is not defined, so it is unknown how it varies")
    is_numbered = letter in usage.indexed or any(point.free for point in points)
    if is_numbered and not reader.is_defining and all(map(usage.is_index, pieces)):
        entry = [*indices, *[_index(reader, piece) for piece in pieces]]
        return named_term(name, symbols.in_order(name, "_" * len(indices) + "(", entry))
    return named_term(name, indices, points)
