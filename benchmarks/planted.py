"""Plant a slip in lines that follow, and count how many `proofread` then flags.

    python benchmarks/planted.py [-e EVERY] [--seed N] [-s STATUS] [CORPUS.jsonl | TEXT ...]

The slips are those that the repairs undo, so this measures the rules of evidence, and not which slips people make.
A planted line counts only if it fails at samples that meet all that the true line needed.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from pathlib import Path

from proofread import CORPUS, entries

from regretproof.bounds.library import sources
from regretproof.files import read_text
from regretproof.language.latex.open_symbols import as_written
from regretproof.logic.terms import RELATIONS, Term, app, core_of
from regretproof.prover.proofreading import jobs
from regretproof.prover.proofreading.conditions import Custom
from regretproof.prover.proofreading.context import contexts
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.proofreading.outline import outline
from regretproof.prover.proofreading.settings import LineReading
from regretproof.prover.repairs.edits import Editor
from regretproof.prover.wide.means import replaced

# As often as people make them.
WEIGHTS = {"index": 8, "letter": 7, "sign": 7, "relation": 4, "square": 4, "factor": 3, "constant": 3, "bracket": 2}
LEAST_SIZE = 10  # nodes of a line that is worth a slip


def copied_on(task: LineTask, slip: Term) -> Term | None:
    """The next link of a chain starts with the side that was mistyped."""
    old, new = (core_of(each).args[1] for each in (task.formula, slip))
    is_a_link = task.following and core_of(task.following).args[:1] == (old,)
    return replaced(task.following, old, new) if task.following and is_a_link else task.following


def planted(task: LineTask, verdict: LineVerdict, rng: random.Random) -> tuple[str, LineTask] | None:
    reading = LineReading(task, task.formula)
    if reading.claim.op not in RELATIONS or reading.claim.size < LEAST_SIZE:
        return None
    lines = [line for line in verdict.premises if line not in task.stated]
    screen = reading.setting(lines, Custom.SMALL if verdict.conditions else Custom.SIGNS).screen
    edits = [(each.kind, each.relation) for each in Editor(reading.claim).edits() if each.kind in WEIGHTS]
    edits += [("relation", app("=", *reading.claim.args))]
    counts = Counter(kind for kind, _ in edits)
    for kind, relation in rng.choices(edits, [WEIGHTS[kind] / counts[kind] for kind, _ in edits], k=10):
        if screen.is_faithful and screen.holds(relation) is False and screen.is_defined(relation, reading.claim):
            slip = reading.closed(relation)
            return kind, task._replace(formula=slip, others=(), following=copied_on(task, slip))
    return None


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="*", type=Path, default=[CORPUS])
    parser.add_argument("-e", "--every", type=int, default=1, help="take only one line in so many")
    parser.add_argument("-s", "--show", action="append", default=[], help="list the planted lines of this status")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    jobs.start()
    rng, lemmas, counts = random.Random(options.seed), tuple(sources(None).items()), Counter[str]()
    texts = [
        read_text(each["latex"]) if isinstance(each["latex"], Path) else each["latex"]
        for each in entries(options.paths)
    ]
    tasks = [context.task for text in texts for context in contexts(outline(text)).values()]
    for task in tasks[options.seed % options.every :: options.every]:
        verdict = jobs.judge_line(task, 0.2, lemmas, is_deep=False)
        if verdict.status == "follows" and (slip := planted(task, verdict, rng)):
            found = jobs.judge_line(slip[1], 1, lemmas, is_deep=False)
            is_restored = found.repair is not None and found.repair.formula is task.formula
            counts.update(["planted", found.status, *(["restored"] if is_restored else [])])
            if found.status in options.show:
                note = (
                    found.repair.change
                    if found.repair
                    else found.message or "; ".join(map(as_written, found.conditions))
                )
                print(f"{found.status} {slip[0]}: {as_written(slip[1].formula)}")
                print(f"   was {as_written(task.formula)}\n   {note}")
    print(dict(counts))


if __name__ == "__main__":
    main()
