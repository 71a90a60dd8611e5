"""Check a derivation as a student types it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from html import escape

from regretproof.bounds.library import sources
from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.decide import warm_up
from regretproof.prover.derivation import DerivationResult, JudgedStep, check_derivation, read_derivation
from regretproof.prover.numeric.points import describe, to_json

_MARKS = {"proved": "✓", "refuted": "✕", "undefined": "✕", "unknown": "?", "incomplete": "?"}
_COLOURS = {"✓": "#2e8b57", "✕": "#d64545", "?": "#b8860b"}  # readable on light and dark notebooks


@dataclass(frozen=True, repr=False)
class CheckResult(DerivationResult):
    """A verdict that prints as a list of steps, and is typeset in a notebook."""

    def __bool__(self) -> bool:
        """So that `assert check(...)` passes only on a proof."""
        return self.status == "proved"

    def __repr__(self) -> str:
        lines = []
        for number, step in enumerate(self.steps, 1):
            lines.append(f"{number:>3}  line {step.line:<4} {step.status:<10} {step.reading or step.step.source}")
            lines += [f"{'':26}{note}" for note in _notes(step)]
        return "\n".join([*lines, f"{self.status}: {self.message or self.goal}"])

    def _repr_html_(self) -> str:
        from regretproof.language.latex.typeset import mathml

        rows = []
        for number, step in enumerate(self.steps, 1):
            shown = mathml(step.formula) if step.formula else f"<code>{escape(step.step.source)}</code>"
            notes = "".join(f"<br><small>{escape(note)}</small>" for note in _notes(step))
            cells = (number, step.line, _badge(step.status), shown + notes)
            rows.append("<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>")
        head = "".join(f'<th style="text-align:left">{name}</th>' for name in ("step", "line", "status", "read as"))
        message = f"<br>{escape(self.message)}" if self.message else ""
        # These classes keep a notebook from typesetting a student's dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{_badge(self.status)} {mathml(self.goal)}{message}</p>'
            f"<table><tr>{head}</tr>{''.join(rows)}</table></div>"
        )

    def as_json(self) -> dict[str, object]:
        steps = [
            {
                "status": step.status,
                "line": step.line,
                "kind": step.step.kind,
                "reading": step.reading,
                "message": step.message,
                "counterexample": None if step.counterexample is None else to_json(step.counterexample),
                "lemmas": list(step.verdict.lemmas),
            }
            for step in self.steps
        ]
        whole = {"status": self.status, "message": self.message, "first_bad_step": self.first_bad_step}
        return {"version": 1, **whole, "goal": str(self.goal), "steps": steps}


def check(
    latex: str,
    goal: str,
    given: Iterable[str] = (),
    ints: Collection[str] = (),
    timeout: float = 10,
    *,
    choose: Collection[str] = (),
    lemmas: Iterable[str] | None = None,
) -> CheckResult:
    """Judge each step of a derivation in LaTeX or Markdown, and whether the steps reach `goal`.

    `goal`, `given` and `ints` are in the plain syntax, and `timeout` is for each step. `choose` names the
    parameters that the derivation may fix. `lemmas` names the library theorems that steps may use, by default all.

    >>> check(r"$2^M \\le N$, so $M \\le \\log_2 N$", "M <= log2(N)", ["1 <= N*(1/2)^M"], ["N", "M"]).status
    'proved'
    """
    warm_up()
    given, ints, choose = _listed(given), _names(ints), _names(choose)
    if not all(isinstance(text, str) for text in (latex, goal, *given)):
        raise InputError("the derivation, the goal and each given must be a string")
    problem = parse_statement(goal, given, ints)
    for name in choose:
        if not any(name in term.free for term in (problem.claim, *problem.hypotheses)):
            raise InputError(f"{name} is to be chosen, but neither the goal nor a given mentions it")
    derivation = read_derivation(latex, problem, ints, choose)
    result = check_derivation(derivation, timeout, sources(None if lemmas is None else _listed(lemmas)))
    return CheckResult(**vars(result))


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _names(items: Iterable[str]) -> list[str]:
    return " ".join(_listed(items)).replace(",", " ").split()


def _notes(step: JudgedStep) -> list[str]:
    point = [f"at {describe(step.counterexample)}"] if step.counterexample else []
    return [*point, step.message] if step.status != "proved" else []


def _badge(status: str) -> str:
    mark = _MARKS[status]
    return f'<b style="color:{_COLOURS[mark]};white-space:nowrap">{mark} {status}</b>'
