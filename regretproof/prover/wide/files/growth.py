"""A `show` line that is an order of growth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regretproof import clock
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Cases, Induction, Use
from regretproof.logic.statement import Verdict
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import wide_givens
from regretproof.prover.search.driver import account
from regretproof.prover.search.hints import Hinted
from regretproof.prover.wide.files.driver import WideDriver
from regretproof.prover.wide.files.hints import undecided
from regretproof.prover.wide.growth.deciding import settle_growth

_EFFORT = 3  # rounds of the core's search, for what a lemma needs
_NO_SPLITTING = "one constant must serve everywhere, so an order of growth takes no induction and no cases"


def settle_order(driver: WideDriver, strategy: Hinted, earlier: Sequence[Theorem]) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the kernel's last word on the whole statement."""
    start, statement = clock.now(), driver.statement
    if any(isinstance(hint, Cases | Induction) for hint in strategy.hints):
        return Verdict("unknown", None, f"{_NO_SPLITTING}; prove a step with the constant written out"), []
    place = driver.place(driver.knowledge, strategy, _EFFORT, [])
    givens = set(wide_givens(statement))
    try:
        for hint in (hint for hint in strategy.hints if isinstance(hint, Use)):
            if (informed := next(place.using(hint, statement.claim), None)) is None:
                return undecided(place.stuck), []
            place = informed
        verdict, proofs = settle_growth(
            place.knowledge, statement, [each for each in driver.assumed if each not in givens]
        )
    except InputError as error:
        return Verdict("unknown", None, str(error)), []
    except GAVE_UP:
        return undecided([], out_of_time=True), []
    _, lemmas, scripts = account(driver.session, proofs, earlier)
    return replace(verdict, lemmas=lemmas, obligations=scripts, seconds=clock.now() - start), proofs
