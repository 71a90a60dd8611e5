"""`certify` replays the library's stored proofs, so this is where the search must still find each of them."""

import pytest

from regretproof.bounds import library
from regretproof.prover.decide import check_proof
from regretproof.prover.stored.options import ProofStore


@pytest.mark.slow
@pytest.mark.parametrize("name", library.paths())
def test_the_search_settles_the_theorem_with_nothing_stored(name):
    proof = library.theorem(name)
    result = check_proof(proof, library.sources(), timeout=120, store=ProofStore(fresh=True))
    assert result.status in (("refuted", "undefined") if proof.erratum else ("proved", "conditional")), result.message
