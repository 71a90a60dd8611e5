"""Indices that the writer leaves out or adds, and sets that stand for a range of the problem."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.language.latex import names
from regretproof.language.latex.cursor import Tokens, is_wrapped, split, texts
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import ASSIGNS, GAP, RELATIONS, is_letter
from regretproof.language.latex.tokens import Token, tokenize
from regretproof.language.latex.typeset import latex
from regretproof.language.latex.vectors import may_transpose
from regretproof.logic.terms import ONE, Term
from regretproof.prover.derivation.uses import (
    NameUse,
    TokenReplacement,
    is_bound,
    is_unknown_set,
    script,
    spelled_letter,
    spelled_name,
    stem_length,
    use_at,
)

_BARS = {"|": "|", r"\|": r"\|", r"\lvert": r"\rvert"}
_MOMENTS = {
    "now": ("old", "before", "prev", "previous", "cur", "current"),
    "next": ("new", "after", "next"),
    "first": ("init", "initial", "start"),
    "last": ("final", "end", "last"),
}


class Indexing:
    def __init__(self, symbols: Symbols, formulas: Sequence[Tokens]) -> None:
        self._symbols = symbols
        self._families: dict[str, str] = {}  # each name that is said to run over a set, with its lost index
        self._sizes = self._sizes_of_sets(formulas)
        self._formulas = formulas
        self._under_norms = {  # a letter below a vector there is no coordinate
            (use.name.spellings[0], use.name.label)
            for tokens in formulas
            for place, token in enumerate(tokens)
            if token.text in (r"\|", r"\lVert") and (use := use_at(symbols, tokens[place + 1 :])) and use.name.above
        }

    def _sizes_of_sets(self, formulas: Sequence[Tokens]) -> dict[str, str]:
        """A set that the problem lacks is the whole range of its members, unless the text has another such set."""
        members: dict[str, set[str]] = {}
        defined = {tokens[0].text for tokens in formulas if texts(tokens[1:2]) in (["="], [":="])}
        for tokens in formulas:
            for member, sign, whole, after in zip(
                tokens, tokens[1:], tokens[2:], [*texts(tokens[3:]), ""], strict=False
            ):
                if sign.text != r"\in" or not is_unknown_set(self._symbols, whole):
                    continue
                name = member.text.removeprefix("\\")
                is_a_family = self._symbols.arities.get(name, 0) > 1 and not self._symbols.sets
                spans = [*self._symbols.slot_spans((name, 0))] if is_a_family else self._symbols.spans(name, ONE)
                if len(spans) == 1 and spans[0][0] is ONE and spans[0][1].op == "var":
                    members.setdefault(spans[0][1].name, set()).add("" if after == "_" else whole.text)
                    if is_a_family:
                        self._families[name] = self._symbols.letters_of((name, 0))[0]
        sizes = [(next(iter(sets - {""})), size) for size, sets in members.items() if len(sets - {""}) == 1]
        return {name: size for name, size in sizes if name not in defined and [n for n, _ in sizes].count(name) == 1}

    def of_a_set(self, tokens: Tokens) -> TokenReplacement | None:
        place, ahead = tokens[0], [*texts(tokens[:4]), "", "", ""]
        member = self._families.get(ahead[0].removeprefix("\\"))
        if member and ahead[1] == r"\in" and ahead[2] in self._sizes:
            return TokenReplacement(spelled_letter(place, member), 1)
        size = self._sizes.get(ahead[1])
        if size and ahead[0] == r"\in" and ahead[2] != "_":
            whole = [*place.spelled(r"\in", "["), *spelled_name(place, size), *place.spelled("]")]
            return TokenReplacement(whole, 2, f"{ahead[1]} is taken to be all of 1..{size}")
        use = use_at(self._symbols, tokens[1:]) if size and ahead[0] in _BARS else None
        if not size or not use or use.head > 1 or texts(tokens[1 + use.length :][:1]) != [_BARS[ahead[0]]]:
            return None
        if not all(is_unknown_set(self._symbols, each) for each in use.arguments or ()):  # G(U) is G on the sample
            return None
        return TokenReplacement(
            spelled_name(place, size), use.length + 2, f"{ahead[1]} is taken to have {size} members"
        )

    def of_an_assignment(self, tokens: Tokens) -> Tokens:
        """`w_i \\gets w_i/2` is about w[t+1, i] and w[t, i], and `w_i \\gets 1` about the first round."""
        sides, signs = split(tokens, RELATIONS)
        head = use_at(self._symbols, sides[0]) if [sign.words for sign in signs] == [ASSIGNS] else None
        known = self._lacks_its_round(head) if head else ""
        moments = self._symbols.moments(known) if known else None
        if not head or not moments:
            return tokens
        right, rest = list[Token](), sides[1]
        while rest:
            use = use_at(self._symbols, rest)
            name = self._lacks_its_round(use) if use else ""
            is_in_time = use and name and moments.now.name in self._symbols.letters_of((name, 0))
            length = use.head if use and is_in_time else stem_length(self._symbols, rest)
            right += _at(moments.now, use, name) if use and is_in_time else rest[:length]
            rest = rest[length:]
        is_a_start = all(
            each.text.isdigit() or each.text in self._symbols.ints for each in sides[1] if each.text.isalnum()
        )
        return [*_at(moments.first if is_a_start else moments.now + ONE, head, known), *signs, *right]

    def _lacks_its_round(self, use: NameUse) -> str:
        known = self._symbols.spelled(*use.name.spellings) or ""
        like, count = self._symbols.objects.get(known), use._replace(arguments=None).index_count
        wanted = len(like.indices) if like else self._symbols.arities.get(known, 0)
        return known if count == wanted - 1 and known not in self._symbols.definitions else ""

    def of_a_moment(self, tokens: Tokens) -> TokenReplacement | None:
        """`W_{new}` is W[t+1], and `W_{final}` is the last. A new letter takes the same rounds."""
        use = use_at(self._symbols, tokens) if texts(tokens[1:2]) in (["_"], ["^"]) else None
        if not use or self._symbols.spelled(use.name.spellings[0] + use.name.label):
            return None
        for word, others in ((use.name.below, use.name.above), (use.name.above, use.name.below)):
            said = "".join(each.words or each.text for each in word or () if each.text not in "(){}").strip()
            when = next((when for when, words in _MOMENTS.items() if said in words), "")
            moments = self._symbols.moments(self._symbols.spelled(*use.name.spellings) or "") if when else None
            if moments:
                index = {"next": moments.now + ONE, **moments._asdict()}[when]
                is_raised = word is use.name.below
                rest = use.name._replace(below=None if is_raised else others, above=others if is_raised else None)
                return TokenReplacement(
                    _at(index, use._replace(name=rest), ""), use.head, f"{said} is taken to be round {index}"
                )
        return None

    def of_a_member(self, tokens: Tokens) -> TokenReplacement | None:
        """Where the problem numbers the functions of a class, `h(x_t)` is h[t, j] and `h \\in V` is j in V."""
        symbols, use = self._symbols, use_at(self._symbols, tokens) if self._symbols.sets else None
        stem = tokens[0].text.removeprefix("\\")
        if not use or symbols.arities.get(stem) != 2 or stem in symbols.objects or use.name.below or use.name.above:
            return None
        rounds = {letter for name in symbols.sets for letter in symbols.letters_of((name, 0))}
        letters = [symbols.letters_of((stem, slot)) for slot in (0, 1)]
        slots = [slot for slot in (0, 1) if letters[slot] and rounds.isdisjoint(letters[slot])]
        if len(slots) != 1:
            return None
        letter = letters[slots[0]][0] + use.name.spellings[0].removeprefix(stem)
        member = spelled_name(tokens[0], letter) if letter in symbols.arities else spelled_letter(tokens[0], letter)
        doubt = f"{use.name.spellings[0]} is taken to be the function with the number {letter}"
        if texts(tokens[use.head :][:1]) == [r"\in"]:
            return TokenReplacement(member, use.head, doubt)
        if not (point := _last_index(use.arguments or [])):
            return None
        first, second = (point, member) if slots[0] else (member, point)
        entry = [tokens[0], *script("_", [*first, *tokens[0].spelled(","), *second], tokens[0])]
        return TokenReplacement(entry, use.length, doubt)

    def of_a_name(self, tokens: Tokens, use: NameUse, known: str, formula: Tokens) -> TokenReplacement | None:
        """`known` is a name of the problem, and `formula` all that the tokens stand in, unless that is a subscript."""
        if not formula or known in self._symbols.definitions:
            return None
        if known not in self._families and is_bound(tokens[0].text, formula):
            return None
        return self._with_lost_index(tokens, use, known, formula) or self._without_label(tokens, use, known)

    def _with_lost_index(self, tokens: Tokens, use: NameUse, known: str, formula: Tokens) -> TokenReplacement | None:
        """`x` for `x[t]`, and `c_j` for `c[t, j]`."""
        symbols, place, below, above = self._symbols, tokens[0], use.name.below, use.name.above
        like, arity = symbols.objects.get(known), symbols.arities[known]
        is_power = not above or may_transpose(above) or texts(above) == ["2"]
        rank = len(like.indices) if like else arity - 1 if below else arity
        if rank != 1 or not is_power or len(split(below or [], ",")[0]) > 1:
            return None
        arguments, length = use.arguments, use.head
        if known in self._families and arguments and not below and (point := _last_index(arguments)):
            below, length = point, use.length  # g(y_j)
        elif arguments and not self._is_a_factor(arguments) and not (like and like.op == "fn"):
            return None
        letters = names.letters(below)
        if below and (not any(map(is_letter, texts(below))) or arity < 2 or symbols.fits((known, 0), letters)):
            return None
        if below and not (symbols.fits_a_like_slot((known, 1), letters) or known in self._families):
            return None
        is_drawn = not below and known in symbols.random and not symbols.dimensions
        letter = self._families.get(known) or self._letter_for(known, formula, is_sure=like is not None or is_drawn)
        if not letter or (not like and not below and not is_drawn and not self._stands_with_a_family(known, formula)):
            return None
        indices = (
            [*spelled_letter(place, letter), *place.spelled(","), *below] if below else spelled_letter(place, letter)
        )
        named = [*spelled_name(place, known), *script("_", indices, place), *script("^", above, place)]
        return TokenReplacement(named, length, f"{known} is taken to have lost its index {letter}")

    def _letter_for(self, known: str, formula: Tokens, is_sure: bool) -> str:
        """One that the formula has, or else the problem's own, if there is no other way to read the name."""
        present, own = set(names.letters(formula)), self._symbols.letters_of((known, 0))
        usual = [letter for letter in own if letter in present]
        has_a_family = is_sure or self._stands_with_a_family(known, formula)
        return next(iter(usual or (own if has_a_family else [])), "")

    def _stands_with_a_family(self, known: str, formula: Tokens) -> bool:
        """Beside one vector of a family, a bare `y` is the number that goes with it."""
        symbols = self._symbols
        families = [symbols.objects[name] for name in names.letters(formula) if name in symbols.objects]
        spans = symbols.slot_spans((known, 0))
        return any(
            each.op == "vec" and each.indices and symbols.slot_spans((each.name, 0)) & spans for each in families
        )

    def _without_label(self, tokens: Tokens, use: NameUse, known: str) -> TokenReplacement | None:
        """`L_{D,c}(g)` for `L[g]`: a subscript in letters that mean nothing here, beside all the indices."""
        symbols, place, name = self._symbols, tokens[0], use.name
        like = symbols.objects.get(known)
        label = [each for each in name.below or () if each.text not in (",", GAP)]
        if not label or not all(self._is_idle(each.text) for each in label) or (like and like.op != "vec"):
            return None
        others = use._replace(name=name._replace(below=None), arguments=None if like else use.arguments).index_count
        if like:
            is_a_label = others == len(like.indices) and (name.spellings[0], name.label) in self._under_norms
        else:
            is_a_label = 0 < others == symbols.arities[known] and (not name.above or is_wrapped(name.above, "("))
            is_a_label &= not self._is_a_factor(use.arguments or [])
        if not is_a_label:
            return None
        is_sure = len(label) == 1 and is_unknown_set(symbols, label[0])
        doubt = "" if is_sure else f"the subscript of {known} is taken to be a label"
        return TokenReplacement([*spelled_name(place, known), *script("^", name.above, place)], use.head, doubt)

    def _is_a_factor(self, bracketed: Tokens) -> bool:
        """An index has no vector or real number of the problem in it, unless as a label."""
        symbols, rest = self._symbols, bracketed
        while rest:
            use = use_at(symbols, rest)
            name = symbols.spelled(*use.name.spellings) if use else None
            meaning = symbols.definitions.get(name or "")
            if name and name not in symbols.ints and not (meaning and meaning.body.integer):
                return True
            rest = rest[use.head if use else 1 :]
        return False

    def _is_idle(self, text: str) -> bool:
        letter = text.removeprefix("\\")
        is_meant = self._symbols.is_index(letter) or bool(self._symbols.spelled(letter))
        is_meant = is_meant or any(is_bound(text, formula) for formula in self._formulas)
        return text.startswith(r"\mathcal") or (is_letter(text) and not is_meant)


def _at(index: Term, use: NameUse, name: str) -> list[Token]:
    """With this as its first index."""
    place = use.name.token
    indices = [
        each._replace(order=place.order, line=place.line, column=place.column) for each in tokenize(latex(index))
    ]
    indices += [*place.spelled(","), *use.name.below] if use.name.below else []
    return [
        *(spelled_name(place, name) if name else [place]),
        *script("_", indices, place),
        *script("^", use.name.above, place),
    ]


def _last_index(point: Tokens) -> Tokens | None:
    """The j of `y_j`, or of a bare `j`."""
    shown = [each for each in point if each.text not in ("{", "}")]
    is_a_point = len(shown) == 1 or (len(shown) == 3 and shown[1].text == "_")
    return shown[-1:] if is_a_point and (is_letter(shown[-1].text) or shown[-1].text.isdigit()) else None
