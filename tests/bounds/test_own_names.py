"""A user's file keeps its meaning when the library has a theorem of the same name."""

import numpy as np

from regretproof import audit, certify
from regretproof.certification.subjects import select

OWN = "theorem markov: Mine\n assume x >= 1\n show x^3 >= x"


def test_as_a_lemma_beside_the_file_and_in_the_report(tmp_path):
    (tmp_path / "markov.proof").write_text(OWN)
    (tmp_path / "user.proof").write_text("theorem user\n assume y >= 2\n show y^3 >= y by markov with x = y")
    (entry,) = certify(tmp_path / "user.proof", html=tmp_path / "report.html", jobs=1).entries
    assert entry.ok and entry.subject.meaning("markov") == (tmp_path / "markov.proof").resolve()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<h3>Mine</h3>" in page and "Markov" not in page


def test_as_a_file_or_a_folder_to_certify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("ogd", "cosh"):
        (tmp_path / folder).mkdir()
    (tmp_path / "ogd" / "markov.proof").write_text(OWN)
    for target in ("ogd", "ogd/markov.proof"):
        assert [(each.proof.title, each.in_library) for each in select([target])] == [("Mine", False)]
    assert select(["cosh"])[0].in_library  # a folder with no theorem in it hides none


def test_as_a_source_of_definitions(tmp_path):
    (tmp_path / "prod.proof").write_text("theorem prod\n define w = x^2\n show w >= 0")
    (tmp_path / "user.proof").write_text("theorem user\n define w as in prod\n show w + 1 > 0")
    assert str(select([tmp_path / "user.proof"])[0].proof.statement.definitions[0]) == "w = x^2"


def test_as_a_problem_to_audit(tmp_path):
    class Uniform:
        def __init__(self, n_experts, eta):
            self.chances = np.full(n_experts, 1 / n_experts)

        def predict(self):
            return self.chances

        def update(self, costs):
            pass

    (tmp_path / "prod.proof").write_text(
        """theorem prod
        attack  Prod(N, eta): predict() -> p[t] in simplex(N); update(z[t])   for t in 1..n
        integers N, n
        assume  1 <= N <= 3,  1 <= n <= 5,  0 < eta <= 1/2
        assume  0 <= z[t, j] <= 1   for t in 1..n for j in 1..N
        define  p[t, j] = 1 / N     for t in 1..n for j in 1..N
        show    sum(p[t, j] * z[t, j] for t in 1..n for j in 1..N) <= n"""
    )
    assert audit(tmp_path / "prod.proof", Uniform, conform=True)
    assert certify(tmp_path / "prod.proof", jobs=1).ok  # its own definitions play, and not the library's Prod
