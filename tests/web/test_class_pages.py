"""The overview, hidden names, and the files at the end."""

import io
import zipfile

ROSTER = b"Student,ID,SIS Login ID,Section,Sheet 1 (9)\nPoints Possible,,,,6\nA,1,a,S,\nB,2,b,S,\n"


def test_answers_that_wait_are_in_no_figure(term, review):
    term.hand_in(a="right", b="slip", c="noise")
    marker = review()
    marker.open("a", "2").do("accept", points="1")
    marker.request("/")
    assert [each.text for each in marker.page.select(".stat b")] == ["3", "5", "5", "2"]
    assert [cell.text for cell in marker.page.select_one("main tr:has(td)").select(".number")] == [
        "4 / 4",
        "1",
        "0",
        "2",
    ]
    assert [row.text[-1] for row in marker.page.select(".bands tr:has(a)")] == ["1", "2"]


def test_every_final_total_is_in_one_band(term, review):
    totals = {"a": ("0", "0"), "b": ("0.6", "0"), "c": ("4", "0.2"), "d": ("4", "1.99"), "e": ("4", "2")}
    term.hand_in(**dict.fromkeys(totals, "noise"))
    marker = review()
    for student, marks in totals.items():
        for question, points in zip("12", marks, strict=True):
            marker.open(student, question).do("accept", points=points)
    marker.request("/")
    assert [int(cell.text) for cell in marker.page.select(".bands td:nth-child(2)")] == [2, 0, 1, 0, 0, 0, 0, 0, 1, 1]


def test_every_figure_opens_the_answers_that_it_counts(term, review):
    term.hand_in(a="right", b="slip", c="slip too", d="gap-a")
    marker = review()
    marker.open("d").do("toggle:base")
    marker.request("/")
    counts = [(link["href"], int(link.text)) for link in marker.page.select("main td.number a[aria-label]")]
    cells = [link["href"] for link in marker.page.select(".students a")]
    assert len(counts) == 7 and len(cells) == 12
    for address, count in counts:
        marker.request(address)
        assert marker.text(".place").endswith(f": 1 of {count}")
    assert all(marker.request(address).status_code == 200 and marker.page.select("#marking") for address in cells)


def test_hidden_names_show_on_no_screen_of_marking(term, review):
    term.hand_in("quimby_sheet.md", quimby="# Problem 1\ngap-a", zoltan="# Problem 1\ngap-a")
    term.hand_in("quimby.png", quimby=b"")
    marker = review().open("quimby")
    assert "quimby" in marker.response.text
    marker.send('form[action$="/names"]')
    number = marker.desk.numbers["quimby"]
    for path in (
        "/",
        "/answers",
        f"/answer/{number}/1",
        f"/answer/{number}/2",
        f"/reassign/{number}/1",
        f"/file/{number}/1",
    ):
        text = marker.request(path).text
        assert "Student " in text and "quimby" not in text and "zoltan" not in text, path


def test_finishing_holds_back_what_waits_and_gives_the_files(term, review):
    term.hand_in(a="slip", b="gap-a")
    marker = review()
    marker.open("a").do("accept", points="3")
    marker.open("a", "2").do("full")
    marker.request("/finish")
    assert "2 answers still wait" in marker.text("main")
    refusal = marker.send("main form", 422, roster=(io.BytesIO(b"no,roster"), "notes.csv")).text
    assert refusal.startswith("notes.csv:1: expected")
    marker.send("main form", roster=(io.BytesIO(ROSTER), "export.csv"))
    marker.wait()
    assert marker.follow('a[href$="canvas.csv"]').text.splitlines()[2:] == ["A,1,a,S,5"]
    assert zipfile.ZipFile(io.BytesIO(marker.follow('a[href$="feedback.zip"]').data)).namelist() == ["a.html"]
    assert term.column() == {"a": "3", "b": "2"}
    marker.another().open("b").do("full")
    assert marker.follow('a[href$="canvas.csv"]').status_code == 422


def test_an_overruled_answer_is_not_told_that_it_is_false(term, review):
    term.hand_in(full="slip", more="slip", same="slip", told="slip", spared="slip")
    marker = review()
    marker.open("full").do("full")
    marker.open("more").do("accept", points="3")
    marker.open("same").do("accept")
    marker.open("told").do("accept", points="3", finding="shown")
    marker.open("spared").do("accept", finding="withheld")
    term.grade()
    for student in ("full", "more", "same", "told", "spared"):
        body = term.feedback(student).partition("<body")[2]
        assert "slip" in body
        assert ("is false" in body or "refuted" in body) == (student in ("same", "told")), student
