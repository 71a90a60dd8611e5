from fractions import Fraction

import pytest

from regretproof.bounds import library
from regretproof.certification import equations, running
from regretproof.certification.results import Certified, Checked, Obligation, Searched
from regretproof.certification.subjects import CORE, select, subject
from regretproof.errors import InputError
from regretproof.logic.points import shown
from regretproof.properties.findings import SearchResult, Violation
from regretproof.prover.results import ProofResult
from regretproof.reports.certificate.wording import proof_failure


def write(folder, name, text):
    (folder / name).write_text(text, newline="")
    return folder / name


def test_the_library_is_read_with_the_core_theorems_first():
    ids = [chosen.proof.id for chosen in select()]
    assert tuple(ids[:5]) == CORE
    assert sorted(ids) == sorted(library.paths())


def test_a_theorem_named_twice_is_certified_once():
    assert [chosen.proof.id for chosen in select(["cosh", "core", library.paths()["cosh"]])] == list(CORE)


def test_a_file_named_without_its_ending_is_suggested(tmp_path, monkeypatch):
    (tmp_path / "my-bound.proof").touch()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"did you mean my-bound\.proof"):
        select(["my-bound"])


def test_a_misspelt_id_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean soft-max"):
        select(["softmax"])


def test_a_copy_saved_on_windows_is_still_the_librarys(tmp_path):
    text = "\ufeff# my copy\r\n" + library.sources()["cosh"].replace("\n", "\r\n")
    copy = subject(write(tmp_path, "other name.proof", text))
    assert (copy.in_library, copy.section, copy.warnings) == (True, "core", ())


def test_a_changed_copy_is_the_users_own(tmp_path):
    changed = subject(write(tmp_path, "cosh.proof", "theorem cosh\n cite mine: x > 1\n show x > 0"))
    assert not changed.in_library
    assert "differs from the library's cosh" in changed.warnings[0]


def test_a_sibling_goes_before_the_library_theorem_of_its_name(tmp_path):
    write(tmp_path, "cosh.proof", "theorem cosh\n show 0 <= 1")
    chosen = subject(write(tmp_path, "a.proof", "theorem a\n show 0 <= 1 by cosh"))
    assert (chosen.lemmas()["cosh"], chosen.warnings) == ("theorem cosh\n show 0 <= 1", ())


def test_only_the_siblings_that_hints_reach_are_read(tmp_path):
    write(tmp_path, "broken.proof", "not a proof")
    write(tmp_path, "b.proof", "theorem b\n show 0 <= 1 by c")
    write(tmp_path, "c.proof", "theorem c\n show 0 <= 1 by b")
    assert list(subject(write(tmp_path, "a.proof", "theorem a\n show 0 <= 1 by b")).siblings) == ["b", "c"]


def test_a_sibling_must_hold_the_theorem_of_its_name(tmp_path):
    write(tmp_path, "b.proof", "theorem c\n show 0 <= 1")
    with pytest.raises(InputError, match="its theorem is called c"):
        subject(write(tmp_path, "a.proof", "theorem a\n show 0 <= 1 by b"))


@pytest.mark.parametrize(
    ("status", "ok"), [("proved", 1), ("conditional", 1), ("unknown", 0), ("refuted", 0), ("undefined", 0)]
)
def test_which_statuses_pass_in_the_library(status, ok):
    assert Certified(select(["cosh"])[0], Checked(ProofResult(status)), Searched(SearchResult(1))).ok == ok


def test_a_proved_theorem_fails_on_a_violation_a_failed_search_or_a_dissenting_solver():
    (cosh,), proved = select(["cosh"]), ProofResult("proved")
    assert not Certified(cosh, Checked(proved), Searched(SearchResult(1, (Violation("agreement", "differs"),)))).ok
    assert not Certified(cosh, Checked(proved), Searched(SearchResult(0), error="no such game")).ok
    assert Certified(cosh, Checked(proved, (Obligation(4, "", "undecided"),))).ok
    disputed = Certified(cosh, Checked(proved, (Obligation(4, "", "contradicted"),)))
    assert not disputed.ok
    assert "cosh.proof:4: cvc5 satisfies" in proof_failure(disputed)


def test_a_fault_in_one_search_leaves_the_other_results(monkeypatch):
    def search(proof, seed):
        return SearchResult(1 // (proof.id == "cosh"))

    monkeypatch.setattr(running.searching, "search", search)
    monkeypatch.setattr(running, "check_proof", lambda *given, **options: ProofResult("proved"))
    soft_max, cosh = running.run(select(["cosh", "soft-max"]), running.Settings(), jobs=1).entries
    assert cosh.ok
    assert not soft_max.ok
    assert "ZeroDivisionError" in soft_max.search.error


def test_an_equation_leads_to_the_line_that_holds_its_text(tmp_path, monkeypatch):
    row = '[[equation]]\nnumber = 4\nsays = "x"\ntheorem = "cosh"\n'
    monkeypatch.setattr(equations, "TABLE", write(tmp_path, "e.toml", f'{row}{row}step = "show"\n'))
    assert [found.line for found in equations.equations()] == [None, library.theorem("cosh").lines[-1].number]
    write(tmp_path, "e.toml", f'{row}step = "nowhere"\n')
    with pytest.raises(InputError, match="no line of cosh contains 'nowhere'"):
        equations.equations()


def test_a_point_is_written_row_by_row_without_hiding_a_gap():
    half = Fraction(1, 2)
    point = {"N": Fraction(2), "z": {(1, 1): half, (1, 2): -half, (2, 1): half}, "p": {1: half, 3: half}}
    assert [f"{name} = {value}" for name, value in shown(point).items()] == [
        "N = 2",
        "p[1] = 1/2",
        "p[3] = 1/2",
        "z[1, 1..2] = 1/2, -1/2",
        "z[2, 1] = 1/2",
    ]
