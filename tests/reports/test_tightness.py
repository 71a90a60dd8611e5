import math

import pytest

from regretproof.bounds import library
from regretproof.certification.results import Certificate, Certified, Searched
from regretproof.certification.subjects import select
from regretproof.properties.searching import search
from regretproof.reports.certificate.charts import lecture_bound, minimax_line
from regretproof.reports.certificate.html import write_report


def searched(name):
    [subject] = select([name])
    return Certified(subject, search=Searched(search(library.theorem(name), cases=5)))


def test_a_sharper_bound_is_drawn_with_the_lectures_and_the_minimax_value():
    entry = searched("hedge-best-step")
    curve = entry.search.result.by_size
    [lecture], [minimax] = lecture_bound(entry, curve), minimax_line(entry, curve)
    assert lecture.y == pytest.approx([math.sqrt(8 * math.log(2) / n) for n in curve.x])
    assert minimax.y[:2] == [1 / 2, 3 / 8]
    assert all(least <= found for least, found in zip(minimax.y, curve.values, strict=False))


def test_the_report_lists_the_values_of_its_own_games(tmp_path):
    write_report(Certificate((searched("hedge"),)), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ">23/10<" in page
    assert "<h4>ranking" not in page


@pytest.mark.parametrize(
    ("sharper", "lectures"), [("halving-floor", "halving-k-perfect"), ("hedge-sharp", "hedge-any-step")]
)
def test_the_lectures_bound_is_taken_in_the_same_games(sharper, lectures):
    entry = searched(sharper)
    [lecture] = lecture_bound(entry, entry.search.result.by_size)
    assert lecture.y == pytest.approx(searched(lectures).search.result.by_size.bounds)
