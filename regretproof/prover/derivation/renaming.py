"""The writer's notation put into the problem's: `C_{alg}^H` for `Calg`, `g_k(z_j)` for `g[k, j]`, `|G|` for `N`.

Each rule rewrites only what the problem's own spelling leaves without a meaning.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import permutations

from regretproof.errors import InputError
from regretproof.language.latex import names
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, split, texts
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token, tokenize
from regretproof.language.latex.usage import COUNTERS
from regretproof.language.letters import ACCENTS, GREEK
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, INEQUALITIES, ascending, quantifiers, subterms
from regretproof.prover.derivation.ambiguities import flags
from regretproof.prover.derivation.densities import as_an_expectation
from regretproof.prover.derivation.glossary import WritersGlossary
from regretproof.prover.derivation.indexing import Indexing
from regretproof.prover.derivation.points import defines_a_function_of_vectors
from regretproof.prover.derivation.uses import (
    NameUse,
    TokenReplacement,
    function_word_at,
    is_an_index,
    is_unknown_set,
    script,
    spelled_name,
    stem_length,
    use_at,
)

_REGRET = re.compile("reg(ret)?", re.I)
_LOOKALIKES = {"upsilon": "v"}
_LOOKALIKES |= {one + mark: other + mark for one, other in permutations(("ell", "l")) for mark in ("", *ACCENTS)}
_BEFORE_DOTS = frozenset({"+", "-", ",", r"\cdot", "{", "(", r"\{", *RELATIONS})
_DEFINES_H = re.compile(r"H_(\w|\{[^{}]*\}):?=")
_A_HISTORY = re.compile(r"(?P<name>\S+) _ (\{ )?(?P<round>[a-z]) (\} )?:?= .*\\dots .*(?P=round) - 1")


class Renamer:
    def __init__(
        self, symbols: Symbols, problem: Statement, formulas: Iterable[Tokens], glossary: WritersGlossary
    ) -> None:
        self._symbols, self._glossary, formulas = symbols, glossary, list(formulas)
        parts = list(subterms(problem.claim, *problem.hypotheses))
        goal = quantifiers(problem.claim)[1]
        low, high = ascending(goal) if goal.op in INEQUALITIES else (goal.args[0], goal.args[-1])
        ends = {name for part in parts if part.op in BINDERS for name in part.last.free}
        self._horizons = (ends | high.free) & symbols.ints
        self._totals = (symbols.equated | (low.free - high.free)) - symbols.ints  # these may grow with a horizon
        self._bounded = low.name if low.op == "var" and low.name in symbols.arities else ""
        self._flags = {entry.name for entry in flags(problem)}
        self._indexing = Indexing(symbols, formulas)
        self._aliases: dict[tuple[str, int], str] = {}  # by the letter and the number of its indices
        # `H_t = (x_1, ..., x_{t-1})` holds one round fewer than its index says.
        self._histories = {each["name"] for tokens in formulas if (each := _A_HISTORY.match(" ".join(texts(tokens))))}
        defines_h = any(_DEFINES_H.match("".join(texts(tokens))) for tokens in formulas)
        self._has_harmonic_numbers = not defines_h and any(part.op == "log" for part in parts)
        self._doubts: dict[int, str] = {}  # by the `order` of each token that rests on a guess
        self._doubted_names: dict[str, str] = {}  # by the first token of each name whose definition does

    def renamed(self, tokens: Tokens) -> list[Token]:
        head = use_at(self._symbols, tokens)
        is_a_head = head and texts(tokens[head.length :][:1]) in (["="], [":="])
        if head and is_a_head and defines_a_function_of_vectors(self._symbols, head.name, head.arguments or []):
            return list(tokens)  # its letters are its own
        tokens = self._rewritten(
            self._with_head_named(tokens), lambda rest, _: as_an_expectation(self._symbols, rest, tokens)
        )
        tokens = self._rewritten(
            self._indexing.of_an_assignment(tokens), lambda rest, _: self._indexing.of_a_moment(rest)
        )
        tokens = self._rewritten(tokens, lambda rest, done: self._rewriting(rest, done, tokens))
        return self._rewritten(tokens, lambda rest, _: self._glossary.rewriting(rest, tokens))

    def doubt_about(self, tokens: Tokens) -> str:
        """Why renamed tokens may not be what was meant."""
        return next(iter(self.guesses_in(tokens)), "")

    def guesses_in(self, tokens: Tokens) -> list[str]:
        doubts = (self._doubts.get(each.order) or self._doubted_names.get(each.words or each.text) for each in tokens)
        return list(filter(None, doubts))

    def note_definition(self, head: Tokens, body: Tokens) -> None:
        name = next((each for each in head if is_letter(each.text) or each.words), None)
        if name and (doubt := self.doubt_about(body)):
            self._doubted_names[name.words or name.text] = doubt

    def _rewritten(self, tokens: Tokens, rule: Callable[[Tokens, Tokens], TokenReplacement | None]) -> list[Token]:
        done: list[Token] = []
        while tokens:
            if not (found := rule(tokens, done)):
                length = stem_length(self._symbols, tokens)
                found = TokenReplacement(tokens[:length], length)
            if found.doubt:
                self._doubts[found.tokens[0].order] = found.doubt
            done += found.tokens
            tokens = tokens[found.length :]
        return done

    def _rewriting(self, tokens: Tokens, before: Tokens, formula: Tokens) -> TokenReplacement | None:
        found = (
            self._indexing.of_a_set(tokens) or self._indexing.of_a_member(tokens) or self._of_a_history(tokens, before)
        )
        is_a_subscript = texts(before[-1:]) == ["_"] or texts(before[-2:]) == ["_", "{"]
        return found or self._of_a_name(tokens, [] if is_a_subscript else formula) or self._of_a_sign(tokens, before)

    def _of_a_history(self, tokens: Tokens, before: Tokens) -> TokenReplacement | None:
        is_given = tokens[0].text in self._histories and "|" in texts(before[-2:])
        use = use_at(self._symbols, tokens) if is_given else None
        if not use or not use.name.below:
            return None
        rounds = [*use.name.below, *tokens[0].spelled("-", "1")]
        return TokenReplacement([*tokens[0].spelled(r"\mathcal{F}"), *script("_", rounds, tokens[0])], use.head)

    def _with_head_named(self, tokens: Tokens) -> Tokens:
        """`\\text{total cost} = ...` and `V_s = \\sum_k V_s(k)` each define a new name."""
        sides, signs = split(tokens, RELATIONS)
        if texts(signs[:1]) not in (["="], [":="]):
            return tokens
        head = [token for token in sides[0] if token.text != GAP]
        if texts(head) == [TEXT] and re.fullmatch(r"[A-Za-z]+( [A-Za-z]+)+", head[0].words):
            return [*spelled_name(head[0], head[0].words.replace(" ", "_")), *tokens[len(sides[0]) :]]
        use = use_at(self._symbols, head)
        if not use or use.length < len(head):
            return tokens
        stem, count = use.name.spellings[0], use.index_count
        letters = set(names.letters(use.name.below))
        is_general = letters and letters <= {*texts(sides[1])} - self._symbols.arities.keys() and letters <= COUNTERS
        if self._symbols.arities.get(stem) == 0 and is_general:  # L_t beside the problem's L
            self._aliases[stem, count] = f"{stem}entry"
        is_an_entry = texts(sides[1][:2]) == [head[0].text, "_"] and r"\sum" not in texts(sides[1])
        is_a_sequence = stem in self._symbols.objects or self._symbols.arities.get(stem)
        if is_a_sequence and is_an_entry and len(head) == 1 and self._symbols.ints & {*texts(sides[1])}:
            self._aliases[stem, 0] = f"{stem}final"  # w := w_{T+1}
        if r"\sum" not in texts(sides[1]):
            return tokens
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
        use = use_at(self._symbols, tokens)
        if use is None or use.length < len(tokens):
            return False
        return not self._symbols.spelled(*use.name.spellings, use.name.spellings[0].removeprefix("cal"))

    def _of_a_name(self, tokens: Tokens, formula: Tokens) -> TokenReplacement | None:
        use = use_at(self._symbols, tokens)
        if use is None or function_word_at(self._symbols, tokens):
            return None
        if found := self._of_a_compound(tokens[0], use):
            return found
        known = self._symbols.spelled(*use.name.spellings)
        if use.arguments and not is_an_index(use.arguments) and known in dict(self._aliases.keys()):
            use = use._replace(arguments=None, length=use.head)
        alias = self._aliases.get((use.name.spellings[0], use.index_count), "")
        is_indexed = (
            use.name.below
            and not is_unknown_set(self._symbols, use.name.below[0])
            or use.name.label in self._symbols.ints
        )
        if alias and (is_indexed or alias.endswith(("total", "final"))):
            return TokenReplacement(spelled_name(tokens[0], alias), 1)
        if not known and (alike := self._symbols.spelled(_LOOKALIKES.get(use.name.spellings[0], ""))):
            doubt, length = f"{use.name.spellings[0]} is taken to be {alike}", stem_length(self._symbols, tokens)
            return (
                TokenReplacement(spelled_name(tokens[0], alike), length, doubt)
                if self._symbols.arities[alike] and use.head > length
                else None
            )
        if not known and use.name.label.isdigit() and self._symbols.is_index(use.name.spellings[0]):  # an index i_0
            self._symbols.ints.add(index := use.name.spellings[0] + use.name.label)
            named = [*spelled_name(tokens[0], index), *script("^", use.name.above, tokens[0])]
            return TokenReplacement(named, use.head, f"{index} may stand for one index, and not for all")
        if known and self._symbols.arities[known] and (found := _of_a_span_of_rounds(use, known, self._symbols)):
            return found
        is_primed = texts(tokens[1:2]) == ["'"] and use.head == 2 and any(map(names.starts_name, texts(tokens[2:3])))
        if is_primed and not known and self._is_a_vector(tokens[0].text.lstrip("\\")):
            return TokenReplacement(
                [tokens[0], *tokens[0].spelled("^", r"\top")], 2, "the prime is taken for a transpose"
            )
        label = use.name.label
        is_a_label = label.isalpha() and not self._symbols.is_index(label) and label not in self._symbols.ints
        if known and is_a_label and (whole := self._symbols.spelled(known + label)):  # v_g is vg, and no entry of v
            raised = script("^", use.name.above, tokens[0]) if use.name.above else []
            return TokenReplacement([*spelled_name(tokens[0], whole), *raised], use.head)
        if known and (self._symbols.arities[known] or known in self._symbols.objects):
            return self._sequence(tokens, use, known) or self._indexing.of_a_name(tokens, use, known, formula)
        if not known and use.name.spellings[0] == "H" and self._has_harmonic_numbers:
            return _harmonic_number(use)
        return self._scalar(tokens[0], use, known) or self._of_an_event(tokens[0], use, known)

    def _of_a_compound(self, place: Token, use: NameUse) -> TokenReplacement | None:
        """`L^{\\min}_T` is `Lmin`. `\\mathcal{L}_T` is `LT`, although the problem's `L` may have an entry `T`."""
        name, symbols = use.name, self._symbols
        stem, word = name.spellings[0].removeprefix("cal"), name._replace(below=name.above)
        is_raised = word.has_word and (not name.below or self._is_idle(name.below))
        is_lowered = place.text.startswith(r"\mathcal") and not name.above and name.label in self._horizons
        whole = symbols.spelled(stem + (word.label if is_raised else name.label)) if is_raised or is_lowered else None
        return TokenReplacement(spelled_name(place, whole), use.head) if whole and not symbols.arities[whole] else None

    def _is_a_vector(self, name: str) -> bool:
        like = self._symbols.objects.get(name)
        return like.op == "vec" and not like.indices if like else self._symbols.arities.get(name) == 1

    def _scalar(self, place: Token, use: NameUse, known: str | None) -> TokenReplacement | None:
        symbols, name, doubt = self._symbols, use.name, ""
        wanted = {f"{spelling}{name.label}".lower() for spelling in name.spellings}
        alike = [each for each in symbols.arities if each.replace("_", "").lower() in wanted and name.has_word]
        labelled = alike[0] if len(alike) == 1 and alike[0][0] == name.spellings[0][0] else None
        if not known and not labelled and _REGRET.fullmatch(name.spellings[0]) and self._bounded:
            known, doubt = self._bounded, f"{name.spellings[0]} is taken to be {self._bounded}"
        meant, below = (labelled, None) if labelled else (known, name.below)
        if not meant or symbols.arities[meant] or meant in symbols.definitions or meant in symbols.objects:
            return None
        if below and meant in GREEK and not name.above and len(below) == 1 and symbols.is_index(below[0].text):
            return TokenReplacement(
                spelled_name(place, meant), use.head, f"{meant} is the same in every round of this problem"
            )
        is_total = meant in self._totals and not meant.islower()
        if not (is_total or len(meant) > 2) or (below and not self._is_idle(below)):
            return None
        if symbols.spelled(f"{meant}_{name.label}") not in (None, meant) or (meant.islower() and not labelled):
            return None
        keeps_power = name.above and not ((labelled or below) and self._is_idle(name.above))
        power = script("^", name.above, place) if keeps_power and name.above else []
        is_a_comparator = len(meant) > 2 and len(use.arguments or ()) == 1 and meant in symbols.equated  # Reg(u)
        drops_arguments = use.arguments and not power and (is_a_comparator or self._is_idle(use.arguments))
        if not (labelled or below or drops_arguments or meant not in name.spellings):
            return None
        if below and is_unknown_set(symbols, below[0]):
            doubt = doubt or f"the subscript of {meant} is taken to be a label"
        return TokenReplacement(
            [*spelled_name(place, meant), *power], use.length if drops_arguments else use.head, doubt
        )

    def _is_idle(self, script: Tokens) -> bool:
        """A horizon, as in Reg_n, or only what the problem does not name, as in Avg_U(G)."""
        rest = [token for token in script if token.text not in ("(", ")", ",", GAP, "{", "}")]
        is_horizon = len(rest) == 1 and rest[0].text.removeprefix(r"\mathcal{").removesuffix("}") in self._horizons
        return is_horizon or (bool(rest) and all(is_unknown_set(self._symbols, token) for token in rest))

    def _of_an_event(self, place: Token, use: NameUse, known: str | None) -> TokenReplacement | None:
        has_event = use.arguments and not RELATIONS.isdisjoint(texts(use.arguments))
        is_chance = place.text == "p" and use.head == 1 and not known and self._symbols.random
        return TokenReplacement(place.spelled(r"\Pr"), 1) if has_event and is_chance else None

    def _sequence(self, tokens: Tokens, use: NameUse, known: str) -> TokenReplacement | None:
        symbols, place, arguments = self._symbols, tokens[0], use.arguments or []
        below, above = use.name.below, texts(use.name.above or [])
        point = [text for text in texts(arguments) if text not in ("{", "}")]
        if not arguments or (known in symbols.objects and symbols.objects[known].op == "fn"):
            return None
        is_a_point = len(point) == 3 and point[1] == "_" and is_letter(point[0]) and is_letter(point[2])
        is_last_index = use.index_count == symbols.arities[known] + (known in symbols.objects)
        if is_a_point and is_last_index and not symbols.spelled(point[0].lstrip("\\")):  # the value at z_j is entry j
            return TokenReplacement([*tokens[: use.head], *place.spelled("(", point[2], ")")], use.length)
        is_multiplied = any(map(names.starts_name, texts(tokens[use.length : use.length + 1])))
        if above in (["T"], [r"\top"]) and is_multiplied and not below and symbols.fits((known, 0), point):  # v^T(s) u
            return TokenReplacement(
                [*spelled_name(place, known), *script("_", arguments, place), *place.spelled("^", r"\top")], use.length
            )
        is_at_the_horizon = use.head > 1 and texts(arguments)[0] in self._horizons and len(arguments) == 1
        if is_at_the_horizon and use.index_count == symbols.arities[known] + 1 and known[0].isupper():
            return TokenReplacement(
                tokens[: use.head], use.length, f"{known} is taken to be a total over all the rounds"
            )
        return None

    def _of_a_sign(self, tokens: Tokens, before: Tokens) -> TokenReplacement | None:
        place, ahead, last = tokens[0], texts(tokens[:5]), before[-1].text if before else "("
        if ahead[:2] == [r"\nabla", "_"] and _is_a_name_itself(tokens):
            return TokenReplacement(spelled_name(place, "nabla"), 1)
        if ahead in (["^", "{", "*", "T", "}"], ["^", "{", "*", r"\top", "}"]):
            return TokenReplacement(place.spelled("^", "*", "^", r"\top"), 5)
        if ahead[0] == ":" and len(ahead) > 1 and (tokens[1].words or ahead[1]) in self._flags:
            use = use_at(self._symbols, tokens[1:])  # a sum over the s with error(s)
            if use and texts(tokens[use.length + 1 : use.length + 2]) == ["}"]:
                return TokenReplacement([*tokens[: use.length + 1], *place.spelled("=", "1")], use.length + 1)
        if ahead[0] == r"\dots" and ahead[1:2] == ["+"] and last not in _BEFORE_DOTS:
            return TokenReplacement(place.spelled("+", r"\dots"), 1)
        if ahead[0] == r"\dots" and last == "+" and ahead[1:2] and ahead[1] not in ("+", "-", ")", *RELATIONS):
            return TokenReplacement(place.spelled(r"\dots", "+"), 1)
        return self._cosine(tokens) if ahead[:2] == [r"\cos", "("] else None

    def _cosine(self, tokens: Tokens) -> TokenReplacement | None:
        """Of the angle between two vectors."""
        end = next((n for n in range(3, len(tokens) + 1) if is_wrapped(tokens[1:n], "(")), 0)
        pair = split(tokens[2 : end - 1], ",")[0] if end else []
        if len(pair) != 2:
            return None
        pattern = tokenize(r"\frac{\langle 0,1\rangle}{\|0\|\|1\|}")
        place = tokens[0]
        cosine = [
            t for each in pattern for t in (pair[int(each.text)] if each.text in "01" else place.spelled(each.text))
        ]
        return TokenReplacement(cosine, end)


def _harmonic_number(use: NameUse) -> TokenReplacement | None:
    place, end = use.name.token, use.name.below
    if not end or use.name.above or use.arguments or "k" in texts(end):
        return None
    start, body = place.spelled("(", r"\sum", "_", "{", "k", "=", "1", "}"), place.spelled("1", "/", "k", ")")
    return TokenReplacement([*start, *script("^", end, place), *body], use.head, "H is taken to be a harmonic number")


def _is_a_name_itself(gradient: Tokens) -> bool:
    """`\\nabla_t`, with no function after it."""
    cursor = Cursor(gradient[2:], gradient[0])
    with suppress(InputError):
        cursor.argument()
    cursor.skip(GAP)
    use = cursor.tokens[cursor.position :]
    return not (use and (use[0].text in ("(", "[") or (names.starts_name(use[0].text) and "(" in texts(use[1:6]))))


def _of_a_span_of_rounds(use: NameUse, known: str, symbols: Symbols) -> TokenReplacement | None:
    """`g_{1:t}` is a sum, and `x_{t+1/2}` another sequence."""
    place, below = use.name.token, use.name.below or []
    if "".join(texts(below[1:])) in ("+1/2", r"+\frac12", r"+\frac{1}{2}"):
        return TokenReplacement(
            [*spelled_name(place, f"{known}half"), *script("_", below[:1], place), *script("^", use.name.above, place)],
            use.head,
        )
    ends = split(below, ":")[0]
    letters = [letter for letter in "srq" if letter not in texts(below) and letter not in symbols.arities]
    if len(ends) != 2 or not letters or known in symbols.random:
        return None
    index = place.spelled(letters[0])
    limits = [*script("_", [*index, *place.spelled("="), *ends[0]], place), *script("^", ends[1], place)]
    total = [*place.spelled("(", r"\sum"), *limits, *spelled_name(place, known), *script("_", index, place)]
    doubt = f"{known} over a span of rounds is taken to be a sum"
    return TokenReplacement([*total, *place.spelled(")"), *script("^", use.name.above, place)], use.head, doubt)
