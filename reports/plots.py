"""Charts as inline SVG. They take their colours from the page, so they follow its light or dark theme."""

from __future__ import annotations

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from regretproof.reports.page import figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_POINTS = 400  # a longer line is thinned, keeping its peaks and dips
_DECADES_FROM = 300  # a log axis with a wider ratio than this is marked in powers of 10, and otherwise of 2

# Matplotlib wants real colours. It gets these stand-ins, and the SVG gets the page's variables in their place.
_INKS = {name: f"#01020{k}" for k, name in enumerate(("muted", "rule", "plot-0", "plot-1", "plot-2", "plot-3"))}
_DASHES = ((), (5, 2.5), (1, 2), (6, 2, 1, 2))
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "ytick.left": False,
    "grid.color": _INKS["rule"],
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _INKS["muted"]),
}


@dataclass(frozen=True)
class Series:
    """A line. Its place in the list picks its colour and dashes; `points` marks each value too."""

    label: str | Markup
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "points"] = "line"


def line_chart(
    series: Sequence[Series], x_label: str, y_label: str, *, caption: str = "", log_x: bool = False, log_y: bool = False
) -> Markup:
    """A `<figure>` with up to four lines and their legend. A value that is not finite leaves a gap."""
    with _axes(x_label, y_label) as axes:
        whole_x = True
        for place, line in enumerate(series):
            x, y = _thinned(np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float))
            whole_x &= bool(np.all(x == np.round(x)))
            axes.plot(
                x,
                y,
                color=_INKS[f"plot-{place % len(_DASHES)}"],
                linewidth=1.8,
                linestyle=(0, _DASHES[place % len(_DASHES)]),
                marker="o" if line.style == "points" or len(x) == 1 else "",
                markersize=7 if _is_ringed(place, line) else 4,
                fillstyle="none" if _is_ringed(place, line) else "full",
            )
        _ticks(axes, whole_x=whole_x, log_x=log_x, log_y=log_y)
        svg = _svg(axes, caption or f"{y_label} against {x_label}")
    keys = Markup().join(_legend_entry(place % len(_DASHES), line) for place, line in enumerate(series))
    return _figure(svg + Markup('<ul class="legend">{}</ul>').format(keys), caption)


def _is_ringed(place: int, line: Series) -> bool:
    """Later points are rings, so that the first line's show through where the two agree."""
    return place > 0 and line.style == "points"


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(x) <= MAX_POINTS:
        return x, y
    runs = np.array_split(np.arange(len(x)), MAX_POINTS // 2 - 1)
    kept = np.unique([0, len(x) - 1, *(run[pick(y[run])] for run in runs for pick in (np.argmin, np.argmax))])
    return x[kept], y[kept]


@contextmanager
def _axes(x_label: str, y_label: str) -> Iterator[Axes]:
    from matplotlib import rc_context, rcdefaults
    from matplotlib.figure import Figure

    with rc_context():
        rcdefaults()  # the reader's own matplotlibrc must not restyle a report
        with rc_context(_STYLE):
            # Fixed margins: a layout engine would draw each chart twice.
            axes = Figure(figsize=(5.4, 3.0)).add_axes((0.145, 0.165, 0.825, 0.805))
            axes.set_xlabel(x_label)
            axes.set_ylabel(y_label)
            axes.xaxis.set_label_coords(0.5, -0.125)
            axes.yaxis.set_label_coords(-0.135, 0.5)
            yield axes


def _ticks(axes: Axes, *, whole_x: bool, log_x: bool, log_y: bool) -> None:
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    for axis, scale, whole, log in (
        (axes.xaxis, axes.set_xscale, whole_x, log_x),
        (axes.yaxis, axes.set_yscale, False, log_y),
    ):
        if log:
            scale("log")
            low, high = axis.get_view_interval()
            base = 10 if high > _DECADES_FROM * low else 2
            axis.set_major_locator(LogLocator(base, numticks=7))
            axis.set_minor_locator(NullLocator())
        else:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2))
        axis.set_major_formatter(lambda value, _: figure(value))


def _svg(axes: Axes, description: str) -> Markup:
    from matplotlib import rcParams

    # The salt keeps the ids of different charts on one page apart, and the same from run to run.
    rcParams["svg.hashsalt"] = str(zlib.crc32(f"{description}{axes.dataLim}".encode(errors="replace")))
    text = io.StringIO()
    axes.figure.canvas.print_figure(text, format="svg", facecolor="none", edgecolor="none")
    document = text.getvalue()
    view = re.findall(r'viewBox="([\d. ]+)"', document)[0]
    body = document.partition("</metadata>")[2].replace("fill: #ffffff", "fill: none")
    # The page gives the styles and the font, and numbered ids would clash with those of its other charts.
    body = re.sub(r"<style.*?</style>| id=\"[a-zA-Z.\d]+_\d+\"| id=\"matplotlib[^\"]*\"", "", body, flags=re.DOTALL)
    body = re.sub(r"font-family: [^;\"]*;? ?", "", body)
    body = re.sub(r"\s+", " ", body)
    body = re.sub(r' d="[^"]*"', lambda path: re.sub(r"(?<=\.\d)\d+", "", path[0]), body)  # one decimal place
    for name, ink in _INKS.items():
        body = body.replace(f": {ink}", f": var(--{name})")
    opening = Markup('<svg viewBox="{}" role="img" aria-label="{}">').format(view, escape(description).striptags())
    return opening + Markup(body)


def _legend_entry(place: int, line: Series) -> Markup:
    dashes = " ".join(str(2 * length) for length in _DASHES[place]) or "none"
    paint = 'r="4" fill="none" stroke="currentColor"' if _is_ringed(place, line) else 'r="3" fill="currentColor"'
    dot = Markup(f'<circle cx="16" cy="5" {paint}/>' if line.style == "points" else "")
    return Markup(
        '<li><svg viewBox="0 0 32 10" aria-hidden="true" style="color: var(--plot-{})">'
        '<path d="M0 5H32" stroke="currentColor" stroke-width="2" stroke-dasharray="{}"/>{}</svg><span>{}</span></li>'
    ).format(place, dashes, dot, line.label)


def _figure(content: Markup, caption: str) -> Markup:
    below = Markup("<figcaption>{}</figcaption>").format(caption) if caption else ""
    return Markup('<figure class="plot">{}{}</figure>').format(content, below)
