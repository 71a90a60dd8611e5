"""The clauses of a short answer, refused where one value may have been cut in two."""

from __future__ import annotations

import itertools
import re
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.grading.judges.equations import MAX_QUOTED, split, statements, term
from regretproof.prover.derivation import Symbols

# Without this cut, `x = 2 with y = 3` is a chain that gives both names the value 3.
_NEXT_EQUATION = re.compile(r"\s+(?:or|with|when|where|while|for|if|at|but|not)\s+(?=[^=]*=)")
_SIGN = re.compile(r"[-+*/^×·]|\\cdot|\\times")


def clauses(text: str, symbols: Symbols) -> list[str]:
    pieces = [part for piece in statements(text) for part in _parted(piece)]
    for piece, following in itertools.pairwise([*pieces, ""]):
        if "=" not in piece:
            continue
        is_cut = piece[-1].isdigit() and following[:1].isdigit() and "=" not in following
        if re.search(r"\d\{,\}\d", piece) or (is_cut and f"{piece[-1]},{following[0]}" in text):
            raise InputError("a comma stands between digits; write 0.5 or 1000, and a list as [0, 5]")
        if re.search(r"\d,\d+[;,] ", piece) and re.search(r"[;,] -?\d+,\d", piece):
            raise InputError("a list has commas between digits; write it as [0.5, 1.5]")
        if _goes_on(following, text, symbols):
            raise InputError(f"{following[:MAX_QUOTED]!r} may continue the line above it; write the value on one line")
    return pieces


def _parted(piece: str) -> list[str]:
    subject, equals, value = piece.partition("=")
    first, *others = split(value, _NEXT_EQUATION)
    return [f"{subject}{equals} {first}", *others] if others and first else [piece]


def _goes_on(piece: str, text: str, symbols: Symbols) -> bool:
    """Whether a line starts with this piece, and it is a sign and a term rather than an item of a list."""
    sign = _SIGN.match(piece)
    if sign and re.search(rf"(?:\n|\\\\)(?:[ \t&$]|\\q?quad)*{re.escape(sign[0])}", text):
        with suppress(InputError):
            return term(piece[sign.end() :], symbols).free <= symbols.arities.keys()
    return False
