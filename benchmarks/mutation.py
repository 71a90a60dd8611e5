"""Mutation testing: break the trusted code in one place at a time, in a copy, and see whether its tests notice.

    python benchmarks/mutation.py [TEXT ...]

With TEXT, only the mutants whose description holds it are run, as with `wide/` or `operators.py: log2`.
A mutant drops a check, a `raise`, a premise, a guard or one part of a condition, or moves a strict inequality.
In the operator table it also drops a domain, negates a definition or calls a value an integer.
In the wide kernel it also drops one condition or conclusion of a law. What passes the tests meets the random trials.
One that there accepts nothing new, and refuses something that was accepted, is counted as "refuses more".
"""

from __future__ import annotations

import ast
import compileall
import copy
import importlib
import os
import resource
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest
from soundness_kernel import specimen
from soundness_wide.screening import record

from regretproof.logic.operators import NUMBER, OPERATORS, everywhere
from regretproof.logic.terms import RELATIONS, Term, app, subterms, transform
from regretproof.prover.kernel.axioms import AXIOMS

ROOT = Path(__file__).parents[1]
LOGIC = [ROOT / "regretproof/logic" / name for name in ("normal.py", "operators.py", "terms.py")]
KERNEL = ROOT / "regretproof/prover/kernel"
WIDE = sorted((KERNEL / "wide").rglob("[a-z]*.py"))
FILES = [*sorted(KERNEL.glob("[a-z]*.py")), *LOGIC, *WIDE]
COPIED = ["regretproof/**/*.py", "regretproof/**/*.lark", "benchmarks/soundness_*.py", "benchmarks/soundness_wide/*.py"]
COPIED += ["tests/prover/test_kernel*", "tests/prover/test_operators.py"]
COPIED += [f"tests/prover/wide/test_{name}.py" for name in ("kernel*", "*_laws", "*_rules")]
COPIED += ["tests/prover/wide/kernel_table.txt"]
TRUSTED_IN_TERMS = ("Term", "_check_arguments", "unfolded", "substitute", "num", "within", "fresh")
TRUSTED_IN_TERMS += ("_wide_node", "_wide_sort", "_check_bound_variable", "_check_constants_stay", "_value_of")
CPU_SECONDS = 60
FATES = ("survived", "a test failed", "a trial failed", "refuses more")  # by the exit code of the fork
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
    "check_wide_definitions",
    "check_agreement",
    "_agree",
    "_check_stays_fixed",
    "_require_within",
    "_check_constants_stay",
    "_check_bound_variable",
    "_check_lies_in",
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


def _wide_variants(node: ast.AST) -> Iterator[ast.AST]:
    """A law is built from lists of conditions, where a rule of the core has checks."""
    match node:
        case ast.Call(ast.Name("_given" | "_law" | "conjunction"), [ast.List() as conditions, *rest]):
            yield from (_changed(node, args=[fewer, *rest]) for fewer in _without(conditions, "elts"))
        case ast.Assign([ast.Name("conditions" | "needs" | "parts")], ast.List() as conditions):
            yield from (_changed(node, value=fewer) for fewer in _without(conditions, "elts"))
        case ast.Call(ast.Name("app"), [ast.Constant("and"), _, *_]):
            yield from _without(node, "args", start=1)
        case ast.Call(ast.Name("app"), [ast.Constant("implies"), _, conclusion]):
            yield conclusion
        case ast.Call(ast.Name("implies"), [_, conclusion]):
            yield conclusion
        case ast.AugAssign(ast.Name("conditions" | "needs" | "hypotheses")):
            yield ast.Pass()
        case ast.Expr(ast.Call(ast.Attribute(_, "append" | "_note_need"))):
            yield ast.Pass()
        case ast.Assign([ast.Subscript(ast.Attribute(_, "needs"))]):
            yield ast.Pass()
        case ast.Call(ast.Name("derive_wide"), _, keywords) if "hypotheses" not in [k.arg for k in keywords]:
            yield from _without(node, "args", start=2)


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


def mutants(path: Path, is_wide: bool) -> Iterator[tuple[str, str]]:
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
                for variant in [*_variants(node), *(_wide_variants(node) if is_wide else ())]:
                    before, after = (ast.unparse(n).strip().partition("\n")[0][:MAX_QUOTED] for n in (node, variant))
                    yield f"{where}: {before}  ->  {after}", ast.unparse(_swapped(tree, node, variant))


def _name(path: Path) -> str:
    return str(path.relative_to(KERNEL)) if path in WIDE else path.name


def _load_from(scratch: Path, mutated: Path) -> None:
    """Forget the modules that the change reaches. The parser is slow to build, so it is kept if it can be."""
    stale = ("regretproof." if mutated in LOGIC else "regretproof.prover.kernel", "soundness_")
    if mutated in WIDE:
        stale = ("regretproof.prover.kernel.wide", "soundness_wide.trials", "soundness_wide.screening")
    for name in [name for name in sys.modules if name.startswith(stale)]:
        del sys.modules[name]
    for package in sys.modules.keys() & {"regretproof", "regretproof.prover", "regretproof.prover.kernel"}:
        sys.modules[package].__path__ = [str(scratch.joinpath(*package.split(".")))]
        vars(sys.modules[package]).pop("wide", None)
    sys.dont_write_bytecode = True


def _run_tests(mutated: Path) -> int:
    first = FIRST.get(mutated.stem, "arithmetic")
    tests = sorted(map(str, Path("tests/prover").glob("*.py")), key=lambda name: first not in name)
    wide = sorted(map(str, Path("tests/prover/wide").glob("*.py")), key=lambda name: "table" not in name)
    only = ["-k", "each_fact"] if mutated.stem == "axioms" else []
    options = ["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *only]
    if mutated in WIDE:  # the table runs alone, since the other tests are slow to import
        return pytest.main([*options, wide[0]]) or pytest.main([*options, *wide[1:]])
    return pytest.main([*options, *tests, *wide])


def fate(scratch: Path, mutated: Path) -> str:
    """Try the copy, in a fork that has the libraries loaded already."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return FATES[code] if code in range(len(FATES)) else FATES[1]
    code = 1
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os.chdir(scratch)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        _load_from(scratch, mutated)
        code = int(_run_tests(mutated) != 0)
        if not code and mutated in WIDE:
            found = importlib.import_module("soundness_wide.screening").screened(mutated.stem)
            code = {"wrong": 2, "fewer": 3}.get(found, 0)
    finally:
        os._exit(code)


def _summary(name: str, counts: Counter[str]) -> str:
    return f"{name}, {counts.total()} mutants: " + ", ".join(f"{each} {counts[each]}" for each in FATES)


def main(wanted: list[str]) -> None:
    importlib.import_module("z3")
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for pattern in COPIED:
            for path in ROOT.glob(pattern):
                (scratch / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, scratch / path.relative_to(ROOT))
        compileall.compile_dir(scratch / "regretproof", quiet=1)
        for path in FILES:
            target = scratch / path.relative_to(ROOT)
            original = target.read_bytes()
            changes = [(f"{_name(path)}: {change}", source) for change, source in mutants(target, path in WIDE)]
            changes = [each for each in changes if not wanted or any(text in each[0] for text in wanted)]
            if changes and path in WIDE:
                record(path.stem)
            if changes and fate(scratch, path) != "survived":
                raise SystemExit(f"the tests of {_name(path)} fail before any change")
            for description, source in changes:
                target.write_text(source, "utf-8")
                fates[_name(path)][outcome := fate(scratch, path)] += 1
                if outcome == "survived":
                    print(f"survived: {description}", flush=True)
            target.write_bytes(original)
            if changes:
                print(_summary(_name(path), fates[_name(path)]), flush=True)
    print(_summary("all", sum(fates.values(), Counter())))


if __name__ == "__main__":
    main(sys.argv[1:])
