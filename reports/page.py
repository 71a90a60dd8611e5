"""A template and its values become one HTML file that needs nothing else to open.

A page extends `base.html`. Every value is escaped unless it is `Markup`, as plots and formulas are.
Filters: `term | math` typesets a term within a sentence and `term | formula` on lines of its own;
`x | figure` rounds a number; `n | count("step")` gives "3 steps".
"""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import SupportsFloat

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from regretproof.files import write_text
from regretproof.reports.formulas import formula, math
from regretproof.reports.mathfont import font_face

_SCIENTIFIC_FROM = 1e12
_TEMPLATES = Path(__file__).with_name("templates")
_NO_SCRIPT = "default-src 'none';"
_SOME_SCRIPTS = f"{_NO_SCRIPT} script-src 'strict-dynamic'"


def render(template: str, /, **values: object) -> str:
    html = environment().get_template(template).render(values)
    if "<math" not in html:
        return html
    # Only the finished page tells which glyphs its mathematics needs.
    return html.replace("</head>", f"<style>{font_face(html)}</style>\n</head>", 1)


def with_script(html: str, name: str, **data: str) -> str:
    """The page with one of our scripts, which its policy then allows by its hash. No other script can run."""
    script = (_TEMPLATES / name).read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head, body = html.split("</head>", 1)
    if _SOME_SCRIPTS not in head:
        head = head.replace(_NO_SCRIPT, f"{_SOME_SCRIPTS};", 1)
    head = head.replace(_SOME_SCRIPTS, f"{_SOME_SCRIPTS} 'sha256-{digest}'", 1)
    attributes = Markup().join(Markup(' data-{}="{}"').format(*each) for each in data.items())
    return f"{head}</head>" + body.replace("</body>", f"<script{attributes}>{script}</script>\n</body>", 1)


def write_page(path: Path, template: str, /, **values: object) -> None:
    write_text(path, render(template, **values))


def figure(value: SupportsFloat, digits: int = 4) -> str:
    number = float(value) + 0.0  # the sum turns -0 into 0
    is_written_whole = 10 ** (digits - 1) <= abs(number) < _SCIENTIFIC_FROM
    text = f"{number:,.0f}" if is_written_whole else f"{number:.{digits}g}"
    return text.replace("-", "\N{MINUS SIGN}")


def count(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(math=math, formula=formula, figure=figure, count=count)
    templates.globals.update(version=version("regretproof"))
    return templates
