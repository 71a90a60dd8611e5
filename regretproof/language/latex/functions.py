"""Named functions, and how far an argument without brackets reaches."""

from __future__ import annotations

from fractions import Fraction

from regretproof.language.latex import names, operators
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.tokens import Token
from regretproof.logic.terms import ONE, ZERO, Term, app, num, within

NAMED = {"\\" + name: name for name in ("log", "exp", "cosh", "sinh", "tanh", "sqrt", "abs", "floor", "ceil")}
NAMED |= {r"\ln": "log", r"\lg": "log2", "√": "sqrt"}

_BRACKETS = ("(", "[", r"\{", "{")
_FAMILIES = (("log", "log2"), ("exp", "cosh", "sinh", "tanh"))
_TWO = num(2)


def binomial(n: Term, k: Term) -> Term:
    count = app("factorial", n) / (app("factorial", k) * app("factorial", n - k))
    return app("if", within(k, ZERO, n), count, ZERO)


def applied(reader: TermReader, word: str) -> Term:
    cursor = reader.cursor
    token = names.take_word(reader, word)
    if token.text == r"\sqrt":
        return _root(reader)
    function = _Function(NAMED[word])
    if word == r"\log" and token.text == "l" and cursor.text == "2" and cursor.peek(1).text == "(":
        function.base = reader.read([cursor.take()])
    exponent = None
    while cursor.text in ("_", "^"):
        if cursor.take().text == "^":
            exponent = reader.read(cursor.argument())
        elif word == r"\log":
            function.base = reader.read(cursor.argument())
        else:
            raise token.error(f"{word} takes no subscript")
    if exponent is not None and exponent.op == "neg":
        raise token.error(f"{word}^{{{exponent}}} may be an inverse or a reciprocal; write a fraction")
    reader.skip_gaps()
    term = _bracketed(reader, function, token) if cursor.text in _BRACKETS else _bare(reader, function, token)
    return term if exponent is None else term**exponent


class _Function:
    def __init__(self, op: str) -> None:
        self.op = op
        self.base = app("e")

    def __call__(self, argument: Term) -> Term:
        if self.base is _TWO:
            return app("log2", argument)
        return app(self.op, argument) if self.base.op == "e" else app("log", argument) / app("log", self.base)

    def is_known(self, reader: TermReader, argument: Term) -> bool:
        """Whether the problem itself applies this function, or one of its family, to `argument`."""
        ops = next((family for family in _FAMILIES if self.op in family), (self.op,))
        return any(reader.symbols.mentions(app(op, argument)) for op in ops)


def _root(reader: TermReader) -> Term:
    degree = reader.cursor.option()
    radicand = reader.read(reader.script())
    order = _TWO if degree is None else reader.read(degree)
    if order is _TWO:
        return app("sqrt", radicand)
    # Some take the odd root of a negative number to be defined.
    if reader.contrary and order.op == "num" and order.integer and order.value % 2:
        power = num(Fraction(1) / order.value)
        return app("if", app(">=", radicand, ZERO), radicand**power, -((-radicand) ** power))
    return radicand ** (ONE / order)


def _bracketed(reader: TermReader, function: _Function, token: Token) -> Term:
    cursor = reader.cursor
    argument = reader.read(cursor.group())
    if not function.op.startswith("log") or cursor.text not in ("^", "!"):
        return function(argument)
    if cursor.skip("!"):
        return function(app("factorial", argument))
    cursor.take()
    exponent = reader.read(reader.script())
    inside, beyond = argument**exponent, function(argument) ** exponent
    # A logarithm to the power M is all but unheard of, unless the problem has one.
    if reader.symbols.is_open:
        return beyond if (exponent.op == "num") != reader.contrary else function(inside)
    if reader.symbols.mentions(beyond) != (reader.symbols.mentions(inside) or exponent.op != "num"):
        return beyond if reader.symbols.mentions(beyond) != reader.contrary else function(inside)
    raise token.error(f"this may be {function(inside)} or ({function(argument)})^{exponent}; add brackets")


def _bare(reader: TermReader, function: _Function, token: Token) -> Term:
    """log N x is log(N)*x or log(N*x): the problem's own terms settle which, or nothing does."""
    cursor = reader.cursor
    if (word := names.function_word(reader) or cursor.text) in operators.BIG:
        return function(operators.big(reader, word, is_argument=True))
    first = cursor.peek()
    options = [(reader.power(), cursor.position)]
    while len(options) < 6 and _runs_on(reader):
        divides = cursor.skip("/")
        factor = reader.power()
        options.append((options[-1][0] / factor if divides else options[-1][0] * factor, cursor.position))
    reader.is_open = False
    if len(options) > 1:
        shortest, longer = options[0][0], options[1][0]
        after = cursor.tokens[options[0][1]]
        known = [option for option in options if function.is_known(reader, option[0])]
        is_multiple = first.text.isdigit() and shortest.op == "num" and names.starts_name(after.text)
        is_whole = shortest is ONE or (is_multiple and not after.spaced)  # log 1/x, log 2N
        if is_whole and len(options) == 2 and function.op != "sqrt":
            known = options[1:]
        if reader.symbols.is_open and not known:
            known = options[:1] if after.spaced or after.text in ("/", "(") else options[-1:]
        if len(known) != 1:
            other = app(longer.op, function(shortest), longer.args[1])
            raise token.error(f"this may be {function(longer)} or {other}; add brackets")
        options = [option for option in options if (option in known) != reader.contrary]
    argument, cursor.position = options[0]
    return function(argument)


def _runs_on(reader: TermReader) -> bool:
    word = names.function_word(reader) or reader.cursor.text
    if word in (r"\sqrt", "/"):
        return True
    return not (reader.ends_product() or word in NAMED or word in operators.BIG or word in (r"\cdot", "*", r"\,"))
