"""A theorem about a mean that was written as a problem for `audit`, with no proof."""

from __future__ import annotations

from contextlib import suppress

from regretproof.certification.pitfalls import Pitfall
from regretproof.errors import InputError
from regretproof.games.rules import Rules
from regretproof.language.plain.attackline import is_protocol
from regretproof.language.plain.prooffile import ProofFile

SHARE_OF_TIME = 0.1  # such a claim is one step, and a search that is to prove it does so at once


def as_a_bare_problem(proof: ProofFile) -> Rules | None:
    """Its rules, if it has a protocol and a claim in expectation, and no step."""
    if not is_protocol(proof.attack) or any(line.kind == "have" for line in proof.lines):
        return None
    with suppress(InputError):  # the search says why the line does not fit
        return rules if (rules := Rules(proof)).in_expectation else None
    return None


def advice(proof: ProofFile, rules: Rules, seconds: float) -> Pitfall:
    message = f"{proof.path}:{proof.lines[-1].number}: no `have` step leads to the claim, so it got only {seconds:g} s"
    if rules.without_a_reference and not rules.own_law:
        message += f", and no game was played, since {rules.without_a_reference}"
    return Pitfall(f"{message}. `regretproof audit` needs no proof: it tests a learner against this file", fatal=False)
