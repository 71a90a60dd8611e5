"""Short answers: `name = value` in the plain syntax or in LaTeX, perhaps among words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.grading.judges.wording import body
from regretproof.grading.sheets.markup import without_layout
from regretproof.language.latex.document import formulas
from regretproof.language.latex.tokens import source
from regretproof.language.letters import GREEK
from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.parser import parse_term
from regretproof.logic.terms import FUNCTIONS, Term
from regretproof.prover.derivation import Symbols, read_term

MAX_LENGTH = 20_000
MAX_SUBJECT = 200  # characters to the left of an equals sign that are searched for a name
MAX_QUOTED = 80  # characters of an answer in a message

_MATHEMATICS = re.compile(r"\$|\\\[|\\\(|\\begin\{")
_DELIMITED = re.compile(r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\begin\{(?!document)(.*?)\}.*?\\end\{\1\}", re.S)
_BREAK = re.compile(
    r"[,;\n]|\.(?=\s|$)|\\\\|\\q?quad|\\implies|\\[Rr]ightarrow|\\Longrightarrow|\\iff|=>|\\text *\{[^{}]*\}"
    r"| (?:and|so|which|because|since|gives|then|is|by) "
)
# A choice by cases is one piece, whatever signs are in it: the LaTeX environment, or a condition of the plain syntax.
_CASES = re.compile(r"\\begin *\{cases\}.*?\\end *\{cases\}| if [^\n]{1,200}? else(?= )", re.DOTALL)
_UNPRINTED = re.compile(r"\\label *\{[^{}]*\}|\\(?:display|text)style\b")
_BULLET = re.compile(r"^[ \t]*[-•] (?=.*=)", re.MULTILINE)
_EQUALS = re.compile(r":?(?<![<>!])==?|\\coloneqq")
_AT_MOST = re.compile(r"[<>]=|[≤≥]|\\[lg]eq?(?![a-z])")
# A name with its indices or star, alone or after words.
_SUBJECT = re.compile(
    r"(?:.*(?<![\\\w])(?P<word>[A-Za-z]{2,}):?\s+|.*:\s*|[*>\s]*|\d+\)\s*)\\?(?P<name>[^\W\d_]\w*?)"
    r"(?:\*|\^\*|\^\{?(?:\*|\\star|\\ast)\}?|_\{?(?:\\\w+ ?\{)?(?:opt|star|best|\\?min|\\?max|\*)\}{0,2})?"
    r"(?P<index>\[[-\d, ]+\]|_\{[-\d, ]+\}|_\d+)?\s*"
)
_SPELLED = str.maketrans({letter: name for name, letter in GREEK.items()})


class Equation(NamedTuple):
    name: str
    indices: tuple[int, ...]
    sides: list[str]  # what follows each = of the chain


def split(text: str, marks: re.Pattern[str]) -> list[str]:
    """Cut at the marks that stand outside all brackets."""
    pieces, depth, start, place = [], 0, 0, 0
    while place < len(text):
        if cases := _CASES.match(text, place):
            place = cases.end()
            continue
        if depth == 0 and (mark := marks.match(text, place)):
            pieces.append(text[start:place].strip())
            start = place = mark.end()
            continue
        depth = max(0, depth + (text[place] in "([{") - (text[place] in ")]}"))
        place += 2 if text[place : place + 2] in (r"\,", r"\;") else 1
    return [*pieces, text[start:].strip()]


def check_length(text: str) -> None:
    if len("".join(body(text).split())) > MAX_LENGTH:
        raise InputError(f"a short answer may have at most {MAX_LENGTH:,} characters")


def statements(text: str) -> list[str]:
    """Each formula, and each clause of the text around them."""
    text = re.sub(r"(?m)^[ \t]*(?:[#%].*|```.*)$", "", text).replace("`", "")
    check_length(text)
    found = []
    if _MATHEMATICS.search(text):
        for formula in formulas(text):
            if formula.fault:
                raise formula.opener.error(formula.fault)
            found.append(_UNPRINTED.sub(" ", source(formula.tokens)))
        lines = without_layout(_DELIMITED.sub("\n", body(text))).split("\n")
        found.append("\n".join(line for line in lines if "=" in line))
    else:
        found.append(without_layout(body(text)))
    found[-1] = _BULLET.sub("", found[-1])
    found = [_outside_cases(r"&|\\(?:begin|end)\{(?:aligned|split|gathered)\}", " ", each) for each in found]
    # A row that starts with = goes on with the row above.
    found = [re.sub(r"(?:\\\\|\n)\s*=", " =", re.sub(r"\s{2,}", _gap, each)) for each in found]
    return [_unboxed(piece) for each in found for piece in split(each, _BREAK) if piece]


def _outside_cases(pattern: str, replacement: str, text: str) -> str:
    return re.sub(f"({_CASES.pattern})|{pattern}", lambda found: found[1] or replacement, text, flags=re.DOTALL)


def _gap(spaces: re.Match[str]) -> str:
    return "\n" if "\n" in spaces[0] else " "


def _unboxed(text: str) -> str:
    box = re.fullmatch(r"\\boxed *\{(.*)\}|\*\*(.*)\*\*", text, re.S)
    return (box[1] or box[2] or "").strip() if box else text


def subject_name(piece: str) -> str:
    """The name on the left of `name = ...`, declared or not, if the piece has that form."""
    left, *sides = split(piece, _EQUALS)
    subject = _subject(left) if sides else None
    return subject["name"].replace("varepsilon", "epsilon") if subject and not subject["index"] else ""


def _subject(left: str) -> re.Match[str] | None:
    subject = _SUBJECT.fullmatch(left[-MAX_SUBJECT:].translate(_SPELLED))
    return None if subject and subject["word"] in (*FUNCTIONS, "ln") else subject


def equations(pieces: list[str], symbols: Symbols, *, bounds: bool = False) -> Iterator[Equation]:
    """Those with a declared name alone on the left. With `bounds`, an inequality sign stands for = too."""
    for piece in pieces:
        left, *sides = split(_outside_cases(_AT_MOST.pattern, "=", piece) if bounds else piece, _EQUALS)
        subject = _subject(left)
        if not sides or not subject:
            continue
        name, index = subject["name"].replace("varepsilon", "epsilon"), subject["index"] or ""
        if whole := symbols.spelled(name + index):
            yield Equation(whole, (), sides)
        elif name in symbols.arities:
            yield Equation(name, tuple(map(int, re.findall(r"-?\d{1,9}", index))), sides)


def term(text: str, symbols: Symbols, declared: Declarations | None = None) -> Term:
    """Plain syntax that uses only declared names is taken as that, and anything else as LaTeX."""
    text = re.sub(r"\b(?:np|numpy|math)\.", "", _unboxed(text))
    with suppress(InputError):
        # A typed superscript arrives in braces.
        spelled = re.sub(r"\^\{([^{}]*)\}", r"^(\1)", text).translate(_SPELLED)
        plain = parse_term(spelled, symbols.ints, declared or Declarations())
        if plain.free <= symbols.arities.keys():
            return plain
    try:
        return read_term(f"${text}$", symbols)
    except InputError as error:
        raise InputError(f"cannot read {text[:MAX_QUOTED]!r}: {re.sub(r'^line [^:]*: ', '', str(error))}") from None
