"""Anything that is handed in can be looked at, and a sheet that was split wrongly can be put right."""

import io
import zipfile

import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from regretproof.errors import InputError
from regretproof.grading.reassignment import read_ranges

SHEET = "\\newcommand{\\R}{R}\n\\begin{document}\n\\section*{Problem 1}\nSome words.\n\\section*{Problem 2}\nright $\\R$\n\nBecause.\n\\end{document}\n"  # noqa: E501


def pdf(*texts):
    saved = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), PdfPages(saved) as pages:
        for text in texts:
            figure = Figure()
            figure.text(0.1, 0.5, text)
            pages.savefig(figure)
    return saved.getvalue()


def picture(kind, **options):
    saved = io.BytesIO()
    Image.new("RGB", (40, 20), "red").save(saved, kind, **options)
    return saved.getvalue()


def drawn(marker, selector):
    response = marker.request(marker.page.select_one(selector)["src"])
    assert response.mimetype == "image/jpeg", response.text
    return Image.open(io.BytesIO(response.data))


def test_a_pdf_opens_at_the_page_that_heads_the_question(term, review):
    term.hand_in("sheet.pdf", a=pdf("Homework 1", "Problem 1\nWe halve.", "and so on", "Problem 2\nIn words."))
    marker = review()
    for question, page in (("1", "Page 2 of 4"), ("2", "Page 4 of 4")):
        assert marker.open("a", question).text("[data-look] figcaption") == page
    assert drawn(marker, "[data-look] img").width > 1000


def test_pictures_are_shown_upright_even_from_an_archive(term, review):
    exif, archive = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6  # a phone that was held upright
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("pages/one.jpg", picture("JPEG", exif=exif))
    term.hand_in("scans.zip", a=archive.getvalue())
    term.hand_in("scan.tiff", b=picture("TIFF"))
    marker = review()
    assert drawn(marker.open("a"), ".leaf img").size == (20, 40)
    assert drawn(marker.open("b"), ".leaf img").size == (40, 20)


@pytest.mark.parametrize(("name", "told"), [("sheet.pdf", "damaged"), ("sheet.docx", "cannot be shown here")])
def test_a_file_that_cannot_be_shown_can_be_downloaded(term, review, name, told):
    term.hand_in(name, a=b"%PDF-1.4 and no more")
    marker = review().open("a")
    assert told in marker.text("#work")
    assert marker.follow("#work a[download]").data == b"%PDF-1.4 and no more"


def test_the_work_in_which_no_answer_was_found_is_shown(term, review):
    term.hand_in("sheet.md", a="# Problem 2\nSome more words")
    marker = review().open("a")
    assert "no answer was found" in marker.text(".reason") and "Some more words" in marker.text("#work")


def test_reassigned_lines_are_judged_with_their_macros_and_outlast_a_regrade(term, review):
    term.hand_in("sheet.tex", a=SHEET)
    marker = review().open("a")
    marker.do("accept", points="0")
    marker.open("a").follow('[data-key="l"]')
    assert [field["value"] for field in marker.page.select('[name^="lines:"]')] == ["4", "6-8"]
    assert "Question 1: 6-80 is not within the file" in marker.send(".side form", 422, **{"lines:1": "6-80"}).text
    marker.send(".side form", **{"lines:1": "5 - 6", "lines:2": "4, 8"})
    marker.wait()
    assert marker.mark("a") == ("4", "final") and "\\R" not in marker.text("#work .annotated")
    assert "Problem 2" not in marker.text("#work .annotated")
    assert "Because." in marker.open("a", "2").text("#work") and "right" not in marker.text("#work")
    assert not term.grade().warnings and term.column() == {"a": "4"}
    marker.undo()
    marker.wait()
    assert marker.mark("a") == ("0", "saved")


def test_a_reassignment_lapses_with_other_work(term, review):
    term.hand_in("sheet.tex", a=SHEET)
    marker = review().open("a")
    marker.follow('[data-key="l"]')
    marker.send(".side form", **{"lines:1": "6"})
    marker.wait()
    term.hand_in("sheet.tex", a="% A new first line\n" + SHEET)
    assert "no longer count: 1 for a" in term.grade().warnings[0] and term.column() == {"a": ""}


def test_ranges_are_read_as_people_type_them():
    assert read_ranges("3–5;9 to 10 4, 6", 10) == ((3, 6), (9, 10))
    with pytest.raises(InputError, match="no range"):
        read_ranges("3-", 10)
