"""Terms written as a lecturer would write them, in LaTeX and in MathML."""

from __future__ import annotations

import re

from latex2mathml.converter import convert

from regretproof.language.letters import ACCENTS, GREEK
from regretproof.logic.operators import OPERATORS
from regretproof.logic.printer import is_chain, number
from regretproof.logic.terms import BIG_OPERATORS, Term, quantifiers

SIGNS = {"<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "=": "=", "!=": r"\ne"}

_CONNECTIVES = {"and": r"\;\text{and}\;", "or": r"\;\text{or}\;", "implies": r"\;\Rightarrow\;"}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_NAMED = {"exp": r"\exp", "log": r"\log", "log2": r"\log_2", "cosh": r"\cosh", "sinh": r"\sinh", "tanh": r"\tanh"}
_EXTREMES = {"bigmax": r"\max", "bigmin": r"\min"}
_WORDS = {"e": "e", "pi": r"\pi", "true": r"\text{true}", "false": r"\text{false}"}
_TALL = re.compile(r"\\(frac|binom|sum|prod|begin|sqrt|max_|min_|operatorname)")

_MAX_INLINE_FRACTION = 9  # nodes of a quotient that an index or an exponent writes with a slash
_MAX_EXPONENT = 12  # nodes of u for which exp(u) is written as a power of e

# Precedence, from the loosest to the tightest. An operator that is not listed is an atom.
_QUANTIFIER, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(10)
_PRECEDENCE = {
    **{"forall": _QUANTIFIER, "implies": _IMPLIES, "or": _OR, "and": _AND, "not": _NOT},
    **dict.fromkeys(("if", "in", *SIGNS), _RELATION),
    **dict.fromkeys(("+", "-", "neg"), _SUM),
    **dict.fromkeys(("*", "/", "sqrt", *BIG_OPERATORS, *_NAMED), _PRODUCT),
    **dict.fromkeys(("^", "factorial"), _POWER),
}


def latex(term: Term) -> str:
    """LaTeX for math mode, without the dollar signs. Put it in a page as text, or use `mathml`."""
    op, args = term.op, term.args
    match op:
        case "num":
            top, _, bottom = number(abs(term.value)).partition("/")
            sign = "-" if term.value < 0 else ""
            return sign + (rf"\frac{{{top}}}{{{bottom}}}" if bottom else top)
        case "var":
            return _name(term.name)
        case "at":
            name = _name(term.name)
            return f"{f'{{{name}}}' if '_' in name else name}_{{{','.join(map(_script, args))}}}"
        case "neg":
            return "-" + _operand(args[0], _PRODUCT)
        case "+" | "-":
            return f"{_operand(args[0], _SUM)} {op} {_operand(args[1], _PRODUCT)}"
        case "*":
            return _product(*args)
        case "/":
            return rf"\frac{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "^":
            return f"{_operand(args[0], _ATOM)}^{{{_script(args[1])}}}"
        case "sqrt":
            return rf"\sqrt{{{latex(args[0])}}}"
        case "binom":
            return rf"\binom{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "factorial":
            return _operand(args[0], _ATOM) + "!"
        case "exp" if _is_short_power(term):
            return f"e^{{{_script(args[0])}}}"
        case "min" | "max":
            return rf"\{op}" + _fenced(", ".join(map(latex, args)), r"\{", r"\}")
        case "if":
            rows = rf"{latex(args[1])} & \text{{if }} {latex(args[0])} \\ {latex(args[2])} & \text{{otherwise}}"
            return rf"\begin{{cases}} {rows} \end{{cases}}"
        case "in":
            return rf"{latex(args[0])} \in " + _fenced(", ".join(f"{{{latex(a)}}}" for a in args[1:]), r"\{", r"\}")
        case "not":
            return r"\neg " + _operand(args[0], _ATOM)
        case "forall":
            ranges, body = quantifiers(term)
            return _operand(body, _IMPLIES) + r" \quad \text{for }" + r",\; ".join(_range(*bounds) for bounds in ranges)
    if op == "abs" and args[0].op == "abs":  # doubled bars would be a norm
        return _fenced(_fenced(latex(args[0])), *_FENCES[op])
    if op in _FENCES:
        return _fenced(latex(args[0]), *_FENCES[op])
    if op in _NAMED:
        return _NAMED[op] + (f" {latex(args[0])}" if _is_bare(args[0]) else _fenced(latex(args[0])))
    if op in BIG_OPERATORS:
        return _big(term)
    if op in SIGNS:
        return f"{latex(args[0])} {SIGNS[op]} {latex(args[1])}"
    if is_chain(term):
        return latex(args[0].args[0]) + "".join(f" {SIGNS[link.op]} {latex(link.args[1])}" for link in args)
    if op in _CONNECTIVES:
        return f" {_CONNECTIVES[op]} ".join(_operand(a, _AND if is_chain(a) else _NOT) for a in args)
    if op in _WORDS:
        return _WORDS[op]
    return _operator_name(op) + (_fenced(", ".join(map(latex, args))) if args else "")


def mathml(term: Term, display: bool = False) -> str:
    """A `<math>` element, safe to put in a page as it is. With `display` it is set large, on a line of its own."""
    text = latex(term)
    if display:
        text = re.sub(r"(\\(?:sum|prod|max|min))_", r"\1\\limits_", text)
    # Browsers put no space round the name of a function.
    text = re.sub(r"\\(?:log_2|log|cosh|sinh|tanh) ", r"\g<0>\\,", text)
    text = re.sub(r"(?<=[\w}]) (?=\\(?:log|exp|cosh|sinh|tanh))", r"\\,", text)
    return convert(text, display="block" if display else "inline")


def _operator_name(op: str) -> str:
    """The general form, for an operator that has no sign of its own here."""
    return r"\operatorname{" + OPERATORS[op].word.replace("_", r"\_") + "}"


def _name(name: str) -> str:
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    if match := re.fullmatch(rf"(.+?)_?({'|'.join(ACCENTS)}|star)", stem):
        inner = _name(match[1])
        return (f"{{{inner}^*}}" if match[2] == "star" else rf"\{match[2]}{{{inner}}}") + primes
    if match := re.fullmatch(r"([^\W\d_]+)(?:_([^\W_]+)|([0-9]+))", stem):
        return f"{_name(match[1])}{primes}_{{{match[3] or _name(match[2])}}}"
    if stem in GREEK:
        return rf"\{stem}{primes}"
    # Names come from users, and only letters and digits may reach the page.
    letters = re.sub(r"[\W_]", r"\\_", stem)
    return (letters if len(letters) == 1 or letters.isdigit() else rf"\mathrm{{{letters}}}") + primes


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(text) or left == "|":
        return rf"\left{left}{text}\right{right}"
    return f"{{{left}{text}{right}}}"  # the group keeps a browser from stretching them to the height of the line


def _operand(term: Term, level: int) -> str:
    """The term, in brackets if it binds less tightly than `level`."""
    own = _PRECEDENCE.get(term.op, _ATOM)
    text = latex(term)
    if text.startswith("-"):
        own = min(own, _SUM)
    elif term.op == "num" and "/" in number(term.value):
        own = _PRODUCT
    return _fenced(text) if own < level else text


def _script(term: Term) -> str:
    """An index or an exponent, where a stacked fraction would be hard to read."""
    if term.op == "neg":
        return "-" + (_script(term.args[0]) if term.args[0].op == "/" else _operand(term.args[0], _PRODUCT))
    if term.op == "/" and term.size <= _MAX_INLINE_FRACTION and not _is_open(term.args[0]):
        top = term.args[0]
        return f"{_operand(top, _SUM if top.op == 'neg' else _PRODUCT)}/{_operand(term.args[1], _POWER)}"
    return latex(term)


def _is_bare(term: Term) -> bool:
    """Whether a function may take this argument without brackets."""
    return term.op in ("var", "at", "e", "pi") or (term.op == "num" and term.integer and term.value >= 0)


def _is_short_power(term: Term) -> bool:
    return term.args[0].size <= _MAX_EXPONENT and not _TALL.search(_script(term.args[0]))


def _is_open(term: Term) -> bool:
    """Whether a factor written after this would seem to belong to it, as in log N x."""
    if term.op in ("*", "neg"):
        return _is_open(term.args[-1])
    if term.op in _NAMED:
        return _is_bare(term.args[0]) and term.op != "exp"
    return term.op in BIG_OPERATORS


def _product(left: Term, right: Term) -> str:
    first, second = _operand(left, _SUM if left.op in ("neg", "*") else _PRODUCT), _operand(right, _PRODUCT)
    if _is_open(left):
        return f"{_fenced(first)} {second}"
    looks_mixed = first[-1].isdigit() and second.startswith(r"\frac")
    return rf"{first} \cdot {second}" if second[0].isdigit() or looks_mixed else f"{first} {second}"


def _range(index: Term, first: Term, last: Term) -> str:
    return rf"{latex(first)} \le {latex(index)} \le {latex(last)}"


def _big(term: Term) -> str:
    index, first, last, body = term.args
    if term.op in ("sum", "prod"):
        head = rf"\{term.op}_{{{latex(index)}={_script(first)}}}^{{{_script(last)}}}"
    else:
        sign = _EXTREMES.get(term.op) or _operator_name(term.op)
        head = f"{sign}_{{{_range(index, first, last)}}}"
    return f"{head} {_operand(body, _PRODUCT)}"
