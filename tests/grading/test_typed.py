import pytest

from regretproof.errors import InputError
from regretproof.grading.documents import read_document


def typed(page):
    return [line for line in read_document(".html", page.encode()).prose.split("\n") if line.strip()]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<p>2<sup>M</sup> &le; log<sub>2</sub>&nbsp;N</p>", ["2^{M} ≤ log_{2} N"]),
        ('<img class="equation_image" title="x" data-equation-content="a<b">', [r"\(a<b\)"]),
        ('<img class="equation_image" title="a &lt; b">', [r"\(a < b\)"]),
        ('<img src="scan.png">', ["![](picture)"]),
        ("<!-- x --><p>a <b and <![ c</p>", ["a <b and <![ c"]),
        ("<title>T</title><h2>Q1</h2>x = <s>1</s><b>2</b>", ["## Q1", "x = 2"]),
        ("<p><strong>Problem 1.</strong> x<br/>y</p>", ["**Problem 1.** x", "y"]),
        ('<ol start="2"><li>p<ol type="a"><li>q<li>r</ol><li>s</ol>', ["2. p", "    (a) q", "    (b) r", "3. s"]),
    ],
)
def test_a_typed_answer_keeps_its_mathematics_and_its_structure(page, lines):
    assert typed(page) == lines


def test_a_link_is_no_text():
    with pytest.raises(InputError, match="a link to a web address"):
        typed('<meta http-equiv="Refresh" content="0; url=x"><p>Open it</p>')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_answer_is_read_in_any_usual_encoding(encoding):
    assert read_document(".txt", "é × ½\r\n".encode(encoding)).prose == "é × ½\n"
