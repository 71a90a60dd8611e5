"""The cells of a Jupyter notebook, and the code that they run."""

from __future__ import annotations

import json
import re

from regretproof.errors import InputError
from regretproof.sandbox.source import CLASS, parse_python, unpasted

_RUNS_PYTHON = re.compile(r"%%(?:time|capture|writefile|file)\b")


def notebook_cells(text: str | bytes) -> list[tuple[str, str]]:
    """The type and the source of each cell. Stored outputs are only the student's word, so they are dropped."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"it is not a notebook of format 4 ({type(error).__name__}: {error})") from None
    return [(kind, re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()) for kind, source in cells]


def notebook_code(cells: list[tuple[str, str]]) -> str:
    code = []
    for source in (source for kind, source in cells if kind == "code"):
        magic, _, body = source.lstrip().partition("\n")
        if _RUNS_PYTHON.match(magic):
            code.append(_runnable(body))
        elif not magic.startswith("%%"):
            code.append(_runnable(source))
    return "\n\n".join(filter(None, code))


def _runnable(cell: str) -> str:
    """The cell without magics. In a notebook a cell that does not parse spoils no other, so such a cell is dropped."""
    plain = unpasted(cell)
    return plain if parse_python(plain) is not None or CLASS.search(plain) else ""
