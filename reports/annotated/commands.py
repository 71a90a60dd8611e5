"""What the commands and environments of LaTeX's prose look like on the page. Any other is shown by its name."""

from __future__ import annotations

from typing import TypeVar

T = TypeVar("T")


def _each(names: str, value: T) -> dict[str, T]:
    return dict.fromkeys(names.split(), value)


ONLY_IN_LATEX = frozenset({r"\item", r"\section", r"\subsection", r"\chapter", r"\begin{proof}", r"\textbf", r"\emph"})
HEADINGS = _each("title part chapter", "h1") | _each("section", "h2")
HEADINGS |= _each("subsection subsubsection paragraph frametitle caption", "h3")
STYLES = _each("textbf alert textsc", "bold") | _each("emph textit textsl underline", "italic")
STYLES |= _each("texttt url", "code") | _each("sout xout st", "struck")
SWITCHES = _each("bf bfseries sc", "bold") | _each("em it itshape sl", "italic") | _each("tt ttfamily", "code")
ASIDES = frozenset({"footnote", "footnotetext", "marginpar", "Comment", "COMMENT", "tcp"})
REFERENCES = frozenset({"ref", "eqref", "cref", "Cref", "autoref", "pageref", "cite", "citep", "citet"})
# With how many arguments, which are hidden too.
HIDDEN = _each("label index author date vspace hspace color textcolor colorbox href usepackage documentclass", 1)
HIDDEN |= _each("pagestyle thispagestyle hypersetup bibliography bibliographystyle graphicspath theoremstyle", 1)
HIDDEN |= _each("column multiinclude usetikzlibrary", 1) | _each("addcontentsline definecolor", 3)
HIDDEN |= _each("setlength setcounter addtocounter newtheorem rule resizebox fontsize", 2)
SILENT = frozenset(
    _each(
        "noindent indent centering maketitle titlepage tableofcontents newpage clearpage pagebreak medskip bigskip "
        "smallskip hfill vfill pause only onslide uncover visible protect relax xspace tiny scriptsize footnotesize "
        "small normalsize large Large LARGE huge Huge rm sf normalfont text textrm textsf textnormal textup mbox fbox "
        "ensuremath hline toprule midrule bottomrule appendix qedhere "
        "sffamily selectfont begingroup endgroup subfloat hbox null footnotemark frontmatter mainmatter fi else ! / -",
        None,
    )
)
CHARACTERS = {
    **{"\\" + character: character for character in "%&#_${}*"},
    **dict.fromkeys(("~", "\\ ", r"\,", r"\;", r"\:"), " "),
    **dict.fromkeys(("&", r"\quad", r"\qquad"), "\N{EM SPACE}"),
    **{r"\dots": "…", r"\ldots": "…", r"\qed": "∎", r"\S": "§", r"\LaTeX": "LaTeX", r"\TO": "to"},
    **{r"\checkmark": "✓", r"\textbackslash": "\\"},
}
ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", "c": "\u0327", "v": "\u030c"}

LISTS = frozenset({"itemize", "enumerate", "description", "parts", "questions"})
ENVIRONMENT_ARGUMENTS = _each("tabular minipage column multicols subfigure thebibliography", 1)
_STATED = "Theorem Lemma Proposition Corollary Claim Definition Assumption Fact Problem Exercise Question Algorithm"
STATED = frozenset(_STATED.split())
TITLES = {title.lower(): title for title in (*STATED, "Proof", "Solution", "Remark", "Example", "Abstract")}
TITLES |= {"thm": "Theorem", "lem": "Lemma", "prop": "Proposition", "cor": "Corollary", "defn": "Definition"}

# Of pseudocode: the words, and the change of depth before and after them.
STATEMENTS = {
    "state": ("", 0, 0),
    **{word: (word, 0, 0) for word in ("require", "ensure", "return")},
    **{word: (word, 0, 1) for word in ("for", "forall", "while", "if")},
    **{f"end{word}": (f"end {word}", -1, 0) for word in ("for", "while", "if")},
    **{"kwin": ("input", 0, 0), "kwdata": ("input", 0, 0), "kwout": ("output", 0, 0), "kwresult": ("output", 0, 0)},
    **{"else": ("else", -1, 1), "elsif": ("else if", -1, 1)},
}
MARKUP = SILENT | STYLES.keys() | SWITCHES.keys() | REFERENCES
