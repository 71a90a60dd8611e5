"""A theorem of the library, when a question offers no other."""

from regretproof.bounds import library
from regretproof.prover.library import Library


def test_its_stored_proof_keeps_the_lemmas_that_it_never_names_and_the_user_does_not_get_them():
    offered = Library(library.sources(["mgf-random"]))
    result = offered.checked("mgf-random").result
    assert result.status == "proved" and "mean-chord" in result.lemmas
    assert offered.unasked_theorem("mean-chord") is None
