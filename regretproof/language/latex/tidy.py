"""A formula without what only changes its looks, and with one spelling for each sign."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import DEPTH, Cursor, Tokens, outside, split, texts
from regretproof.language.latex.tokens import UNREAD, Token, source
from regretproof.language.letters import GREEK

MAX_NESTING = 40

TEXT = r"\text"
ELSEWHERE = "(...)"  # the words of a `\text` that is read as a remark
ASSIGNS, INCLUDED = "gets", "subset"  # the `words` of an = that is an arrow, and of an \in that is an inclusion
GAP = r"\,"  # a small space, which ends the argument of a function
DEFINES = (":=", "=:")
UNCHECKED = (r"\approx", r"\lesssim", r"\gtrsim", r"\ll", r"\gg", r"\sim", r"\simeq", r"\propto", r"\asymp")
SIGNS = frozenset({"<=", "<", ">=", ">", "=", "!=", *DEFINES, *UNCHECKED})
RELATIONS = SIGNS | {r"\in", r"\notin"}
BREAKS = frozenset({r"\\", "&", r"\quad"})
# What the arrows between statements say, in words.
ARROWS = {r"\implies": "so", r"\to": "so", r"\therefore": "so", r"\iff": "iff", r"\impliedby": "it suffices that"}
_NO_FACTORS = frozenset({*BREAKS, *ARROWS, r"\land", r"\forall", r"\cdot"})
_FUNCTIONS = "argmax argmin floor sqrt cosh sinh tanh ceil prod log exp max min abs sum ln"
_TO_BASE_TWO = ("ld", "lb")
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
        r"\|": _macros("Vert parallel"),
        r"\{": _macros("lbrace"),
        r"\}": _macros("rbrace"),
        r"\cdot": _macros("times cdotp bullet"),
        r"\frac": _macros("dfrac tfrac cfrac"),
        r"\binom": _macros("dbinom tbinom"),
        r"\dots": _macros("ldots cdots dotsc dotsb dotsm"),
        r"\implies": _macros("Rightarrow Longrightarrow leadsto"),
        r"\iff": _macros("Leftrightarrow Longleftrightarrow leftrightarrow"),
        r"\impliedby": _macros("Leftarrow Longleftarrow"),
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
_PAIRS |= {(r"\not", r"\in"): r"\notin", ("-", ">"): r"\to"}
_IGNORED = _macros(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed square blacksquare Box checkmark "
    "! par rm bf it allowbreak displaybreak relax hline small large Large footnotesize mathstrut strut xspace "
    "pause boldmath scriptsize negthinspace mathop mathrel mathbin mathord mathopen mathclose MoveEqLeft protect"
    " IEEEyesnumber IEEEnonumber"
)
_IGNORED_WITH_ARGUMENT = _macros("label vspace hspace phantom hphantom vphantom color eqref ref cite")
_NOTES = _macros("tag footnote marginpar noalign")
_WRAPPERS = _macros("boxed Aboxed cancel underline ensuremath lefteqn shoveleft shoveright smash mathclap substack")
_FONTS = _macros("mathbf boldsymbol bm vec overrightarrow pmb mathnormal")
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
_AVERAGE = re.compile(r"[EP]|\\(Pr|Var|mathbb\{[EPV]\})")
_BY_DEFINITION = re.compile(r"(\\[a-z]+|[{ ])*(def\.?|\\triangle|\\Delta)[} ]*")
_LAYOUT = re.compile(
    r"\\(begin|end)\{(align|alignat|aligned|alignedat|split|gather|gathered|multlined?|array|equation|eqnarray)\*?\}"
)


_OTHER_RELATIONS = re.compile(
    r"\\(n?(le|ge)(q|qq|qslant)|[lg]neqq?|n(le|ge|less|gtr|sim|cong|mid)|n?(prec|succ)(eq|curlyeq)?|n?su[bp]set(n?eqq?)?"
    r"|ni|cong|approxeq|(less|gtr)approx|lessgtr|gtrless|eqslant(less|gtr)|gets|leftarrow)"
)


class Remark(NamedTuple):
    """What is set above, below or beside a formula, or in a footnote. It is read as a text of its own."""

    place: Token
    tokens: Tokens  # not yet tidy
    is_prose: bool
    subject: Tokens = ()  # what a brace embraces, if the remark goes on from it
    is_heading: bool = False  # or a caption: it stands apart from the sentences around it


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text[1:] in GREEK


def is_relation(text: str) -> bool:
    """Whether this is any sign of a relation, be it one that can be read or not."""
    return _SAME.get(text, text) in RELATIONS or bool(_OTHER_RELATIONS.fullmatch(text))


def tidy(tokens: Tokens, place: Token) -> tuple[list[Token], list[Remark]]:
    """The formula, and the remarks taken out of it. Nothing else that shows on the page is removed."""
    remarks: list[Remark] = []
    return _with_angle_brackets(_tidy(tokens, place, 0, remarks)), remarks


def _tidy(tokens: Tokens, place: Token, depth: int, remarks: list[Remark]) -> list[Token]:
    if depth > MAX_NESTING:
        raise place.error(f"brackets may nest at most {MAX_NESTING} deep")
    cursor = Cursor(tokens, place)
    result: list[Token] = []
    while cursor.text:
        if result and result[-1].text.isdigit() and re.match(r"\{,\}\d", cursor.text + _ahead(cursor)):
            result += _digit_comma(cursor, result)
        for token in _next(cursor, depth + 1, result[-1].text if result else "", remarks):
            if token.text in (r"\max", r"\min") and texts(result[-2:]) == [r"\arg", GAP]:
                result.pop()
            pair = _PAIRS.get((result[-1].text, token.text)) if result else None
            if pair and (not token.spaced or result[-1].text in (r"\not", r"\arg")):
                result[-1] = result[-1]._replace(text=pair)
            else:
                result.append(token)
    return result


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """<u, v> is an inner product wherever `a < u, v > b` would lack its a or its b."""
    tokens = _with_closers_parted(tokens)
    signs = [place for place, token in enumerate(tokens) if token.text in RELATIONS]
    for opens, closes in pairwise(signs):
        inside = tokens[opens + 1 : closes]
        if (tokens[opens].text, tokens[closes].text) != ("<", ">") or len(list(outside(inside, ","))) != 1:
            continue
        after = Cursor(tokens[closes + 1 : closes + 3], tokens[closes])
        lacks_left = not opens or not _ends_factor(tokens[opens - 1].text)
        is_subtracted = after.text == "-" and after.peek(1).spaced and not tokens[closes].spaced
        lacks_right = after.text not in ("-", "|", GAP) and not _starts_factor(after.text)
        # In `+ 2y<w,x>-1` the factor before it has itself been added to something.
        is_tight = not any(each.spaced for each in tokens[opens + 1 : closes + 1]) and after.text in ("-", "+")
        is_in_a_sum = is_tight and _ends_in_an_added_factor(tokens[:opens])
        if BREAKS.isdisjoint(texts(inside)) and (lacks_left or lacks_right or is_subtracted or is_in_a_sum):
            tokens[opens] = tokens[opens]._replace(text=r"\langle")
            tokens[closes] = tokens[closes]._replace(text=r"\rangle")
    return tokens


def _with_closers_parted(tokens: list[Token]) -> list[Token]:
    """The `>=` of `<u, v>=1` is a bracket and a sign, where the `<` has nothing on its left."""
    signs = [place for place, token in enumerate(tokens) if token.text in RELATIONS]
    for opens, closes in reversed(list(pairwise(signs))):
        is_a_pair = len(list(outside(tokens[opens + 1 : closes], ","))) == 1 and tokens[opens].text == "<"
        lacks_left = not (opens and _ends_factor(tokens[opens - 1].text))
        if is_a_pair and tokens[closes].text == ">=" and (lacks_left or _is_a_tight_factor(tokens, opens, closes)):
            tokens[closes : closes + 1] = tokens[closes].spelled(">", "=")
    return tokens


def _is_a_tight_factor(tokens: Tokens, opens: int, closes: int) -> bool:
    """`y<w,x>` is typed with no space, after a letter."""
    return is_letter(tokens[opens - 1].text) and not any(each.spaced for each in tokens[opens : closes + 1])


def _ends_in_an_added_factor(before: Tokens) -> bool:
    sides, signs = split(before, RELATIONS)
    return bool(signs) and any(outside(sides[-1], ("+", "-"))) and "," not in texts(sides[-1])


def _ends_factor(text: str) -> bool:
    return is_letter(text) or text.isdigit() or DEPTH.get(text) == -1 or text in ("|", r"\|", "!", "'", "*", GAP, TEXT)


def _starts_factor(text: str) -> bool:
    is_macro = text[1:2].isalpha() and not is_relation(text) and _SAME.get(text, text) not in _NO_FACTORS
    return is_letter(text) or text.isdigit() or DEPTH.get(text) == 1 or is_macro


def _digit_comma(cursor: Cursor, before: Tokens) -> list[Token]:
    """The comma of 0{,}9 is a decimal sign, and that of 10{,}000 is none. In 2{,}414 it may be either."""
    [comma] = cursor.argument()
    digits = "".join(takewhile(str.isdigit, cursor.text + _ahead(cursor)))
    if len(digits) != 3 or "".join(takewhile(str.isdigit, reversed(texts(before[-2:])))) == "0":
        return comma.spelled(".")
    if digits != "000":
        raise comma.error("this comma may be a decimal sign or mark thousands; write 1.234 or 1234")
    return []


def _next(cursor: Cursor, depth: int, before: str, remarks: list[Remark]) -> list[Token]:
    """The tidy form of the next token and its arguments."""
    token = cursor.peek()

    def argument() -> list[Token]:
        return _tidy(cursor.argument(), token, depth, remarks)

    def grouped(inside: list[Token]) -> list[Token]:
        # Braces that hold a relation, or a letter that takes an index, group nothing.
        named = cursor.text in ("_", "^", "'") and _is_name(inside) and before not in ("_", "^")
        is_script = before in ("_", "^")
        is_operator = len(inside) == 1 and (inside[0].text[1:] in FUNCTION_WORDS or _AVERAGE.fullmatch(inside[0].text))
        is_operator = is_operator and (inside[0].text[0] == "\\" or cursor.text in ("(", "[", r"\left", "_"))
        if not is_script and (named or is_operator or not inside or any(True for _ in outside(inside, RELATIONS))):
            return inside
        return [*token.spelled("{"), *inside, *token.spelled("}")]

    if token.text == "{":
        return grouped(argument())
    cursor.take()
    text = _SAME.get(token.text, token.text)
    if text in _IGNORED:
        return []
    if text in _IGNORED_WITH_ARGUMENT or text in _NOTES:
        cursor.skip("*")
        inside = list(cursor.argument())
        if text in _NOTES:
            remarks.append(Remark(token, inside, is_prose=True))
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
        if texts(sign) == ["="] and _BY_DEFINITION.fullmatch(source(remark)):
            return token.spelled(":=")
        operator = sign[:1] if texts(sign[1:2]) in (["_"], ["^"]) else sign[-1:]  # it may have one limit already
        if operator and operator[0].text in (r"\max", r"\min", r"\argmax", r"\argmin", r"\sum", r"\prod"):
            script = "^" if text != r"\underset" else "_"
            return [*sign, *token.spelled(script, "{"), *_tidy(remark, token, depth, remarks), *token.spelled("}")]
        remarks.append(Remark(token, remark, is_prose=False))
        return sign
    elif text in (r"\underbrace", r"\overbrace"):
        inside = argument()
        if cursor.skip("_" if text == r"\underbrace" else "^"):
            remarks.append(Remark(token, _script(cursor), is_prose=False, subject=inside))
        return grouped(inside)
    elif text in (r"\fbox", r"\framebox"):
        return grouped(_tidy([each for each in cursor.argument() if each.text != "$"], token, depth, remarks))
    elif text in ("_", "^") and before in SIGNS - {">"}:  # a reason set on the sign, which <u, v>^2 has not
        remarks.append(Remark(token, _script(cursor), is_prose=False))
        return []
    elif text in _WRAPPERS or text == r"\textcolor":
        if text == r"\textcolor":
            cursor.argument()
        return grouped(argument())
    elif text in _FONTS or text in _ALPHABETS:
        inside = argument()
        if texts(inside) in (["1"], [r"\indicator"]) or (texts(inside) == ["I"] and text in _ALPHABETS):
            return token.spelled(r"\indicator")
        if source(inside) in ("Pr", "Prob", "Var"):
            return token.spelled(r"\Var" if source(inside) == "Var" else r"\Pr")
        if text in _ALPHABETS:
            return token.spelled(f"{text}{{{source(inside)}}}") if len(inside) == 1 else [token, *inside]
        inside = [each._replace(is_bold=text != r"\mathnormal") for each in inside]
        return inside if _is_name(inside) else grouped(inside)
    elif text in _WORDS:
        cursor.skip("*")
        return _words(token, cursor, before, depth, remarks)
    elif text == r"\because":
        return [token._replace(text=TEXT, words="because")]
    elif text == "!" and token.spaced and cursor.text == "=" and not cursor.peek().spaced:
        cursor.take()
        return token.spelled("!=")
    return [token._replace(text=text)]


def _script(cursor: Cursor) -> Tokens:
    start = cursor.position
    if cursor.text not in _WORDS:
        return cursor.argument()
    cursor.take()
    cursor.argument()
    return cursor.tokens[start : cursor.position]


def _ahead(cursor: Cursor) -> str:
    return "".join(cursor.peek(ahead).text for ahead in range(1, 9))


def _is_name(tokens: Tokens) -> bool:
    letters = [text for text in texts(tokens) if text not in ("{", "}", r"\hat", r"\bar", r"\tilde")]
    return len(letters) == 1 and is_letter(letters[0])


def _words(token: Token, cursor: Cursor, before: str, depth: int, remarks: list[Remark]) -> list[Token]:
    """A `\\text` or its like: a function, a name, prose, or prose with mathematics in it."""
    inside = cursor.argument()
    words = source(t._replace(text=" ") if _SAME.get(t.text, t.text) == GAP else t for t in inside)
    is_operator = token.text == r"\operatorname"
    in_math_mode = is_operator or token.text.startswith(r"\math")
    if words.replace(" ", "") in FUNCTION_WORDS:
        return token.spelled("\\" + words.replace(" ", ""))
    if words in _TO_BASE_TWO and in_math_mode:
        return token.spelled(r"\log", "_", "2")
    if phrases.AN_OPERATION.fullmatch(words):
        return [token._replace(text=UNREAD, words=f"write {words!r} as a sign")]
    if in_math_mode and (_is_name(inside) or words.isdigit() or re.search(r"\\[A-Za-z]|[<>=]", words)):
        content = _tidy(inside, token, depth, remarks)
        return [each._replace(is_name=True) for each in content] if is_operator else content
    if "$" in words and phrases.STARTS_CONDITION.match(words) and "intertext" not in token.text:
        return _tidy(_opened(token, inside), token, depth, remarks)
    if "intertext" in token.text or any(t.text in ("$", r"\(", UNREAD) or is_relation(t.text) for t in inside):
        remarks.append(Remark(token, inside, is_prose=True))
        edge = token.spelled(r"\\" if "intertext" in token.text else r"\quad")
        return [*edge, token._replace(text=TEXT, words=ELSEWHERE), *edge]
    if not words:
        return token.spelled(GAP)
    is_apart = (inside[0].spaced or _SAME.get(inside[0].text) == GAP) and not in_math_mode  # \text{ word} is no factor
    is_name = is_operator or (not is_apart and _touches_formula(cursor, before) and not phrases.IS_PROSE.search(words))
    text = token._replace(text=TEXT, words=words, is_name=is_name)
    return [*token.spelled(r"\quad"), text] if is_apart else [text]


def _touches_formula(cursor: Cursor, before: str) -> bool:
    """Whether the words that were just passed stand where only a term can."""
    if before in RELATIONS or before in ("+", "-", "/", r"\cdot") or is_letter(before) or before.isdigit():
        return True
    after = cursor.peek(cursor.text == "&").text
    ends_in_space = cursor.peek(-1).spaced or _SAME.get(cursor.peek(-2).text) == GAP
    is_applied = not ends_in_space and cursor.text not in _IGNORED + _IGNORED_WITH_ARGUMENT + _NOTES + _WORDS
    return is_relation(after) or (is_applied and _starts_factor(cursor.text) and not cursor.text.startswith(r"\end"))


def _opened(token: Token, inside: Tokens) -> list[Token]:
    """`\\text{if $x > 0$}` as `\\text{if} x > 0`."""
    opened: list[Token] = token.spelled(GAP)
    for place, part in enumerate(split(inside, "$")[0]):
        if place % 2:
            opened += part
        elif part:
            words = [part[0]._replace(spaced=False), *part[1:]]
            opened += [*part[0].spelled(GAP, TEXT, "{"), *words, *part[-1].spelled("}", GAP)]
    return opened
