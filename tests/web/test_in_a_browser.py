"""The jobs from end to end: the real commands and judges, and headless Chromium."""

import csv
import io
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from matplotlib.figure import Figure

import regretproof

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect

ASSIGNMENT = """\
title = "Sheet 1"
[[question]]
id = "1"
kind = "proof"
points = 4
goal = "M <= log2(N)"
given = ["N >= 1", "1 <= W", "W <= N * (1/2)^M"]
ints = ["N", "M"]
rubric.logs = { deduct = 1, comment = 'Say why $\\log$ keeps the order.' }
[[question]]
id = "2"
kind = "learner"
points = 2
problem = "halving"
"""
RIGHT = r"$1 \le N/2^M$, so $2^M \le N$, so $M \le \log_2 N$."
SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
STUBBORN = "class Halving:\n def __init__(s, n): pass\n def predict(s, a): return 1\n def update(s, a, y): pass\n"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40" onload="document.title = 'ran'">
<script>document.title = 'ran'</script><text y="20">drawn</text></svg>"""
CLASS = {
    "right/1.tex": RIGHT,
    "leap-a/1.tex": r"Clearly $M \log 2 \le \log N$, so $M \le \log_2 N$.",
    "leap-b/1.tex": r"We see that $\log N \ge M \log 2$. Hence $M \le \log_2 N$.",
    "false/1.tex": "\n\n".join(["Some words."] * 60) + "\n\n" + r"$1 \le N/2^M$, so $2^M \ge N$, so $M \le \log_2 N$.",
    "false/2.py": STUBBORN,
    "split/sheet.md": f"# Problem 1\nSee below.\n\n# Problem 2\n{RIGHT}\n",
    "hostile/1.md": rf"$1 \le 2$ {SCRIPT} $\href{{javascript:alert(1)}}{{x}} \text{{{SCRIPT}}}$ [a](javascript:f())",
    "hostile/<img src=x onerror=alert(1)>.svg": SVG,
    "hostile/page.html": SCRIPT,
}
SLOWLY = 90_000  # milliseconds, for a judge to start on a busy machine


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "assignment.toml").write_text(ASSIGNMENT)
    for name, text in CLASS.items():
        (root / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "class" / name).write_text(text)
    (root / "class" / "scan").mkdir()
    Figure().savefig(root / "class" / "scan" / "sheet.pdf")
    regretproof.grade(root / "assignment.toml", root / "class", out=root / "out")
    return root


class Served:
    def __init__(self, browser, out):
        self.browser, self.out, self.trouble = browser, out, []
        command = [sys.executable, "-m", "regretproof", "review", out, "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http://127\.0\.0\.1:\d+/\S+", self.process.stdout.readline())[0]

    def page(self, width=1366, **options):
        page = self.browser.new_page(viewport={"width": width, "height": 768}, **options)
        page.on("pageerror", lambda error: self.trouble.append(error))
        page.on("dialog", lambda dialog: self.trouble.append(dialog.message))
        page.on("request", lambda each: each.url.startswith((self.address, "data:")) or self.trouble.append(each.url))
        page.goto(self.address)
        return page

    def open(self, page, student, question="1"):
        page.goto(self.address)
        page.click(f'.students tr:has(a:text-is("{student}")) a[href*="/{question}?"]')
        expect(page.locator("h1 .student")).to_have_text(student)
        return page

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def served(browser, graded, tmp_path):
    served = Served(browser, shutil.copytree(graded / "out", tmp_path / "out"))
    yield served
    for context in browser.contexts:
        context.close()
    served.kill()
    assert served.trouble == []


def regraded(graded, out):
    result = regretproof.grade(graded / "assignment.toml", graded / "class", out=out)
    return {each.student: each.points[0] for each in result.grades if "1" not in each.provisional}


def test_a_class_is_marked_by_keys_and_nothing_is_lost_to_a_kill(served, graded):
    page = served.page()
    page.keyboard.press("Enter")
    expect(page.locator("h1 .student")).to_contain_text("leap")  # the largest group comes first
    first, waiting = page.inner_text("h1 .student"), int(page.inner_text("#waiting"))
    page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_have_text(str(waiting - 1))
    page.keyboard.press("u")
    expect(page.locator("h1 .student")).to_have_text(first)
    expect(page.locator("#state")).to_have_text("proposed")
    page.keyboard.type("1c")
    page.keyboard.type(r"Mind $\beta$ 1")
    expect(page.locator("#preview math")).to_be_visible()
    expect(page.locator(".rubric [aria-pressed=true]")).to_have_count(1)
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    expect(page.locator("h1 .student")).not_to_have_text(first)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("textarea")).to_have_value(r"Mind $\beta$ 1")
    page.keyboard.type("rToo quick.\n0.5\n")
    expect(page.locator("[name=points]")).to_have_value("2.5")
    page.keyboard.press("g")
    expect(page.locator("#waiting")).to_have_text(str(waiting - 2))
    served.kill()
    page.keyboard.press("f")
    expect(page.locator("#notice")).to_contain_text("not saved")
    assert regraded(graded, served.out) == {"right": 4, "leap-a": 2.5, "leap-b": 2.5}
    feedback = (served.out / "feedback" / "leap-b.html").read_text("utf-8")
    assert all(part in feedback for part in ("Too quick.", "keeps the order", "β"))


def test_one_key_calls_a_step_fine_in_every_answer(served, graded):
    page = served.open(served.page(), "leap-a")
    expect(page.locator(".doubt button")).to_contain_text("in all 2")
    page.keyboard.press("s")
    expect(page.locator("#state")).to_have_text("final", timeout=SLOWLY)
    assert regraded(graded, served.out) == {"right": 4, "leap-a": 4, "leap-b": 4}


def test_an_answer_opens_at_its_false_step_and_code_with_its_game(served):
    page = served.open(served.page(), "false")
    expect(page.locator("#work .note[open]").first).to_be_in_viewport()
    expect(page.locator("#work .passage").first).not_to_be_in_viewport()
    served.open(page, "false", "2")
    expect(page.locator("#work table.game")).to_be_visible()
    expect(page.locator("#work")).to_contain_text("def predict(s, a): return 1")


def test_two_clicks_reassign_an_answer(served):
    page = served.open(served.page(), "split")
    page.keyboard.press("l")
    page.click('[data-line="4"]')
    page.click('[data-line="5"]')
    page.keyboard.press("Enter")
    expect(page.locator("#state")).to_have_text("final", timeout=SLOWLY)
    expect(page.locator("[name=points]")).to_have_value("4")


def test_the_second_marker_is_told_and_keeps_what_they_typed(served):
    first, second = (served.open(served.page(), "leap-a") for _ in range(2))
    first.keyboard.press("f")
    expect(first.locator("#marking")).not_to_have_attribute("data-draft", re.compile("/1/"))
    second.keyboard.type("cMine.\n")
    expect(second.locator("#notice")).to_contain_text("it now has 4 points")
    expect(second.locator("textarea")).to_have_value("Mine.")


def test_nothing_that_is_handed_in_runs(served):
    page = served.open(served.page(), "hostile")
    expect(page.locator(".leaf img")).to_have_js_property("naturalWidth", 90)
    assert page.locator("#work script, #work [onerror], #work [href^=javascript]").count() == 0
    addresses = page.eval_on_selector_all(".files a, .leaf img", "each => each.map(one => one.href ?? one.src)")
    assert len(addresses) == 4 and page.title() != "ran"
    for address in addresses:
        page.goto(address)
        assert page.title() != "ran"


def test_the_finish_gives_the_files(served):
    page = served.page()
    page.click("text=Finish")
    page.check("[name=provisional]")
    page.click("text=Write the files")
    with page.expect_download(timeout=SLOWLY) as archive:
        page.click("#results >> text=feedback.zip", timeout=SLOWLY)
    assert "right.html" in zipfile.ZipFile(archive.value.path()).namelist()
    with page.expect_download() as table:
        page.click("#results >> text=grades.csv")
    assert ["right", "4", "0", "4"] in list(csv.reader(io.StringIO(table.value.path().read_text())))


@pytest.mark.parametrize("width", [360, 1366])
def test_no_screen_is_wider_than_the_window(served, width):
    page = served.page(width)
    answers = page.eval_on_selector_all(".students .number a", "each => each.map(one => one.href)")
    others = ["", "finish", "answers", "reassign/1/1", "file/1/1"]
    for address in [*answers, *(served.address + each for each in others)]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
