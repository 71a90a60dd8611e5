"""Rewrites a statement of the learner's code so that its process sees what it catches, imports and seeds.

Each hook is a built-in name there. None changes which errors the code gets, or its line numbers.
"""

from __future__ import annotations

import ast

CAUGHT = "__caught__"  # called with no argument while an error leaves the body of a `try` or a `with`
IMPORTED = "__imported__"  # called with the name of a top-level module, after it was imported
SEEDING = "__seeding__"  # called with a function that may seed a generator, and gives the one to call instead
CLOCK = "__clock__"  # called with the time, cut to a whole number as for a seed, and gives the one to use instead

SEEDERS = {
    *("seed", "Random", "default_rng", "RandomState", "SeedSequence"),
    *("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"),
    *("manual_seed", "set_seed", "PRNGKey"),  # of PyTorch, TensorFlow and JAX
}
SEED_OPTIONS = {"seed", "random_state", "rng"}  # by which SciPy and others take a seed for one call


def hooked(statement: ast.stmt, aliases: set[str]) -> ast.Module:
    """`aliases` gathers the names under which the file has imported any of the `SEEDERS`."""
    module: ast.Module = _Hooks(aliases).visit(ast.Module([statement], []))
    return ast.fix_missing_locations(module)


class _Hooks(ast.NodeTransformer):
    def __init__(self, aliases: set[str]) -> None:
        self._aliases = aliases

    def _guard(self, node: ast.Try | ast.With) -> ast.stmt:
        self.generic_visit(node)
        handler = ast.ExceptHandler(None, None, [ast.Expr(_call(CAUGHT)), ast.Raise(None, None)])
        node.body = [ast.Try(node.body, [handler], [], [])]
        return node

    visit_Try = visit_With = _guard

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [node, *(_imported(alias.name, node) for alias in node.names)]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        self._aliases.update(alias.asname for alias in node.names if alias.asname and alias.name in SEEDERS)
        return [node, _imported(node.module, node)] if node.module and not node.level else [node]

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        name = _name_of(node)
        if name in SEEDERS or name in self._aliases or any(option.arg in SEED_OPTIONS for option in node.keywords):
            node.func = _call(SEEDING, node.func)
        elif name in ("int", "round") and len(node.args) == 1 and _is_the_time(node.args[0]):
            return _call(CLOCK, node)
        return node


def _name_of(call: ast.Call) -> str:
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _is_the_time(value: ast.expr) -> bool:
    """In any unit. A difference of times is a duration, and is left alone."""
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult):
        return _is_the_time(value.left) or _is_the_time(value.right)
    return isinstance(value, ast.Call) and not value.args and _name_of(value) in ("time", "timestamp")


def _imported(module: str, place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Expr(_call(IMPORTED, ast.Constant(module.partition(".")[0]))), place)


def _call(hook: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(hook, ast.Load()), list(arguments), [])
