"""Convex sets in a game. One of which a theorem says only that it is convex becomes a ball about 0, of any radius."""

from __future__ import annotations

from dataclasses import replace

from regretproof.games.minimisers import by_projections
from regretproof.language.plain.attackline import AttackLine
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import ONE, Term, app, conjunction, fresh, is_infinite, subterms, transform, var


def radius_of(region: Term) -> Term:
    return var(f"{region.name}_radius")


def greatest_length(region: Term) -> Term | None:
    """Of a point of the set, as a game makes it. None if there is no bound."""
    if region.op == "interval" and not any(map(is_infinite, region.args)):
        return app("max", *[app("abs", end) for end in region.args])
    if region.op == "region" and not region.indices:
        return radius_of(region)
    return ONE if region.op == "simplex" else None


def with_concrete_regions(proof: ProofFile, line: AttackLine) -> tuple[ProofFile, AttackLine]:
    """A game under the theorem that comes back is a game under this one. A call that is given the set keeps it."""
    formulas = proof.statement.formulas if proof.statement.wide else ()
    if formulas:
        proof = replace(proof, lines=[replace(each, formula=by_projections(each.formula)) for each in proof.lines])
    declared = {part.args[0] for part in subterms(*formulas) if part.op == "convex_set"}
    for region in sorted(declared, key=str):
        if region.op == "region" and not region.indices:
            ball = _AnyBall(region)
            proof = replace(
                proof, lines=[replace(each, formula=ball.written_out(each.formula)) for each in proof.lines]
            )
            shown, told = (tuple(map(ball.written_out, call)) for call in (line.shown, line.told))
            line = replace(line, shown=shown, told=told, legal=ball.written_out(line.legal))
    return proof, line


class _AnyBall:
    def __init__(self, region: Term) -> None:
        self._region, self._radius = region, radius_of(region)

    def written_out(self, term: Term) -> Term:
        return transform(term, self._changed) if self._region.name in term.free else term

    def _changed(self, term: Term) -> Term:
        region, radius, args = self._region, self._radius, term.args
        if region not in args:
            return term
        if term.op == "convex_set":
            return conjunction([app(">=", region.args[-1], 1), app(">", radius, 0)])
        if term.op == "member":
            return conjunction(
                [app("member", args[0], app("space", region.args[-1])), app("<=", app("norm", args[0]), radius)]
            )
        if term.op == "proj":
            return radius / app("max", radius, app("norm", args[1])) * args[1]
        return self._at_the_rim(term) if term.op == "all" else term

    def _at_the_rim(self, every: Term) -> Term:
        """`norm(y) <= D`, `norm(y - x) <= D` or the square of either, for every y of the ball: so at its far side."""
        point, body = every.index, every.body
        if body.op not in ("<=", "<") or point.name in body.args[1].free:
            return every
        return every if (side := self._greatest(body.args[0], point)) is None else body.with_args((side, body.args[1]))

    def _greatest(self, term: Term, point: Term) -> Term | None:
        if point.name not in term.free:
            return term
        if term.op == "norm":
            inside = term.args[0]
            others = [each for each in inside.args if each is not point] if inside.op in ("+", "-") else []
            if len(others) == 1 and point.name not in others[0].free:
                return app("norm", others[0]) + self._radius
            return self._radius if inside is point else None
        if term.op == "+" or (term.op == "^" and term.args[1].op == "num" and term.args[1].value > 0):
            moving = [arg for arg in term.args if point.name in arg.free]
            inner = self._greatest(moving[0], point) if len(moving) == 1 else None
            return inner and term.with_args(inner if arg is moving[0] else arg for arg in term.args)
        return None


def projected(projection: Term) -> Term:
    """`proj` on a simplex, an interval or all the space, written without it. Any other stays as it is."""
    region, point = projection.args
    if region.op in ("reals", "space"):
        return point
    if region.op == "interval":
        low, high = region.args
        point = point if is_infinite(high) else app("min", point, high)
        return point if is_infinite(low) else app("max", point, low)
    if region.op != "simplex":
        return projection
    # What is taken off every entry is the greatest mean excess over 1 of the entries above some level.
    i, j, k = (var(fresh(name, point.free), integer=True) for name in "ijk")
    size, is_above = region.args[0], app(">=", app("entry", point, k), app("entry", point, j))
    total, count = (app("sum", k, ONE, size, app("if", is_above, x, 0)) for x in (app("entry", point, k), ONE))
    shift = app("bigmax", j, ONE, size, (total - 1) / count)
    return app("vector", i, app("span", ONE, size), app("max", app("entry", point, i) - shift, 0))
