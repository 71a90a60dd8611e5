import json

import pytest
from click.testing import CliRunner

import regretproof
from regretproof.cli import main

HALVING = {"goal": "M <= log2(N)", "given": ["N >= 1", "1 <= N*(1/2)^M"], "ints": ["N", "M"]}
OPTIONS = ["--goal", HALVING["goal"], "--given", "N >= 1", "--given", "1 <= N*(1/2)^M", "--ints", "N,M"]
RIGHT = "Multiplying, $2^M \\le N$.\nSo $M \\le \\log_2 N$.\n"
WRONG = "$2^M \\le N$\n$M \\le \\ln N$\n"


def run(tmp_path, content, *options):
    path = tmp_path / "answer.tex"
    path.write_bytes(content)
    return CliRunner().invoke(main, ["check", str(path), *options])


def test_each_step_has_its_line_reading_and_counterexample():
    result = regretproof.check(WRONG, **HALVING)
    steps = [(step.status, step.line, step.reading) for step in result.steps]
    assert steps == [("proved", 1, "2^M <= N"), ("refuted", 2, "M <= log(N)")]
    point = result.steps[1].counterexample
    assert 2 ** point["M"] <= point["N"] < 2.718 ** point["M"]
    assert not result and regretproof.check(RIGHT, **HALVING)


def test_a_notebook_shows_mathematics_and_keeps_the_text_as_text():
    html = regretproof.check(
        r"$2^M \le N$, $\text{<script>x</script>} + \oops(1) \le <b>$ $1 = \text{<i>}^2($", **HALVING
    )
    page = html._repr_html_()
    assert "<msup>" in page and "unknown" in page
    assert "<script>" not in page and "<i>" not in page


def test_the_command_prints_json_and_exits_by_the_verdict(tmp_path):
    right = run(tmp_path, b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode(), *OPTIONS)
    assert right.exit_code == 0 and right.output.endswith("proved: M <= log2(N)\n")
    wrong = run(tmp_path, WRONG.encode(), *OPTIONS, "--json")
    report = json.loads(wrong.output)
    assert (wrong.exit_code, report["status"], report["first_bad_step"]) == (1, "refuted", 2)
    assert set(report["steps"][1]["counterexample"]) == {"M", "N"}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"$1 < 2$", ["--goal", r"M \le 1"], "not LaTeX"),
        (b"$1 < 2$", [*OPTIONS, "--timeout", "0"], "positive"),
        (b"$1 < 2$", [*OPTIONS, "--choose", "eta"], "neither the goal nor a given"),
        (b"$1 < 2$", [*OPTIONS, "--given", "N < 0"], "contradict"),
    ],
)
def test_a_wrong_call_exits_2_with_the_cause(tmp_path, content, options, cause):
    result = run(tmp_path, content, *options)
    assert result.exit_code == 2 and cause in result.output


def test_a_comment_environment_hides_its_text_wherever_it_opens():
    text = "% \\begin{comment}\n$x \\le x + 1$ \\begin{comment} $x \\le 0$ \\end{comment}"
    result = regretproof.check(text, goal="x <= x + 1")
    assert [step.reading for step in result.steps] == ["x <= x + 1"]


def test_a_bare_decimal_comma_is_not_read_as_a_list():
    result = regretproof.check(r"$x \le 0,9 < 1$", "x < 1", ["x <= 0.9"])
    assert result.status == "unknown"
    assert "a comma stands between digits" in result.steps[-1].message


def test_no_step_is_started_after_the_overall_limit(monkeypatch):
    arguments = r"$2^M \le N$, so $M \le \log_2 N$.", "M <= log2(N)", ["1 <= N*(1/2)^M"], ["N", "M"]
    assert regretproof.check(*arguments).status == "proved"
    monkeypatch.setattr("regretproof.prover.derivation.judging.STEPS_IN_ALL", -1)
    monkeypatch.setattr("regretproof.prover.derivation.judging.LEAST_SECONDS", -1)
    result = regretproof.check(*arguments)
    assert result.status == "unknown" and "whole derivation" in result.message
