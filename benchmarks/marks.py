"""How close the marks of a whole class come to the fair ones, and what grading it costs.

    python benchmarks/marks.py [FOLDER] [--only student-01:2a,:4] [--detail FILE]

The folder has an assignment.toml, a class/ with a folder for each student, and a marks.json that gives each answer its
fair `points` and a `label`: right, slip, error, partial, bluff, missing or manual.
"""

from __future__ import annotations

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import psutil

import regretproof
from regretproof.files import read_text, write_text
from regretproof.grading import scores
from regretproof.grading.answer import Answer
from regretproof.grading.answers import find_answers
from regretproof.grading.assignment import read_assignment
from regretproof.grading.jobs import Job, run_job
from regretproof.grading.marking import with_solutions
from regretproof.grading.platforms import open_download
from regretproof.grading.questions import Manual, Proof
from regretproof.grading.runner import Pool, local_pool, run_jobs
from regretproof.grading.store import Store

OWN = Path(__file__).with_name("corpus") / "class"
TOLERANCE = 1 / 4  # of the question's points
CLASS_SIZE, CORES = 200, 2


@dataclass(frozen=True)
class Compared:
    student: str
    fair: float
    label: str
    mark: scores.Mark
    seconds: float

    @property
    def is_fair(self) -> bool:
        return not self.mark.is_blank and abs(self.mark.points - self.fair) <= TOLERANCE * self.mark.question.points

    def __str__(self) -> str:
        mark = self.mark
        state = "blank" if mark.is_blank else "proposed" if mark.provisional else "final"
        return (
            f"{self.student:<12}{mark.question.id:<5}{self.label:<9}{self.fair:>4g}{mark.points:>6g} {state:<9}"
            f"{'' if self.is_fair else 'off':<4}{self.seconds:>5.1f} s  {mark.outcome.finding}"
        )


def cpu_seconds() -> float:
    """Of this process and all its descendants, living or not."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def is_chosen(student: str, question: str, only: str) -> bool:
    wishes = [wish.partition(":") for wish in only.split(",")]
    return any(student.endswith(who) and which in ("", question) for who, _, which in wishes)


def compared(folder: Path, store: Store, pool: Pool, only: str) -> Iterator[Compared]:
    """One answer at a time, so that each has its own CPU time."""
    assignment = with_solutions(read_assignment(folder / "assignment.toml"))
    fair = json.loads(read_text(folder / "marks.json"))
    with open_download(folder / "class", assignment.due, lambda files: []) as download:
        for submission in download.submissions:
            found, _ = find_answers(assignment, submission.files)
            for question in filter(lambda each: is_chosen(submission.student, each.id, only), assignment.questions):
                if not isinstance(question.task, Manual):
                    start = cpu_seconds()
                    run_jobs(scores.jobs(question, found[question.id], store, False), pool, store)
                    mark, entry = (
                        scores.mark(question, found[question.id], store),
                        fair[submission.student][question.id],
                    )
                    yield Compared(submission.student, entry["points"], entry["label"], mark, cpu_seconds() - start)


def measure_solutions(folder: Path, pool: Pool) -> None:
    """Each worker does this once, whatever the size of the class."""
    for question in with_solutions(read_assignment(folder / "assignment.toml")).questions:
        if isinstance(task := question.task, Proof) and task.solution:
            pool.executor.submit(run_job, Job(task, Answer(task.solution), question.time_limit)).result()


def table(answers: list[Compared]) -> Iterator[tuple[str, str]]:
    def share(some: list[bool]) -> str:
        return f"{sum(some)} of {len(some)}" + (f" ({sum(some) / len(some):.0%})" if some else "")

    final = [each for each in answers if not each.mark.provisional]
    waiting = [each for each in answers if each.mark.provisional]
    right = [each.mark for each in answers if each.label == "right" and isinstance(each.mark.question.task, Proof)]
    bluffs = [each.mark for each in answers if each.label == "bluff"]
    yield "final marks that are off by more than a quarter", share([not each.is_fair for each in final])
    yield (
        "right proofs final with full marks",
        share([not m.provisional and m.points == m.question.points for m in right]),
    )
    yield "proposals within a quarter; a blank is not", share([each.is_fair for each in waiting])
    yield "the same, of those that are not blank", share([each.is_fair for each in waiting if not each.mark.is_blank])
    yield "bluffs given more than half marks", share([mark.points > mark.question.points / 2 for mark in bluffs])
    by_question = Counter[str]()
    for each in answers:
        by_question.update({each.mark.question.id: each.seconds})  # type: ignore[dict-item]
    yield "CPU s by question", ", ".join(f"{question}: {seconds:.0f}" for question, seconds in by_question.items())


def detail(each: Compared) -> str:
    work = {path: answer.text for path, answer in each.mark.work.items()}
    return json.dumps({"row": str(each), "work": work, "outcome": asdict(each.mark.outcome)})


@click.command(help=__doc__)
@click.argument("folder", default=OWN, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Some answers, as STUDENT:QUESTION with commas. Either may be left out.")
@click.option(
    "--detail", "detail_file", type=click.Path(path_type=Path), help="Write each outcome there, as JSON lines."
)
def main(folder: Path, only: str, detail_file: Path | None) -> None:
    answers, start = [], cpu_seconds()
    with tempfile.TemporaryDirectory() as out:
        with closing(Store(Path(out, "outcomes.sqlite"))) as store, local_pool(1) as pool:
            if not only:
                measure_solutions(folder, pool)
            once, start = cpu_seconds() - start, cpu_seconds()
            for each in compared(folder, store, pool, only):
                click.echo(each)
                answers.append(each)
            judged = cpu_seconds()
        pages = cpu_seconds()
        if not only:  # all is judged, so this only writes the pages and tables
            regretproof.grade(folder / "assignment.toml", folder / "class", out=out, jobs=1)
        seconds = (judged - start + cpu_seconds() - pages) / len({each.student for each in answers})
    if detail_file:
        write_text(detail_file, "\n".join(map(detail, answers)))
    minutes = (once + seconds * CLASS_SIZE / CORES) / 60
    cost = f"{seconds:.1f}, after {once:.0f} for the solution: {minutes:.0f} minutes for {CLASS_SIZE} on {CORES} cores"
    for name, figure in (*table(answers), ("CPU s a student", cost)):
        click.echo(f"{name:<50}{figure}")


if __name__ == "__main__":
    main()
