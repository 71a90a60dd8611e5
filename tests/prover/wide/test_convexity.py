"""The search proves claims about functions, convex sets and vectors, and none of their false neighbours.

The labels of convexity_claims.jsonl are model-labelled.
"""

import json
import math
from pathlib import Path

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.rules import conclude_wide
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.deciding import knowledge_of

ROWS = [json.loads(line) for line in Path(__file__).with_name("convexity_claims.jsonl").read_text("utf-8").splitlines()]
DESCENT = [
    "n >= 1",
    "eta > 0",
    "convex_set(K, d)",
    "u in K",
    "x[1] in K",
    "convex(f[t], K) for t in 1..n",
    "g[t] = grad(f[t], x[t]) for t in 1..n",
    "x[t+1] = proj(K, x[t] - eta*g[t]) for t in 1..n",
    "1 <= k <= n",
]


def is_proved(claim, given, ints, effort):
    statement = parse_statement(claim, given, ints)
    knowledge, proofs = knowledge_of(statement, Session(math.inf)), []
    for goal in (defined(statement.claim), statement.claim):
        proofs.append(knowledge.knowing(proofs).prove(goal, effort))
        if proofs[-1] is None:
            return False
    return conclude_wide(statement, proofs).claim is statement.claim


@pytest.mark.mostly_slow(quick_every=35)
@pytest.mark.parametrize("row", [row for row in ROWS if row["truth"]], ids=lambda row: row["claim"][:60])
def test_a_true_claim_is_proved(row):
    assert is_proved(row["claim"], row["given"], row["ints"], effort=4)


@pytest.mark.mostly_slow(quick_every=5)
@pytest.mark.parametrize("row", [row for row in ROWS if not row["truth"]], ids=lambda row: row["claim"][:60])
def test_a_false_neighbour_is_not(row):
    assert not is_proved(row["claim"], row["given"], row["ints"], effort=1)


def test_a_step_is_found_among_many_idle_facts():
    idle = [
        text.replace("#", str(number))
        for number in range(12)
        for text in ("v# in K", "convex(h#, K)", "h#(v#) <= h#(u) + eta", "norm(v# - u) <= r#", "dot(g[k], v#) <= c#")
    ]
    claim = "2*eta*(f[k](x[k]) - f[k](u)) <= norm(x[k] - u)^2 - norm(x[k+1] - u)^2 + eta^2*norm(g[k])^2"
    assert is_proved(claim, [*idle, *DESCENT], ["n", "d", "k"], effort=0)


def test_a_law_is_not_used_past_the_range_of_its_class():
    claim = "f[k+1](x[k]) <= f[k+1](u) + dot(grad(f[k+1], x[k]), x[k] - u)"
    assert is_proved(claim, [*DESCENT, "k < n"], ["n", "d", "k"], effort=0)
    assert not is_proved(claim, DESCENT, ["n", "d", "k"], effort=0)
