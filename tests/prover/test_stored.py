"""Stored proofs: what replays, what is searched afresh, and that nothing stored is believed."""

import copy
import gzip
import inspect
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from regretproof.bounds import library, regenerate
from regretproof.language.plain.parser import parse_formula
from regretproof.language.plain.prooffile import parse_proof
from regretproof.prover import attempt, decide
from regretproof.prover.decide import check_proof
from regretproof.prover.kernel import rules
from regretproof.prover.kernel.wide import conditioning, growth
from regretproof.prover.kernel.wide import lemmas as wide_lemmas
from regretproof.prover.kernel.wide import rules as wide_rules
from regretproof.prover.library import Library
from regretproof.prover.search.driver import Driver
from regretproof.prover.stored import replay, store
from regretproof.prover.stored.options import ProofStore
from regretproof.prover.stored.store import Postponed, Shelf, shelf_in
from regretproof.workers import LostError

FILE = """theorem t
  integers n
  assume n >= 1, x > 0, y >= 1, idle > 3
  assume 0 <= z[t] <= 1 for t in 1..n
  define q = 1/x
  have y^2 >= y
  have z[t]^2 <= z[t] for t in 1..n
  have q > 0
  show sum(z[t]^2 for t in 1..n) <= n
"""
STEPS = ["y^2 >= y", "z[t]^2 <= z[t] for t in 1..n", "q > 0", "sum(z[t]^2 for t in 1..n) <= n"]
BLOCKS = """theorem t
  lemma square: a square
    assume u >= 1
    show u^2 >= u
  assume y >= 1
  suppose x > 1
    have low: x*y > 1
  end
  suppose x > 2
    have x*y > 1
  end
  suppose y < 0
    have x = 7
  end
  show y^2 >= y by square with u = y
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Check a text as a new process would. Gives the result, and the formulas that were searched for."""
    searched = []

    def spy(owner, name, note):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: searched.append(note(*given)) or real(*given))

    spy(attempt, "settle", lambda driver, formula, *rest: str(formula))
    spy(attempt, "meeting_point", lambda driver: "point")

    def run(text, lemmas=None, fresh=False, cache=tmp_path / "cache", timeout=60):
        searched.clear()
        replay._applied.clear()
        shelves = partial(shelf_in, ProofStore(cache, fresh))
        return Library(lemmas or {}, shelves).check(parse_proof(text), timeout).result, list(searched)

    return run


def findings(result):
    steps = [replace(step, verdict=replace(step.verdict, seconds=0)) for step in result.steps]
    return replace(result, seconds=0, steps=steps)


def entries(folder):
    return {path: json.loads(gzip.decompress(path.read_bytes())) for path in sorted(folder.rglob("*.json.gz"))}


def write(path, entry):
    path.write_bytes(gzip.compress(json.dumps(entry).encode()))


def test_every_rule_of_the_kernel_can_be_replayed():
    modules = (rules, wide_rules, wide_lemmas, conditioning, growth)
    functions = [each for module in modules for each in inspect.getmembers(module, inspect.isfunction)]
    makers = {name for name, f in functions if "Theorem" in f.__annotations__.get("return", "") and name[0] != "_"}
    assert makers - {"derive_wide", "conclude_family"} == set(replay.RULES)


@pytest.mark.parametrize(
    "text", [FILE, BLOCKS, "erratum t\n assume x > 0\n show x <= x^2"], ids=["plain", "blocks", "slip"]
)
def test_a_second_check_searches_for_nothing_and_finds_the_same(check, monkeypatch, text):
    first, searched = check(text)
    assert first.status == ("refuted" if "erratum" in text else "proved") and len(searched) > 1
    monkeypatch.setattr(Driver, "prove", lambda *given: pytest.fail("it searched"))
    second, searched = check(text, timeout=1e-9)
    assert (findings(second), searched) == (findings(first), [])


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("have y^2 >= y", "have y^3 >= y", ["y^3 >= y"]),
        ("  have y^2 >= y\n", "", []),
        ("  have y^2", "  # a comment\n  have y > 0\n  have y^2", ["y > 0"]),
        (", idle > 3", "", []),
        ("y >= 1", "y >= 1000", ["point"]),
        ("z[t]^2 <= z[t]", "z[t] >= z[t]*z[t]", ["z[t] >= z[t]*z[t] for t in 1..n"]),
        ("have q > 0", "have q > 0 by cases x > 1", ["q > 0"]),
    ],
)
def test_a_change_costs_only_the_steps_that_rest_on_it(check, old, new, again):
    check(FILE)
    result, searched = check(FILE.replace(old, new))
    assert (result.status, searched) == ("proved", again)


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize("step", ["1 + x <= exp(x)", "exp(x) >= 1 + x + x^2/2"], ids=["respelt", "stronger"])
def test_a_step_that_rests_on_a_changed_one_replays_if_that_says_as_much(check, tmp_path, monkeypatch, step):
    text = "theorem t\n assume x >= 0\n have {}\n show exp(x) >= x + 1/2"
    check(text.format("exp(x) >= 1 + x"))
    old = parse_formula("exp(x) >= 1 + x").key
    assert any(old in entry.get("facts", ()) for entry in entries(tmp_path).values())
    first, searched = check(text.format(step))
    assert (first.status, searched) == ("proved", [step])
    monkeypatch.setattr(Driver, "prove", lambda *given: pytest.fail("it searched"))
    assert findings(check(text.format(step))[0]) == findings(first)


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("old", "new"), [("y >= 1", "y >= 0"), ("z[t] <= 1", "z[t] <= 2"), ("1/x", "-1/x")])
def test_a_proof_does_not_outlive_what_it_assumed(check, old, new):
    check(FILE)
    result, _ = check(FILE.replace(old, new))
    assert "refuted" in [step.verdict.status for step in result.steps]
    assert check(FILE)[0].status == "proved"


def test_a_point_does_not_outlive_its_hypotheses(check):
    check("theorem t\n assume x > 1\n show x > 0")
    assert "contradict" in check("theorem t\n assume x > 1, x < 0\n show x > 0")[0].message


def test_an_irrational_point_is_confirmed_again(check):
    text = "theorem t\n assume y = sqrt(2)\n show y > 0"
    assert "point" in check(text)[1]
    assert check(text)[1] == []


def test_a_proof_does_not_outlive_its_lemma(check):
    text = "theorem t\n show 4*a <= (a + 1)^2 by square with x = a, y = 1"
    lemma = "theorem square\n show {}*x*y <= (x + y)^2"
    assert check(text, {"square": lemma.format(4)})[0].status == "proved"
    assert check(text, {"square": lemma.format(4)})[1] == []
    assert check(text, {"square": lemma.format(5)})[0].status == "unknown"


def test_fresh_searches_for_everything(check):
    check(FILE)
    assert check(FILE, fresh=True)[1] == ["point", *STEPS]


def test_the_proof_of_one_claim_is_no_proof_of_another(check, tmp_path):
    """Each entry in turn is put under every key that a false file looks up."""
    false = "theorem t\n assume y >= 0\n define q = 1/y\n show y^2 >= y"
    check("theorem t\n assume y >= 1\n define q = 1/y\n show y^2 >= y")
    kept = entries(tmp_path)
    for entry in kept.values():
        if entry["type"] == "proof":  # and with what it needs assumed, which the kernel allows until it concludes
            circular = copy.deepcopy(entry)
            terms = circular["transcript"]["terms"]
            terms += [["var", [], "y", False], ["num", [], "1", False], [">=", [-2, -1], "", False]]
            circular["transcript"]["rules"][:0] = [["assume", [], [len(terms) - 1]]] * len(entry["facts"])
            circular["facts"] = []
            for path in kept:
                write(path, circular)
            assert all(step.verdict.status != "proved" for step in check(false)[0].steps)
        for path in kept:
            write(path, entry)
        assert all(step.verdict.status != "proved" for step in check(false)[0].steps)


def mutated(value, rng):
    """The same data with one part changed."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        value = copy.copy(value)
        place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if isinstance(value, dict) and "transcript" in value and rng.random() < 0.8:
            place = "transcript"
        value[place] = mutated(value[place], rng)
        return value
    words = ["assume", "_derive", "Theorem", "0)(assert false", "<", "1/0", "1e999999999", "\x1b[2J", "var"]
    return rng.choice([None, [], {}, 1.5, True, 10**30, rng.randrange(-3, 30), rng.randrange(-3, 3), *words])


@pytest.mark.mostly_slow(quick_every=20)
@pytest.mark.parametrize("seed", range(20))
def test_mutated_entries_change_no_verdict(check, tmp_path, seed):
    rng, true = random.Random(seed), "theorem t\n assume y >= 1\n define q = log(y)\n have q >= 0\n show y^2 + q >= y"
    check(true)
    kept = entries(tmp_path)
    for _ in range(5):
        changed = {path: mutated(entry, rng) for path, entry in kept.items()}
        for text, status in ((true, "proved"), (true.replace("y >= 1", "y > 0"), "refuted")):
            for path, entry in changed.items():
                write(path, entry)
            result = check(text)[0]
            assert result.status == status
            assert all(rule.isprintable() for step in result.steps for rule in step.verdict.rules)


def as_a_folder(path):
    path.unlink()
    path.mkdir()


DOUBLING = [["var", [], "x", False], *[["+", [-1, -1], "", False]] * 200]
DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-12]),
    "noise": lambda path: path.write_bytes(random.Random(0).randbytes(500)),
    "too long": lambda path: path.write_bytes(bytes(store.MAX_FILE_BYTES + 1)),
    "unpacks too long": lambda path: path.write_bytes(
        gzip.compress(b" " * 200_000 + gzip.decompress(path.read_bytes()))
    ),
    "deep": lambda path: path.write_bytes(gzip.compress(b'{"x":' + b"[" * 50_000)),
    "a vast term": lambda path: write(
        path,
        {
            **{"type": "proof", "lemmas": [], "facts": [], "methods": []},
            "claims": {"terms": [], "rules": [], "results": []},
            "transcript": {"terms": DOUBLING, "rules": [["same", [], [200]]], "results": [0, 0]},
        },
    ),
    "put off": lambda path: write(path, {"type": "postponed"}),
    "a folder": as_a_folder,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_searched_afresh(check, tmp_path, monkeypatch, damage):
    monkeypatch.setattr(store, "MAX_UNPACKED_BYTES", 100_000)
    text = "theorem t\n assume y >= 1\n define q = 1/y\n show y >= 0"
    check(text)
    for path in entries(tmp_path):
        DAMAGE[damage](path)
    result, searched = check(text)
    assert (result.status, searched) == ("proved", ["point", "y >= 0"])
    assert damage == "a folder" or check(text)[1] == []


def test_a_cache_that_cannot_be_written_changes_nothing(check, tmp_path):
    (tmp_path / "file").write_text("")
    without, _ = check(FILE, cache=tmp_path / "file" / "cache")
    assert without.status == "proved" and len(check(FILE, cache=tmp_path / "file" / "cache")[1]) == 5


def test_the_cache_keeps_its_latest_entries_and_no_other_files_go(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_FOLDER_FILES", 3)
    shelf, folder = Shelf("t", tmp_path), tmp_path / "aa"
    folder.mkdir()
    for name in ("notes.txt", ".regretproof-1.tmp"):
        (folder / name).write_text("")
        os.utime(folder / name, (0, 0))
    for age in range(1, 6):
        shelf.keep(f"aa{age}", Postponed())
        os.utime(folder / f"aa{age}.json.gz", (age, age))
        assert list(shelf.entries("aa1")) == [Postponed()]
    assert sorted(os.listdir(folder)) == ["aa1.json.gz", "aa4.json.gz", "aa5.json.gz", "notes.txt"]


def test_a_stored_proof_that_hangs_the_worker_is_searched_afresh(tmp_path, monkeypatch):
    tried = []

    def run(job, seconds, progress):
        tried.append(job.args[-1])
        progress(True)
        if job.args[-1].cache:
            raise LostError("the time ran out")
        return "result"

    monkeypatch.setattr(decide._PROVERS, "run", run)
    assert check_proof(parse_proof(FILE), store=ProofStore(tmp_path)) == "result"
    assert tried == [ProofStore(tmp_path), ProofStore(tmp_path, fresh=True), ProofStore(fresh=True)]


@pytest.mark.slow
def test_runs_at_once_share_a_cache_and_a_new_process_finds_the_same(tmp_path):
    run = partial(check_proof, parse_proof(FILE), obligations=True, store=ProofStore(tmp_path))
    with ThreadPoolExecutor(3) as threads:
        assert [future.result().status for future in [threads.submit(run) for _ in range(3)]] == ["proved"] * 3
    shutil.rmtree(tmp_path)
    searched = run()
    written = {path: path.stat().st_ino for path in entries(tmp_path)}
    decide._PROVERS.close()
    assert findings(run()) == findings(searched)
    assert {path: path.stat().st_ino for path in entries(tmp_path)} == written


def test_without_a_cache_only_the_librarys_own_files_replay(check, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "shipped_proofs", lambda: tmp_path)
    monkeypatch.setattr(regenerate, "report", lambda made: store.bundle_of(made.theorem).write_bytes(made.data))
    regenerate.gather(["telescope"], fresh=False)
    text = library.sources()["telescope"]
    assert check(text, library.sources(), cache=None)[1] == []
    assert check(f"\n{text}", library.sources(), cache=None)[1] != []  # as a student's answer would be
    assert check(f"\n{text}", library.sources())[1] == []


REGENERATE = "run `python -m regretproof.bounds.regenerate`"


@pytest.mark.slow
def test_the_shipped_proofs_replay(check):
    searched = {name: check(library.sources()[name], library.sources(), cache=None) for name in library.paths()}
    stale = {
        name: formulas for name, (_, formulas) in searched.items() if formulas and not library.theorem(name).erratum
    }
    assert stale == {}, REGENERATE


def test_each_theorem_ships_its_proofs_in_under_2_mb():
    files = list(store.bundle_of("cosh").parent.iterdir())
    assert sorted(files) == sorted(map(store.bundle_of, library.paths())), REGENERATE
    assert sum(path.stat().st_size for path in files) < 2_000_000
