"""A formula without what only changes its looks, and with one spelling for each sign."""

from __future__ import annotations

import re
from itertools import takewhile

from regretproof.language.latex.cursor import Cursor, Tokens, outside, texts
from regretproof.language.latex.letters import GREEK
from regretproof.language.latex.tokens import Token, source

MAX_NESTING = 40

TEXT = r"\text"
GAP = r"\,"  # a small space, which ends the argument of a function
DEFINES = (":=", "=:")
UNCHECKED = (r"\approx", r"\lesssim", r"\gtrsim", r"\ll", r"\gg", r"\sim", r"\simeq", r"\propto", r"\asymp")
SIGNS = frozenset({"<=", "<", ">=", ">", "=", "!=", *DEFINES, *UNCHECKED})
RELATIONS = SIGNS | {r"\in"}
_FUNCTIONS = "argmax argmin floor sqrt cosh sinh tanh ceil prod log exp max min abs sum ln"
FUNCTION_WORDS = frozenset(_FUNCTIONS.split())


def _macros(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


_SAME = {
    other: usual
    for usual, others in {
        "<=": _macros("le leq leqslant leqq"),
        ">=": _macros("ge geq geqslant geqq"),
        "!=": _macros("ne neq"),
        "<": _macros("lt"),
        ">": _macros("gt"),
        "=": _macros("equiv"),
        ":=": _macros("coloneqq coloneq triangleq doteq defeq eqdef"),
        "=:": _macros("eqqcolon"),
        ":": _macros("colon"),
        "*": _macros("ast star"),
        "/": _macros("div slash"),
        "'": _macros("prime"),
        "|": _macros("vert mid"),
        "[": _macros("lbrack"),
        "]": _macros("rbrack"),
        r"\|": _macros("Vert"),
        r"\{": _macros("lbrace"),
        r"\}": _macros("rbrace"),
        r"\cdot": _macros("times cdotp bullet"),
        r"\frac": _macros("dfrac tfrac cfrac"),
        r"\binom": _macros("dbinom tbinom"),
        r"\dots": _macros("ldots cdots dotsc dotsb dotsm"),
        r"\implies": _macros("Rightarrow Longrightarrow therefore leadsto"),
        r"\iff": _macros("Leftrightarrow Longleftrightarrow Leftarrow Longleftarrow impliedby"),
        r"\to": _macros("rightarrow longrightarrow"),
        r"\land": _macros("wedge"),
        r"\quad": _macros("qquad hfill eqno"),
        r"\\": _macros("newline cr"),
        r"\top": _macros("intercal"),
        r"\hat": _macros("widehat"),
        r"\bar": _macros("overline"),
        r"\tilde": _macros("widetilde"),
        r"\epsilon": _macros("varepsilon"),
        r"\phi": _macros("varphi"),
        r"\theta": _macros("vartheta"),
        r"\begin{cases}": [r"\begin{dcases}"],
        r"\end{cases}": [r"\end{dcases}"],
        GAP: [*_macros("; : > enspace thinspace"), "\\ ", "~"],
    }.items()
    for other in others
}
_PAIRS = {("<", "="): "<=", (">", "="): ">=", (":", "="): ":=", ("=", ":"): "=:", ("=", "="): "=", ("*", "*"): "^"}
_PAIRS |= {("=", ">"): r"\implies", ("<=", ">"): r"\iff", (r"\not", "="): "!=", (".", "."): r"\dots"}
_PAIRS |= {(r"\dots", "."): r"\dots", (r"\arg", r"\max"): r"\argmax", (r"\arg", r"\min"): r"\argmin"}
_IGNORED = _macros(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed square blacksquare Box checkmark "
    "! par rm bf it allowbreak displaybreak relax hline small large Large footnotesize mathstrut strut xspace "
    "negthinspace mathop mathrel mathbin mathord mathopen mathclose MoveEqLeft protect IEEEyesnumber IEEEnonumber"
)
_IGNORED_WITH_ARGUMENT = _macros("label tag vspace phantom hphantom vphantom color eqref ref cite footnote noalign")
_WRAPPERS = _macros("boxed Aboxed cancel underline ensuremath lefteqn shoveleft shoveright smash mathclap substack")
_FONTS = _macros("mathbf boldsymbol bm vec pmb mathnormal")
_WORDS = _macros(
    "text textrm textit textbf textsf texttt textsc textup textnormal emph mbox hbox mathrm mathit mathsf mathtt "
    "operatorname intertext shortintertext"
)
_ALPHABETS = _macros("mathbb mathbbm mathds mathcal mathscr mathfrak")
_SIZE = re.compile(r"\\(?:(left|right)|middle|[bB]igg?([lrm]?))")
_SIDED = {
    "l": {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle"},
    "r": {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"},
}
_LAYOUT = re.compile(r"\\(begin|end)\{(align|alignat|aligned|alignedat|split|gather|gathered|multlined|array)\*?\}")


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text[1:] in GREEK


def tidy(tokens: Tokens, place: Token, depth: int = 0) -> list[Token]:
    if depth > MAX_NESTING:
        raise place.error(f"brackets may nest at most {MAX_NESTING} deep")
    cursor = Cursor(tokens, place)
    result: list[Token] = []
    while cursor.text:
        if result and result[-1].text.isdigit() and re.match(r"\{,\}\d", cursor.text + _ahead(cursor)):
            result += _digit_comma(cursor, result)
        for token in _next(cursor, depth + 1, result[-1].text if result else ""):
            if token.text in (r"\max", r"\min") and texts(result[-2:]) == [r"\arg", GAP]:
                result.pop()
            pair = _PAIRS.get((result[-1].text, token.text)) if result else None
            if pair and (not token.spaced or result[-1].text in (r"\not", r"\arg")):
                result[-1] = result[-1]._replace(text=pair)
            else:
                result.append(token)
    return result


def _digit_comma(cursor: Cursor, before: Tokens) -> list[Token]:
    """The comma of 0{,}9 is a decimal sign, and that of 10{,}000 is none. In 2{,}414 it may be either."""
    [comma] = cursor.argument()
    digits = "".join(takewhile(str.isdigit, cursor.text + _ahead(cursor)))
    if len(digits) != 3 or "".join(takewhile(str.isdigit, reversed(texts(before[-2:])))) == "0":
        return comma.spelled(".")
    if digits != "000":
        raise comma.error("this comma may be a decimal sign or mark thousands; write 1.234 or 1234")
    return []


def _next(cursor: Cursor, depth: int, before: str) -> list[Token]:
    """The tidy form of the next token and its arguments."""
    token = cursor.peek()

    def argument() -> list[Token]:
        return tidy(cursor.argument(), token, depth)

    def grouped(inside: list[Token]) -> list[Token]:
        # Braces that hold a relation, or a letter that takes an index, group nothing.
        named = cursor.text in ("_", "^", "'") and _is_name(inside) and before not in ("_", "^")
        is_script = before in ("_", "^")
        if not is_script and (named or not inside or any(True for _ in outside(inside, RELATIONS))):
            return inside
        return [*token.spelled("{"), *inside, *token.spelled("}")]

    if token.text == "{":
        return grouped(argument())
    cursor.take()
    text = _SAME.get(token.text, token.text)
    if text in _IGNORED:
        return []
    if text in _IGNORED_WITH_ARGUMENT or text == r"\hspace":
        cursor.skip("*")
        cursor.argument()
        return token.spelled(r"\quad") if text in (r"\hspace", r"\tag") else []
    if text == r"\\":
        cursor.skip("*")
        if cursor.text == "[" and re.match(r"-?[\d.]+(pt|ex|em|mm|cm|in|\\)", _ahead(cursor)):
            cursor.group()
    elif size := _SIZE.fullmatch(text):
        bracket = cursor.take().text
        bracket = _SAME.get(bracket, bracket)
        side = (size[1] or size[2] or " ")[0]
        return [] if bracket == "." else token.spelled(_SIDED.get(side, {}).get(bracket, bracket))
    elif layout := _LAYOUT.fullmatch(text):
        if layout[1] == "begin" and cursor.text == "[" and _ahead(cursor)[:2] in ("t]", "b]", "c]"):
            cursor.group()
        if layout[1] == "begin" and layout[2] in ("array", "alignat", "alignedat"):
            cursor.argument()
        return token.spelled(r"\\") if layout[1] == "end" else []
    elif text in (r"\stackrel", r"\overset", r"\underset"):
        remark, sign = cursor.argument(), argument()
        if texts(sign) == ["="] and re.search(r"def\b|\\triangle|\\Delta", source(remark)):
            return token.spelled(":=")
        if sign and sign[-1].text in (r"\max", r"\min", r"\argmax", r"\argmin", r"\sum", r"\prod"):
            script = "^" if text != r"\underset" else "_"
            return [*sign, *token.spelled(script, "{"), *tidy(remark, token, depth), *token.spelled("}")]
        return sign
    elif text in (r"\underbrace", r"\overbrace"):
        inside = argument()
        if cursor.skip("_" if text == r"\underbrace" else "^"):
            if cursor.text in _WORDS:
                cursor.take()
            cursor.argument()
        return grouped(inside)
    elif text in (r"\fbox", r"\framebox"):
        return grouped(tidy([each for each in cursor.argument() if each.text != "$"], token, depth))
    elif text in ("_", "^") and before in SIGNS:  # a reason set on the sign
        cursor.argument()
        return []
    elif text in _WRAPPERS or text == r"\textcolor":
        if text == r"\textcolor":
            cursor.argument()
        return grouped(argument())
    elif text in _FONTS or text in _ALPHABETS:
        inside = argument()
        if texts(inside) == ["1"] or (texts(inside) == ["I"] and text in _ALPHABETS):
            return token.spelled(r"\indicator")
        if text in _ALPHABETS:
            return token.spelled(f"{text}{{{source(inside)}}}")
        return inside if _is_name(inside) else grouped(inside)
    elif text in _WORDS:
        cursor.skip("*")
        return _words(token, cursor.argument(), depth)
    elif text == r"\because":
        return [token._replace(text=TEXT, words="because")]
    elif text == "!" and token.spaced and cursor.text == "=" and not cursor.peek().spaced:
        cursor.take()
        return token.spelled("!=")
    return token.spelled(text)


def _ahead(cursor: Cursor) -> str:
    return "".join(cursor.peek(ahead).text for ahead in range(1, 9))


def _is_name(tokens: Tokens) -> bool:
    letters = [text for text in texts(tokens) if text not in ("{", "}", r"\hat", r"\bar", r"\tilde")]
    return len(letters) == 1 and is_letter(letters[0])


def _words(token: Token, inside: Tokens, depth: int) -> list[Token]:
    words = source(t._replace(text=" ") if _SAME.get(t.text, t.text) == GAP else t for t in inside)
    if words.replace(" ", "") in FUNCTION_WORDS:
        return token.spelled("\\" + words.replace(" ", ""))
    if token.text.startswith(r"\math") and (_is_name(inside) or words.isdigit()):
        return tidy(inside, token, depth)
    if "intertext" in token.text:
        return [*token.spelled(r"\\"), token._replace(text=TEXT, words=words or "."), *token.spelled(r"\\")]
    if not words:
        return token.spelled(GAP)
    is_prose = inside[0].spaced and not token.text.startswith(r"\math")  # \text{ word} is no factor
    return [*token.spelled(r"\quad") * is_prose, token._replace(text=TEXT, words=words)]
