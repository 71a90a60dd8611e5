"""Every example in a docstring runs, and every public function and learner has one."""

import doctest
import importlib
import inspect

import pytest

import regretproof
from regretproof import auditing, installation

# What the manual documents beside the names that `regretproof` exports.
ALSO_PUBLIC = {
    "regretproof.adversaries.minimax": ["cover_value", "halving_value", "hedge_value", "ranking_value"],
    "regretproof.auditing": [name for name in auditing.__all__ if inspect.isfunction(getattr(auditing, name))],
    "regretproof.bounds.library": ["theorem"],
    "regretproof.properties": ["search"],
}
PUBLIC = [
    (module, name)
    for module, names in {"regretproof": regretproof.__all__, **ALSO_PUBLIC}.items()
    for name in names
    if not name.endswith("Error")
]
MODULES_WITH_EXAMPLES = [
    name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    for name, path in installation.files()
    if path.suffix == ".py" and ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_the_examples_print_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(importlib.import_module(module), verbose=False).failed == 0


@pytest.mark.parametrize(("module", "name"), PUBLIC)
def test_a_public_name_has_an_example_that_uses_it_and_is_run(module, name):
    public = getattr(importlib.import_module(module), name)
    examples = doctest.DocTestParser().get_examples(inspect.cleandoc(public.__doc__ or ""))
    assert any(f"{name}(" in example.source for example in examples)
    assert any(example.want for example in examples)
    assert public.__module__ in MODULES_WITH_EXAMPLES
