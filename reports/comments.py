"""A comment of the staff: its formulas typeset, and all else as it was typed."""

from __future__ import annotations

import re
from functools import lru_cache

from markupsafe import Markup, escape

from regretproof.errors import InputError
from regretproof.language.latex.tokens import source, tokenize
from regretproof.reports.annotated.displays import FormulaSetter

# As in Pandoc, a dollar sign with a space on its inner side is money.
_FORMULA = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$([^\s$](?:[^$]*[^\s$])?)\$(?!\d)|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)


@lru_cache(maxsize=1024)
def comment(text: str) -> Markup:
    parts, end = [], 0
    for found in _FORMULA.finditer(text):
        try:
            tokens = tokenize(found[found.lastindex or 0])
        except InputError:
            continue
        parts += [escape(text[end : found.start()]), FormulaSetter({}, source).inline(tokens)]
        end = found.end()
    return Markup().join([*parts, text[end:]])
