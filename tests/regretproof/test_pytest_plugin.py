import pytest


@pytest.fixture(autouse=True)
def files(pytester):
    pytester.makefile(
        ".proof",
        square="theorem square\n show 4*x*y <= (x + y)^2",
        wrong="theorem wrong\n assume x >= 0\n show x <= x^2",
        slip="erratum slip\n show x^2 > 0",
    )


@pytest.mark.parametrize("way", ["entry point", "-p", "pytest_plugins", "-p alone"])
def test_each_way_to_load_the_plugin_registers_it_once(pytester, monkeypatch, way):
    if way == "pytest_plugins":
        pytester.makeconftest('pytest_plugins = ["regretproof.pytest_plugin"]')
    if way == "-p alone":
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    options = ["-p", "regretproof.pytest_plugin"] if way.startswith("-p") else []
    result = pytester.runpytest_subprocess(*options, "--markers")
    assert result.ret == pytest.ExitCode.OK
    assert result.stdout.str().count("@pytest.mark.proof:") == 1


def test_a_run_without_a_proof_file_imports_only_the_plugin(pytester):
    test = pytester.makepyfile("""
        import sys

        def test_modules():
            assert [name for name in sys.modules if name.startswith("regretproof.")] == ["regretproof.pytest_plugin"]
    """)
    pytester.runpytest_subprocess(test).assert_outcomes(passed=1)


def test_a_misstatement_fails_and_a_doubt_warns(pytester):
    pytester.makefile(
        ".proof",
        circular="theorem circular\n assume x > 1\n show 1 < x",
        fixed="theorem fixed\n assume x > 0, y > 0\n define y = x\n show x <= y",
    )
    result = pytester.runpytest_subprocess("circular.proof", "fixed.proof", "-m", "proof")
    result.assert_outcomes(passed=1, failed=1, warnings=1, deselected=2)
    result.stdout.fnmatch_lines(["*circular.proof:2: the claim is assumed*", "*fixed.proof:3: *treats y as an input*"])


def test_each_theorem_is_two_named_tests_and_a_failure_reads_well(pytester):
    result = pytester.runpytest_subprocess("-v", "--proof-report=report.html", "--proof-seed=41")
    result.assert_outcomes(passed=3, failed=2)
    result.stdout.fnmatch_lines(["square.proof::proof PASSED*", "square.proof::search PASSED*"])
    result.stdout.fnmatch_lines(["*proof of wrong*", "*wrong.proof:3: refuted: *", "*counterexample:", "*x = *"])
    result.stdout.fnmatch_lines(["*search of wrong*", "replay it with: regretproof replay *", "*report: *report.html*"])
    report = (pytester.path / "report.html").read_text(encoding="utf-8")
    assert "1 of 3 results is not certified" in report
    assert "<dd>41</dd>" in report


@pytest.mark.slow
def test_a_report_on_searches_alone_claims_no_proof(pytester):
    result = pytester.runpytest_subprocess("-k", "square", "-m", "search", "--proof-report=report.html")
    result.assert_outcomes(passed=1, deselected=4)
    assert "square is not certified" in (pytester.path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_an_unreadable_file_is_a_collection_error_in_the_report_too(pytester):
    pytester.makefile(".proof", garbled="theorem garbled\n show x <=")
    result = pytester.runpytest_subprocess("--proof-report=report.html")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*garbled.proof:2: *"])
    assert "1 file could not be read" in (pytester.path / "report.html").read_text(encoding="utf-8")
