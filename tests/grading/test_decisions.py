import unicodedata

from regretproof.grading.assignment import read_assignment
from regretproof.grading.decisions import Decisions


def test_a_typed_name_matches_the_folder_that_macos_names(tmp_path, homework):
    path, folder = tmp_path / "decisions.toml", unicodedata.normalize("NFD", "Étudiant Ü-01")
    path.write_text('[[decision]]\nstudent = "Étudiant Ü-01"\nquestion = "halving"\npoints = 1.5\n', "utf-8")
    decisions = Decisions(path, read_assignment(homework / "assignment.toml"))
    assert decisions.find(folder, "halving", "any").points == 1.5
    assert decisions.unused([folder]) == []
