"""The assignments that `init --from` writes."""

import pytest
from click.testing import CliRunner

from regretproof import certify
from regretproof.cli import main
from regretproof.cli.init import PROBLEM_SETS
from regretproof.grading.assignment import read_assignment


def written(name, folder):
    assert CliRunner().invoke(main, ["init", str(folder), "--from", name]).exit_code == 0
    return folder / "assignment.toml"


@pytest.mark.parametrize("name", PROBLEM_SETS)
def test_each_question_is_in_the_handout_and_has_a_solution(name, tmp_path):
    questions = read_assignment(written(name, tmp_path)).questions
    solutions = sorted((tmp_path / "solution").iterdir())
    assert sorted(path.stem for path in solutions) == sorted(question.id for question in questions)
    assert all(f"`{path.name}`" in (tmp_path / "handout.md").read_text("utf-8") for path in solutions)


@pytest.mark.slow
@pytest.mark.parametrize("name", PROBLEM_SETS[1:])
def test_a_set_is_valid_with_no_warning_and_its_guarantee_is_a_theorem(name, tmp_path):
    result = CliRunner().invoke(main, ["validate", str(written(name, tmp_path))])
    assert result.exit_code == 0 and "earns 18 points" in result.output, result.output
    assert "warning" not in result.output.lower()
    assert certify(tmp_path, jobs=1).ok
