import importlib
import inspect
import json
from functools import partial

import numpy as np
import pytest
from hypothesis import example, given, seed, settings

from regretproof import Halving, Hedge, problems
from regretproof.adversaries.costs import HEDGE
from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.shrinking import shrunk
from regretproof.adversaries.strategies import programs
from regretproof.auditing.bench import Bench
from regretproof.auditing.subjects import InProcess
from regretproof.games.legality import IllegalPrediction
from regretproof.games.referee import play
from regretproof.problems.catalogue import CATALOGUE
from regretproof.schema.codec import decode, encode
from regretproof.schema.witnesses import ProgramRecord


@pytest.mark.parametrize("name", CATALOGUE)
def test_drawn_programs_play_legal_games_that_survive_being_stored(name):
    problem = problems.find(name)
    rules = problem.rules
    is_randomised = "seed" in inspect.signature(problem.learner).parameters
    learner = partial(problem.learner, seed=0) if is_randomised else problem.learner

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(programs(problem.repertoire, 9, min(40, problem.campaign.max_rounds)))
    def check(program):
        stored = decode(encode(ProgramRecord.of(program)), ProgramRecord).program(problem.repertoire)
        game = play(rules, InProcess(learner), problem.opponent(stored))
        script = problem.opponent(json.loads(json.dumps(problem.write(game))))  # reading enforces the rules
        assert stored == program
        assert rules.unmet(game) is None
        assert len(game[rules.prediction]) == program.rounds
        np.testing.assert_allclose(play(rules, InProcess(learner), script)[rules.prediction], game[rules.prediction])

    check()


def test_the_constants_of_an_imported_module_do_not_change_what_a_seed_draws(tmp_path, monkeypatch):
    def drawn():
        seen = []
        settings(max_examples=100, database=None)(
            seed(0)(given(programs(HEDGE, 9, 40))(lambda program: seen.append(program)))
        )()
        return seen

    before = drawn()
    (tmp_path / "own_script.py").write_text(f"TEXTS = {[b'x' * length for length in range(10, 100)]}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("own_script")
    assert drawn() == before


@pytest.mark.parametrize("name", ["hedge", "exponential-weights", "cover", "perturbed-leader"])
def test_settled_rounds_are_those_that_stepping_would_play(name):
    problem = problems.find(name)

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(programs(problem.repertoire, 9, 60))
    @example(Program(3, (phase("noise", 20), phase("contradict", 20), phase("lead", 3), phase("rotate", 20))))
    def check(program):
        never_settled = problem.opponent(program)
        never_settled.settled = lambda: None
        quick, stepped = (
            play(problem.rules, InProcess(problem.learner), each) for each in (problem.opponent(program), never_settled)
        )
        np.testing.assert_equal(quick, stepped)

    check()


def _played(name, learner, program):
    return play(CATALOGUE[name].rules, InProcess(learner), CATALOGUE[name].opponent(program))


def test_regret_is_scored_across_blocks():
    program = Program(500, (phase("noise", 150, kind="fractions"), phase("punish", 150)))
    game = _played("hedge", Hedge, program)
    regret = (game["p"] * game["z"]).sum(axis=1).cumsum() - game["z"].cumsum(axis=0).min(axis=1)
    assert Bench(CATALOGUE["hedge"], InProcess(Hedge)).play(program).left == pytest.approx(regret / 300)


def test_splitting_the_vote_attains_the_halving_bound():
    game = _played("halving", Halving, Program(64, (phase("split", 10),)))
    assert CATALOGUE["halving"].numbers(game) == {"N": 64, "n": 10, "M": 6, "K": 1}


def test_an_illegal_prediction_is_reported_before_the_error_that_follows_it():
    class Fading(Hedge):
        def predict(self):
            if self.totals[1] > 4:
                raise RuntimeError
            return super().predict() * (1 if self.totals[1] < 2 else np.nan)

    with pytest.raises(IllegalPrediction, match="round 3: predict must return a distribution"):
        _played("hedge", Fading, Program(2, (phase("lead", 9),)))


def test_a_program_is_described_in_a_sentence():
    program = Program(2, (phase("lead", 400), phase("lead", 1, who=1)))
    assert HEDGE.describe(program) == "expert 0 leads for 400 rounds, then expert 1 leads for 1 round"


def test_shrinking_drops_all_that_the_failure_does_not_need():
    def fails(program):
        return program.size >= 37 and sum(part.rounds for part in program.phases if part.move == "lead") >= 90

    start = Program(1000, (phase("noise", 700), phase("lead", 3000, own=0.5), phase("level", 20)), {"hero": "last"})
    assert shrunk(start, HEDGE, fails) == Program(37, (phase("lead", 90),))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": 0}, "size must be"),
        ({"phases": []}, "1 to"),
        ({"phases": [{"move": "lead", "rounds": 10**9, "settings": {}}]}, "1 to"),
        ({"phases": [{"move": "lead", "rounds": 1, "settings": {"own": -5}}]}, "own cannot be -5"),
        ({"phases": [{"move": "cheat", "rounds": 1, "settings": {}}]}, "cheat"),
        ({"settings": {"speed": 1}}, "no setting 'speed'"),
        ({"settings": 3}, "Expected `object`.*settings"),
    ],
)
def test_a_stored_program_cannot_break_the_rules(change, cause):
    stored = json.loads(encode(Program(2, (phase("lead", 1),))))
    with pytest.raises(ValueError, match=cause):
        decode(json.dumps(stored | change), ProgramRecord).program(HEDGE)
