"""The laws of rounds: what is settled, the tower, and draws. Freezing and freshness are in conditioning.py.

At almost every outcome, the first t rounds leave one conditional law. A term is *settled* by round t if under that
law it almost surely keeps the value that it has at the outcome. Up to round 0 the law is the plain one. `E[t]` is the
integral under that law wherever this converges, and elsewhere too it depends only on how its term is distributed.
"""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import ONE, TRUE, ZERO, Term, app, conjunction, fresh, implies, var, within
from regretproof.logic.wide_operators import NUMBER
from regretproof.prover.kernel.domain import lawful
from regretproof.prover.kernel.rules import require
from regretproof.prover.kernel.wide.laws.existence import has_a_mean
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.kernel.wide.reading import almost_surely, is_part, wherever_read


def _known(term: Term, rounds: Term) -> Term:
    require(rounds.integer, "a round is an integer")
    return app("known", term, rounds)


def settled(term: Term, rounds: Term, *parts: Term) -> Term:
    """A term is settled if all that it reads is: its random names, its conditional means, or any of these parts."""

    def demand(each: Term) -> Term | None:
        if not each.random:
            return TRUE
        return _known(each, rounds) if each.drawn or each.op in CONDITIONALS or each in parts else None

    return implies(wherever_read(term, demand, rounds.free), _known(term, rounds))


def settled_later(term: Term, earlier: Term, later: Term) -> Term:
    """What is settled stays so."""
    return implies(app("and", _known(term, earlier), app("<=", earlier, later)), _known(term, later))


def settled_equal(term: Term, other: Term, rounds: Term) -> Term:
    """What equals a settled term is settled."""
    return implies(app("and", almost_surely(app("=", term, other)), _known(other, rounds)), _known(term, rounds))


def settled_part(part: Term, whole: Term, rounds: Term) -> Term:
    """So is an entry of a settled row or vector, and a name at equal indices."""
    return implies(conjunction([_known(whole, rounds), is_part(part, whole)]), _known(part, rounds))


def settled_members(family: Term, rounds: Term) -> Term:
    """So is each member of a settled family."""
    require(family.op == "family" and family.domain.op == "span" and not family.domain.random, "this is no family")
    require(family.index.name not in rounds.free, "the family's variable would capture the round")
    return implies(
        _known(family, rounds), app("forall", family.index, *family.domain.args, _known(family.body, rounds))
    )


def settled_choice(cases: Term, choice: Term) -> Term:
    """From `known(g(i), t) for i in a..b`, g(J) is settled for a settled J in that range."""
    require(cases.op == "forall" and cases.body.op == "known" and choice.integer, "these are no cases of an integer")
    (index, first, last), (term, rounds) = cases.range, cases.body.args
    require(not (first.random or last.random or index.name in rounds.free), "the range and the round must be constant")
    needs = app("and", cases, _known(choice, rounds), almost_surely(within(choice, first, last)))
    return implies(needs, _known(term.replacing(index, choice), rounds))


def settled_mean(mean: Term) -> Term:
    """What is given the first t rounds is settled by round t."""
    require(mean.op in CONDITIONALS, "this is not conditional")
    return _known(mean, mean.args[1])


def settled_fresh(declaration: Term) -> Term:
    """What is fresh in a round is settled by its end."""
    require(declaration.op == "fresh", "this does not say that a term is fresh")
    return implies(declaration, _known(*declaration.args))


def at_the_start(mean: Term) -> Term:
    """Before the first round nothing is given."""
    require(mean.op == "E-given", "this is no conditional expectation")
    return implies(app("<=", mean.args[1], 0), app("=", mean, app("E", mean.args[0])))


def tower(mean: Term, rounds: Term) -> Term:
    """A mean that exists is the mean of the means given more rounds."""
    require(mean.op in ("E", "E-given") and rounds.integer, "the tower needs an expectation and a round")
    term, *given = mean.args
    outer = mean.with_args((app("E-given", term, rounds), *given))
    in_order = [app("<=", earlier, rounds) for earlier in given]
    return implies(conjunction([*in_order, app("exists", mean)]), app("=", mean, outer))


def settled_factor(factor: Term, mean: Term) -> Term:
    """Tonelli's theorem: for a settled W and an integrable Y >= 0, W*Y is integrable if W*E[t](Y) is."""
    require(mean.op == "E-given" and factor.sort is mean.sort is NUMBER, "this is no number and conditional mean")
    term, rounds = mean.args
    needs = [_known(factor, rounds), almost_surely(app(">=", term, 0)), has_a_mean(term), has_a_mean(factor * mean)]
    return implies(conjunction(needs), has_a_mean(factor * term))


def _drawn(draw: Term) -> Term:
    """A draw says nothing unless its chances are lawful, so that a definition cannot assume what it must show."""
    require(draw.op == "draw" and draw.args[0].integer, "this is no draw of an integer")
    _, chances, rounds = draw.args
    return app("and", draw, app(">=", rounds, 1), *lawful(chances, rounds))


def draw_settles(draw: Term) -> Term:
    """A draw is settled by its round, and gives an arm whose chance is positive."""
    needs, (action, chances, rounds) = _drawn(draw), draw.args
    arm = var(fresh("i", draw.free), integer=True)
    arms = ONE, chances.dimension or ZERO
    possible = app("forall", arm, *arms, implies(app("=", action, arm), app(">", app("entry", chances, arm), 0)))
    return implies(needs, app("and", _known(action, rounds), within(action, *arms), possible))


def draw_mean(draw: Term, arm: Term, term: Term) -> Term:
    """For a term that is settled before the draw at each arm, the mean at the drawn arm weighs each by its chance."""
    needs, (action, chances, rounds) = _drawn(draw), draw.args
    require(arm.op == "var" and arm.integer and arm.name not in draw.free, "the arm must be a new integer variable")
    arms = arm, ONE, chances.dimension or ZERO
    mean = app("E-given", term.replacing(arm, action), rounds - 1)
    value = app("sum", *arms, app("entry", chances, arm) * term)
    settled_before = app("forall", *arms, _known(term, rounds - 1))
    return implies(conjunction([needs, settled_before]), app("=", mean, value))


LAWS: dict[str, Callable[..., Term]] = {
    "settled": settled,
    "settled-later": settled_later,
    "settled-equal": settled_equal,
    "settled-part": settled_part,
    "settled-members": settled_members,
    "settled-choice": settled_choice,
    "settled-mean": settled_mean,
    "settled-fresh": settled_fresh,
    "at-the-start": at_the_start,
    "tower": tower,
    "settled-factor": settled_factor,
    "draw-settles": draw_settles,
    "draw-mean": draw_mean,
}
