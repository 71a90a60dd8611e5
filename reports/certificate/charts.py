"""A theorem's charts: its worst game against the bound, and how tight the bound is at each size."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import isfinite, nan

import numpy as np
from markupsafe import Markup

from regretproof.adversaries.minimax import SOLVED, SolvedGame
from regretproof.bounds import library
from regretproof.certification.results import Certified
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Point, Statement
from regretproof.logic.terms import Term, conjuncts, var
from regretproof.problems.catalogue import CATALOGUE
from regretproof.properties.attacks import ATTACKS
from regretproof.properties.findings import BoundCurve
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.reals import ball
from regretproof.reports.formulas import math
from regretproof.reports.page import figure
from regretproof.reports.plots import Series, line_chart


def charts(entry: Certified, others: Iterable[Certified]) -> list[Markup]:
    if entry.search is None:
        return []
    result, drawn = entry.search.result, []
    if (curve := result.worst_game) and len(curve.x) > 1:
        lines = [
            Series(math(curve.value_term), curve.x, curve.values),
            Series(Markup("the bound, {}").format(math(curve.bound_term)), curve.x, curve.bounds),
        ]
        caption = Markup("The worst game found, round by round{}.").format(_held(curve))
        drawn.append(line_chart(lines, curve.x_name, _label(curve.value_term), caption=caption))
    if (curve := result.by_size) and len(curve.x) > 1:
        lines = [
            Series(Markup("the worst {} found").format(math(curve.value_term)), curve.x, curve.values, "points"),
            Series(Markup("this bound, {}").format(math(curve.bound_term)), curve.x, curve.bounds),
            *(lecture_bound(entry, curve) or sharper_bound(entry, curve, others)),
            *minimax_line(entry, curve),
        ]
        heights = [y for line in lines for y in np.ravel(line.y).tolist() if isfinite(y)]
        drawn.append(
            line_chart(
                lines,
                curve.x_name,
                _label(curve.value_term),
                caption=Markup("How tight the bound is at each {}{}.").format(math(var(curve.x_name)), _held(curve)),
                log_x=_spans_decades(curve.x),
                log_y=_spans_decades(heights),
            )
        )
    return drawn


def sharper_bound(entry: Certified, curve: BoundCurve, others: Iterable[Certified]) -> list[Series]:
    """The lowest bound, if any is lower, that another proved theorem puts on the same quantity in the same game."""
    attack, found = entry.subject.proof.attack, []
    for other in others:
        if not attack or other.subject.proof.attack != attack or other.status != "proved" or not other.ok:
            continue
        statement = other.subject.proof.statement
        for relation in conjuncts(statement.claim):
            if relation.op in ("<=", "<") and _is_plotted(relation.args[0], curve):
                bounds = [_value(relation.args[1], statement, point) for point in curve.points()]
                gains = [
                    (old - new) / (abs(old) or 1) for old, new in zip(curve.bounds, bounds, strict=True) if new == new
                ]
                if gains and min(gains) > -1e-9 and max(gains) > 1e-9:
                    label = Markup("{}, {}").format(other.id, math(relation.args[1]))
                    found.append((sum(gains), Series(label, curve.x, bounds)))
    return [max(found, key=lambda pair: pair[0])[1]] if found else []


def lecture_bound(entry: Certified, curve: BoundCurve) -> list[Series]:
    """For one of the library's sharper bounds, what the lectures prove of the same quantity in the same game."""
    game = _game(entry.subject.proof)
    if entry.subject.section != "sharper" or game is None:
        return []
    for proof in (library.theorem(name) for name, path in library.paths().items() if path.parent.name == "lectures"):
        claim = proof.statement.claim
        if claim.op == "<=" and _is_plotted(claim.args[0], curve) and _game(proof) == game:
            bounds = [_value(claim.args[1], proof.statement, point) for point in curve.points()]
            if any(map(isfinite, bounds)):
                return [Series(Markup("the lecture's, {}").format(math(claim.args[1])), curve.x, bounds)]
    return []


def minimax_line(entry: Certified, curve: BoundCurve) -> list[Series]:
    """What the best learner can be sure of, at the sizes for which the game is solved exactly."""
    game = _game(entry.subject.proof)
    for solved in SOLVED.get(game, ()) if game else ():
        if game and solved.along == curve.x_name and solved.held.items() <= curve.held.items():
            sizes = [x for x in curve.x if x in solved.sizes]
            points = [{**curve.held, curve.x_name: x, CATALOGUE[game].scores[0]: float(solved.value(x))} for x in sizes]
            heights = [_value(curve.value_term, Statement(curve.value_term), point) for point in points]
            if any(map(isfinite, heights)):
                return [Series("the minimax value", sizes, heights, "points")]
    return []


def solved_games(entries: Iterable[Certified]) -> list[tuple[SolvedGame, str]]:
    """The exact values of the games that these theorems are about, each with the score that it is a value of."""
    played = {_game(entry.subject.proof) for entry in entries}
    return [(solved, CATALOGUE[game].scores[0]) for game, rows in SOLVED.items() if game in played for solved in rows]


def _is_plotted(term: Term, curve: BoundCurve) -> bool:
    return str(term) == str(curve.value_term)  # one theorem may list M as an integer, and another not


def _game(proof: ProofFile) -> str | None:
    """The first of the package's problems that has the same rules."""
    played = ATTACKS.get(proof.attack)
    alike = (name for name, problem in CATALOGUE.items() if played and problem.has_the_rules_of(played.problem))
    return next(alike, None)


def _value(bound: Term, statement: Statement, sizes: dict[str, float]) -> float:
    """NaN where the sizes do not fix the bound, or are outside the theorem's hypotheses."""
    point: Point = {name: Fraction(value) for name, value in sizes.items()}
    exact = Exact(source_of(point), statement.definitions)
    try:
        if all(exact.truth(hypothesis) for hypothesis in statement.hypotheses if hypothesis.free <= set(point)):
            return float(ball(exact.value(bound)))
    except ArithmeticError:
        pass
    return nan


def _spans_decades(numbers: Sequence[float]) -> bool:
    return bool(numbers) and 0 < 30 * min(numbers) < max(numbers)


def _label(term: Term) -> str:
    return str(term) if len(str(term)) <= 28 else "value"


def _held(curve: BoundCurve) -> Markup:
    return Markup(", with {}").format(values(curve.held)) if curve.held else Markup()


def values(numbers: Mapping[str, float]) -> Markup:
    template = Markup('<span class="value">{} = {}</span>')
    return Markup(", ").join(template.format(math(var(name)), figure(value)) for name, value in numbers.items())
