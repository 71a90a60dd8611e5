"""Mutation testing: break the trusted code in one place at a time, in a copy, and see whether its tests notice.

    python benchmarks/mutation.py [TEXT ...]

With TEXT, only the mutants whose description holds it are run, as with `rules.py` or `operators.py: log2`.
A mutant drops a check, a `raise`, a premise, a guard or one part of a condition, or moves a strict inequality.
In the operator table it also drops a domain, negates a definition or calls a value an integer.
"""

from __future__ import annotations

import ast
import copy
import importlib
import os
import resource
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest
from soundness_kernel import specimen

from regretproof.logic.operators import NUMBER, OPERATORS, everywhere
from regretproof.logic.terms import RELATIONS, Term, app, subterms, transform
from regretproof.prover.kernel.axioms import AXIOMS

ROOT = Path(__file__).parents[1]
LOGIC = [ROOT / "regretproof/logic" / name for name in ("normal.py", "operators.py", "terms.py")]
FILES = [*sorted((ROOT / "regretproof/prover/kernel").glob("[a-z]*.py")), *LOGIC]
COPIED = ["regretproof/**/*.py", "regretproof/**/*.lark", "benchmarks/soundness_*"]
COPIED += ["tests/prover/test_kernel*", "tests/prover/test_operators.py"]
TRUSTED_IN_TERMS = ("Term", "_check_arguments", "unfolded", "substitute", "num", "within", "fresh")
CPU_SECONDS = 60
MAX_QUOTED = 90  # characters of code in a mutant's description
# For each file, the tests most likely to notice, which run first.
FIRST = {"rules": "rules", "terms": "rules", "definitions": "definitions", "domain": "definitions"}
FIRST |= {"operators": "operators"}

_SIGNS = {">": ">=", ">=": ">", "<": "<=", "<=": "<", "!=": ">="}
_ORDERS = {ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Lt: ast.LtE, ast.LtE: ast.Lt}
_CHECKS = (
    "require",
    "require_arbitrary",
    "_check_head",
    "_check_no_overlap",
    "_check_well_founded",
    "_check_arguments",
    "check_definitions",
)


def _changed(node: ast.AST, **fields: object) -> ast.AST:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _without(node: ast.AST, field: str, start: int = 0) -> Iterator[ast.AST]:
    items = getattr(node, field)
    return (_changed(node, **{field: items[:k] + items[k + 1 :]}) for k in range(start, len(items)))


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Raise():
            yield ast.Pass()
        case ast.Expr(ast.Call(ast.Name(name), args)) if name in _CHECKS:
            yield ast.Pass()
            for place, arg in enumerate(args):
                for shorter in _without(arg, "elts") if isinstance(arg, ast.List) and len(arg.elts) > 1 else ():
                    yield ast.Expr(_changed(node.value, args=[*args[:place], shorter, *args[place + 1 :]]))
        case ast.BoolOp():
            yield from _without(node, "values")
        case ast.Set():
            yield from _without(node, "elts")
        case ast.Call(ast.Name("_derive"), _, keywords) if "hypotheses" not in [k.arg for k in keywords]:
            yield from _without(node, "args", start=2)
        case ast.Call(ast.Name("app"), [ast.Constant(sign), *rest]) if sign in _SIGNS:
            yield _changed(node, args=[ast.Constant(_SIGNS[sign]), *rest])
        case ast.Compare(_, [order]) if type(order) in _ORDERS:
            yield _changed(node, ops=[_ORDERS[type(order)]()])
        case ast.match_case(_, guard) if guard:
            yield _changed(node, guard=None)
        case ast.comprehension(_, _, [_]):
            yield _changed(node, ifs=[])
        case ast.IfExp(_, then, otherwise):
            yield from (then, otherwise)


def _swapped(node: object, old: ast.AST, new: ast.AST) -> object:
    if isinstance(node, list):
        return [_swapped(item, old, new) for item in node]
    if node is old or not isinstance(node, ast.AST):
        return new if node is old else node
    return _changed(node, **{field: _swapped(value, old, new) for field, value in ast.iter_fields(node)})


def _weakened(fact: Term) -> Iterator[Term]:
    """The fact with one of its conditions dropped or no longer strict."""
    conditions = [part.args[0] for part in subterms(fact) if part.op == "implies"]
    for condition in conditions:
        for old in (part for part in subterms(condition) if part.op in RELATIONS):
            replacements = [app("=", 0, 0)]
            if old.op in ("<", ">"):
                replacements.append(app(old.op + "=", *old.args))
            for new in replacements:
                weaker = transform(condition, lambda part, old=old, new=new: new if part is old else part)
                yield transform(fact, lambda part, c=condition, w=weaker: _with_condition(part, c, w))


def _with_condition(part: Term, old: Term, new: Term) -> Term:
    return app("implies", new, part.args[1]) if part.op == "implies" and part.args[0] is old else part


def _changed_entries() -> Iterator[tuple[str, str]]:
    """An operator, and a wrong field for its entry, as source text."""
    for name, entry in OPERATORS.items():
        if entry.domain is not everywhere:
            yield name, "domain=everywhere"
        if entry.definition and entry.gives is NUMBER:
            yield name, f"definition=lambda *args, old=OPERATORS[{name!r}].definition: -old(*args)"
        if entry.gives is NUMBER and entry.takes and not specimen(entry).integer:
            yield name, "integer=_always"


def mutants(path: Path) -> Iterator[tuple[str, str]]:
    """What was changed, and the source with that change."""
    source = path.read_text("utf-8")
    if path.stem == "axioms":
        for name, fact in AXIOMS.items():
            for weaker in _weakened(fact):
                yield f"{name}: {weaker}", f"{source}AXIOMS[{name!r}] = parse_formula({str(weaker)!r}, INTEGERS)\n"
        return
    if path.stem == "operators":
        for name, field in _changed_entries():
            change = f"OPERATORS[{name!r}] = dataclasses.replace(OPERATORS[{name!r}], {field})"
            yield f"{name}: {field}", f"{source}import dataclasses\n{change}\n"
    tree = ast.parse(source)
    for part in tree.body:
        where = getattr(part, "name", f"line {part.lineno}")
        if path.stem != "terms" or where in TRUSTED_IN_TERMS:
            for node in ast.walk(part):
                for variant in _variants(node):
                    before, after = (ast.unparse(n).strip().partition("\n")[0][:MAX_QUOTED] for n in (node, variant))
                    yield f"{where}: {before}  ->  {after}", ast.unparse(_swapped(tree, node, variant))


def passes(scratch: Path, mutated: Path) -> bool:
    """Run the kernel's tests on the copy, in a fork that has the libraries loaded already."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    code = 1
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os.chdir(scratch)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        # The parser is slow to build, so it is kept if it can be.
        stale = ("regretproof." if mutated in LOGIC else "regretproof.prover.kernel", "soundness_")
        for name in [name for name in sys.modules if name.startswith(stale)]:
            del sys.modules[name]
        for package in sys.modules.keys() & {"regretproof", "regretproof.prover"}:
            sys.modules[package].__path__ = [str(scratch.joinpath(*package.split(".")))]
        sys.dont_write_bytecode = True
        first = FIRST.get(mutated.stem, "arithmetic")
        tests = sorted(map(str, Path("tests/prover").glob("*.py")), key=lambda name: first not in name)
        only = ["-k", "each_fact"] if mutated.stem == "axioms" else []
        code = pytest.main(["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *only, *tests])
    finally:
        os._exit(int(code))


def main(wanted: list[str]) -> None:
    importlib.import_module("z3")
    made, killed = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for pattern in COPIED:
            for path in ROOT.glob(pattern):
                (scratch / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, scratch / path.relative_to(ROOT))
        if not passes(scratch, LOGIC[0]):
            raise SystemExit("the tests fail before any change")
        for path in FILES:
            target = scratch / path.relative_to(ROOT)
            original = target.read_bytes()
            for change, source in list(mutants(target)):
                description = f"{path.name}: {change}"
                if wanted and not any(text in description for text in wanted):
                    continue
                target.write_text(source, "utf-8")
                survived = passes(scratch, path)
                made[path.name] += 1
                if survived:
                    print(f"survived: {description}", flush=True)
                else:
                    killed[path.name] += 1
            target.write_bytes(original)
    print(f"\n{'file':<16} {'killed':>7} {'mutants':>8}")
    for name in made:
        print(f"{name:<16} {killed[name]:>7} {made[name]:>8}")
    print(f"{'all':<16} {killed.total():>7} {made.total():>8}")


if __name__ == "__main__":
    main(sys.argv[1:])
