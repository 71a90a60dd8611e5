"""The laws of convexity refuse the shapes for which they are false, and keep the conditions that make them true."""

import pytest

from regretproof.logic.terms import SortError, Term, app, at, conjuncts, var
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.laws import convexity
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.kernel.wide.rules import law

d, n, t = (var(name, integer=True) for name in "dnt")
c = var("c")
x, y = (Term("vec", (d,), name) for name in "xy")
X = Term("vec", (d,), "X", drawn=True)
f, h, f_t = Term("fn", (), "f"), Term("fn", (), "h"), Term("fn", (t,), "f")
K, W = (Term("region", (d,), name) for name in "KW")
SPACE = app("space", d)
GRAD, SUBGRAD = app("grad", f, x), app("subgrad", f, x, K)
CONVEX = app("convex", f, K)
MEAN = app("sum", t, 1, n, at("w", t) * Term("vec", (t, d), "z"))


def over_k(op, body=None):
    return app(op, y, K, body or app("call", f, y))


def function(body):
    return app("lambda", y, SPACE, body)


WRONG_SHAPES = [
    ("meaning of a class", app("member", x, K)),
    ("restriction", app("member", x, K), W),
    ("strong is convex", app("smooth", f, c, K)),
    ("tangent", CONVEX, app("grad", h, x), y),
    ("tangent", CONVEX, app("subgrad", f, x, W), y),
    ("tangent", app("convex", f, SPACE), SUBGRAD, y),
    ("tangent", app("concave", f, K), SUBGRAD, y),
    ("tangent", app("smooth", f, c, K), SUBGRAD, y),
    ("tangent", app("lipschitz", f, c, K), GRAD, y),
    ("slope bound", app("lipschitz", f, c, K), GRAD),
    ("slope bound", app("lipschitz", f, c, SPACE), SUBGRAD),
    ("slope bound", app("lipschitz", h, c, SPACE), GRAD),
    ("subgradient exists", GRAD),
    ("gradient by squeezing", SUBGRAD, y, c),
    ("optimality", app("concave", f, K), function(app("call", h, y)), x, y),
    ("optimality", CONVEX, function(app("call", h, y) ** 2), x, y),
    ("optimality", CONVEX, function(app("call", h, y * 2)), x, y),
    ("optimality", CONVEX, function(app("call", f, y) * app("call", h, y)), x, y),
    ("optimality", CONVEX, function(app("sum", t, 1, n, app("call", f_t, y))), Term("vec", (t, d), "z"), y),
    ("projection", GRAD, y),
    ("mixture", x + y, K),
    ("mixture", c * x - c * y, K),
    ("mixture", MEAN, Term("region", (t, d), "K")),
    ("mixture", app("E", X), Term("region", (d,), "K", drawn=True)),
    ("convex Jensen", app("convex", f_t, K), MEAN),
    ("convex Jensen", app("smooth", f, c, K), MEAN),
    ("convex Jensen", app("convex", Term("fn", (), "f", drawn=True), K), app("E", X)),
    ("convex Jensen", CONVEX, app("E-given", X, c)),
    ("extreme bounds", app("least", t, app("span", 1, n), at("a", t)), n),
    ("extreme bounds", over_k("least", app("E", app("dot", X, y))), X),
    ("extreme attained", over_k("inf")),
    ("extreme is tight", over_k("minimiser"), c),
    ("extreme exists", GRAD, x, c),
    ("equals for equals", x, app("=", app("entry", x, d + 1), 0), x, y),
    ("equals for equals", x, app("=", at("x", d + 1), 0), x, y),
    ("equals for equals", x, app("=", over_k("minimiser", app("dot", x, y)), y), x, y),
    ("equals for equals", c, app(">=", app("E", c * app("norm", X)), 0), c, c + 1),
]


@pytest.mark.parametrize("shape", WRONG_SHAPES, ids=lambda shape: shape[0])
def test_a_law_refuses_a_wrong_shape(shape):
    with pytest.raises((RuleError, SortError)):
        law(*shape)


def test_each_law_is_shown_a_wrong_shape():
    assert convexity.LAWS.keys() <= {shape[0] for shape in WRONG_SHAPES}


@pytest.mark.parametrize(
    ("instance", "condition"),
    [
        (("tangent", CONVEX, GRAD, y), app("member", y, K)),
        (("tangent", CONVEX, GRAD, y), app("member", x, K)),
        (("tangent", CONVEX, SUBGRAD, y), app("exists", SUBGRAD)),
        (("tangent", app("smooth", f, c, K), GRAD, y), app("convex_set", K)),
        (("strong is convex", app("strongly_convex", f, c, K)), app(">=", c, 0)),
        (("subgradient exists", SUBGRAD), app("convex", f, SPACE)),
        (("optimality", CONVEX, function(app("call", h, y)), x, y), app("exists", app("grad", h, x))),
        (("convex Jensen", CONVEX, c * x + c * y), app(">=", c, 0)),
        (("convex Jensen", CONVEX, c * x + c * y), app("=", c * 1 + c * 1, 1)),
        (("convex Jensen", CONVEX, app("E", X)), app("surely", app("member", X, K))),
        (("convex Jensen", CONVEX, app("E", X)), app("exists", app("E", app("call", f, X)))),
        (("extreme bounds", over_k("inf"), x), app("exists", over_k("inf"))),
        (("extreme exists", over_k("least"), x, c), app("=", app("call", f, x), c)),
        (("congruence", app("call", f, x), app("call", f, y)), app(">=", d, 1)),
    ],
    ids=str,
)
def test_a_law_keeps_its_condition(instance, condition):
    assert condition in conjuncts(law(*instance).claim.args[0])


def test_the_variables_of_a_definition_capture_nothing():
    membership = app("strongly_convex", function(app("dot", y, Term("vec", (d,), "y'"))), var("s"), K)
    spelt_out = law("meaning of a class", membership).claim.args[1].args[0].args[1]
    assert spelt_out.free == membership.free


def test_an_unknown_that_is_an_integer_is_no_hole_in_itself():
    claim = app(">=", app("minimiser", t, app("integers", 1, app("infinity")), app("call", f, t + n)), 1)
    assert lowered(claim, True).unknowns
