"""The layout of what uses what, and the titles that the report typesets."""

import itertools
import random
import re

import pytest
from bs4 import BeautifulSoup

from regretproof.reports.certificate.graph import use_graphs
from regretproof.reports.certificate.titles import typeset_title


def test_each_use_is_one_line_from_left_to_right_and_no_two_boxes_overlap():
    chance, names = random.Random(0), [f"theorem-{'x' * (number % 9)}{number}" for number in range(150)]
    uses = {name: chance.sample(names[:place], min(place, chance.randrange(3))) for place, name in enumerate(names)}
    graphs = use_graphs(uses, {name: name for name in names})
    drawn = [(arrow.lemma, arrow.user) for graph in graphs for arrow in graph.arrows]
    assert sorted(drawn) == sorted((lemma, user) for user in uses for lemma in uses[user])
    for graph in graphs:
        boxes = {box.key: box for box in graph.boxes}
        assert all(boxes[each.lemma].x + boxes[each.lemma].width < boxes[each.user].x for each in graph.arrows)
        assert all(box.height / 2 <= box.y <= graph.height - box.height / 2 for box in graph.boxes)
        for one, other in itertools.combinations(graph.boxes, 2):
            assert one.x != other.x or abs(one.y - other.y) > (one.height + other.height) / 2


def test_unconnected_groups_are_drawn_apart_and_a_lone_theorem_is_left_out():
    uses = {"a": [], "b": ["a"], "c": [], "d": ["c"], "e": ["c", "d"], "lone": []}
    graphs = use_graphs(uses, {name: name for name in uses})
    assert [sorted(box.key for box in graph.boxes) for graph in graphs] == [["c", "d", "e"], ["a", "b"]]


def formulas(title, names=()):
    page = BeautifulSoup(typeset_title(title, set(names)), "html.parser")
    return [re.sub(r"</?(math|mi|mn|mo|mrow|mspace)\b[^>]*>", "", str(each)) for each in page("math")]


@pytest.mark.parametrize(
    ("title", "names", "expected"),
    [
        ("Regret is at most sqrt(8 log N / n)", "", ["<msqrt>8logN/n</msqrt>"]),
        ("It makes log2(K!) mistakes", "", ["<msub>log2</msub>(K!)"]),
        ("The mean is e^(x^2/2)", "", ["<msup>e<msup>x2</msup>/2</msup>"]),
        ("It is e^-x * -y", "", ["<msup>e−x</msup>⋅", "−y"]),
        ("For x >= 0, eta is small", "", ["x≥", "0", "η"]),
        ("A sum of 2 terms is a rate", "a A rate", []),
        ("It pays 1 / gap over a round", "a gap", ["1/", "gap"]),
        ("An open (x + 1 and a stray - sign", "", []),
    ],
)
def test_only_the_mathematics_of_a_title_is_typeset(title, names, expected):
    assert formulas(title, names.split()) == expected


def test_any_title_is_set_without_error_and_stays_text():
    chance, parts = random.Random(0), ["sqrt", "floor", "log2", "x", "a", "2", "<b>", "&", '"', *"()[]^-/,.!<>    "]
    titles = ["".join(chance.choices(parts, k=chance.randrange(12))) for _ in range(3000)]
    for title in [*titles, "(" * 149 + "x" + ")" * 149, "(" * 5000]:
        tags = set(re.findall(r"</?(\w+)", typeset_title(title, {"a", "b"})))
        assert all(tag.startswith("m") or tag in ("span", "wbr") for tag in tags), title
