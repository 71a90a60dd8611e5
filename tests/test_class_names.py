"""A class name has one meaning in the project, so a reader who has met it once knows it everywhere."""

import ast
from collections import defaultdict

from regretproof import installation


def test_no_two_modules_define_a_class_of_the_same_name():
    modules = defaultdict(set)
    for module, path in installation.files():
        if path.suffix == ".py" and "/problem-sets/" not in module:  # those are students' files, and no modules
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ClassDef):
                    modules[node.name.lstrip("_")].add(module)
    assert "Hedge" in modules
    assert {name: sorted(found) for name, found in modules.items() if len(found) > 1} == {}
