"""The cells of a Jupyter notebook, and the code that they run."""

from __future__ import annotations

import ast
import json
import re

from regretproof.errors import InputError
from regretproof.sandbox.shell import RUN_THEIR_BODY, WRITE_THEIR_BODY
from regretproof.sandbox.source import CLASS, MAX_CODE, from_ipython, parse_python, without_typography

# IPython takes a cell of one line for a magic even without the `%`.
_BARE_MAGIC = re.compile(r"\A\s*+(?=(?:pip|conda|cd|ls|run|time|matplotlib) [^\n]*+\s*+\Z)")


def notebook_cells(text: str | bytes) -> list[tuple[str, str]]:
    """The type and the source of each cell. Stored outputs are only the student's word, so they are dropped."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"it is not a notebook of format 4 ({type(error).__name__}: {error})") from None
    return [(kind, re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()) for kind, source in cells]


def notebook_code(cells: list[tuple[str, str]]) -> str:
    """The code cells as one module that parses. The sandbox runs it a statement at a time, with IPython's magics."""
    sources = {number: source for number, (kind, source) in enumerate(cells, 1) if kind == "code"}
    if sum(map(len, sources.values())) > MAX_CODE:
        raise InputError(f"it has more than {MAX_CODE:,} characters of code")
    return "\n\n".join(filter(None, (_cell_code(source, number) for number, source in sources.items())))


def _cell_code(cell: str, number: int) -> str:
    code = _as_python(cell)
    match parse_python(code):
        case None:
            return _broken(cell, number)
        case ast.Module(
            [
                ast.Expr(
                    ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(magic), _, ast.Constant(str(body))])
                )
            ]
        ):
            # The body is taken out of its string, so that its classes and imports can be found.
            body = _as_python(body)
            if magic in RUN_THEIR_BODY:
                return body if parse_python(body) else _broken(cell, number)
            if magic in WRITE_THEIR_BODY:
                return code + body if CLASS.search(body) and parse_python(body) else code
            return ""
    return code


def _as_python(cell: str) -> str:
    if parse_python(cell):
        return cell
    code = from_ipython(_BARE_MAGIC.sub("%", cell))
    return code if parse_python(code) else from_ipython(without_typography(cell))


def _broken(cell: str, number: int) -> str:
    """A cell that does not parse raises, as it does in IPython, and spoils no other."""
    comments = "".join(f"# {line}\n" for line in cell.replace("\0", "").split("\n"))
    return f"{comments}raise SyntaxError('cell {number} of the notebook is not valid Python')"
