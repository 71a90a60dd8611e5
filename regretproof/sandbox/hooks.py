"""Rewrites a statement of the learner's code so that its process sees what it catches, imports and seeds.

Each hook is a built-in name there. None changes which errors the code gets, or its line numbers.
"""

from __future__ import annotations

import ast

CAUGHT = "__caught__"  # called with no argument while an error leaves the body of a `try` or a `with`
IMPORTED = "__imported__"  # called with the name of a top-level module, after it was imported
SEEDING = "__seeding__"  # called with a function that may seed a generator, and gives the one to call instead

SEEDERS = {"seed", "Random", "default_rng", "RandomState", "SeedSequence", "PCG64", "MT19937", "Philox", "SFC64"}


def hooked(statement: ast.stmt) -> ast.Module:
    module: ast.Module = _Hooks().visit(ast.Module([statement], []))
    return ast.fix_missing_locations(module)


class _Hooks(ast.NodeTransformer):
    def _guard(self, node: ast.Try | ast.With) -> ast.stmt:
        self.generic_visit(node)
        handler = ast.ExceptHandler(None, None, [ast.Expr(_call(CAUGHT)), ast.Raise(None, None)])
        node.body = [ast.Try(node.body, [handler], [], [])]
        return node

    visit_Try = visit_With = _guard

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [node, *(_imported(alias.name, node) for alias in node.names)]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        return [node, _imported(node.module, node)] if node.module and not node.level else [node]

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        match node.func:
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in SEEDERS:
                node.func = _call(SEEDING, node.func)
        return node


def _imported(module: str, place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Expr(_call(IMPORTED, ast.Constant(module.partition(".")[0]))), place)


def _call(hook: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(hook, ast.Load()), list(arguments), [])
