"""A `.proof` file as the problem of a code question."""

from __future__ import annotations

import re
from pathlib import Path

from regretproof import problems
from regretproof.grading.questions import Learner
from regretproof.grading.tables import Table
from regretproof.language.plain.prooffile import ProofFile, parse_proof, proof_text, theorem_entries
from regretproof.prover.kernel.wide.definitions import wide_head

_STATING = ("theorem", "attack", "integers", "assume")


def read_problem(table: Table) -> tuple[str, str]:
    """The problem's name, and its statement if it is the instructor's own. Its folder is part of neither."""
    name = table.get("problem", str)
    if not name.endswith(".proof"):
        return table.choice("problem", problems.names()), ""
    path = table.path.parent / name
    with table.blame("problem"):
        text = proof_text(path)
        _ = problems.from_text(text, str(path)).campaign  # so that an error has the file's own line
        statement = _statement_of(text, path)
        problems.from_text(statement, path.name)
    return path.name, statement


def problem_of(task: Learner) -> problems.Problem:
    return problems.from_text(task.theorem, task.problem) if task.theorem else problems.find(task.problem)


def _statement_of(text: str, path: Path) -> str:
    """The theorem without its proof, notes and comments, and without the definitions that only the proof needs.

    Students get this text, in their copy and in witnesses. An edit to the rest therefore regrades nothing.
    """
    proof, lines = parse_proof(text, str(path)), []
    needed = _needed_lines(proof)
    for entry in theorem_entries(text):
        if entry.keyword == "show":
            lines.append(f"show {entry.text.partition(' by ')[0]}")
        elif entry.keyword in _STATING or (entry.keyword == "define" and entry.number in needed):
            lines.append(f"{entry.keyword} {entry.text}")
    return "\n  ".join(lines) + "\n"


def _needed_lines(proof: ProofFile) -> set[int]:
    """Of the definitions on which the claim, the hypotheses or the `attack` line rest."""
    names = set(re.findall(r"\w+", proof.attack)).union(*(each.free for each in proof.formulas("assume", "show")))
    definitions = [line for line in proof.lines if line.kind == "define"]
    needed: set[int] = set()
    for _ in definitions:
        needed = {line.number for line in definitions if wide_head(line.formula).name in names}
        names.update(*(line.formula.free for line in definitions if line.number in needed))
    return needed
