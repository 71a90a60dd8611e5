"""Standard facts about the three norms. Each is proved once for arbitrary vectors, when it is first needed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import Lambda, Term, conjuncts
from regretproof.prover.kernel.rules import Theorem, assume
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.kernel.wide.rules import lift, put, suppose, withdraw
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.vectors.combinations import combination

_EFFORT = 6
_EXISTENCE_EFFORT = 2
_DECLARATIONS = ["a in reals(d)", "b in reals(d)", "g[t] in reals(d) for t in m..n"]
_SUM = "sum(g[t] for t in m..n)"
_CONDITION = "d >= 1"

# The last formula is the lemma. Any before it are steps towards it.
_LEMMAS = {
    "signs": ["norm(a, 1) >= 0 and norm(a, inf) >= 0"],
    "Hölder": ["dot(a, b) <= norm(a, 1)*norm(b, inf) and -dot(a, b) <= norm(a, 1)*norm(b, inf)"],
    "norm-inf, norm": ["norm(a, inf) <= norm(a) and norm(a)^2 <= d*norm(a, inf)^2"],
    "norm, norm-1": ["norm(a) <= norm(a, 1) and norm(a, 1) <= sqrt(d)*norm(a)"],
    "norm-inf, norm-1": ["norm(a, inf) <= norm(a, 1) and norm(a, 1) <= d*norm(a, inf)"],
    "triangle norm-1": ["norm(a + b, 1) <= norm(a, 1) + norm(b, 1)"],
    "triangle norm-inf": ["norm(a + b, inf) <= norm(a, inf) + norm(b, inf)"],
    "triangle norm": ["norm(a + b) <= norm(a) + norm(b)"],
    "multiple norm-1": ["norm(c*a, 1) = abs(c)*norm(a, 1)"],
    "multiple norm-inf": ["norm(c*a, inf) = abs(c)*norm(a, inf)"],
    "multiple norm": ["norm(c*a) = abs(c)*norm(a)"],
    "entries": ["a[m]^2 <= norm(a)^2 and abs(a[m]) <= norm(a) for m in 1..d"],
    "distinct": ["norm(a - b)^2 <= 0 implies a = b", "a != b implies norm(a - b)^2 > 0"],
    "simplex": ["a in simplex(d) implies norm(a, 1) = 1"],
    "sum-step": [f"m <= n implies {_SUM} = sum(g[t] for t in m..n-1) + g[n]"],
    "sum-empty": [f"n < m implies {_SUM} = 0"],
    "inner sum": [f"dot({_SUM}, b) = sum(dot(g[t], b) for t in m..n)"],
    "long triangle": [
        f"norm({_SUM})^2 = sum(dot(g[t], {_SUM}) for t in m..n)",
        f"dot(g[t], {_SUM}) <= norm(g[t])*norm({_SUM}) for t in m..n",
        "sum(norm(g[t]) for t in m..n) >= 0",
        f"norm({_SUM}) <= sum(norm(g[t]) for t in m..n)",
    ],
}
_proved: dict[str, Theorem] = {}


def combined(knowledge: Knowledge, goal: Term, theorems: Iterable[Theorem]) -> Theorem | None:
    """The goal as a combination of these theorems and squares."""
    finite = [knowledge.finite] if knowledge.finite else []
    sources: dict[Term, Theorem] = {}
    for theorem in theorems:
        with suppress(*MISFITS):
            sources |= dict.fromkeys(conjuncts(lowered(theorem.claim, bool(finite)).formula), theorem)
    proof = combination(knowledge.search.session, lowered(goal, bool(finite)).formula, list(map(assume, sources)))
    if proof is None:
        return None
    used = dict.fromkeys(source for formula, source in sources.items() if formula in proof.hypotheses)
    lifted = lift(goal, proof, *finite, *used)
    return lifted if lifted.claim is goal else knowledge.using(lifted, _EXISTENCE_EFFORT)


def lemma(knowledge: Knowledge, name: str, **values: Term | Lambda) -> Theorem | None:
    """An instance of `d >= 1 implies the lemma`."""
    if name not in _proved:
        condition, *steps = [
            parse_statement(text, _DECLARATIONS, list("dmn")).claim for text in (_CONDITION, *_LEMMAS[name])
        ]
        known = Knowledge(knowledge.search, (suppose(condition),))
        for step in steps:
            proof = (
                known.core(step, 0)
                or combined(known, step, known.theorems)
                or known.only(known.theorems[:1]).core(step, _EFFORT)
            )
            if proof is None:
                return None
            known = known.knowing([proof])
        _proved[name] = withdraw(condition, known.theorems[-1])
    return put(_proved[name], values)
