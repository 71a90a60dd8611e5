"""Marks, rubrics, groups and undo, through the app's forms."""

import pytest


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_an_answer_stands_beside_its_question_solution_and_proposal(term, review):
    term.hand_in(a=r"By $2^M \le N$ gap-a")
    marker = review().open("a")
    assert marker.page.select("#work math") and "gap-a" in marker.text("#work")
    assert "halving errs seldom" in marker.text("#question") and "in words" not in marker.text("#question")
    assert "taking logarithms" in marker.text("#solution")
    assert "A step was not decided" in marker.text(".reason")
    assert marker.mark("a") == ("2", "proposed")


def test_accepting_goes_question_by_question_and_ends_at_the_finish(term, review):
    term.hand_in(a="gap-a", b="gap-b", c="right")
    marker, seen = review(), []
    marker.request("/first")
    while marker.page.select_one("#marking"):
        seen.append(marker.text("h1").split(":")[0])
        marker.do("accept", **({"points": "1"} if seen[-1] == "2" else {}))
    assert seen == ["1", "1", "2", "2", "2"]
    assert "Every answer has its mark" in marker.text("main")
    assert not term.grade().waiting
    assert term.column("total") == {"a": "3", "b": "3", "c": "5"}


@pytest.mark.parametrize(("typed", "points"), [("2,5", "2.5"), (".5", "0.5"), (" 4 ", "4"), ("0", "0")])
def test_points_are_read_as_people_type_them(term, review, typed, points):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("accept", points=typed)
    assert marker.mark("a") == (points, "saved")


@pytest.mark.parametrize("typed", ["", "5", "-1", "nan", "inf", "two", "1e9"])
def test_points_that_are_no_mark_are_refused(term, review, typed):
    term.hand_in(a="noise")
    marker = review().open("a")
    marker.do("accept", 422, points=typed)
    assert marker.mark("a") == ("", "no proposal")


def test_undo_goes_back_one_act_at_a_time_and_only_ones_own(term, review):
    term.hand_in(a="gap-a", b="gap-b")
    marker = review()
    other = marker.another()
    marker.open("a").do("accept", points="1")
    marker.open("a").do("accept", points="3")
    other.open("b").do("full")
    marker.undo()
    assert marker.text("h1").endswith(" a") and marker.mark("a") == ("1", "saved")
    marker.undo()
    assert marker.mark("a") == ("2", "proposed") and marker.mark("b") == ("4", "saved")
    marker.undo(422)
    assert len(marker.open("a").page.select("#more tr")) == 4


def test_of_two_markers_on_one_answer_the_second_is_told(term, review):
    term.hand_in(a="gap-a")
    first, second = review().open("a"), review(grade=False).open("a")
    first.do("accept", points="1")
    assert "somebody else has marked this answer" in second.do("accept", 409, points="3").text
    assert second.mark("a") == ("1", "saved")
    second.open("a").do("accept", points="3")
    first.undo()
    assert "Not undone" in first.text("#notice") and first.mark("a") == ("3", "saved")


def test_rubric_items_add_up_and_a_key_pressed_twice_gives_nothing(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("toggle:logs")
    assert marker.mark("a") == ("3", "saved")
    marker.do("toggle:base")
    assert marker.mark("a") == ("1.5", "saved")
    marker.do("toggle:logs")
    marker.do("toggle:base", comment="Kept.")
    assert marker.mark("a") == ("2", "proposed") and marker.text("textarea") == "Kept."


def test_changing_an_item_changes_every_mark_that_uses_it(term, review):
    term.hand_in(a="gap-a", b="gap-b", c="gap-c")
    marker = review()
    marker.open("a").do("toggle:logs")
    marker.open("b").do("toggle:logs")
    marker.do("accept", points="2.5")  # half a point more is taken off by hand
    marker.open("a").do("change-item:logs", **{"deduct:logs": "-2", "text:logs": r"Now $\beta$."})
    assert [marker.mark(each)[0] for each in "ab"] == ["2", "1.5"]
    term.grade()
    assert "Now " in term.feedback("b") and "β" in term.feedback("b") and term.column()["b"] == "1.5"
    marker.another().open("c").do("toggle:logs")
    marker.open("a").do("remove-item:logs", 422)
    marker.undo()
    assert [marker.mark(each)[0] for each in "abc"] == ["3", "2.5", "3"]


def test_an_item_counts_down_from_a_mark_that_is_final_or_typed(term, review):
    term.hand_in(a="gap-a", b="wrong")
    marker = review().open("a")
    marker.do("toggle:logs", points="2.5")
    assert marker.mark("a") == ("1.5", "saved")
    marker.do("toggle:logs")
    assert marker.mark("a") == ("2.5", "saved")
    marker.open("b").do("toggle:logs")
    assert marker.mark("b") == ("0", "saved")
    marker.do("change-item:logs", **{"deduct:logs": "0"})
    assert marker.mark("b") == ("0", "saved")
    marker.do("toggle:logs")
    assert marker.mark("b") == ("0", "final")


def test_a_proposal_that_is_being_judged_again_is_not_accepted(term, review, monkeypatch):
    term.hand_in(a="gap-a")
    with monkeypatch.context() as patch:
        patch.setattr("regretproof.web.background.Background.rejudge", lambda *_: None)
        marker = review().open("a")
        marker.do("grant:gap-a")
        marker.do("accept")
    marker.wait()
    assert marker.mark("a") == ("4", "final")


def test_full_marks_take_off_the_items(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("toggle:logs")
    marker.do("full")
    assert marker.mark("a") == ("4", "saved") and not marker.open("a").page.select("[aria-pressed=true]")


def test_of_two_changes_to_one_item_the_second_is_told(term, review):
    term.hand_in(a="gap-a", b="gap-b")
    first = review().open("a")
    second = first.another().open("b")
    first.do("change-item:logs", **{"deduct:logs": "2"})
    assert "somebody else has changed" in second.do("change-item:logs", 409, **{"text:logs": "Other words."}).text


def test_a_new_item_is_applied_and_offered_to_the_next_answer(term, review):
    term.hand_in(a="gap-a", b="gap-b")
    marker = review().open("a")
    marker.do("add-item", **{"deduct:new": "0,5", "text:new": "Too terse."})
    assert marker.mark("a") == ("3.5", "saved")
    assert "Too terse." in marker.open("b").text('.rubric [data-key="3"]')
    assert "Too terse." not in marker.open("b", "2").text(".rubric")


def test_an_item_follows_the_assignment_and_outlives_it_while_in_use(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("toggle:logs")
    edit(term.assignment, "deduct = 1,", "deduct = 0.25,")
    assert not term.grade().warnings and term.column() == {"a": "3.75"}
    assert "points = 3.75" in (term.out / "decisions.toml").read_text()
    edit(term.assignment, "logs =", "renamed =")
    assert not term.grade().warnings and term.column() == {"a": "3.75"}


def test_one_decision_covers_the_answers_that_are_alike_and_no_others(term, review):
    term.hand_in(a="gap-a", b="so gap-a", c="thus gap-a", d="gap-a gap-b", e="and gap-a")
    marker = review().open("a")
    marker.another().open("e").do("accept", points="0")
    marker.do("group", points="3", comment="All of you.")
    assert [marker.mark(each) for each in "abcde"] == [*[("3", "saved")] * 3, ("2", "proposed"), ("0", "saved")]
    marker.undo()
    assert [marker.mark(each)[1] for each in "abc"] == ["proposed"] * 3


def test_a_step_that_is_fine_rejudges_each_answer_that_waits_on_it(term, review):
    term.hand_in(a="gap-a", b="so gap-a", c="gap-a gap-b", d="gap-b")
    marker = review().open("a")
    assert "in all 3" in marker.text(".doubt")
    marker.do("grant:gap-a")
    marker.wait()
    assert [marker.mark(each)[1] for each in "abcd"] == ["final", "final", "proposed", "proposed"]
    assert term.grade().judged == 0 and term.column()["b"] == "4"
    term.hand_in(e="late, with gap-a")
    assert term.grade().judged == 2 and term.column()["e"] == "4"
    marker.undo()
    marker.wait()
    assert [marker.mark(each)[1] for each in "abe"] == ["proposed"] * 3


def test_a_false_step_that_is_called_fine_leaves_a_proposal(term, review):
    term.hand_in(a="slip")
    marker = review().open("a")
    marker.do("grant:sign")
    marker.wait()
    assert marker.mark("a") == ("4", "proposed")


def test_a_grant_is_carried_out_after_a_kill(term, review, monkeypatch):
    term.hand_in(a="gap-a")
    with monkeypatch.context() as patch:
        patch.setattr("regretproof.web.background.Background.rejudge", lambda *_: None)
        review().open("a").do("grant:gap-a")
    marker = review(grade=False).open("a")
    marker.wait()
    assert marker.mark("a") == ("4", "final")


def test_the_spot_check_is_a_steady_sample_of_final_full_marks(term, review):
    term.hand_in(waits="gap-a", **{f"s{number}": f"right {number}" for number in range(9)})

    def sample(marker):
        marker.request("/answers?of=spot-check")
        return [link.text for link in marker.page.select("main td a")]

    marker = review()
    drawn = sample(marker)
    assert len(drawn) == 2 and not any("waits" in each for each in drawn)
    marker.request("/first?of=spot-check")
    marker.do("accept")
    marker.do("accept", points="1")
    assert "looked at all 2" in marker.text("main") and sample(review()) == drawn


def test_walking_past_a_final_mark_does_not_make_it_a_decision(term, review):
    term.hand_in(a="right")
    marker = review().open("a", queue="student:1")
    marker.do("accept")
    assert marker.mark("a") == ("4", "final")
