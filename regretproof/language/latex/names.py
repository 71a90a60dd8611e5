"""Names and their indices. The declared symbols say whether the t of w_i^t is an index or a power."""

from __future__ import annotations

from itertools import permutations
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import vectors
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, split, texts
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.tidy import FUNCTION_WORDS, GAP, TEXT, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import stem_of
from regretproof.language.letters import ACCENTS, GREEK
from regretproof.logic.ranges import with_plain_shifts
from regretproof.logic.terms import ZERO, Term, app, at, substitute, subterms, var

MAX_INDICES = 4
_MAX_WORD = 30
_USUALLY_FUNCTIONS = ("f", "g", "h", "F", "O", "o", "Theta", "Omega", "phi", "psi", "Phi", "Pr", "P", "E")


class Written(NamedTuple):
    """A name as it stands on the page."""

    token: Token
    spellings: tuple[str, ...]  # with accent, star and primes; the first is the one for a new name
    below: Tokens | None
    above: Tokens | None

    @property
    def label(self) -> str:
        """The subscript as part of a name, as in L_1 or eta_opt, or nothing if it cannot be one."""
        label = "".join(t.words or t.text.removeprefix("\\") for t in self.below or ())
        label = {"+": "plus", "-": "minus"}.get(label, label)
        return label if label.isalnum() else ""

    @property
    def has_word(self) -> bool:
        """Whether the subscript is a word, as in A_max, and so no index."""
        return len(self.label) > 2 and self.label.isalpha() and self.label not in GREEK


def starts_name(text: str) -> bool:
    return is_letter(text) or text[1:] in ACCENTS or text == TEXT or text.startswith(r"\mathcal")


def letters(tokens: Tokens | None) -> list[str]:
    """The names in `t, i` or `p \\| q`."""
    shown = [token for token in tokens or [] if token.text not in (",", "|", r"\|", GAP)]
    return [token.words if token.is_name else token.text.removeprefix("\\") for token in shown]


def _run(cursor: Cursor) -> str:
    """The letters ahead that have no space between them."""
    letters = ""
    while len(letters) < _MAX_WORD:
        token = cursor.peek(len(letters))
        if len(token.text) != 1 or not token.text.isalpha() or (letters and token.spaced):
            break
        letters += token.text
    return letters


def _longest(reader: TermReader, words: list[str]) -> str:
    """The longest of `words` that the letters ahead start with."""
    run = _run(reader.cursor)
    word = max((word for word in words if len(word) > 1 and run.startswith(word)), key=len, default="")
    if (
        word
        and not reader.symbols.is_open
        and all(letter in reader.symbols.arities or letter in reader.bound for letter in word)
    ):
        raise reader.cursor.peek().error(f"{word} may be one name or a product; write \\mathrm{{{word}}} or \\cdot")
    return word


def word_ahead(reader: TermReader) -> str:
    """The name of several letters that starts at the cursor, if one does."""
    return _longest(reader, [*reader.symbols.arities])


def function_word(reader: TermReader) -> str:
    """The macro for a function that is typed ahead without its backslash, as in logN."""
    word = _longest(reader, [*FUNCTION_WORDS, *reader.symbols.arities])
    return "\\" + word if word in FUNCTION_WORDS else ""


def take_word(reader: TermReader, macro: str) -> Token:
    """Pass a function's name, with or without its backslash."""
    token = reader.cursor.peek()
    reader.cursor.position += 1 if token.text == macro else len(macro) - 1
    return token


def written(reader: TermReader) -> Written:
    cursor = reader.cursor
    token, accent = cursor.peek(), ""
    if token.text[1:] in ACCENTS:
        accent = cursor.take().text[1:]
        inside = cursor.argument()
        is_a_name = bool(inside) and (is_letter(inside[0].text) or inside[0].words.isalpha())
        if not is_a_name or texts(inside[1:2]) not in ([], ["_"]):
            raise token.error(f"{token.text} must stand on one letter or word")
        cursor.tokens = [*cursor.tokens[: cursor.position], *inside, *cursor.tokens[cursor.position :]]
    stem = _stem(reader)
    scripts: dict[str, Tokens] = {}
    suffix = ""
    while cursor.text in ("_", "^", "'") and cursor.text not in scripts:
        mark = cursor.take().text
        script = [] if mark == "'" else reader.script()
        if mark == "'" or texts(script) in (["'"], ["*"]):
            suffix += "star" if texts(script) == ["*"] else "'"
        else:
            scripts[mark] = script
    if _has_plain_star(reader, stem + accent):
        cursor.take()
        suffix += "star"
    if cursor.text in scripts:
        raise cursor.peek().error(f"{cursor.text} stands twice on {stem}; add brackets")
    return Written(token, (stem + accent + suffix, accent + stem + suffix), scripts.get("_"), scripts.get("^"))


def _has_plain_star(reader: TermReader, stem: str) -> bool:
    """L* for L^*, where the problem has such a name and no factor follows the star closely."""
    star, after = reader.cursor.peek(), reader.cursor.peek(1)
    is_apart = after.spaced or after.text in ("", "+", "-", ")", "/", r"\cdot")
    return star.text == "*" and not star.spaced and is_apart and bool(reader.symbols.spelled(f"{stem}star"))


def _stem(reader: TermReader) -> str:
    cursor = reader.cursor
    if word := word_ahead(reader):
        cursor.position += len(word)
        return word
    token = cursor.take()
    if token.text.startswith(r"\mathcal"):
        return stem_of(token.text)
    if token.text == TEXT and not token.words.replace("\\_", "_").isidentifier():
        raise token.error(f"the words {token.words!r} stand inside a formula")
    return token.words.replace("\\_", "_") or token.text.removeprefix("\\")


def named(reader: TermReader) -> Term:
    symbols = reader.symbols
    name = written(reader)
    token, below, above = name.token, name.below, name.above
    stem = name.spellings[0]
    if point := reader.points.get(stem):
        term = point if below is None else vectors.entry_of(point, reader.read(below))
        return term if above is None else reader.raised(term, above)
    plain = None if stem in reader.bound else symbols.spelled(*name.spellings, stem.removeprefix("cal"))
    if (like := symbols.objects.get(plain or "")) and plain not in symbols.definitions:
        term, above = _object(reader, like, name)
        return term if above is None else reader.raised(term, above)
    if (like := symbols.objects.get(stem.removesuffix("'"))) and like.op == "fn" and stem.endswith("'"):
        return symbols.gradient(*_object(reader, like, name)[0].args[:2])
    labelled = symbols.spelled(*[f"{s}_{name.label}" for s in name.spellings]) if name.label else None
    if labelled and plain and symbols.arities[plain] and not name.has_word:
        raise token.error(f"this may be the name {labelled} or an entry of {plain}")
    if labelled:
        plain, below = labelled, None
    if plain and symbols.arities[plain]:
        term, above = _entry(reader, plain, token, below, above)
        if reader.contrary and texts(above or []) == ["T"] and not reader.ends_product():
            above = None  # T is a number here, but may be meant as a transpose
    elif below is not None:
        cause = f"{plain} takes no index in this problem" if plain else f"the problem has no sequence {stem}"
        raise token.error(f"cannot read {stem}_{{{source(below)}}}: {cause}")
    else:
        term = _scalar(reader, plain or stem, token, above is None)
        is_count = "".join(texts(above or [])) in {*symbols.ints, *reader.bound}
        if is_count and stem[0].isupper() and not term.integer:
            reader.doubt = f"the raised letter on {stem} is taken as a power, and may only name a round"
    return term if above is None else reader.raised(term, above)


def _object(reader: TermReader, like: Term, name: Written) -> tuple[Term, Tokens | None]:
    """A vector, a set, a region or a function's value, with the indices that `like` has. Then what is left raised."""
    cursor, rank, above = reader.cursor, len(like.indices), name.above
    indices = [] if name.below is None else _subscripts(reader, name.below, rank + (like.op == "vec"))
    if above is not None and len(indices) < rank:
        indices, above = [reader.read(above), *indices], None
    elif above is not None and like.op == "vec" and len(indices) == rank == 1 and _is_a_round(above):
        indices, above = _ordered(reader, like.name, [reader.read(above), *indices], False, name.token), None
    if like.op == "vec" and len(indices) == rank and cursor.text in ("(", "[") and cursor.peek(2).text in (")", "]"):
        start = cursor.position
        if (coordinate := reader.read(cursor.group())).integer:
            indices.append(coordinate)
        else:
            cursor.position = start
    if like.op == "vec" and len(indices) == rank + 1:
        return at(like.name, *_ordered(reader, like.name, indices, True, name.token), drawn=like.drawn), above
    if len(indices) != rank:
        raise name.token.error(f"{like.name} takes {rank} {'index' if rank == 1 else 'indices'}, not {len(indices)}")
    term = like.with_args([*indices, *like.args[rank:]])
    if like.op != "fn":
        return term, above
    if cursor.text not in ("(", "["):
        raise name.token.error(f"{like.name} is a function; write {like.name}(...)")
    sizes = reader.symbols.arguments.get(like.name, ())
    points = reader.read_list(cursor.group())
    if len(points) == len(sizes):
        points = [app("origin", size) if size and x is ZERO else x for x, size in zip(points, sizes, strict=True)]
    if sizes and tuple(point.dimension for point in points) != sizes:
        raise name.token.error(f"{like.name} takes other arguments in the problem")
    return app("call", term, *points), above


def _is_a_round(above: Tokens) -> bool:
    """The s of v_a^{(s)}, and that of v_a^s too, since a vector has no power."""
    return is_wrapped(above, "(") or not (vectors.may_transpose(above) or texts(above) == ["2"])


def _scalar(reader: TermReader, name: str, token: Token, may_be_called: bool) -> Term:
    symbols, cursor = reader.symbols, reader.cursor
    is_known = name in symbols.arities or name in reader.bound
    if name in symbols.labels and cursor.text == "(":
        start = cursor.position
        if letters(cursor.group()) == symbols.labels[name]:
            return symbols.definitions[name].body
        cursor.position = start
        raise token.error(f"{name} is defined only for {', '.join(symbols.labels[name])}")
    if may_be_called and cursor.text == "(":
        one_name = is_letter(cursor.peek(1).text) and cursor.peek(2).text in (")", ",")
        at_a_number = cursor.peek(1).text.isdigit() and cursor.peek(2).text == ")"
        is_function = not is_known and (name in _USUALLY_FUNCTIONS or name.endswith("'") or len(token.words) > 1)
        if (one_name and cursor.peek(3).text not in ("^", "!")) or is_function or (at_a_number and not is_known):
            raise token.error(f"{name}(...) may be a product or a function, and {name} is no function here")
    if name in reader.bound:
        return var(name, integer=True)
    if name in symbols.definitions:
        return symbols.definitions[name].body
    if name in ("e", "pi"):
        return app(name)
    is_a_letter = len(name) == 1 or (name[1:] in ("star", *ACCENTS) and symbols.is_index(name[0]))
    return var(name, name in symbols.ints or (not is_known and is_a_letter), name in symbols.random)


def _entry(
    reader: TermReader, name: str, token: Token, below: Tokens | None, above: Tokens | None
) -> tuple[Term, Tokens | None]:
    """An entry of a sequence, or a row of it as a vector, and the superscript if that is left to be a power."""
    symbols, cursor = reader.symbols, reader.cursor
    arity, meaning = symbols.arities[name], symbols.definitions.get(name)
    indices = [] if below is None else _subscripts(reader, below, arity)
    in_order = True
    if len(indices) < arity and above is not None and not vectors.is_transpose(symbols, above):
        raised = reader.read(above)
        is_square = raised.op == "num" and raised.value >= 2 and not is_wrapped(above, "(")
        if raised.integer and not is_square:
            indices, above, in_order = [raised, *indices], None, False
    if len(indices) < arity and cursor.text in ("(", "["):
        start = cursor.position
        try:
            more = reader.read_list(cursor.group())
        except InputError:
            more = []
        if more and (meaning or all(index.integer for index in more)):
            indices += more
        else:
            cursor.position = start
    if meaning and [each.dimension for each in indices] != [each.dimension for each in meaning.indices][: len(indices)]:
        raise token.error(f"{name} was defined for other arguments")
    if len(indices) == arity - 1 and (not meaning or meaning.indices[-1].name in _entry_indices(meaning.body)):
        indices, in_order = [*indices, vectors.INDEX], arity == 1
    if len(indices) != arity or arity > MAX_INDICES:
        raise token.error(f"{name} takes {arity} {'index' if arity == 1 else 'indices'}, and has {len(indices)} here")
    if meaning is None or all(formal.integer for formal in meaning.indices):  # a function's arguments keep their order
        indices = _ordered(reader, name, indices, in_order, token)
    if meaning is None:
        return at(name, *indices, integer=name in symbols.ints, drawn=name in symbols.random), above
    if any(formal.integer and not index.integer for formal, index in zip(meaning.indices, indices, strict=True)):
        raise token.error(f"an index of {name} must be an integer")
    entry = substitute(meaning.body, {f.name: i for f, i in zip(meaning.indices, indices, strict=True)})
    return with_plain_shifts(entry), above


def _entry_indices(term: Term) -> set[str]:
    return {index.name for part in subterms(term) if part.op == "at" for index in part.args}


def _subscripts(reader: TermReader, below: Tokens, arity: int) -> list[Term]:
    below = [token for token in below if token.text != GAP]
    if len(below) == arity > 1 and all(is_letter(t) or t.isdigit() for t in texts(below)):  # z_{tj}
        if any(text.isdigit() for text in texts(below[:1])) and reader.cursor.text in ("(", "["):
            return [reader.read(below)]  # x_{2t}(j)
        return [reader.read([token]) for token in below]
    return [reader.read(piece) for piece in split(below, (",", ";"))[0]]


def _marks(index: Term) -> frozenset[str]:
    """What an index is known by. The arm I_s is no round."""
    return frozenset([index.name or str(index)]) if index.op in ("at", "num") else index.free


def _ordered(reader: TermReader, name: str, indices: list[Term], in_order: bool, token: Token) -> list[Term]:
    """The indices in the order of the declaration, going by the letters and ranges that it uses in each place."""
    symbols, places = reader.symbols, range(len(indices))
    spans = [symbols.slot_spans((name, place)) for place in places]
    if len(indices) == 1 or (in_order and spans[0] and all(span == spans[0] for span in spans)):
        return indices

    def fit(order: tuple[Term, ...]) -> int:
        # The range that an index runs over says more than its letter.
        ends = [{end for free in index.free for end in reader.bound.get(free, ())} for index in order]
        marks = [_marks(index) for index in order]
        return sum(
            4 * (order[p].op != "at" and symbols.fits((name, p), ends[p]))
            + (1 if order[p].op == "num" else 2) * symbols.fits((name, p), marks[p])
            + (order[p].op == "var" and symbols.fits_a_like_slot((name, p), marks[p] & symbols.arities.keys()))
            for p in places
        )

    orders = list(dict.fromkeys(permutations(indices)))
    best = [order for order in orders if fit(order) == max(map(fit, orders))]
    if len(best) == 1 or (in_order and orders[0] in best):
        return list(best[0])
    raise token.error(f"it is unclear which index of {name} is which; write both below, as the problem orders them")
