"""The values that a short answer gives to the name that a question asks for."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import accumulate

from regretproof.errors import InputError
from regretproof.grading.judges.clauses import clauses
from regretproof.grading.judges.equations import equations, split, statements, subject_name, term
from regretproof.grading.judges.wording import has_prose
from regretproof.grading.questions import Formula
from regretproof.language.plain.declare import check_names
from regretproof.logic.terms import FUNCTIONS, Term, app, substitute
from regretproof.prover.derivation import Symbols

MAX_SHORTHANDS = 8  # names of the student's own

# What follows the value in `eta = 1/n > 0` is a remark on it.
_REMARK = re.compile(r"[<>≤≥≈∈]|\\(?:[lg]eq?(?:slant)?|in|approx)(?![a-z])")
_IS = re.compile(r"\$([^$=]{1,20})\$\s+(?:is|equals|(?:to|should|must) be)\s+\$(?!\$)")
_ORDER = re.compile(
    r"(?:\\math(?:cal|rm) *)?(?:\{ *(O|o) *\}|\\?(O|o|Theta|Omega|Θ|Ω))\s*(?:\\[,!])?\s*(?:\\(?:left|[bB]igg?l?) *)?"
    r"\((.*?)(?:\\(?:right|[bB]igg?r?) *)?\)",
    re.DOTALL,
)
_CONDITION = re.compile(r"\sif\s")


def _order_in(text: str) -> tuple[str, str] | None:
    """The order and its argument, if the text is one order of growth."""
    if not (found := _ORDER.fullmatch(text.strip())):
        return None
    depths = accumulate((character == "(") - (character == ")") for character in found[3])
    word = found[1] or found[2]
    return ({"Θ": "Theta", "Ω": "Omega"}.get(word, word), found[3]) if min(depths, default=0) >= 0 else None


class ValueReader:
    def __init__(self, task: Formula) -> None:
        self._task = task
        self._known = [*task.setting.given, *task.require, *filter(None, (task.bounds, task.objective, task.order))]
        self._symbols = self._declare([])

    def _declare(self, shorthands: list[str]) -> Symbols:
        task, arities = self._task, check_names(self._known)
        names = [name for name in dict.fromkeys([*task.using, task.name, *shorthands]) if name not in arities]
        return Symbols(self._known, task.setting.ints, names)

    def _chains(self, pieces: list[str]) -> list[list[str]]:
        """What follows each `name =`. Failing that, each `name <=` where a bound is asked for."""
        task = self._task
        chains = [each.sides for each in equations(pieces, self._symbols) if each.name == task.name]
        if chains or task.objective is not None:
            return chains
        subjects = (task.name, task.bounds.name if task.bounds else "")
        return [each.sides for each in equations(pieces, self._symbols, bounds=True) if each.name in subjects]

    def gives_value(self, clause: str) -> bool:
        with suppress(InputError):
            return bool(re.search(r"[=≤≥]|\\[lg]e", clause) and self._chains(statements(clause)))
        return False

    def is_bare(self, text: str, count: int = 1) -> bool:
        return len(statements(text)) == count and not has_prose(text, self._symbols.arities)

    def names(self, text: str) -> list[str]:
        """Those of the question, and the student's own."""
        return [*self._symbols.arities, *map(subject_name, statements(text))]

    def is_revised(self, text: str) -> bool:
        """Whether the last word on the name may change its value, as `eta = eta/2` or a cap `eta <= 1/G` would."""
        name, pieces = self._task.name, statements(text)
        relations = [each.sides for each in equations(pieces, self._symbols, bounds=True) if each.name == name]
        with suppress(InputError, IndexError):
            last, value = relations[-1], self._chains(pieces)[-1]
            if last[0] != split(value[0], _REMARK)[0] and last != value:  # a bound comes after the value
                return bool(term(last[-1], self._symbols).free)
            return name in self._value(value[-1], self._symbols, has_remarks=False).free
        return False

    def values(self, text: str) -> list[Term]:
        task, pieces = self._task, clauses(text, self._symbols)
        if not self._chains(pieces):
            pieces = clauses(_IS.sub(r"$\1 = ", text), self._symbols)
        chains = self._chains(pieces)
        if not chains and len(pieces) != 1:
            raise InputError(f"found no line of the form {task.name} = ...")
        symbols, shorthands = self._shorthands(pieces)

        def read(side: str) -> Term:
            value = self._value(side, symbols, has_remarks=bool(chains))
            for _ in shorthands:  # one may be defined by another
                value = substitute(value, shorthands)
            return value

        values = []
        for first, *others in chains or [pieces]:
            with suppress(InputError):  # in `eta = a = b`, the b may be a rounding or an example
                if others and (start := read(first)).free <= set(task.using):
                    values.append(start)
            sides = [first, *others]
            # In `eta = 2/n = O(1/n)` the order is a remark on the value.
            values.append(read(sides[-2] if others and _order_in(sides[-1]) else sides[-1]))
        # `eta = 1/(n eta)` is an equation on the way to the value.
        values = [value for value in values if task.name not in value.free] or values
        for value in values:
            if strange := sorted(value.free - self._symbols.arities.keys()):
                raise InputError(f"the question has no symbol {strange[0]}; use {', '.join(task.using) or 'numbers'}")
            check_names([value, *self._known])
        return list(dict.fromkeys(values))

    def _value(self, text: str, symbols: Symbols, *, has_remarks: bool = True) -> Term:
        declared = self._task.setting.declared
        if has_remarks and not _CONDITION.search(text):
            text = split(text, _REMARK)[0]
        if (order := _order_in(text)) and order[0] not in symbols.arities:
            return app(order[0], term(order[1], symbols, declared))
        return term(text, symbols, declared)

    def _shorthands(self, pieces: list[str]) -> tuple[Symbols, dict[str, Term]]:
        """The student's own names that have one meaning, as the mu of `lambda = log(a/mu), where mu = n p`."""
        taken = {*self._symbols.arities, *FUNCTIONS, "", "e", "pi"}
        names = list(dict.fromkeys(name for name in map(subject_name, pieces) if name not in taken))[:MAX_SHORTHANDS]
        if not names:
            return self._symbols, {}
        symbols = self._declare(names)
        meanings: dict[str, set[Term | None]] = {}
        for name, _, sides in equations(pieces, symbols):
            if name in names:
                try:
                    meanings.setdefault(name, set()).add(term(sides[0], symbols))
                except InputError:
                    meanings[name].add(None)
        return symbols, {name: only for name, (only, *more) in meanings.items() if only is not None and not more}
