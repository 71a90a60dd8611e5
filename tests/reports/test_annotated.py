"""The view puts each step on its own sign, loses none, and lets nothing of the text act on the page."""

import base64
import hashlib
import re

import pytest
from bs4 import BeautifulSoup

from regretproof.reports.annotated.marks import Ground, MarkedStep
from regretproof.reports.annotated.pages import text_page
from regretproof.reports.annotated.view import annotated


def step_at(text, before, status="follows", **more):
    """A step at the sign that comes after `before`."""
    start = text[: text.index(before) + len(before)]
    return MarkedStep(start.count("\n") + 1, len(start) - start.rfind("\n"), status, "a reading", **more)


def page(text, *steps, **options):
    return BeautifulSoup(text_page("proofread", "notes", "", annotated(text, steps, **options)), "html.parser")


def shown(soup):
    return [(each.parent["class"][1], " ".join(each.text.split())) for each in soup.select(".passage > .text")]


def pinned(soup):
    return [(sign.text, sign.parent.a["title"]) for sign in soup.select(".text .sign")]


def test_each_row_of_a_display_has_its_pin_on_its_own_sign():
    text = "\\begin{align}\n\\sum_{t=1}^n a_t &= b \\label{x}\\\\[2pt]\n"
    text += "&\\stackrel{(a)}\\le c &&\\text{as $d < 1$}\n\\end{align}"
    steps = [step_at(text, "a_t &"), step_at(text, "(a)}", "suspect"), step_at(text, "$d ", "assumed")]
    soup = page(text, *steps)
    assert pinned(soup) == [("=", "follows"), ("≤", "suspect"), ("<", "assumed")]
    assert [len(row.select(".pin")) for row in soup.select(".rows > .right")] == [1, 2]
    for pin in soup.select(".text .pin"):
        assert soup.select_one(pin["href"]).b.text == pin["title"]
    assert "2pt" not in soup.select_one(".rows").text


def test_macros_are_expanded_and_their_signs_go_to_the_steps_by_turns():
    text = r"\newcommand{\between}[1]{0 \le #1 < 1} So $\between{\eta}$."
    assert pinned(page(text, step_at(text, "So $"), step_at(text, "So $", "unknown"))) == [
        ("≤", "follows"),
        ("<", "unknown"),
    ]


def test_a_step_of_an_included_file_is_marked_there():
    step = MarkedStep(1, 4, "suspect", "a reading", file="part")
    soup = page("$a = b$ \\input{part}", step, include={"part": "$c > d$"}.get)
    assert pinned(soup) == [(">", "suspect")]
    assert soup.select_one(".where").text == "part, line 1"


def test_the_structure_of_latex_is_kept():
    text = r"""\section{Rates}\begin{lemma}Caf\'e is \emph{good}.\end{lemma}
    \begin{enumerate}\item one \item \strange{two}\end{enumerate}"""
    soup = page(text)
    assert shown(soup) == [
        ("h2", "Rates"),
        ("paragraph", "Lemma. Café is good."),
        ("item", "1. one"),
        ("item", r"2. \strange two"),
    ]
    assert soup.select_one(".stated .italic").text == "good"


def test_the_structure_of_markdown_is_kept():
    soup = page("## Rates\nThe **tête** of 2 * 3…\n\n- one\n- two")
    assert shown(soup) == [("h2", "Rates"), ("paragraph", "The tête of 2 * 3…"), ("item", "• one"), ("item", "• two")]
    assert soup.select_one(".bold").text == "tête"


def test_a_formula_that_cannot_be_typeset_is_shown_as_its_source_and_costs_only_its_row():
    text = r"\begin{gather} a^b^c = d \\ e = f \end{gather}"
    soup = page(text, step_at(text, "c ", "unread"), step_at(text, "\\ e "))
    first, second = soup.select(".rows > div")
    assert first.code.text.strip().startswith("a^b^c =") and first.select_one(".pin")["title"] == "unread"
    assert pinned(second) == [("=", "follows")]


@pytest.mark.parametrize(
    "text",
    ["", "a <= b\nb <= c", "$a", r"\[ \frac{a \]", r"\def\a{\a}\a $x$", r"$x$ \textbf{\begin{proof}}}\end{x}", "$$$$"],
)
def test_no_step_is_lost_whatever_its_place(text):
    places = [(1, 1, ""), (1, 3, ""), (1, 3, ""), (2, 0, ""), (99, 7, ""), (1, 1, "elsewhere")]
    soup = page(text, *[MarkedStep(line, column, "unread", "", file=file) for line, column, file in places])
    assert len(soup.select(".note")) == len(soup.select(".text .pin")) == len(places)


def test_what_is_not_read_is_shown_with_its_source():
    [part] = page("$a$\n\\begin{verbatim}x <= y\\end{verbatim}\nSo").select(".passage.unread")
    assert "not read" in part.summary.text and part.pre.text == r"\begin{verbatim}x <= y\end{verbatim}"


def test_a_slip_shows_its_evidence_and_leads_to_the_next():
    text = "$a = b$\n\n$c = d$\n\n$e = f$"
    evidence = {"repair": "`=` should be `<=`", "counterexample": ("c = 1",), "grounds": (Ground("a = b", 1),)}
    soup = page(text, step_at(text, "a "), step_at(text, "c ", "suspect", **evidence), step_at(text, "e ", "suspect"))
    note = soup.select_one(".note.bad[open]")
    assert [each.text.strip() for each in note.select("dd")] == ["= should be <=", "a reading", "c = 1", "a = b"]
    assert [link["href"] for link in note.select("a")] == ["#step-1", "#step-3", "#step-3"]
    assert [link["href"] for link in soup.select(".index a")] == ["#step-2", "#step-3"]


@pytest.mark.parametrize("is_latex", [True, False])
def test_markup_in_the_text_stays_text(is_latex):
    tag = "<script>go()</script>"
    text = (
        rf"{tag} <b onclick=go()>b</b> \href{{page.html}}{{link}} \section{{{tag}}} \cite{{{tag}}} ![a](a.png)"
        rf"$\text{{{tag}}} = \href{{page.html}}{{x}} \style{{background:url(a.png)}}{{y}}"
        r"\unicode{3C}b\unicode{3E}$"
        rf"$\colorbox{{url(a.png)}}{{z}} \kern-900em \operatorname{{{tag}}}$ $a^b^c {tag}$ ```{tag}```"
    )
    step = MarkedStep(1, 1, "suspect", tag, tag, (Ground(tag),), (tag, tag), tag, tag, tag)
    main = page(text, step, is_latex=is_latex).main
    assert tag in main.text and not main.select("script, img, [onclick], [src], [mathbackground]")
    assert all(each["href"].startswith("#step-") for each in main.select("[href]"))
    assert not [value for each in main.find_all() for value in each.attrs.values() if re.search("url|900", str(value))]


def test_the_policy_allows_just_our_script():
    soup = page("$a$")
    [script] = soup.select("script")
    digest = base64.b64encode(hashlib.sha256(script.string.encode()).digest()).decode()
    policy = soup.select_one("meta[http-equiv]")["content"]
    assert policy.startswith(f"default-src 'none'; script-src 'strict-dynamic' 'sha256-{digest}';")
