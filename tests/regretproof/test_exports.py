"""`certify --export` with `verify`, `certify --latex`, and `certify --watch`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from regretproof import certify
from regretproof.certification import running
from regretproof.certification.results import Certified, Searched
from regretproof.certification.subjects import select
from regretproof.cli import _watching, main
from regretproof.errors import InputError
from regretproof.properties.findings import SearchResult
from regretproof.prover.stored.exports import verify
from regretproof.reports.certificate.latex import document

SQUARE = "theorem square\n show 4*x*y <= (x + y)^2"
USER = r"""theorem user_1: 100% of {odd} $text$ \input{x} é η ≤ 中 ^~ &
  lemma grows: a square grows
    assume u >= 1
    show u^2 >= u
  integers n
  assume size: n >= 1
  assume η = sqrt(2)
  assume 1 <= z[t] <= 2 for t in 1..n
  have 4*η <= (η + 1)^2 by square with x = η, y = 1
  suppose t in 1..n, z[t] > 1
    have z[t]^2 >= z[t] by grows with u = z[t]
  end
  show sum(z[t] for t in 1..n) >= 1 by size
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "search", lambda subject, settings: Searched(SearchResult(1)))  # it is slow
    Path("square.proof").write_text(SQUARE)
    Path("user.proof").write_text(USER, "utf-8")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def export_of(text):
    Path("t.proof").write_text(text, "utf-8")
    name = certify("t.proof", export="out", jobs=1).entries[0].id
    return json.loads(Path(f"out/{name}.proof.json").read_bytes())


def verified(export, **changes):
    return verify(json.dumps(export | changes).encode(), "export")


def test_an_export_stands_alone_and_verify_prints_what_it_proves():
    assert run("certify", "user.proof", "--export", "out", "-j1").exit_code == 0
    Path("square.proof").unlink()
    outcome = run("verify", "out/user_1.proof.json")
    assert outcome.exit_code == 0
    assert "  assume  1 <= z[t] <= 2 for t in 1..n\n  show    sum(z[t] for t in 1..n) >= 1\n" in outcome.stdout
    assert "The hypotheses hold at:\n  n = " in outcome.stdout
    assert outcome.stdout.splitlines()[-1].startswith("proved: ")
    assert "Warning" not in outcome.stdout and "100%" not in outcome.stdout


@pytest.mark.slow
def test_the_check_of_an_export_loads_no_search():
    script = "import sys, regretproof.cli.verify, regretproof.prover.stored.exports; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "regretproof.prover.kernel.rules" in loaded and "regretproof.prover.search" not in loaded


@pytest.mark.parametrize(
    ("old", "new"),
    [("k >= 1", "k >= 0"), ("k^2 >= y", "k^2 > y"), ("y = k", "y = 2*k"), ("integers k", "integers j")],
)
def test_an_export_proves_no_other_statement(old, new):
    export = export_of("theorem t\n integers k\n assume k >= 1\n define y = k\n show k^2 >= y")
    assert verified(export).status == "proved"
    assert verified(export, source=[line.replace(old, new) for line in export["source"]]).status == "rejected"


@pytest.mark.parametrize(
    "rule",
    [
        ["assume", [], [3]],
        ["deduce", [], [3, "linear"]],
        ["deduce", [], [0, "linear"]],
        ["_derive", [], ["logic", 3]],
        ["deduce", [1], [3, "linear"]],
        ["deduce", [], [3, "skip)(assert false)(check-sat"]],
    ],
)
def test_a_made_up_proof_of_a_false_claim_is_rejected(rule):
    terms = [["true"], ["num", [], "1"], ["num", [], "0"], ["<", [1, 2]]]
    proof = {"terms": terms, "rules": [["deduce", [], [0, "linear"]], rule], "results": [0, 1]}
    export = {"format": "regretproof proof", "version": 1, "source": ["theorem t", "show 1 < 0"], "point": []}
    assert verified(export, proof=proof).status == "rejected"


def test_verify_says_when_no_point_is_shown_or_a_range_is_empty_there():
    export = export_of("theorem t\n integers n\n assume x > 1, z[t] > 0 for t in 1..n\n show x > 0")
    absurd = [*export["source"][:-1], "assume x < 0", export["source"][-1]]
    assert verified(export, source=absurd).status == "unknown"
    assert verified(export, point=[["x", [], "2"], ["n", [], "1/2"]]).status == "unknown"
    assert "Warning" not in verified(export).report
    assert "`t in 1..n` can be other than empty" in verified(export, point=[["x", [], "2"], ["n", [], "0"]]).report


def test_verify_uses_the_files_own_point():
    export = export_of("theorem t\n assume x^2 = 2\n point x = sqrt(2)\n show x^4 = 4")
    assert verified(export).status == "proved"
    assert verified(export, source=[line.replace("sqrt(2)", "1") for line in export["source"]]).status == "unknown"


def test_a_cited_fact_is_named_and_cannot_draw_on_the_screen():
    status, report = verified(export_of("theorem t\n cite folk\x1b[2Jlore: x >= 1\n show x >= 0"))
    assert status == "conditional"
    assert report.endswith(r"cited and not proved: folk\x1b[2Jlore")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"theorem t", "is not a proof"),
        (b"\xff", "is not a proof"),
        (b'{"format": "regretproof proof", "version": 1}', "missing required field `source`"),
        (b'{"format": "regretproof proof", "version": 2}', "format version 2"),
    ],
)
def test_what_is_no_export_is_a_wrong_call(data, cause):
    with pytest.raises(InputError, match=cause):
        verify(data, "export")


def test_only_a_proof_is_exported_and_latex_says_what_failed():
    Path("t.proof").write_text("theorem t\n have x > 0\n show x^2 >= 0")
    assert run("certify", "t.proof", "--export", "out", "--latex", "out", "-j1").exit_code == 1
    assert [path.name for path in Path("out").iterdir()] == ["t.tex"]
    text = Path("out/t.tex").read_text()
    assert r"x > 0$. \textbf{This is false.}" in text and "This is not a proof" in text and r"\square" not in text


def test_latex_has_each_step_and_none_of_the_users_commands():
    certify("user.proof", latex="out", jobs=1)
    text = Path("out/user_1.tex").read_text("ascii")
    assert r"100\% of \{odd\} \$text\$ $\backslash$input\{x\} \'{e} $\eta$ $\le$ \texttt{[U+4E2D]}" in text
    assert r"\proofline{2}{(7)}{$\displaystyle z_{t}^{2} \ge z_{t}$, by Lemma grows with" in text
    assert r"\ge 1$, by (1).}" in text and "accepted every step" in text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_of_every_theorem_compiles():
    documents = [document(Certified(subject)) for subject in [*select(), *select(["user.proof"])]]
    bodies = [text.partition(r"\begin{document}")[2].removesuffix("\\end{document}\n") for text in documents]
    Path("all.tex").write_text(documents[0].replace(r"\end{document}", "".join(bodies) + r"\end{document}"))
    done = subprocess.run(["pdflatex", "-halt-on-error", "-draftmode", "all.tex"], capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-2000:]


def test_watch_checks_again_what_each_save_may_have_changed(monkeypatch):
    Path("user.proof").write_text("theorem user\n show 4*a <= (a + 1)^2 by square with x = a, y = 1")
    Path("other.proof").write_text("theorem other\n show x^2 >= 0")
    saves = [
        lambda: Path("square.proof").write_text("theorem square\n show 4*x*y <="),
        lambda: Path("square.proof").write_text(SQUARE.replace("4", "50")),
        lambda: Path("square.proof").unlink(),
        lambda: Path("square.proof").write_text(SQUARE),
    ]
    wait = _watching._after_a_change

    def save_and_wait(files, stamps):
        if not saves:
            raise KeyboardInterrupt
        saves.pop(0)()
        return wait(files, stamps)

    monkeypatch.setattr(_watching, "POLL_SECONDS", 0)
    monkeypatch.setattr(_watching, "_after_a_change", save_and_wait)
    outcome = run("certify", "user.proof", "other.proof", "--watch", "--json", "-j1")
    runs = [[theorem["status"] for theorem in json.loads(line)["theorems"]] for line in outcome.stdout.splitlines()]
    assert runs == [["proved", "proved"], ["unknown", "proved"], ["unknown", "proved"], ["proved", "proved"]]
    assert "Error: square.proof:2:" in outcome.stderr
    assert (outcome.exit_code, outcome.stderr.count("] other")) == (0, 1)


@pytest.mark.parametrize("arguments", [["cosh"], ["missing.proof"], ["square.proof", "--jobs", "0"]])
def test_watch_refuses_a_call_that_no_save_would_mend(arguments):
    assert run("certify", "--watch", *arguments).exit_code == 2
