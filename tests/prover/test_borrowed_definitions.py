"""`define NAMES as in ID`: one file takes definitions from another."""

import json

import pytest

from regretproof import certify
from regretproof.bounds import library
from regretproof.certification import running
from regretproof.certification.results import Searched
from regretproof.certification.subjects import subject
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof, proof_text, read_proof
from regretproof.properties.findings import SearchResult
from regretproof.prover.stored.exports import verify

TOTALS = """theorem totals
  integers n
  define  S[0] = 0,  S[t] = S[t-1] + c * x[t]   for t in 1..n
  define  mean = S[n] / max(1, n)
  show    mean = mean
"""


def definitions(*lines):
    return parse_proof("\n".join(["theorem t", "integers n, m, N", *lines, "show 0 = 0"])).statement.definitions


@pytest.fixture
def beside(tmp_path):
    (tmp_path / "totals.proof").write_text(TOTALS)

    def write(*lines, name="mine"):
        (tmp_path / f"{name}.proof").write_text("\n".join([f"theorem {name}", "integers n, m", *lines, "show 0 = 0"]))
        return tmp_path / f"{name}.proof"

    return write


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("S as in totals", "S[0] = 0, S[t] = S[t-1] + c*x[t] for t in 1..n"),
        ("mean as in totals with n = m", "mean = S[m] / max(1, m)"),
        ("S as in totals with S = x, x = S", "x[0] = 0, x[t] = x[t-1] + c*S[t] for t in 1..n"),
        ("S as in totals with x[s] = y[s+1]^2, c = 2", "S[0] = 0, S[t] = S[t-1] + 2*y[t+1]^2 for t in 1..n"),
        ("mean as in totals for k in 1..m with S[t] = T[k, t]", "mean[k] = T[k, n] / max(1, n) for k in 1..m"),
    ],
)
def test_the_definitions_come_in_this_file_s_letters(beside, line, written):
    assert read_proof(beside(f"define {line}")).statement.definitions == definitions(f"define {written}")


def test_a_random_name_makes_what_is_defined_from_it_random(beside):
    proof = read_proof(beside("assume random(X[t]) for t in 1..n", "define S, mean as in totals with x = X"))
    assert proof.statement.definitions[-1].args[0].drawn


def test_lines_keep_their_numbers_and_labels(beside):
    proof = read_proof(beside("define sums: S, mean", "  as in totals", "have S[0] = 0 by sums"))
    assert [(line.number, line.label) for line in proof.lines] == [*[(3, "sums")] * 3, (5, ""), (6, "")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("S as in missing", "there is no such file beside this one"),
        ("T as in totals", "it does not define T; it defines S, mean"),
        ("S as in totals with y = 1", "these definitions have no y"),
        ("S as in totals with c = t", "use t as an index"),
        ("S as in totals for t in 1..m", "use t as an index"),
        ("S as in totals with S[t] = t", "can only be renamed"),
        ("S as in totals with n = 1/2", "n is an integer"),
    ],
)
def test_a_line_that_cannot_be_followed_says_where_and_why(beside, line, reason):
    with pytest.raises(InputError, match=f"mine.proof:3: cannot take definitions from .*{reason}"):
        read_proof(beside(f"define {line}"))


def test_two_files_cannot_take_from_each_other(beside):
    beside("define a as in two", name="one")
    with pytest.raises(InputError, match="from each other"):
        read_proof(beside("define a as in one", name="two"))


def test_a_bare_text_takes_only_from_the_library(beside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert definitions("define L as in hedge") == library.theorem("hedge").statement.definitions[1:2]
    with pytest.raises(InputError, match="no such"):
        definitions("define S as in totals")


def test_a_note_that_reads_like_the_line_stays_a_note():
    text = "theorem t\n note The weights are\n  L, W as in hedge\n show 0 = 0"
    assert parse_proof(text).notes == ["The weights are L, W as in hedge"]


def test_a_copy_of_a_library_file_with_its_definitions_written_out_is_still_a_copy(tmp_path):
    assert "L, W, p as in hedge-any-step" in library.paths()["hedge"].read_text()
    (tmp_path / "copy.proof").write_text(proof_text(library.paths()["hedge"]))
    assert "exp(-eta" in (tmp_path / "copy.proof").read_text()
    assert subject(tmp_path / "copy.proof").in_library


def test_an_export_needs_no_other_file(beside, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "search", lambda subject, settings: Searched(SearchResult(1)))  # it is slow
    assert certify(beside("define S as in totals"), export=tmp_path / "out", jobs=1).ok
    (tmp_path / "totals.proof").unlink()
    data = (tmp_path / "out" / "mine.proof.json").read_bytes()
    assert "S[t] = S[t - 1] + c*x[t]" in "\n".join(json.loads(data)["source"])
    assert verify(data, "mine.proof.json").status == "proved"
