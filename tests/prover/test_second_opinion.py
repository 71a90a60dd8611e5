import pytest

from regretproof.errors import InputError
from regretproof.prover import second_opinion as module
from regretproof.prover.second_opinion import second_opinion

pytest.importorskip("cvc5")


def script(*assertions, head=""):
    body = "".join(f"(assert {assertion})" for assertion in assertions)
    return f"{head}(set-logic ALL)(declare-const x Real)(declare-const y Real){body}(check-sat)"


IMPOSSIBLE = script("(< (+ (* x x) (* y y)) (* 2 x y))")
HARD = script(
    f"(= (+ (* {'x ' * 1001}) x) 3.0)", f"(= (+ (* {'y ' * 997}) (* x y)) 5.0)", f"(> (* {'x y ' * 400}) (+ x y))"
)


def test_unsat_confirms_and_sat_contradicts():
    assert second_opinion([IMPOSSIBLE, script("(> x y)")]) == ["confirmed", "contradicted"]


def test_a_stated_expectation_does_not_hide_a_contradiction():
    assert second_opinion([script("(> x y)", head="(set-info :status unsat)")]) == ["contradicted"]


@pytest.mark.parametrize(
    "text",
    ["", "(assert", script("(< undeclared 0)", "false"), script("false") + "(get-model)", '(echo "unsat")'],
    ids=["empty", "cut short", "undeclared name", "error after unsat", "no check"],
)
def test_anything_but_the_exact_answer_is_undecided(text):
    assert second_opinion([text, IMPOSSIBLE]) == ["undecided", "confirmed"]


def test_a_solver_that_runs_on_is_killed_and_the_next_script_is_answered(monkeypatch):
    monkeypatch.setattr(module, "_METHODS", ((1.0, {"nl-cov": "true", "nl-ext": "none"}),))
    assert second_opinion([HARD], timeout=0.3) == ["undecided"]
    assert second_opinion([script("false")], timeout=60) == ["confirmed"]


def test_without_cvc5_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(module.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install cvc5"):
        second_opinion([])
