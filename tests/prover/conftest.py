import math

import pytest

from regretproof.prover.kernel.rules import conclude
from regretproof.prover.search.driver import ROUNDS, Driver, account
from regretproof.prover.search.engine.session import Session


@pytest.fixture
def proved_by():
    """The methods and the lemmas of a proof that the kernel has accepted. None once the rounds are spent."""

    def search(statement, rounds, lemmas=tuple):
        driver = Driver(statement, Session(math.inf, lemmas))
        domain = driver.prove_defined(statement.claim, ROUNDS)
        proof = driver.prove(statement.claim, ROUNDS[:rounds])
        if proof is None:
            return None
        conclude(statement, [domain, proof])
        rests_on = account(driver.session, [proof])
        return {*rests_on.methods, *rests_on.lemmas}

    return search
