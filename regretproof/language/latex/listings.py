"""Whether a block of code is a program, or mathematics that is only set like one."""

from __future__ import annotations

import ast
import re
import warnings

_PYTHON = re.compile(r"```(?:py|python3?)[ \t]*\n(?P<code>.*)```", re.I | re.S)
_A_LOOP = re.compile(r"^[\s\d.:]*(for|while|repeat)\b[^\n]*(:|\bdo|\{)[ \t]*\n[ \t]+\S", re.I | re.M)
_STEERS = re.compile(r"[\s\d.:]*(for|while|repeat|until|if|elif|else)\b", re.I)
_COMPARES = re.compile(r"<(?!-)|(?<!-)>|[≤≥≠]|[=!]=|\\[lg]e|\bassert\b")


def is_program(block: str) -> bool:
    """Whether it is pseudocode with a loop, or Python that parses, and states no relation. It is never run."""
    fenced = _PYTHON.fullmatch(block)
    if not fenced:
        lines = [line for line in block.splitlines() if not _STEERS.match(line)]
        return bool(_A_LOOP.search(block)) and not _COMPARES.search("\n".join(lines))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(fenced["code"])
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return bool(tree.body) and not any(map(_may_claim, ast.walk(tree)))


def _may_claim(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call))
