"""A witness is told round by round, beside the reference."""

import csv
import io
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from regretproof import Hedge, audit
from regretproof.auditing import replay
from regretproof.auditing.roundloss import round_loss
from regretproof.auditing.scoresheet import GameColumn, Scoresheet, table_lines
from regretproof.cli import main
from regretproof.problems import find, from_text

COPY = """
theorem copy: Repeating the last bit errs only where the bits change
  attack  Copy(): predict() -> guess[t] in {0, 1}; update(y[t]) for t in 1..n
  integers n, y, guess
  assume  n >= 1, y[t] in {0, 1} for t in 1..n
  define  guess[1] = 0, guess[t+1] = y[t] for t in 1..n
  show    sum(abs(guess[t] - y[t]) for t in 1..n) <= 1 + sum(abs(y[t] - y[t-1]) for t in 2..n)
"""
ZERO = "class Copy:\n    def predict(self): return 0\n    def update(self, y): pass\n"


class Backwards(Hedge):
    def update(self, costs):
        super().update(-costs)


def columns(result):
    return {f"{each.group} {each.label}": each.values for each in result.walkthrough.scoresheet.columns}


def test_the_table_holds_each_sides_own_predictions_losses_and_scores():
    result = audit("hedge", Backwards)
    table, n = columns(result), result.witness.sizes["n"]
    costs = table["costs z[t]"]
    for side, learner in (("learner", Backwards(costs.shape[1], n)), ("reference", Hedge(costs.shape[1], n))):
        for t, row in enumerate(costs):
            assert table[f"{side} p[t]"][t] == pytest.approx(learner.predict())
            assert table[f"{side} loss"][t] == pytest.approx(learner.predict() @ row)
            learner.update(row)
        assert table[f"{side} R/n"][-1] == pytest.approx((table[f"{side} loss"].sum() - costs.sum(axis=0).min()) / n)
    assert result.walkthrough.scoresheet.marks == {2: "they part", n: "the bound is broken"}
    assert "first parts from the reference in round 2" in str(result)


def test_a_game_that_breaks_off_is_told_up_to_that_round():
    class Tires(Hedge):
        calls = 0

        def predict(self):
            self.calls += 1
            return super().predict() * (2 if self.calls == 3 else 1)

    result = audit("hedge", Tires)
    assert result.walkthrough.scoresheet.marks == {3: "an illegal prediction"}
    assert len(columns(result)["learner p[t]"]) == 2 and "as the reference does" in str(result)


def test_a_false_bound_is_not_blamed_on_the_learner():
    assert "the bound itself is false" in str(audit("hedge", Hedge, bound="R <= 1/10"))


@pytest.mark.parametrize(
    ("claim", "loss"),
    [
        ("sum((guess[t] - y[t])^2 - y[t] for t in 1..n) / n <= 1", "(guess[t] - y[t])^2"),
        ("sum(guess[s] * y[s] for s in 1..n) >= sum(y[t] for t in 1..n) - n", "-(guess[t]*y[t])"),
        ("max(guess[t] for t in 1..n) <= 1", "None"),
    ],
)
def test_the_loss_is_the_learners_summand_of_the_guarantee(claim, loss):
    problem = from_text(COPY, "copy.proof").with_bound(claim)
    assert str(round_loss(problem.rules, problem.guarantee.sides)) == loss


@pytest.mark.parametrize(
    "name", ["halving", "exponential-weights", "cover", "ranking", "perceptron", "gradient-descent"]
)
def test_each_kind_of_game_has_a_loss(name):
    assert round_loss(find(name).rules, find(name).guarantee.sides) is not None


def test_a_long_wide_game_keeps_the_rounds_and_entries_that_matter_and_the_csv_keeps_all():
    values = np.random.default_rng(0).random((3000, 40))
    sheet = Scoresheet([GameColumn("p", values), GameColumn("cut", values[:5, 0])], marks={1234: "here"}, focus=[37])
    short = sheet.abridged(12, 3)
    rows = {int(row[0]): row[1].split() for row in short["rows"]}
    assert len(rows) <= 12 and {1, 1233, 1234, 1235, 3000} <= rows.keys()
    assert list(map(float, rows[1234])) == pytest.approx(values[1233, [0, 1, 37]], rel=1e-3)
    assert "those at 0, 1 and 37" in list(table_lines(short))[-1]
    whole = list(csv.reader(io.StringIO(sheet.csv())))
    assert len(whole) == 3001 and whole[1234][1:] == [*map(str, values[1233].tolist()), "", "here"]


def test_the_witness_of_a_proof_file_moves_with_it_or_without_it(tmp_path, write_tree, monkeypatch):
    def run(*words):
        return CliRunner().invoke(main, [*words, "--trusted"], catch_exceptions=False)

    monkeypatch.chdir(write_tree(tmp_path, {"old/copy.proof": COPY, "old/zero.py": ZERO}))
    assert run("audit", "old/copy.proof", "old/zero.py", "--witness", "old/w.json").exit_code == 1
    shutil.move("old", "new")
    assert run("replay", "new/w.json", "--csv", "game.csv", "--html", "game.html").exit_code == 1
    assert all("they part" in (tmp_path / name).read_text() for name in ("game.csv", "game.html"))
    (tmp_path / "new" / "copy.proof").write_text(COPY.replace("<= 1 +", "<= n +"))
    assert run("replay", "new/w.json").exit_code == 0  # the file as it is now
    (tmp_path / "new" / "copy.proof").unlink()
    assert run("replay", "new/w.json").exit_code == 1  # the text that the witness holds


def test_a_witness_with_a_random_coin_replays_and_shows_one_run():
    theorem = """
    theorem coin
      attack  Guess(): predict() -> 0 <= a[t] <= 1; update(y[t])   for t in 1..n
      integers n, y
      assume  1 <= n <= 20,  independent(y[t] for t in 1..n),  y[t] in {0, 1} and Pr(y[t] = 1) = 1/4 for t in 1..n
      define  a[t] = 0   for t in 1..n
      show    E(sum(abs(a[t] - y[t]) for t in 1..n)) <= n/2
    """

    class Guess:
        def predict(self):
            return 1

        def update(self, y):
            pass

    again = replay(audit(from_text(theorem, "coin.proof"), Guess).witness, Guess)
    assert again.verdict == "fail" and "This is one run" in str(again)
