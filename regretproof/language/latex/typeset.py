"""Terms written as a lecturer would write them, in LaTeX and in MathML."""

from __future__ import annotations

import re
from collections.abc import Sequence

from latex2mathml.converter import convert

from regretproof.language.letters import ACCENTS, GREEK
from regretproof.logic.operators import OPERATORS
from regretproof.logic.printer import is_chain, number
from regretproof.logic.terms import BIG_OPERATORS, Term, app, is_infinite, within
from regretproof.logic.wide_operators import WIDE_OPERATORS

SIGNS = {"<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "=": "=", "!=": r"\ne"}

_CONNECTIVES = {"and": r"\;\text{and}\;", "or": r"\;\text{or}\;", "implies": r"\;\Rightarrow\;"}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_NAMED = {"exp": r"\exp", "log": r"\log", "log2": r"\log_2", "cosh": r"\cosh", "sinh": r"\sinh", "tanh": r"\tanh"}
_EXTREMES = {"bigmax": r"\max", "bigmin": r"\min"}
_WORDS = {"e": "e", "pi": r"\pi", "true": r"\text{true}", "false": r"\text{false}"}
_TALL = re.compile(r"\\(frac|binom|sum|prod|int|begin|sqrt|max_|min_|sup_|inf_|operatorname)")
_OVER_A_DOMAIN = {
    **{"sum-over": r"\sum", "prod-over": r"\prod", "least": r"\min", "greatest": r"\max", "inf": r"\inf"},
    **{"sup": r"\sup", "minimiser": r"\operatorname{argmin}", "maximiser": r"\operatorname{argmax}"},
}
_AVERAGES = {"E": r"\mathbb{E}", "Pr": r"\mathbb{P}", "Var": r"\mathrm{Var}"}
_ORDERS = {"O": "O", "Omega": r"\Omega", "Theta": r"\Theta", "o": "o"}
_WIDE_SIGNS = {"member": r"\in", "subset": r"\subseteq", "draw": r"\;\sim\;"}
# What is said of a function. A constant, if it has one, stands before the words.
_CLASSES = {
    **{word: word for word in ("convex", "concave", "differentiable")},
    **{"smooth": "-smooth", "lipschitz": "-Lipschitz", "strongly_convex": "-strongly convex"},
    "strongly_convex-1": "-strongly convex in the 1-norm",
}
_SAID = {"random": "random", "independent": "independent", "convex_set": "is closed, convex and not empty"}
_SAID |= {"function": "is a function", "exists": "exists", "surely": "almost surely"}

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
    **dict.fromkeys(("all", "eventually", "growth"), _QUANTIFIER),
    **dict.fromkeys((*_WIDE_SIGNS, *_CLASSES, *_SAID, "known", "fresh"), _RELATION),
    **dict.fromkeys((*_OVER_A_DOMAIN, "series", "integral", "diff", "grad", "subgrad"), _PRODUCT),
    **dict.fromkeys(("space", "norm-1", "norm-inf", "vector", "entry"), _POWER),
}


def latex(term: Term) -> str:
    """LaTeX for math mode, without the dollar signs. Put it in a page as text, or use `mathml`."""
    op, args = term.op, term.args
    if op in WIDE_OPERATORS:
        return _wide(term)
    match op:
        case "num":
            top, _, bottom = number(abs(term.value)).partition("/")
            sign = "-" if term.value < 0 else ""
            return sign + (rf"\frac{{{top}}}{{{bottom}}}" if bottom else top)
        case "var":
            return _name(term.name)
        case "at":
            return _indexed(_name(term.name), args)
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
            return _quantified(term)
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
        text = re.sub(r"(\\(?:sum|prod|max|min|sup|inf))_", r"\1\\limits_", text)
    # Browsers put no space round the name of a function.
    text = re.sub(r"\\(?:log_2|log|cosh|sinh|tanh) ", r"\g<0>\\,", text)
    text = re.sub(r"(?<=[\w}]) (?=\\(?:log|exp|cosh|sinh|tanh))", r"\\,", text)
    return convert(text, display="block" if display else "inline")


def _operator_name(op: str) -> str:
    """The general form, for an operator that has no sign of its own here."""
    return r"\operatorname{" + (OPERATORS.get(op) or WIDE_OPERATORS[op]).word.replace("_", r"\_") + "}"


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


def _indexed(symbol: str, indices: Sequence[Term]) -> str:
    if not indices:
        return symbol
    return f"{f'{{{symbol}}}' if '_' in symbol else symbol}_{{{','.join(map(_script, indices))}}}"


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
    return term.op in (*BIG_OPERATORS, *_OVER_A_DOMAIN, "series", "diff")


def _product(left: Term, right: Term) -> str:
    first, second = _operand(left, _SUM if left.op in ("neg", "*") else _PRODUCT), _operand(right, _PRODUCT)
    if _is_open(left):
        return f"{_fenced(first)} {second}"
    looks_mixed = first[-1].isdigit() and second.startswith(r"\frac")
    return rf"{first} \cdot {second}" if second[0].isdigit() or looks_mixed else f"{first} {second}"


def conditions(formula: Term) -> tuple[list[Term], Term]:
    """What each quantifier asks of its variable, outermost first, and the body."""
    found = []
    while formula.op in ("forall", "all"):
        found.append(within(*formula.range) if formula.op == "forall" else _membership(formula))
        formula = formula.body
    return found, formula


def _membership(binder: Term) -> Term:
    domain = binder.domain
    if domain.op == "filter" and domain.index is binder.index:
        return app("and", _membership(domain), domain.body)
    return within(binder.index, *domain.args) if domain.op == "span" else app("member", binder.index, domain)


def _quantified(formula: Term) -> str:
    ranges, body = conditions(formula)
    return _operand(body, _IMPLIES) + r" \quad \text{for }" + r",\; ".join(map(latex, ranges))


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


# The wide language


def _wide(term: Term) -> str:
    op, args = term.op, term.args
    if term.name:
        return _indexed(_name(term.name), term.indices)
    if WIDE_OPERATORS[op].binds:
        return _wide_binder(term)
    if op in _WIDE_SIGNS:
        return f"{latex(args[0])} {_WIDE_SIGNS[op]} {latex(args[1])}"
    if op in _ORDERS:
        return _ORDERS[op] + _fenced(latex(args[0]))
    if op.removesuffix("-given") in _AVERAGES:
        inside = _fenced(latex(args[0]), "[", "]") if op.startswith("E") else _fenced(latex(args[0]))
        return _indexed(_AVERAGES[op.removesuffix("-given")], args[1:]) + inside
    return _in_words(term) or _wide_sign(term) or _operator_name(op) + _fenced(", ".join(map(latex, args)))


def _wide_sign(term: Term) -> str | None:
    match term.op, term.args:
        case "origin", _:
            return "0"
        case "infinity", _:
            return r"\infty"
        case "entry", (vector, index):
            is_named = vector.op == "vec"
            return _indexed(_name(vector.name), [*vector.indices, index]) if is_named else _entry(vector, index)
        case "dot", (a, b):
            return _fenced(f"{latex(a)}, {latex(b)}", r"\langle ", r"\rangle ")
        case "norm" | "norm-1" | "norm-inf", (vector,):
            which = {"norm": "", "norm-1": "_1", "norm-inf": r"_{\infty}"}[term.op]
            return _fenced(latex(vector), r"\|", r"\|") + which
        case "card", (whole,):
            return _fenced(latex(whole), "|", "|")
        case "span" | "integers", (first, last):
            return _fenced(rf"{latex(first)}, \dots, {latex(last)}", r"\{", r"\}")
        case "interval", (first, last):
            brackets = "(" if is_infinite(first) else "[", ")" if is_infinite(last) else "]"
            return _fenced(f"{latex(first)}, {latex(last)}", *brackets)
        case "reals" | "space", size:
            return r"\mathbb{R}" + "".join(f"^{{{_script(each)}}}" for each in size)
        case "simplex", size:
            return _indexed(r"\Delta", size)
        case "call", (function, *points):
            return latex(function) + _fenced(", ".join(map(latex, points)))
        case "grad" | "subgrad", (function, point, *_):
            return rf"\nabla {latex(function)}" + _fenced(latex(point))
        case "proj", (region, point):
            return _indexed(r"\Pi", [region]) + _fenced(latex(point))
    return None


def _entry(vector: Term, index: Term) -> str:
    return f"{_fenced(latex(vector))}_{{{_script(index)}}}"


def _in_words(term: Term) -> str | None:
    op, args = term.op, term.args
    if op in _CLASSES:
        constant = "".join(_operand(each, _ATOM) for each in args[1:-1])
        where = "" if args[-1].op in ("reals", "space") else rf"\text{{ on }} {latex(args[-1])}"
        return rf"{latex(args[0])} \text{{ is }} {constant}\text{{{_CLASSES[op]}}}{where}"
    if op in _SAID:
        size = (
            rf" \subseteq \mathbb{{R}}^{{{_script(args[0].dimension)}}}"
            if op == "convex_set" and args[0].dimension
            else ""
        )
        return r",\; ".join(_operand(each, _RELATION) for each in args) + rf"{size} \text{{ {_SAID[op]}}}"
    if op in ("known", "fresh"):
        words = "is settled by round" if op == "known" else "is drawn afresh in round"
        return rf"{latex(args[0])} \text{{ {words} }} {latex(args[1])}"
    if op == "eventually":
        return rf"{latex(args[0])} \quad \text{{as }} {latex(args[1])} \to \infty"
    if op == "growth":
        return latex(args[0]) + (r" \quad \text{for fixed }" + ", ".join(map(latex, args[1:])) if args[1:] else "")
    return None


def _wide_binder(term: Term) -> str:
    op, (index, domain, body) = term.op, term.args
    if op == "all":
        return _quantified(term)
    if op == "diff":
        at_a_point = "" if domain is index else rf"\text{{ at }} {latex(domain)}"
        return rf"\frac{{d}}{{d {latex(index)}}} {_operand(body, _PRODUCT)}{at_a_point}"
    if op == "integral":
        low, high = map(_script, domain.args)
        return rf"\int_{{{low}}}^{{{high}}} {_operand(body, _PRODUCT)} \, d{latex(index)}"
    if op == "series":
        low, high = map(_script, domain.args)
        return rf"\sum_{{{latex(index)}={low}}}^{{{high}}} {_operand(body, _PRODUCT)}"
    if op == "filter":
        return _fenced(rf"{latex(app('member', index, domain))} \;:\; {latex(body)}", r"\{", r"\}")
    if op in ("vector", "family"):
        return f"{_fenced(latex(body))}_{{{latex(_membership(term))}}}"
    return f"{_OVER_A_DOMAIN.get(op) or _operator_name(op)}_{{{latex(_membership(term))}}} {_operand(body, _PRODUCT)}"
