import re
from dataclasses import replace

import pytest

from regretproof import certify
from regretproof.certification import equations
from regretproof.certification.results import Certificate, Certified, Checked, Searched
from regretproof.certification.subjects import Certifiable, select
from regretproof.language.plain.prooffile import parse_proof
from regretproof.properties.findings import BoundCurve, SearchResult
from regretproof.prover.results import ProofResult
from regretproof.reports.certificate.charts import sharper_bound
from regretproof.reports.certificate.html import write_report

HOSTILE = '<img src=x onerror="document.title=1">'
FILES = {
    "loose": f"theorem loose: {HOSTILE}\n note {HOSTILE} `{HOSTILE}`\n have x <= x^2\n show x <= x^2 + 1",
    "user": "theorem user\n show (exp(a) + exp(-a)) / 2 <= exp(a^2 / 2) by cosh with x = a",
    "slip": "erratum slip\n note Repaired by `soft-max`.\n show cosh(x) <= 1",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for name, text in FILES.items():
        (folder / f"{name}.proof").write_text(text)
    certify([folder, "hedge-any-step"], html=folder / "report.html", witnesses=folder, seed=7, jobs=1)
    return folder / "report.html"


@pytest.fixture(scope="module")
def library_report(tmp_path_factory):
    """Every statement of the library, laid out without the cost of checking it."""
    path = tmp_path_factory.mktemp("library") / "report.html"
    write_report(Certificate(tuple(Certified(subject) for subject in select())), path)
    return path


@pytest.fixture(scope="module")
def visit(browser):
    def visit(path, width=1400, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        trouble = []
        page.on("console", lambda message: trouble.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url),
        )
        page.goto(path.as_uri())
        page.evaluate("document.fonts.ready.then(() => null)")
        assert trouble == []
        return page

    return visit


def test_proved_and_tested_differ_in_word_and_outline(visit, report):
    row = visit(report).locator(".verdicts tr", has_text="hedge-any-step")
    proved, tested = row.locator(".badge").all()
    assert "proved" in proved.inner_text()
    assert re.search(r"tested on \d+ games", tested.inner_text())
    outlines = [badge.evaluate("badge => getComputedStyle(badge).borderStyle") for badge in (proved, tested)]
    assert outlines == ["solid", "dashed"]


def test_a_card_has_its_steps_plots_and_lemmas(visit, report):
    page = visit(report)
    card = page.locator("#hedge-any-step")
    assert all(re.search(r"\d m?s", step) for step in card.locator(".steps li").all_inner_texts())
    assert card.locator(".why").count() >= 2
    assert card.locator(".plot > svg").first.bounding_box()["height"] > 150
    assert "The NumPy learner Hedge played" in card.locator(".player").inner_text()
    page.locator("#user .uses a").click()
    assert page.locator("article:target .id").inner_text() == "cosh"
    page.locator("#slip .related a").click()
    assert page.locator("article:target .id").inner_text() == "soft-max"
    assert re.search(r"Seed\s+7\b.*z3-solver", page.locator("[id='section.run']").inner_text(), re.DOTALL)


def test_a_borrowed_lemma_has_its_proof_its_own_lemmas_and_a_way_back(visit, report):
    page = visit(report)
    page.locator("#hedge-any-step .uses a", has_text="relaxation-step").click()
    lemma = page.locator("article:target")
    assert lemma.locator(".head .badge").all_inner_texts() == ["✓ proved", "– not searched"]
    assert lemma.locator(".steps li").count() >= 2
    assert "mgf" in lemma.locator(".uses").inner_text()
    assert page.locator("#mgf .steps li").count() >= 1
    lemma.locator(".users a").click()
    assert page.locator("article:target .id").inner_text() == "hedge-any-step"


def test_the_filter_narrows_the_page_and_gives_way_to_a_link(visit, report):
    page = visit(report)
    cards, everything = page.locator("article:visible .id"), page.locator("article").count()
    page.keyboard.press("/")
    page.keyboard.type("ANY hedge")
    assert cards.all_inner_texts() == ["hedge-any-step"]
    assert page.locator(".verdicts td:first-child:visible").all_inner_texts() == ["hedge-any-step"]
    assert page.locator("nav output").inner_text() == f"1 of {everything}"
    page.locator("#hedge-any-step .uses a").first.click()
    assert page.locator("article:target").is_visible() and cards.count() == everything
    page.select_option("nav select", "failed")
    assert cards.all_inner_texts() == ["loose"]
    page.evaluate("location.hash = 'user'")  # as the back button does
    page.locator("article#user").wait_for()
    assert cards.count() == everything


def test_the_graph_traces_what_a_theorem_rests_on(visit, report):
    page = visit(report)
    page.locator(".graph a[data-of=user]").focus()
    assert sorted(page.locator(".graph a.traced").evaluate_all("all => all.map(a => a.dataset.of)")) == ["cosh", "user"]
    assert page.locator(".graph a[data-of=user] .sign").text_content() == "✓"


def test_without_scripts_the_page_is_whole_and_offers_no_filter(visit, report):
    page = visit(report)
    bare = page.context.browser.new_page(java_script_enabled=False, offline=True)
    bare.goto(report.as_uri())
    assert bare.locator("article:visible").count() == page.locator("article").count()
    assert not bare.locator("nav form").is_visible()


def test_a_failure_shows_its_step_and_witness_and_a_users_text_stays_text(visit, report):
    page = visit(report)
    assert page.locator("h1").inner_text() == "1 of 4 results is not certified"
    assert "loose.proof:3: refuted" in page.locator(".failures").inner_text()
    assert page.locator("#loose .point b").all_inner_texts() == ["Counterexample", "Witness", "Replay it"]
    assert page.locator("#loose h3").inner_text() == HOSTILE
    assert page.locator("img").count() == 0


def test_the_embedded_font_sets_the_mathematics(visit, report):
    page = visit(report)
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    sign = page.locator("#hedge-any-step .statement munderover > mo").first.bounding_box()
    letter = page.locator("#hedge-any-step .integers mi").first.bounding_box()
    assert sign["height"] > 1.8 * letter["height"]
    # A browser that refuses the font's MATH table still loads its glyphs, but stretches no bracket.
    brackets = page.locator(".formula mo:text-is('(')").evaluate_all("all => all.map(mo => mo.clientHeight)")
    assert max(brackets) > 2 * letter["height"]


def test_the_page_follows_a_dark_theme_but_prints_light(visit, report):
    page = visit(report, color_scheme="dark")
    brightness = "parseInt(getComputedStyle(document.body).color.slice(4))"
    assert page.evaluate(brightness) > 200
    page.emulate_media(media="print")
    assert page.evaluate(brightness) < 60


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1400])
def test_nothing_is_wider_than_the_screen_and_every_link_leads_somewhere(visit, report, library_report, width):
    for path in (report, library_report):
        page = visit(path, width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        links = page.evaluate("[...document.querySelectorAll('a')].map(a => a.getAttribute('href').slice(1))")
        ids = page.evaluate("[...document.querySelectorAll('[id]:not(.plot *)')].map(element => element.id)")
        assert len(ids) == len(set(ids))
        assert {link for link in links if ".line." not in link} <= set(ids)


def test_the_table_of_equations_links_to_a_step(tmp_path, monkeypatch):
    table = tmp_path / "equations.toml"
    table.write_text('[[equation]]\nnumber = "(4)"\nsays = "A sign is sub-Gaussian"\ntheorem = "cosh"\nstep = "show"')
    monkeypatch.setattr(equations, "TABLE", table)
    write_report(Certificate(tuple(Certified(subject) for subject in select())), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    (anchor,) = re.findall(r'sub-Gaussian</td>\s*<td><a href="#(cosh\.line\.\d+)"', html)
    assert f'id="{anchor}"' in html


def entry(bound, attack="halving", status="proved"):
    proof = parse_proof(f"theorem t\n attack {attack}\n integers N, M\n assume N >= 3\n show M <= {bound}")
    return Certified(Certifiable(proof, "sharper"), Checked(ProofResult(status)), Searched(SearchResult(1)))


def test_only_a_lower_proved_bound_on_the_same_game_is_drawn_as_sharper():
    own = entry("N")
    value, bound = own.subject.proof.statement.claim.args
    curve = BoundCurve("N", (2, 4, 8), value, (1, 1, 1), bound, (2, 4, 8))
    no_better = [own, entry("2*N"), entry("N/4", attack="hedge"), entry("N/4", status="unknown"), entry("N/K")]
    assert sharper_bound(own, curve, no_better) == []
    (line,) = sharper_bound(own, curve, [*no_better, entry("N - 1"), entry("N/2")])
    assert str(line.y) == "[nan, 2.0, 4.0]"  # nothing is drawn outside its hypotheses
    assert sharper_bound(replace(own, subject=entry("N", "hedge").subject), curve, [entry("N/2")]) == []
