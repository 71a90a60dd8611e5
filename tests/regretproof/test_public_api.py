"""The names that `regretproof` exports are typed, and load only when they are used."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import regretproof

SCRIPT = """\
import regretproof
from regretproof import Hedge, prove

status: str = prove("x^2 >= 0").status
Hedge(2, horizon=10).update([1, -1])
regretproof.proove("x^2 >= 0")  # attr-defined
from regretproof import Hegde  # attr-defined
prove("x^2 >= 0").staus  # attr-defined
prove(2)  # arg-type
Hedge(2)  # call-arg
"""


def test_type_checkers_see_exactly_the_names_that_load():
    tree = ast.parse(Path(regretproof.__file__).read_text("utf-8"))
    (branches,) = [node for node in tree.body if isinstance(node, ast.If)]
    typed = {alias.asname: statement.module for statement in branches.body for alias in statement.names}
    assert typed == regretproof._MODULE_OF


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="proove"):
        _ = regretproof.proove


@pytest.mark.parametrize(
    ("statement", "loaded"), [("import regretproof", []), ("from regretproof import Hedge", ["numpy"])]
)
def test_an_import_loads_no_solver(statement, loaded):
    heavy = {"flint", "hypothesis", "lark", "matplotlib", "numpy", "sympy", "z3"}
    code = f"import sys; {statement}; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(loaded)


@pytest.mark.slow
def test_mypy_knows_each_name_and_finds_a_users_slips(tmp_path):
    pytest.importorskip("mypy")
    script = tmp_path / "user.py"
    script.write_text(SCRIPT + "".join(f"reveal_type(regretproof.{name})\n" for name in regretproof.__all__))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(script)]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout

    slips = [
        (str(number), line.partition("# ")[2]) for number, line in enumerate(SCRIPT.splitlines(), 1) if "# " in line
    ]
    assert re.findall(r"user\.py:(\d+): error: .*\[([\w-]+)\]$", output, re.M) == slips, output
    revealed = re.findall(r'Revealed type is "(.*)"', output)
    assert len(revealed) == len(regretproof.__all__)
    assert [kind for kind in revealed if not kind.startswith("def (") or kind.endswith("-> Any")] == []
