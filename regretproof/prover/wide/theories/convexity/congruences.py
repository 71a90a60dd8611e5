"""Equal arguments give equal values."""

from __future__ import annotations

from collections.abc import Hashable

from regretproof.logic.terms import Term, conjuncts
from regretproof.logic.wide_operators import POINT
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.shapes import APPLICATIONS, key


def congruences(scene: Scene) -> None:
    """The smaller terms come first, since their equations may make larger ones equal."""
    first: dict[Hashable, Term] = {}
    for term in sorted(scene.terms(*APPLICATIONS), key=lambda each: each.size):
        meaning = term.op, *[key(scene.value(arg) if arg.sort in POINT else arg) for arg in term.args]
        other = first.setdefault(meaning, term)
        if other is not term and scene.is_new("congruence", term, other):
            rule, known = law("congruence", term, other), [*scene.equations(), *scene.setting.plain]
            parts = [part for part in conjuncts(rule.claim.args[0]) if part.op == "="]
            proofs = [scene.setting.combined(part, known) for part in parts]
            if all(proofs):
                scene.add(scene.setting.granted(rule, *filter(None, proofs)))
