"""The writer's notation put into the problem's: `C_{alg}^H` for `Calg`, `g_k(z_j)` for `g[k, j]`, `|G|` for `N`.

Each rule rewrites only what the problem's own spelling leaves without a meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import names
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token, tokenize
from regretproof.language.letters import GREEK
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, INEQUALITIES, ONE, ascending, quantifiers, subterms
from regretproof.prover.derivation.ambiguities import flags

_REGRET = re.compile("reg(ret)?", re.I)
_BARS = {"|": "|", r"\|": r"\|", r"\lvert": r"\rvert"}
_BEFORE_DOTS = frozenset({"+", "-", ",", r"\cdot", "{", "(", r"\{", *RELATIONS})


class _AttachedName(NamedTuple):
    """A name with all that is attached to it."""

    name: names.Written
    head: int  # the number of its tokens, scripts included
    arguments: Tokens | None
    length: int  # with the arguments


class Renamer:
    def __init__(self, symbols: Symbols, problem: Statement, formulas: Iterable[Tokens]) -> None:
        self._symbols = symbols
        parts = list(subterms(problem.claim, *problem.hypotheses))
        goal = quantifiers(problem.claim)[1]
        low, high = ascending(goal) if goal.op in INEQUALITIES else (goal.args[0], goal.args[-1])
        ends = {name for part in parts if part.op in BINDERS for name in part.last.free}
        self._horizons = (ends | high.free) & symbols.ints
        self._totals = (symbols.equated | (low.free - high.free)) - symbols.ints  # these may grow with a horizon
        self._bounded = low.name if low.op == "var" else ""
        self._flags = {entry.name for entry in flags(problem)}
        self._sizes = self._sizes_of_sets(list(formulas))
        self._aliases: dict[tuple[str, int], str] = {}  # by the letter and the number of its indices
        self.doubt = ""  # why the last formula may not be what was meant

    def _sizes_of_sets(self, formulas: list[Tokens]) -> dict[str, str]:
        """A set that the problem lacks is the whole range of its members, unless the text has another such set."""
        members: dict[str, set[str]] = {}
        defined = {tokens[0].text for tokens in formulas if texts(tokens[1:2]) in (["="], [":="])}
        for tokens in formulas:
            for index, sign, whole, after in zip(
                tokens, tokens[1:], tokens[2:], [*texts(tokens[3:]), ""], strict=False
            ):
                is_a_set = sign.text == r"\in" and self._is_unknown_set(whole)
                spans = self._symbols.spans(index.text, ONE) if is_a_set else []
                if len(spans) == 1 and spans[0][0] is ONE and spans[0][1].op == "var":
                    members.setdefault(spans[0][1].name, set()).add("" if after == "_" else whole.text)
        sizes = [(next(iter(sets - {""})), size) for size, sets in members.items() if len(sets - {""}) == 1]
        return {name: size for name, size in sizes if name not in defined and [n for n, _ in sizes].count(name) == 1}

    def _is_unknown_set(self, token: Token) -> bool:
        letter = token.text.removeprefix(r"\mathcal{").removesuffix("}")
        return len(letter) == 1 and letter.isupper() and not self._symbols.spelled(letter, f"cal{letter}")

    def renamed(self, tokens: Tokens) -> list[Token]:
        self.doubt = ""
        tokens = self._with_head_named(tokens)
        done: list[Token] = []
        while tokens:
            new, length = self._of_a_name(tokens) or self._of_a_sign(tokens, done) or (tokens[:1], 1)
            done += new
            tokens = tokens[length:]
        return done

    def _with_head_named(self, tokens: Tokens) -> Tokens:
        """`\\text{total cost} = ...` and `V_s = \\sum_k V_s(k)` each define a new name."""
        sides, signs = split(tokens, RELATIONS)
        if texts(signs[:1]) not in (["="], [":="]):
            return tokens
        head = [token for token in sides[0] if token.text != GAP]
        if texts(head) == [TEXT] and re.fullmatch(r"[A-Za-z]+( [A-Za-z]+)+", head[0].words):
            return [*_name(head[0], head[0].words.replace(" ", "_")), *tokens[len(sides[0]) :]]
        use = self._use(head) if head and names.starts_name(head[0].text) else None
        if not use or use.length < len(head) or r"\sum" not in texts(sides[1]):
            return tokens
        stem, count = use.name.spellings[0], _count_indices(use)
        is_a_total = self._symbols.arities.get(stem) == count + 1 and head[0].text in texts(sides[1])
        if is_a_total and stem not in self._symbols.objects:
            self._aliases[stem, count] = f"{stem}total"
        # In `U_s = \sum u_{k,s}` the sum is over the index that the left side lacks.
        summed = {text for text in texts(sides[1]) if self._symbols.is_index(text)} - {*texts(head)}
        if len(summed) != 1:
            return tokens
        done: list[Token] = []
        for token, after in zip(tokens, [*texts(tokens[1:]), ""], strict=True):
            done += [token, *token.spelled("_", *summed)] if token.text == r"\sum" and after not in "_^" else [token]
        return done

    def is_a_new_name(self, tokens: Tokens) -> bool:
        use = self._use(tokens) if names.starts_name(tokens[0].text) else None
        return use is not None and use.length == len(tokens) and not self._symbols.spelled(*use.name.spellings)

    def _use(self, tokens: Tokens) -> _AttachedName | None:
        reader = Reader(self._symbols, tokens[0])
        reader.cursor = cursor = Cursor(tokens, tokens[0])
        try:
            name = names.written(reader)
            head = len(tokens) - len(cursor.tokens) + cursor.position
            arguments = cursor.group() if cursor.text == "(" else None
        except InputError:
            return None
        return _AttachedName(name, head, arguments, len(tokens) - len(cursor.tokens) + cursor.position)

    def _of_a_name(self, tokens: Tokens) -> tuple[Tokens, int] | None:
        if not names.starts_name(tokens[0].text):
            return None
        reader = Reader(self._symbols, tokens[0])
        reader.cursor = Cursor(tokens, tokens[0])
        try:
            word = names.function_word(reader)
        except InputError:
            return None
        if word:
            return tokens[: len(word) - 1], len(word) - 1
        use = self._use(tokens)
        if use is None:
            return None
        known = self._symbols.spelled(*use.name.spellings)
        if use.arguments and not _is_an_index(use.arguments) and known in dict(self._aliases.keys()):
            use = use._replace(arguments=None, length=use.head)
        if alias := self._aliases.get((use.name.spellings[0], _count_indices(use))):
            return _name(tokens[0], alias), 1
        is_primed = texts(tokens[1:2]) == ["'"] and use.head == 2 and any(map(names.starts_name, texts(tokens[2:3])))
        if is_primed and not known and self._is_a_vector(tokens[0].text.lstrip("\\")):
            self.doubt = "the prime is taken for a transpose"
            return [tokens[0], *tokens[0].spelled("^", r"\top")], 2
        label = use.name.label
        is_a_label = label.isalpha() and not self._symbols.is_index(label) and label not in self._symbols.ints
        if known and is_a_label and (whole := self._symbols.spelled(known + label)):  # v_g is vg, and no entry of v
            raised = _script("^", use.name.above, tokens[0]) if use.name.above else []
            return [*_name(tokens[0], whole), *raised], use.head
        if known and (self._symbols.arities[known] or known in self._symbols.objects):
            return self._sequence(tokens, use, known)
        return self._scalar(tokens[0], use, known) or self._of_an_event(tokens[0], use, known)

    def _is_a_vector(self, name: str) -> bool:
        like = self._symbols.objects.get(name)
        return like.op == "vec" and not like.indices if like else self._symbols.arities.get(name) == 1

    def _scalar(self, place: Token, use: _AttachedName, known: str | None) -> tuple[Tokens, int] | None:
        symbols, name = self._symbols, use.name
        wanted = {f"{spelling}{name.label}".lower() for spelling in name.spellings}
        alike = [each for each in symbols.arities if each.replace("_", "").lower() in wanted and name.has_word]
        labelled = alike[0] if len(alike) == 1 and alike[0][0] == name.spellings[0][0] else None
        if not known and not labelled and _REGRET.fullmatch(name.spellings[0]) and self._bounded:
            known, self.doubt = self._bounded, f"{name.spellings[0]} is taken to be {self._bounded}"
        meant, below = (labelled, None) if labelled else (known, name.below)
        if not meant or symbols.arities[meant] or meant in symbols.definitions or meant in symbols.objects:
            return None
        if below and meant in GREEK and not name.above and len(below) == 1 and symbols.is_index(below[0].text):
            self.doubt = f"{meant} is the same in every round of this problem"
            return _name(place, meant), use.head
        is_total = meant in self._totals and not meant.islower()
        if not (is_total or len(meant) > 2) or (below and not self._is_idle(below)):
            return None
        if symbols.spelled(f"{meant}_{name.label}") not in (None, meant) or (meant.islower() and not labelled):
            return None
        keeps_power = name.above and not ((labelled or below) and self._is_idle(name.above))
        power = _script("^", name.above, place) if keeps_power and name.above else []
        drops_arguments = use.arguments and not power and self._is_idle(use.arguments)
        if not (labelled or below or drops_arguments or meant not in name.spellings):
            return None
        return [*_name(place, meant), *power], use.length if drops_arguments else use.head

    def _is_idle(self, script: Tokens) -> bool:
        """A horizon, as in Reg_n, or only what the problem does not name, as in Avg_U(G)."""
        rest = [token for token in script if token.text not in ("(", ")", ",", GAP, "{", "}")]
        is_horizon = len(rest) == 1 and rest[0].text in self._horizons
        return is_horizon or (bool(rest) and all(map(self._is_unknown_set, rest)))

    def _of_an_event(self, place: Token, use: _AttachedName, known: str | None) -> tuple[Tokens, int] | None:
        has_event = use.arguments and not RELATIONS.isdisjoint(texts(use.arguments))
        is_chance = place.text == "p" and use.head == 1 and not known and self._symbols.random
        return (place.spelled(r"\Pr"), 1) if has_event and is_chance else None

    def _sequence(self, tokens: Tokens, use: _AttachedName, known: str) -> tuple[Tokens, int] | None:
        symbols, place, arguments = self._symbols, tokens[0], use.arguments or []
        below, above = use.name.below, texts(use.name.above or [])
        point = [text for text in texts(arguments) if text not in ("{", "}")]
        if not arguments or (known in symbols.objects and symbols.objects[known].op == "fn"):
            return None
        is_a_point = len(point) == 3 and point[1] == "_" and is_letter(point[0]) and is_letter(point[2])
        is_last_index = _count_indices(use) == symbols.arities[known] + (known in symbols.objects)
        if is_a_point and is_last_index and not symbols.spelled(point[0].lstrip("\\")):  # the value at z_j is entry j
            return [*tokens[: use.head], *place.spelled("(", point[2], ")")], use.length
        is_multiplied = any(map(names.starts_name, texts(tokens[use.length : use.length + 1])))
        if above in (["T"], [r"\top"]) and is_multiplied and not below and symbols.fits((known, 0), point):  # v^T(s) u
            return [*_name(place, known), *_script("_", arguments, place), *place.spelled("^", r"\top")], use.length
        has_all_indices = len(split(arguments, ",")[0]) == symbols.arities[known]
        if below and len(below) == 1 and self._is_unknown_set(below[0]) and has_all_indices and not above:  # L_U(g)
            return _name(place, known), use.head
        return None

    def _of_a_sign(self, tokens: Tokens, before: Tokens) -> tuple[Tokens, int] | None:
        place, ahead, last = tokens[0], texts(tokens[:5]), before[-1].text if before else "("
        if ahead[0] == r"\in" and ahead[1:2] and ahead[1] in self._sizes and ahead[2:3] != ["_"]:
            self.doubt = f"{ahead[1]} is taken to be all of 1..{self._sizes[ahead[1]]}"
            return [*place.spelled(r"\in", "["), *_name(place, self._sizes[ahead[1]]), *place.spelled("]")], 2
        if ahead[0] in _BARS and ahead[2:3] == [_BARS[ahead[0]]] and ahead[1] in self._sizes:
            self.doubt = f"{ahead[1]} is taken to have {self._sizes[ahead[1]]} members"
            return _name(place, self._sizes[ahead[1]]), 3
        if ahead in (["^", "{", "*", "T", "}"], ["^", "{", "*", r"\top", "}"]):
            return place.spelled("^", "*", "^", r"\top"), 5
        if ahead[0] == ":" and len(ahead) > 1 and (tokens[1].words or ahead[1]) in self._flags:
            use = self._use(tokens[1:])  # a sum over the s with error(s)
            if use and texts(tokens[use.length + 1 : use.length + 2]) == ["}"]:
                return [*tokens[: use.length + 1], *place.spelled("=", "1")], use.length + 1
        if ahead[0] == r"\dots" and ahead[1:2] == ["+"] and last not in _BEFORE_DOTS:
            return place.spelled("+", r"\dots"), 1
        if ahead[0] == r"\dots" and last == "+" and ahead[1:2] and ahead[1] not in ("+", "-", ")", *RELATIONS):
            return place.spelled(r"\dots", "+"), 1
        return self._cosine(tokens) if ahead[:2] == [r"\cos", "("] else None

    def _cosine(self, tokens: Tokens) -> tuple[Tokens, int] | None:
        """Of the angle between two vectors."""
        end = next((n for n in range(3, len(tokens) + 1) if is_wrapped(tokens[1:n], "(")), 0)
        pair = split(tokens[2 : end - 1], ",")[0] if end else []
        if len(pair) != 2:
            return None
        pattern = tokenize(r"\frac{\langle 0,1\rangle}{\|0\|\|1\|}")
        place = tokens[0]
        return [
            t for each in pattern for t in (pair[int(each.text)] if each.text in "01" else place.spelled(each.text))
        ], end


def _name(place: Token, name: str) -> list[Token]:
    return [place._replace(text=TEXT, words=name, is_name=True)]


def _script(mark: str, inside: Tokens, place: Token) -> list[Token]:
    return [*place.spelled(mark, "{"), *inside, *place.spelled("}")]


def _is_an_index(arguments: Tokens) -> bool:
    """As against a factor in brackets."""
    return len(arguments) <= len("t+1")


def _count_indices(use: _AttachedName) -> int:
    raised = use.name.above if use.name.above and not use.name.above[0].text.isdigit() else None
    return sum(len(split(part, ",")[0]) for part in (use.name.below, raised, use.arguments) if part)
