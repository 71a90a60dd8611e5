import pytest

PLUGIN = ("-p", "regretproof.pytest_plugin")


@pytest.fixture(autouse=True)
def files(pytester):
    pytester.makefile(
        ".proof",
        square="theorem square\n show 4*x*y <= (x + y)^2",
        wrong="theorem wrong\n assume x >= 0\n show x <= x^2",
        slip="erratum slip\n show x^2 > 0",
    )


def test_the_plugin_loads_only_on_request(pytester):
    assert pytester.runpytest_subprocess().ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_each_theorem_is_two_named_tests_and_a_failure_reads_well(pytester):
    result = pytester.runpytest_subprocess(*PLUGIN, "-v", "--proof-report=report.html", "--proof-seed=41")
    result.assert_outcomes(passed=3, failed=2)
    result.stdout.fnmatch_lines(["square.proof::proof PASSED*", "square.proof::search PASSED*"])
    result.stdout.fnmatch_lines(["*proof of wrong*", "*wrong.proof:3: refuted: *", "*counterexample:", "*x = *"])
    result.stdout.fnmatch_lines(["*search of wrong*", "replay it with: regretproof replay *", "*report: *report.html*"])
    report = (pytester.path / "report.html").read_text(encoding="utf-8")
    assert "1 of 3 results is not certified" in report
    assert "<dd>41</dd>" in report


def test_a_report_on_searches_alone_claims_no_proof(pytester):
    result = pytester.runpytest_subprocess(*PLUGIN, "-k", "square", "-m", "search", "--proof-report=report.html")
    result.assert_outcomes(passed=1, deselected=4)
    assert "square is not certified" in (pytester.path / "report.html").read_text(encoding="utf-8")


def test_an_unreadable_file_is_a_collection_error_in_the_report_too(pytester):
    pytester.makefile(".proof", garbled="theorem garbled\n show x <=")
    result = pytester.runpytest_subprocess(*PLUGIN, "--proof-report=report.html")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*garbled.proof:2: *"])
    assert "1 file could not be read" in (pytester.path / "report.html").read_text(encoding="utf-8")
