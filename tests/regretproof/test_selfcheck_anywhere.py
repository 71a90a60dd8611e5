from pathlib import Path

from click.testing import CliRunner

from regretproof.cli import main
from regretproof.grading import marking

HOMEWORK = Path(__file__).parents[2] / "examples" / "homework"


def test_where_code_cannot_be_confined_the_written_answers_are_still_checked(monkeypatch):
    monkeypatch.setattr(marking, "can_confine", lambda: False)
    work = [str(HOMEWORK / "solution" / name) for name in ("sharpness.txt", "cover.py")]
    result = CliRunner().invoke(main, ["selfcheck", str(HOMEWORK / "assignment.toml"), *work], catch_exceptions=False)
    assert result.exit_code == 1
    assert "sharpness: 2/2" in result.stdout
    assert "If it is your own, pass --trusted" in result.stdout
