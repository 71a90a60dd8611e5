import pytest

from regretproof.errors import InputError
from regretproof.grading.assignment import read_assignment
from regretproof.grading.studentcopy import portable

GOOD = """\
title = "Quiz"

[[question]]
id = "bound"
kind = "proof"
points = 3
goal = "x <= exp(x)"
given = [
    "x >= 0",
    "x <= 1",
]
milestones = [{ claim = "1 + x <= exp(x)", points = 1 }]

[[question]]  # the answer is 41 * n
id = "rate"
kind = "formula"
points = 2
name = "eta"
answer = "41 * n"
given = ["n >= 1"]
credit = { looser = 0.5 }
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("points = 2", "pionts = 2", 17, ["`pionts`", "did you mean `points`"]),
        ("points = 2\n", "", 14, ["`points`", "missing"]),
        ("points = 3", 'points = "3"', 6, ["`points`", "number"]),
        ("points = 3", "points = nan", 6, ["`points`", "number"]),
        ("points = 3", "points = true", 6, ["`points`", "number"]),
        ('"proof"', '"prove"', 5, ["`kind`", "did you mean `proof`"]),
        ('kind = "proof"', 'knid = "proof"', 5, ["`knid`", "did you mean `kind`"]),
        ('"x <= 1"', '"x <= (1"', 8, ["`given`", "closing bracket"]),
        ('"x <= exp(x)"', '"x[1] <= 2"', 7, ["`goal`", "indices"]),
        ("points = 1 }", "points = 3 }", 12, ["`milestones`", "less than"]),
        ("claim =", "clam =", 12, ["`clam`"]),
        ('"rate"', '"Bound"', 15, ["`id`", "earlier question"]),
        ('"rate"', '"total"', 15, ["`id`"]),
        ("looser = 0.5", "looser = 50", 21, ["`looser`", "from 0 to 1"]),
        ("looser = 0.5", "violation = 0.5", 21, ["`violation`"]),
        ('"41 * n"', '"41 * T"', 19, ["`answer`", "`using`"]),
        ('answer = "41 * n"\n', "", 14, ["`answer`", "missing"]),
        ("points = 3", 'points = 3\nlemmas = ["no-such"]', 7, ["`lemmas`", "no-such"]),
        ("points = 3", 'points = 3\nchoose = ["x"]', 9, ["`given`", "`require`"]),
        ('title = "Quiz"', 'title = "Quiz"\nversion = 2', 2, ["`version`"]),
        ('title = "Quiz"', 'title = "Quiz"\ndue = 2030-01-01T12:00:00', 2, ["`due`", "time zone"]),
        ('name = "eta"', "name = eta", 18, ["not TOML", "name = eta"]),
    ],
)
def test_a_slip_names_its_key_and_line(assignment_of, old, new, line, words):
    with pytest.raises(InputError) as caught:
        assignment_of(GOOD.replace(old, new))
    assert f"assignment.toml:{line}: " in str(caught.value)
    assert all(word in str(caught.value) for word in words)


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(assignment_of, tmp_path):
    clean = assignment_of(GOOD)
    (tmp_path / "windows.toml").write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    assert [q.task for q in read_assignment(tmp_path / "windows.toml").questions] == [q.task for q in clean.questions]


def test_the_students_copy_has_no_answer_milestone_or_comment(assignment_of):
    text = portable(assignment_of(GOOD), secrets=False)["assignment.toml"].decode()
    assert "41" not in text
    assert "1 + x" not in text
    copy = assignment_of(text)
    assert copy.student_copy
    assert copy.questions[1].task.answer is None
    assert copy.questions[1].credit == {"looser": 0.5}


def test_a_portable_assignment_asks_the_same_and_carries_its_lemmas(assignment_of, tmp_path, write_tree):
    write_tree(tmp_path, {"notes/fact.proof": "theorem tangent\n  show 1 + x <= exp(x)\n"})
    original = assignment_of(GOOD.replace("points = 3", 'points = 3\nlemmas = ["notes/fact.proof"]'))
    moved = read_assignment(write_tree(tmp_path / "moved", portable(original, secrets=True)) / "assignment.toml")
    assert [q.task for q in moved.questions] == [q.task for q in original.questions]
    assert "tangent" in dict(moved.questions[0].task.setting.lemmas)


def test_the_solution_cannot_be_handed_out(assignment_of, tmp_path, write_tree):
    write_tree(tmp_path, {"solution/rate.txt": "eta = 41 * n"})
    with pytest.raises(InputError, match=r":2: key `handout`: rate.txt is part of the solution"):
        assignment_of(GOOD.replace("\n", '\nhandout = ["solution/rate.txt"]\n', 1))
