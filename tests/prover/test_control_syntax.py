"""Reading labels, lemmas, blocks and points, and reading a file that has none of them as it always was read."""

import random

import pytest

from regretproof.errors import InputError
from regretproof.language.plain.entries import SOFT_KEYWORDS
from regretproof.language.plain.parser import parse_formula
from regretproof.language.plain.prooffile import MAX_SUPPOSITIONS, Facts, Use, parse_proof, without_remarks

TOUR = """theorem tour: All the lines
  note  Prose may go on with any word:
        suppose x > 0, or
        end
  lemma square: A square
    integers k
    show k^2 >= k
  end
  integers n
  assume size: n >= 1, n <= 9, sign: x > 0
  define w: W[1] = 1, W[t+1] = x*W[t] for t in 1..n
  point n = 1, x = 1/2
  suppose t in 1..n, big: W[t] > 1
    have 1: log(W[t]) > 0 by big, w
    suppose z[j] > 0 for j in 1..t
      have z[t] > 0
    end
  end
  show n^2 >= n by size; square with k = n
"""


def content(proof):
    lines = [(line.kind, line.label, line.formula, line.hints) for line in (*proof.lines, *proof.point)]
    return proof.id, proof.ints, lines, [content(lemma) for lemma in proof.lemmas]


def test_each_new_line_is_read():
    proof = parse_proof(TOUR)
    assert proof.notes == ["Prose may go on with any word: suppose x > 0, or end"]
    assert [(lemma.id, lemma.ints, str(lemma.statement.claim)) for lemma in proof.lemmas] == [
        ("square", {"k"}, "k^2 >= k")
    ]
    assert [line.label for line in proof.lines] == ["size", "size", "sign", "w", "w", "", "big", "1", "", "", ""]
    inner = proof.lines[-2]
    assert inner.written is parse_formula("z[t] > 0", ["t"])
    assert inner.formula is parse_formula(
        "W[t] > 1 implies (z[j] > 0 for j in 1..t) implies z[t] > 0 for t in 1..n", ["n"]
    )
    assert proof.lines[-1].hints == (Facts(("size",)), Use("square", (("k", proof.lines[0].formula.args[0]),), True))
    assert (proof.uses, len(proof.point), len(proof.statement.hypotheses)) == ([], 2, 3)


def test_layout_does_not_matter_outside_notes():
    bare = without_remarks(TOUR)
    ragged = "\r\n".join("\t" * (k % 3) + line.replace(" ", " \t") for k, line in enumerate(bare.splitlines()))
    assert "Prose" not in bare
    assert content(parse_proof(bare)) == content(parse_proof(ragged)) == content(parse_proof(TOUR))


def test_a_lemma_may_come_before_the_theorem():
    proof = parse_proof("lemma one\nshow x = x\ntheorem t\nshow y = y by one with x = y; other")
    assert (proof.id, proof.lemmas[0].id, proof.uses) == ("t", "one", ["other"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("suppose x > 0\nshow x > 0", "p:3: the claim rests on no supposition, but the `suppose` on line 2"),
        ("suppose x > 0\ndefine y = 1/x\nend\nshow x = x", "p:3: a definition holds everywhere"),
        ("suppose x > 0\nassume y > 0\nend\nshow y > 0", "p:3: hypotheses come before the first step"),
        ("suppose x > 0\nlemma a\nshow x > 0\nend\nshow x = x", "p:3: a lemma holds everywhere"),
        ("have x = x\nend\nshow x = x", "p:3: there is no `suppose`"),
        ("suppose x > 0\nend here\nshow x = x", "p:3: `end` stands alone"),
        ("suppose\nend\nshow x = x", "p:2: in '': the text ends too early"),
        ("suppose t in 1..n\nend\nshow x = x", "p:2: in 't in 1..n': the end n of a range must be an integer"),
        ("suppose t in 1..3 and x > 0\nend\nshow x = x", "write `suppose t in 1..n, condition`"),
        ("suppose t in 1..3 for j in 1..3\nend\nshow x = x", "p:2: in 't in 1..3 for j in 1..3': put a comma"),
        ("suppose t in 1..3\nsuppose t in 1..2\nend\nend\nshow x = x", "p:3: t is already in use"),
        ("assume t > 5\nsuppose t in 1..3\nhave 0 = 1\nend\nshow x = x", "p:2: t is a round that line 3 fixes"),
        ("suppose t in 1..3\nend\nshow t >= 1", "p:4: t is a round that line 2 fixes"),
        ("suppose t in 1..3\nhave t > 0 by induction on t\nend\nshow x = x", "p:3: t is fixed in this block"),
        ("suppose x > 0\n" * (MAX_SUPPOSITIONS + 1) + "show x = x", f"at most {MAX_SUPPOSITIONS} suppositions"),
        ("have a: x = x\nhave a: y = y\nshow x = x", "p:3: line 2 already has the label a"),
        ("have sign: x = x\nshow x = x by sign, sing", "p:3: no line above has the label sing; did you mean sign?"),
        ("have x = x by a\nhave a: y = y\nshow x = x", "p:2: a comes later, at line 3"),
        ("have a: x = x by a\nshow x = x", "p:2: a step cannot use itself"),
        ("have a: x = x\nshow x = x by a, induction on t", "with `;` between two hints"),
        ("lemma a\nshow x = x\nhave a: y = y\nshow x = x by a", "p:4: a is the name of a lemma"),
        ("have x = x by a\nlemma a\nshow y = y\nshow x = x", "p:2: a comes later"),
        ("lemma a\nhave b: y = y\nshow y = y\nshow x = x by b, b", "p:5: no line above has the label b"),
        ("lemma a\nshow y = y\nlemma a\nshow y = y\nshow x = x", "p:4: this file already has a theorem or lemma"),
        ("lemma a\nlemma b\nshow y = y\nshow x = x", "p:3: the lemma on line 2 has had no `show`"),
        ("lemma a\nshow y = y", "a lemma's `show` ends only that lemma"),
        ("lemma a\ncite known: y > 0\nshow y > 0\nshow x = x", "p:3: `cite` belongs to the theorem"),
        ("show x = x\nlemma a\nshow y = y", "p:3: `show` ends the proof"),
        ("lemma 1\nshow y = y\nshow x = x", "p:2: a lemma starts with `lemma ID: title`"),
        ("point x > 0\nshow x = x", "p:2: in 'x > 0': a point gives values"),
        ("assume x > 0\npoint x[1] = 0\nshow x = x", "p:3: x has 1 indices here and 0 above"),
        ("note We\nsuppose that all is well\nsuppose x > 0\nend\nshow x > 0 for", "p:3: in 'that all is well'"),
        ("note Cases.\n  suppose x > 0\n  have x > 0\n  end\nshow x = x", "line 3 is part of a note"),
    ],
)
def test_misuse_is_refused_at_its_line(body, cause):
    with pytest.raises(InputError) as raised:
        parse_proof("theorem t\n" + body, "p")
    assert cause in str(raised.value)


PROSE = ("suppose x > 0", "end", "lemma one: A title", "point x = 1", "suppose t in 1..3", "end of it", "lemma 2 says")


def wrapped(rng, words):
    """The words over several lines, at any indentation, with a break before most soft keywords."""
    text = words[0]
    for word in words[1:]:
        breaks = rng.random() < (0.8 if word in SOFT_KEYWORDS else 0.1)
        text += rng.choice(("\n", "\n  ", "\n\t", "\n\n      ", "\r\n")) + word if breaks else f" {word}"
    return rng.choice(("", "  ", "\t")) + text


@pytest.mark.parametrize("seed", range(4))
def test_soft_keywords_stay_prose_and_names_in_a_file_without_new_lines(seed):
    rng = random.Random(seed)
    for _ in range(25):
        entries, notes, formulas = ["theorem t"], [], []
        for keyword in ("assume", "cite a lemma of point sets:", "define", "have", "have", "show"):
            if rng.random() < 0.6:
                notes.append(" ".join(rng.choices(PROSE, k=3)))
                entries.append(wrapped(rng, f"note {notes[-1]}".split()))
            a, b, c = rng.choices(SOFT_KEYWORDS, k=3)
            formulas.append(rng.choice((f"{a} = {b} - x", f"x < {a} - x and {b} > {c}", f"x = {a}")))
            hint = f" by {b} with {c} = {a}" if keyword == "have" else ""
            entries.append(wrapped(rng, f"{keyword} {formulas[-1]}{hint}".split()))
        proof = parse_proof("\n".join(entries))
        assert (proof.notes, proof.lemmas, proof.point) == (notes, [], [])
        assert [line.formula for line in proof.lines] == [parse_formula(formula) for formula in formulas]


def test_a_hint_with_the_name_of_a_cited_fact_means_a_theorem():
    proof = parse_proof("theorem t\ncite jensen: x > 0\nshow x > 0 by jensen")
    assert proof.lines[-1].hints == (Use("jensen"),)
