import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.ttLib import TTFont

from regretproof.errors import InputError
from regretproof.files import write_text
from regretproof.language.plain.parser import parse_formula
from regretproof.reports.formulas import formula
from regretproof.reports.mathfont import font_face
from regretproof.reports.page import count, figure
from regretproof.reports.plots import MAX_POINTS, Series, _thinned, line_chart


def pieces(text):
    root = ElementTree.fromstring(formula(parse_formula(text, {"N"})))
    return ["".join("".join(piece.itertext()).split()) for piece in root]


def test_a_write_makes_folders_and_leaves_no_draft(tmp_path):
    path = tmp_path / "new" / "page.html"
    write_text(path, "old")
    write_text(path, "né")
    assert path.read_bytes() == "né".encode()
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "page.html"
    path.write_text("old")

    def full_disk(self, mode):
        with open(self, mode) as stream:
            stream.write(b"n")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="page.html: No space left"):
        patch.setattr(type(path), "open", full_disk)
        write_text(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_numbers_and_counts_read_well():
    assert [figure(x) for x in (0.123456, -0.0, 12345.6, -2)] == ["0.1235", "0", "12,346", "−2"]
    assert [count(1, "game"), count(1200, "game"), count(2, "erratum", "errata")] == [
        "1 game",
        "1,200 games",
        "2 errata",
    ]


def test_a_formula_may_break_before_each_relation_and_its_range():
    assert pieces("0 <= p[j] < 1 for j in 1..N") == ["0", "≤pj", "<1", "for1≤j≤N"]


def test_a_long_difference_keeps_the_brackets_of_what_it_subtracts():
    assert pieces("a*b*c*d + a*b*c + a*b - (x - y) <= 0")[0].endswith("−(x−y)")


def test_a_formula_is_not_cut_where_that_would_change_its_meaning():
    assert len(pieces("(a < b or b < c) and c < d")) == 1


def test_a_range_stays_with_its_own_part_of_a_conjunction():
    first, second = formula(parse_formula("(p[j] > 0 for j in 1..N) and x = 1", {"N"})).split("</div>")[:2]
    assert 'class="range"' in first
    assert 'class="range"' not in second


def test_names_of_several_letters_do_not_run_together():
    assert re.search("<mi>Lip</mi><mspace[^>]*></mspace><mi>rate</mi>", formula(parse_formula("Lip * rate > 0", ())))
    assert "mspace" not in formula(parse_formula("a * b > 0", ()))


def test_the_font_has_the_signs_of_the_page_in_larger_sizes_and_its_licence():
    rule = font_face("<p>∏</p><math><mo>&#x2211;</mo><mi>字</mi></math>")
    font = TTFont(io.BytesIO(base64.b64decode(re.search("base64,([^)]*)", rule)[1])))
    glyphs = font.getBestCmap()
    assert {glyphs[ord(sign)] for sign in "∑√(|"} <= set(font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs)
    assert ord("∏") not in glyphs
    assert any("SIL Open Font License" in str(record) for record in font["name"].names)


def test_labels_of_a_chart_stay_text():
    chart = line_chart([Series("<b>a</b>", [1, 2], [1, 2])], "$x$ <i>", "y", caption='"><script>')
    assert not re.search("<(b|i|script)>", chart)
    assert "$x$ &lt;i&gt;" in chart


def test_a_chart_takes_every_colour_from_the_page():
    charts = line_chart([Series("a", [1, 2], [1, 2]), Series("b", [1, 2], [2, 1], "points")], "x", "y")
    assert "var(--plot-1)" in charts
    assert not re.search(r": #[0-9a-f]{6}", charts)


def test_thinning_keeps_the_ends_and_the_one_peak():
    y = np.zeros(100_000)
    y[31_415] = 7
    x, thin = _thinned(np.arange(len(y)), y)
    assert len(x) <= MAX_POINTS
    assert (x[0], x[-1], x[thin.argmax()], thin.max()) == (0, 99_999, 31_415, 7)


def test_a_value_that_is_not_finite_leaves_a_gap():
    chart = line_chart([Series("a", [1, 2, 3, 4, 5], [1, 2, np.nan, 2, 3])], "x", "y")
    (path,) = re.findall(r'<path d="([^"]*)"[^>]*stroke: var\(--plot-0\)', chart)
    assert path.count("M") == 2
