"""Following a claim down to its innermost piece that is not proved."""

from __future__ import annotations

from dataclasses import replace

from regretproof.language.plain.prooffile import Facts
from regretproof.logic.statement import Subgoal
from regretproof.logic.terms import Term, app, conjuncts, domain_of, subterms
from regretproof.prover.diagnosis.evidence import holds_throughout
from regretproof.prover.diagnosis.pieces import ClaimPiece, Splitter, Way
from regretproof.prover.diagnosis.trials import Trials
from regretproof.prover.diagnosis.written import readable
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.driver import Strategy
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.hints import Hinted

_MAX_DEPTH = 4
_LAST_KINDS = ("lemma hypothesis", "lemma conclusion")  # a reader wants these whole


def stuck_subgoal(trials: Trials, strategy: Strategy, is_defined: bool) -> Subgoal | None:
    """None if the formula has no piece that would tell a reader more than the whole does."""
    if not is_defined and (condition := _undefined(trials)):
        return condition
    descent = _Descent(trials, strategy if isinstance(strategy, Hinted) else None)
    hints = descent.hinted.hints if descent.hinted else ()
    piece = descent.innermost(ClaimPiece(trials.formula, tuple(hint for hint in hints if not isinstance(hint, Facts))))
    if not piece.kinds:
        return None
    place = ", in ".join(reversed(piece.places))
    return Subgoal(
        piece.kinds[-1],
        place,
        readable(_without_idle_ranges(piece.formula, trials.samples)),
        not trials.samples.allows(piece.formula),
        piece.proved,
    )


def _without_idle_ranges(formula: Term, samples: Samples) -> Term:
    if formula.op != "forall":
        return formula
    body = _without_idle_ranges(formula.body, samples)
    is_idle = formula.index.name not in body.free and holds_throughout(samples, app("<=", *formula.ends))
    return body if is_idle else formula.with_body(body)


def _undefined(trials: Trials) -> Subgoal | None:
    shown = {theorem.claim for theorem in trials.driver.known}
    for condition in conjuncts(defined(trials.formula)):
        if condition not in shown and not trials.proof(condition):
            part = _unproved_part(trials, ClaimPiece(condition))
            return Subgoal("defined", f"that {_term_that_needs(part, trials.formula) or 'it'} is defined", part)
    return None


def _unproved_part(trials: Trials, piece: ClaimPiece) -> Term:
    """The conditions of all the terms under one binder come as one formula."""
    while piece.body.op in ("forall", "implies"):
        piece = piece.entered()
    parts = [replace(piece, body=part) for part in conjuncts(piece.body)]
    if len(parts) < 2:
        return piece.formula
    return _unproved_part(trials, next((part for part in parts if not trials.proof(part.formula)), parts[-1]))


def _term_that_needs(condition: Term, formula: Term) -> Term | None:
    while condition.op in ("forall", "implies"):
        condition = condition.args[-1]
    return next((part for part in subterms(formula) if condition in conjuncts(domain_of(part))), None)


class _Descent:
    def __init__(self, trials: Trials, hinted: Hinted | None) -> None:
        self.trials, self.hinted = trials, hinted
        self._splitter = Splitter(trials.statement, trials.samples, hinted)

    def innermost(self, piece: ClaimPiece) -> ClaimPiece:
        """A way that the samples close is named only if there is no other, and only for the claim itself."""
        if len(piece.kinds) >= _MAX_DEPTH or any(kind in _LAST_KINDS for kind in piece.kinds):
            return piece
        closed: list[ClaimPiece] = []
        for way in self._splitter.ways(piece):
            false = [part for part in way.pieces if not self.trials.samples.allows(part.formula)]
            if false and not way.is_guess:
                return false[0]
            closed += false
            if not false and (stuck := self._unproved(way)):
                return self.innermost(stuck)
        return closed[0] if closed and set(piece.kinds) <= {"part", "inside"} else piece

    def _unproved(self, way: Way) -> ClaimPiece | None:
        """The first piece that is not proved. With no time to try it, it is named only if no other is left."""
        proved, left = [], []
        for piece in way.pieces:
            had_time = self.trials.seconds_left > 0
            if self._is_proved(piece):
                proved.append(piece.places[-1])
            elif had_time or piece is way.pieces[-1]:
                left.append(piece)
                if not way.needs_contrast:
                    break
            else:
                return None
        if len(left) != 1:
            return None
        return replace(left[0], proved=tuple(place for place in dict.fromkeys(proved) if place != left[0].places[-1]))

    def _is_proved(self, piece: ClaimPiece) -> bool:
        strategy = replace(self.hinted, hints=piece.hints) if self.hinted else prove
        return self.trials.proof(piece.formula, strategy) is not None
