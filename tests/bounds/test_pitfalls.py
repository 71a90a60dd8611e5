"""Files that can be proved without saying what they seem to."""

import json

import pytest
from click.testing import CliRunner

import regretproof
from regretproof.bounds import library
from regretproof.certification.pitfalls import pitfalls
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof
from regretproof.properties.searching import search
from regretproof.prover.decide import check_proof

HEDGE = library.sources()["hedge"].split("  have")[0].split("  show")[0]
SUM = "sum(z[t] for t in 1..n)"


def theorem(text):
    return parse_proof(text if text.startswith(("theorem", "erratum")) else f"theorem t\n{text}", "t.proof")


def found(text):
    return [(pitfall.fatal, pitfall.message) for pitfall in pitfalls(theorem(text), timeout=30)]


FATAL = {
    "bounds the wrong way round": (f"integers n\nassume 1 <= z[t] <= -1 for t in 1..n\nshow {SUM} <= 1", "is empty"),
    "no rounds": (f"integers n\nassume 0 <= n < 1\ndefine S = {SUM}\nshow S <= 1", "is empty"),
    "range backwards": ("integers n\nassume n >= 2\nshow z[t] <= 1 for t in n..1", "`t in n..1` is empty"),
    "two hypotheses that clash": (
        "integers n, N\nassume N >= 1\nassume z[t, j] > 1 for t in 1..n for j in 1..N\n"
        "assume z[t, j] < 0 for t in 1..n for j in 1..N\nshow sum(z[t, 1] for t in 1..n) <= 1",
        "is empty",
    ),
    "claim assumed": ("assume x > 0, log(x) <= x - 1\nshow log(x) + 1 <= x", "the claim is assumed"),
    "claim assumed under another index": (
        "integers n\nassume z[s] > 0 for s in 1..n\nshow z[t] > 0 for t in 1..n",
        "assumed",
    ),
    "stronger claim assumed of a learner": (f"{HEDGE}assume R <= 0\nshow R <= n", "what is assumed about R"),
    "regret written out": (
        f"{HEDGE}assume sum(sum(p[t, j] * z[t, j] for j in 1..N) for t in 1..n) <= min(L[n, j] for j in 1..N)\n"
        "show R <= 1",
        "what is assumed about L, p",
    ),
    "step on two lines": ("note A bound.\n  Have x^2 >=\n    2*x\nshow x^2 >= 0", "in place of `Have`"),
    "attack lost": ("note A game.\nAttack hedge\nshow x^2 >= 0", "write `attack`"),
    "input fixed": ("assume x > 0\ndefine x = 1\nshow x <= 1", "treats x as an input"),
    "sequence fixed": (
        f"integers n\nassume 0 <= z[t] <= 1 for t in 1..n\ndefine z[t] = 0 for t in 1..n\nshow {SUM} <= 0",
        "treats z as an input",
    ),
    "e for epsilon": ("assume e > 0\nshow e^2 > 4", "e is the constant"),
    "Greek and spelt out": ("assume eta > 0, η < 0\nshow η < eta", "look alike"),
    "Cyrillic": ("assume x > 0, х < 0\nshow х < x", "cyrillic small letter ha"),
    "subscripts": ("assume x_1 > 0, x1 < 0\nshow x1 < x_1", "look alike"),
    "capital keyword": ("note The key step:\n  Have x^2 >= 2*x\nshow x^2 >= 0", "in place of `Have`"),
    "misspelt keyword": ("note A bound.\n  asume x > 0, y > 0\nshow x^2 >= 0", "write `assume`"),
    "keyword with a colon": ("note A bound.\n  have: x^2 >= 2*x by cosh\nshow x^2 >= 0", "in place of `have:`"),
    "another word": ("note A bound.\nhence x^2 >= 2*x\nshow x^2 >= 0", "part of a note"),
    "no word": ("note A bound.\nx^2 >= 2*x\nshow x^2 >= 0", "part of a note"),
}
DOUBTFUL = {
    "condition before the tuning": "assume n > 0, eta <= 1\ndefine eta = 1/sqrt(n)\nshow n >= 1",
    "definition not needed": "define m = (a + b)/2\nassume m > 1\nshow m > 0",
    "claim assumed under its name": "define R = x*y\nassume x*y <= 1\nshow R <= 1",
    "hypothesis about a constant": "define c = 0\nassume 0 <= c <= 1\nshow c*x <= 0",
    "step joined to a note": "note The key step have x^2 >= 2*x\nshow x^2 >= 0",
    "one sum empty": f"integers n, k\nassume k = n\nshow {SUM} + sum(z[t] for t in k+1..n) = {SUM}",
    "formula in a note": "note The bound holds\n  when x >= 1\nshow x^2 >= 0",
}
SOUND = {
    "empty range allowed": f"integers n\nassume n >= 0\nassume z[t] >= 0 for t in 1..n\nshow {SUM} >= 0",
    "inner range empty at both ends": "integers n\nshow z[s]^2 >= 0 for t in 1..n for s in 1..min(t - 1, n - t)",
    "e as the constant": "assume 0 < x <= e\nshow log(x) <= 1",
    "part of the claim assumed": "assume x >= 1\nshow 1 <= x <= x^2",
    "different letters": "assume nu > v, Delta > delta\nshow nu + Delta > v + delta",
    "prose with a formula": "note As usual we have x^2 >= 0\nshow x^2 + 1 >= 0",
    "prose": "note A square is not negative:\n    (x - 1)^2 >= 0\n  Have a look.\nshow x^2 + 1 >= 2*x",
}


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("text", "cause"), FATAL.values(), ids=FATAL)
def test_a_sure_pitfall_is_fatal(text, cause):
    [(fatal, message)] = found(text)
    assert fatal
    assert cause in message


@pytest.mark.parametrize("text", DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_possible_pitfall_is_a_warning(text):
    assert [fatal for fatal, _ in found(text)] == [False]


@pytest.mark.parametrize("text", SOUND.values(), ids=SOUND)
def test_a_sound_file_has_none(text):
    assert found(text) == []


@pytest.mark.slow
def test_the_library_has_none():
    assert [pitfall for name in library.paths() for pitfall in pitfalls(library.theorem(name), timeout=30)] == []


@pytest.mark.parametrize(
    ("text", "code", "key"),
    [(FATAL["input fixed"][0], 1, "message"), (DOUBTFUL["condition before the tuning"], 0, "warnings")],
)
def test_it_reaches_the_terminal_the_json_and_the_report(tmp_path, text, code, key):
    (tmp_path / "t.proof").write_text(f"theorem t\n{text}")
    report = tmp_path / "report.html"
    result = CliRunner().invoke(main, ["certify", str(tmp_path), "-j", "1", "--json", "--html", str(report)])
    assert result.exit_code == code
    for place in (result.stderr, str(json.loads(result.stdout)["theorems"][0][key]), report.read_text("utf-8")):
        assert "as an input, but this line fixes it" in place


def test_a_case_with_empty_ranges_is_judged_but_not_counted():
    only_empty = "integers n\nassume n >= 0\nassume 1 <= z[t] <= -1 for t in 1..n\n"
    assert search(theorem(f"{only_empty}show {SUM} <= 1"), cases=64).cases == 0
    assert search(theorem(f"{only_empty}show {SUM} > 0"), cases=64).violations


def test_a_definition_of_an_input_of_the_game_must_agree_with_the_game():
    [violation] = search(theorem(f"{HEDGE}define N = 2\nshow R <= 2*n"), cases=20).violations
    assert "N is an input of the game" in violation.message


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("define c = 1/x\nshow x^2 >= 0", "unknown"),
        ("integers n\nassume n >= 1\ndefine c[t] = 1/t for t in 0..n\nshow c[n] <= 1", "unknown"),
        ("define c = 1/(x - 17/3)\nshow c = c", "undefined"),
        ("define c = 1/x\nshow x^2 >= 1", "refuted"),
    ],
)
def test_an_erratum_stands_or_falls_by_its_claim(text, status):
    assert check_proof(theorem(f"erratum t\n{text}")).status == status


@pytest.mark.parametrize(
    ("claim", "given", "ints"), [("e > 5/2", [], ["e"]), ("e > 5/2", ["e > 0"], []), ("η < eta", ["η < 0 < eta"], [])]
)
def test_prove_refuses_a_misread_name(claim, given, ints):
    with pytest.raises(InputError, match="the constant|look alike"):
        regretproof.prove(claim, given, ints)


def test_e_cannot_be_defined():
    with pytest.raises(InputError, match="t.proof:2: e is the constant"):
        theorem("define e = x - y\nshow e <= 3")


def test_prove_warns_of_hypotheses_that_empty_a_range():
    result = regretproof.prove("sum(z[t]^2 for t in 1..n) >= 0", ["1 <= z[t] <= -1 for t in 1..n"], ["n"])
    assert "warning: wherever the hypotheses hold, the range `t in 1..n` is empty" in str(result)
