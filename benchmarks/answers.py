"""How many right proofs get final full marks, and whether any bluff does.

    python benchmarks/answers.py [FOLDER ...]

Each folder has an assignment.toml and an answers.toml. No other tool marks a written proof, so there is no peer.
"""

from __future__ import annotations

import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from regretproof.files import read_text
from regretproof.grading.answer import Answer
from regretproof.grading.assignment import read_assignment
from regretproof.grading.judges import judge
from regretproof.grading.questions import Task

OWN = sorted(Path(__file__).with_name("answers").iterdir())


def load(folder: Path) -> Iterator[tuple[Task, dict[str, Any]]]:
    tasks = {question.id: question.task for question in read_assignment(folder / "assignment.toml").questions}
    for entry in tomllib.loads(read_text(folder / "answers.toml"))["answer"]:
        yield tasks[entry["question"]], entry


def result(task: Task, entry: dict[str, Any]) -> str:
    outcome = judge(task, Answer(entry["text"]))
    if outcome.needs_review:
        return "proposed more than half" if (outcome.share or 0) > 0.5 else "waits"
    return "final, full marks" if outcome.finding == "correct" else "final, a deduction"


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    for folder in folders or OWN:
        start = time.monotonic()
        tally = Counter((entry["label"], result(task, entry)) for task, entry in load(folder))
        click.echo(f"{folder.name}: {tally.total()} answers in {time.monotonic() - start:.0f} s")
        for (label, outcome), count in sorted(tally.items()):
            click.echo(f"  {label:<7}{outcome:<26}{count:>4}")


if __name__ == "__main__":
    main()
