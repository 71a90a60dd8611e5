"""Sheets in many styles. `@1` stands for the answer to question 1, and `@9` for text that is no answer."""
# ruff: noqa: E501 (a sheet is easier to read with its lines whole)

import json
import re
from dataclasses import replace

import pytest

from regretproof.grading.answers import find_answers
from regretproof.grading.archives import folder_entries
from regretproof.grading.outcome import Outcome
from regretproof.grading.settling import settle, to_judge

FORMULA = 'kind = "formula"\npoints = 1\nname = "x"\nanswer = "1"'
TITLES = {"1": "The doubling trick", "2a": "An upper tail", "2b": "The best exponent", "3": "Projections"}
CODES = {"1": "710", "2a": "721", "2b": "722", "3": "730", "9": "799"}


@pytest.fixture
def find(tmp_path, assignment_of, write_tree):
    def run(files, *, orders=None, extra="", handout=""):
        (tmp_path / "handout.md").write_text(filled(handout) or "Homework")
        tables = "".join(
            f'[[question]]\nid = "{name}"\ntitle = "{title}"\n{FORMULA}\n' for name, title in TITLES.items()
        )
        run.assignment = assignment_of(f'title = "T"\nhandout = ["handout.md"]\n{tables}{extra}')
        (tmp_path / "work").mkdir()
        folder = write_tree(tmp_path / "work", {name: filled(text) for name, text in files.items()})
        entries = [replace(entry, order=(orders or {}).get(entry.name, 0)) for entry in folder_entries(folder)]
        return find_answers(run.assignment, entries)

    return run


@pytest.fixture
def marks(find):
    """Each question's finding, with a question mark if it waits. Only its own code is a right answer."""

    def run(files, **options):
        found, _ = find(files, **options)
        settled = {}
        for question in find.assignment.questions:
            outcomes = {
                path: Outcome("correct" if CODES.get(question.id, "?") in answer.text else "wrong-formula")
                for path, answer in to_judge(found[question.id]).items()
            }
            outcome, _ = settle(question, found[question.id], outcomes)
            settled[question.id] = outcome.finding + ("?" if outcome.needs_review else "")
        return settled

    return run


def filled(text):
    return re.sub(r"@(\d[ab]?)", lambda name: f"$x = {CODES[name[1]]}$", text)


def placed(found):
    """The answers that each question was given, by their names."""
    texts = {name: " ".join(a.text for a in each.answers.values()) for name, each in found.items() if not each.guessed}
    return {name: [key for key, code in CODES.items() if code in text] for name, text in texts.items()}


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n@9"


LATEX = {
    "titled boxes": document(
        r"""\begin{tcolorbox}[title=Problem 1] Prove @9. \end{tcolorbox} @1 \begin{tcolorbox}[title={Problem 2(a)}] Find it. \end{tcolorbox} @2a \begin{tcolorbox}[title=Problem 2(b)]\end{tcolorbox} @2b \begin{tcolorbox}[colback=red,title=Problem 3]\end{tcolorbox} @3"""
    ),
    "a description list": document(
        r"""\begin{description}\item[\textbf{Problem 1.}] @1 \item[Problem 2] \hfill \begin{description}\item[a.] @2a \item[b.] @2b\end{description}\item[Problem 3 (5 pts)] @3\end{description}"""
    ),
    "plain TeX macros": document(
        r"""\pb 1 @1 \pb{2} \pt @2a \pt @2b \pb3 @3""",
        r"\def\pb#1{\par\noindent{\bf Problem #1.}} \newcounter{c}\def\pt{\stepcounter{c}\par(\alph{c})}",
    ),
    "numbered proofs": document(
        r"""\begin{proof}[Problem 1] @1\end{proof}\begin{proof}[Solution to 2(a)] @2a\end{proof}\begin{proof}[Proof of 2b] @2b\end{proof}\begin{proof}[Solution of Exercise 3] @3\end{proof}"""
    ),
    "questions within exercises": document(r"""\section*{Exercice n°1} @1 \section*{Exercice n\textdegree 2} \textbf{Question 1.} @2a

\textbf{Question 2.} @2b \section*{Exercice 3 : projections} @3"""),
    "questions and answers": document(
        r"""\begin{question} Show @9. \end{question}\begin{answer} @1 \end{answer}\begin{question}\begin{subquestion}Find.\end{subquestion}\begin{answer} @2a \end{answer}\begin{subquestion}Why?\end{subquestion}\begin{answer} @2b \end{answer}\end{question}\begin{question} X \end{question}\begin{answer} @3 \end{answer}"""
    ),
    "exam class": document(r"""\begin{questions}
\question[4] Prove that @9.
\begin{solution}[2in] @1 \end{solution}
\question Let @9.
\begin{parts}
\part[2] Show that @9. \begin{solution} @2a \end{solution}
\part[2] Which value is best? \begin{solution} @2b \end{solution}
\end{parts}
\titledquestion{Projections}[3] We want @9.
\begin{solutionorbox}[1in] @3 \end{solutionorbox}
\end{questions}"""),
    "homeworkProblem": document(
        r"""\begin{homeworkProblem} Give a bound on @9.

\textbf{Solution}

@1 \end{homeworkProblem}
\begin{homeworkProblem}
\textbf{Part One}

@2a

\textbf{Part Two}

@2b \end{homeworkProblem}
\begin{homeworkProblem}[3] @3 \end{homeworkProblem}""",
        r"""\newenvironment{homeworkProblem}[1][-1]{\ifnum#1>0 \setcounter{hw}{#1}\fi
\section{Problem \arabic{hw}}}{\stepcounter{hw}}""",
    ),
    "theorem environments": document(
        r"""\begin{exercise}[10 points] Let @9. \end{exercise}
\begin{proof} @1 \end{proof}
\begin{exercise} \begin{enumerate}[label=(\alph*)] \item Show @9. \item Find the best value. \end{enumerate}
\end{exercise}
\begin{proof}[Solution] \begin{enumerate}[label=(\alph*)] \item @2a \item @2b \end{enumerate} \end{proof}
\begin{exercise} Show that @9. \end{exercise} @3""",
        r"\newtheorem{exercise}{Exercise}",
    ),
    "macros of an absent class": document(
        r"\problem{3} @3 \problem{1}{The doubling trick} @1 \problem{2} \part @2a \part @2b"
    ),
    "counters that are set": document(r"""\setcounter{section}{2}\section{} @3
\setcounter{section}{0}\section{} @1 \section{}
\begin{enumerate} \item @2a \end{enumerate}
\begin{enumerate}\setcounter{enumi}{1} \item @2b \end{enumerate}"""),
    "typed items": document(r"""\begin{itemize}
\item[Ex1] Prove @9.
\item[] Solution

@1
\item[2.1] Let @9.
\item[] \textbf{Solution:} @2a
\item[2.2] @2b \begin{itemize} \item a remark \end{itemize}
\item[Ex3] @3
\end{itemize}"""),
    "bare numbers": document("1. @1\n\n2.1 We have @2a\n\n2.2 Here\n0.5 is too much, so @2b\n\n3. @3"),
    "one solution for all parts": document(r"""\section{[50pts] The doubling trick} Prove @9.
\begin{solution} @1 \end{solution}
\section{[30pts] Tails}
(2.i) Show that @9.

(2.ii) Find the best @9.
\begin{solution}
(2.i) @2a

(2.ii) @2b
\end{solution}
\section{[20pts] Projections} @3"""),
    "own lists": document(
        r"""\begin{probs} \item @1 \begin{enumerate} \item first \item second \end{enumerate}
\item \begin{subprobs} \item @2a \item @2b \end{subprobs} \item @3 \end{probs}""",
        r"\newenvironment{probs}{\begin{list}{\arabic{p}.}{}}{\end{list}} \newlist{subprobs}{enumerate}{1}",
    ),
    "resumed lists": document(r"""\begin{enumerate} \item Prove @9. \end{enumerate} @1
\begin{enumerate}[resume] \item \end{enumerate} (a) @2a

(b) @2b
\begin{enumerate}[start=3] \item @3 \end{enumerate}"""),
    "German": document(r"""\section*{\"Ubungsblatt 4}
\subsection*{Aufgabe 1 (4 Punkte)} @1
\subsection*{Aufgabe 2} \paragraph{a)} @2a \paragraph{b)} @2b
\subsection*{\"Ubung 3} Zeigen Sie @9. \\ \textbf{L\"osung:} @3"""),
    "old font switches": document(r"""\noindent{\bf 1.} @1 \\
{\large\bf Problem \#2(a)} @2a
\par\underline{Problem 2, part (b):} @2b
\vspace{1cm}

\noindent \textsc{Problem III.} @3"""),
    "comments and listings": document(r"""\section*{Problem 1} @1
% \section*{Problem 3}
\begin{verbatim}
Problem 3
\end{verbatim}
\section*{Problem 2} (a) We get @2a. (b) We get @2b.
\section*{Problem 3} @3
\section*{Acknowledgements} @9"""),
    "references": document(r"""\textbf{Problem 1.} @1

\textbf{Problem 2.}
(a) We use the bound of
Problem 1. It gives @2a

(b) Now $u \overset{(a)}{\le} v$, where
(a) follows from convexity. So @2b

\textbf{Problem 3.}
Problem 1 shows that @3"""),
    "macros that wrap": document(
        r"\Q{1}{Prove that @9.} \sol{@1} \Q{2a}{Bound it} \sol{@2a} \Q{2b}{} \sol{@2b} \Q{3}{} \sol{@3}",
        r"\newcommand{\Q}[2]{\subsection*{Question #1} #2} \newcommand{\sol}[1]{{\color{blue} #1}}",
    ),
    "the sheet's number first": document(
        r"\section*{Exercise 4.1} @1 \section*{Exercise 4.2} a) @2a \\ b) @2b \section*{Exercise 4.3} @3"
    ),
    "a preface, and parts of parts": document(r"""\begin{enumerate} \item @9 \item Hand in early. \end{enumerate}
\section{One} \begin{enumerate} \item[(2.i)] Prove it. \item[(3.i)] Again. \end{enumerate} \begin{solution} @1 \end{solution}
\section{Two} (1) @2a

(2) @2b \section{Three} @3"""),
    "an appendix that counts again": document(r"""\section{Part A: Theory} \subsection{1. One} @1 \subsection{2a} @2a
\subsection{2b} @2b \subsection{3. Three} \textbf{Problem 1.} of this idea is @3
\section{Part B: Sources} \subsection{1. Books} @9 \subsection{Q3 in code} @9"""),
    "a first section that is no problem": document(r"""\section{Collaborators} @9 \section{The Doubling Trick} @1
\section{Tails} \subsection{An upper tail} @2a \subsection{The best exponent} @2b \section{Projections} @3"""),
}
MARKDOWN = {
    "a list of ones": "1. @1\n1. Tails\n    1. @2a\n    1. @2b\n1. @3",
    "escaped labels": "1\\. @1\n\n2\\. a\\) @2a\n\nb\\) @2b\n\n3\\. @3",
    "ornaments": "---\ntitle: HW\n---\n### **Problem 1** [10 pts]\n@1\n\n---\n### **Problem 2**\n#### 2(a)\n@2a\n#### 2(b): best\n@2b\n\n---\n### ✏️ Problem 3\n@3",
    "ruled headings": "=== Problem 1 ===\n@1\n--- Problem 2 ---\n[a] @2a\n[b] @2b\n*** PROBLEM 3 ***\n@3",
    "Russian": "Задача №1.\n@1\n\nЗадача 2.\nа) @2a\nб) @2b\n\nЗадача 3.\nРешение. @3",
    "Spanish": "**Ejercicio 1.-** @1\n\n**Ejercicio 2.-**\n\n*Apartado a)* @2a\n\n*Apartado b)* @2b\n\n**Ejercicio 3.-** @3",
    "labelled questions": """# HW 2
1. **Question:** Is @9?

   **Answer:** @1
2. Two parts.
   a. **Question:** Bound @9.
      **Answer:** @2a
   b) **Answer:** @2b
3. @3""",
    "numbered steps": "1. First\n\n1. one step\n2. another, @1\n3. done\n\n2. Next\n\na) @2a\nb) @2b\n\n3. @3",
    "Chinese": "## 第一题\n@1\n## 第二题\n（1）@2a\n\n（2）@2b\n## 第三题\n解：@3",
    "a language that is not listed": "## Ülesanne 1\n@1\n## Ülesanne 2\n### a\n@2a\n### b\n@2b\n## Ülesanne 3\n@3",
    "parts at the same rank": "## Q1\n@1\n## Q2\n## (a)\n@2a\n## (b)\n@2b\n## Q3\n@3\n## Feedback\n@9",
    "quoted questions": "### 1\n> Prove that @9.\n\n@1\n### 2a\n*Find @9.*\n\n@2a\n### 2 b\n@2b\n### 3\n@3",
    "underlined": "Problem 1\n=========\n@1\n\nProblem 2\n=========\n- (a) @2a\n- (b) @2b\n\nProblem 3\n=========\n@3",
    "bold titles": "**The doubling trick**\n@1\n\n**Base case**\nok\n\n**An upper tail**\n@2a\n\n**The best exponent**\n@2b\n\n"
    "**Projections**\n@3\n\n**Extra credit**\n@9",
    "a list before the problems": "1. Worked alone, @9\n2. No books\n\n# Problem 1\n@1\n# Problem 2\n1. @2a\n2. @2b\n# Problem 3\n@3",
    "headings twice": "## Problem 1\nLet @9.\n## Problem 3\n@9\n# Solutions\n## Problem 1\n@1\n## Problem 2a\n@2a\n"
    "## Problem 2b\nFind the minimum: @2b\n## Problem 3\nWhy? @3",
    "all questions first": "# Questions\n## Problem 1\nProve @9.\n## Problem 3\nIs @9?\n# Solutions\n## Solution 1\n@1\n"
    "## Solution 2\n**(a)** @2a\n\n**(b)** @2b\n## Solution 3\n@3",
}
OTHERS = {
    "plain text": ("a.txt", "Q1: @1\nQ2a) @2a\n# a comment\nQ2b) @2b\nQ3 - @3"),
    "short keys": ("a.txt", "1) @1\n2a) @2a\n2b) @2b\n3) @3"),
    "typed lists": ("text.html", '<h1>Sheet 1: A</h1><ol><li>@1</li><li><ol type="a"><li>@2a<li>@2b</ol></li><li>@3</ol>'),
    "typed nested numbers": ("text.html", "<ol><li>@1</li><li><ol><li>@2a</li><li>@2b</li></ol></li><li><p>@3</p></li></ol>"),
    "typed bold": ("text.html", "<p><b>Problem 1</b><br>@1<p><b>Problem 2a:</b> @2a<p><b>2b.</b> @2b<p>Problem 3<p>@3"),
    "a notebook": (
        "ex1.ipynb",
        json.dumps({"cells": [{"cell_type": "markdown", "source": s} for s in ("<h2>Task 1</h2>", "@1", "#Task 2.1\n@2a",
                                                                               "**Task 2.2**", "@2b", "# Task 3\n@3")]}),
    ),
}  # fmt: skip
SHEETS = {style: ("hw1.tex", text) for style, text in LATEX.items()}
SHEETS |= {style: ("exercise-1.md", text) for style, text in MARKDOWN.items()} | OTHERS
EACH_ITS_OWN = {name: [name] for name in TITLES}


@pytest.mark.parametrize("style", SHEETS)
def test_each_question_gets_its_own_answer(find, style):
    found, _ = find(dict([SHEETS[style]]))
    assert placed(found) == EACH_ITS_OWN


def test_answers_written_into_the_handout_lose_its_text(find):
    handout = "## Problem 1\nWrite one line of this form:\n\n    @9\n\n## Problem 3\nThe set is closed and @9.\n"
    sheet = handout.replace("## Problem 3", "@1\n\n## Problem 3") + "\n@3"
    assert placed(find({"handout.md": sheet}, handout=handout)[0]) == {"1": ["1"], "3": ["3"]}


def test_text_under_no_question_is_accounted_for(find):
    _, fates = find({"hw.md": "## Q1\n@1\n## Scratch\n\n@9\n@9\n## Q3\n@3"})
    assert fates["hw.md"].endswith("under no question: line 5-6")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"hw.md": "## Q1\n@9\n## Q2\n(a) @2a\n(b)\n## Q3\n@3"}, "wrong-formula correct absent? correct"),
        ({"hw.md": "## Q1\n@1\n## Q2\n@2b\n## Q3\n@3"}, "correct wrong-formula? correct? correct"),
        ({"hw.md": "## Q1\n@9\n## More\n@3"}, "wrong-formula? unrecognised? unrecognised? correct?"),
        (
            {"hw.tex": r"\begin{enumerate}\item @1 \item @3\end{enumerate}"},
            "correct wrong-formula? wrong-formula? absent?",
        ),
        ({"1.txt": "@9", "q2a.txt": "@2a", "3.txt": ""}, "wrong-formula correct missing missing"),
        ({"1.txt": "@1", "2.md": "a) @2a\nb) @9", "3.txt": "@3"}, "correct correct wrong-formula correct"),
        ({"1.txt": "@1\nFor problem 3 it is the same.", "2a.txt": "@2a"}, "correct correct missing absent?"),
        ({"ex1.txt": "@9"}, "wrong-formula? unrecognised? unrecognised? unrecognised?"),
        ({"1.txt": "@9", "2a.txt": "@2a", "scan.jpg": "x"}, "wrong-formula? correct unreadable? unreadable?"),
        ({"1.tex": "@9", "1.pdf": "x", "2a.tex": r"@9 \input{gone}"}, "wrong-formula wrong-formula? absent? absent?"),
        (
            {"1.md": "@9 ![](a.png)", "2a.txt": "@2a", "2b.txt": "@2b", "3.pdf": "x"},
            "wrong-formula? correct correct unreadable?",
        ),
        ({"1.txt": "@9", "q1_final.txt": "@1", "3.tex": "% @3"}, "wrong-formula? missing missing absent?"),
        ({"1.md": "```python\nx = 710\n```", "3.txt": "@3\nSolution: @9"}, "correct absent? absent? wrong-formula?"),
        ({"ex1.md": "## Problem 1\n@9\n## Tails\n@1"}, "wrong-formula? unrecognised? unrecognised? unrecognised?"),
        ({}, "missing missing missing missing"),
    ],
)
def test_a_mark_is_final_only_where_the_split_is_sure(marks, files, expected):
    assert " ".join(marks(files).values()) == expected


@pytest.mark.parametrize("files", [{"hw.md": "## Q1\n@1\n## Q4\nBecause."}, {"hw.pdf": "x"}, {}])
def test_a_manual_question_always_waits(marks, files):
    assert marks(files, extra='[[question]]\nid = "4"\nkind = "manual"\npoints = 1')["4"] == "manual?"


def test_included_files_keep_their_own_lines_and_get_the_macros(find):
    main = document(
        "\\section*{Problem 1}\n\\input{parts/a}\n\\section*{Problem 3}\n\\subfile{b.tex}", r"\usepackage{amsmath,own}"
    )
    files = {
        "hw/main.tex": main,
        "hw/own.sty": "\\newcommand{\\R}{% real\nr}\n\\def\\my@x{}",
        "hw/parts/a.tex": "\n\n@1",
    }
    found, fates = find(
        files
        | {"hw/b.tex": "\\documentclass[main]{subfiles}\n\\begin{document}\n@3\n\\end{document}", "hw/q1_old.tex": "@9"}
    )
    assert placed(found) == {"1": ["1"], "3": ["3"]}
    first, _, third = found["1"].answers["hw/parts/a.tex"].text.split("\n")
    assert re.search(r"\\newcommand\{\\R\}\{ +r\}", first)
    assert "@" not in first
    assert third == filled("@1")
    assert fates["hw/q1_old.tex"].endswith("the main file does not include it")


def test_inclusion_follows_a_platforms_renaming_and_ends_on_a_cycle(find):
    files = {"main.tex": document(r"\input{parts/q1} \include{q3}"), "q1.tex": "@9", "q1-1.tex": r"@1 \input{main}"}
    found, _ = find(files | {"q3.tex": r"@3 \input{q3}"}, orders={"q1-1.tex": 2})
    assert placed(found) == {"1": ["1"], "3": ["3"]}


def test_nothing_outside_the_submission_is_included(find, tmp_path):
    (tmp_path / "secret.tex").write_text(filled("@9"))
    found, _ = find({"hw.tex": f"\\section*{{Q1}} @1 \\input{{../secret}} \\input{{{tmp_path}/secret}}"})
    assert placed(found) == {"1": ["1"]}


@pytest.mark.parametrize(
    ("ids", "sheet", "expected"),
    [
        (
            "A1 A2 B1",
            "# Part A\n## A.1\n@1\n## A.2\n(a) @2a\n# Part B\n1. @3",
            {"A1": ["1"], "A2": ["2a"], "B1": ["3"]},
        ),
        ("1-1 1-2 q4", "## 1.2\n@1\n## Problem 3\n@9\n## Problem 4\n@3", {"1-2": ["1"], "q4": ["3"]}),
        ("sum tail", "## Problem 2\n@1\n## The sum\n@3", {"tail": ["1"], "sum": ["3"]}),
    ],
)
def test_the_ids_say_how_the_problems_are_numbered(tmp_path, assignment_of, write_tree, ids, sheet, expected):
    assignment = assignment_of('title = "T"\n' + "".join(f'[[question]]\nid = "{i}"\n{FORMULA}\n' for i in ids.split()))
    found, _ = find_answers(assignment, folder_entries(write_tree(tmp_path / "work", {"hw.md": filled(sheet)})))
    assert placed(found) == expected


def test_facts_with_capital_labels_stay_in_their_part(find):
    found, _ = find({"hw.md": "## 1\n@1\n\n## 2\n\n**a)** Two facts:\n\n(A) one\n\n(B) @2a\n\n**b)** @2b\n\n## 3\n@3"})
    assert placed(found) == {name: [name] for name in TITLES}


def test_a_macro_that_is_named_by_a_digit_comes_with_the_answer(find):
    found, _ = find({"hw.tex": document(r"\section*{Problem 1} @1 \section*{Problem 3} @3", r"\def\1{\mathbf 1}")})
    assert all(r"\def\1" in answer.text for answer in found["3"].answers.values())


def test_headings_may_say_what_they_are_on(find):
    body = r"\subsection*{On 3} @3 \subsection*{On 2(b)} @2b \subsection*{Ad 1} @1 \subsection*{On 2(a)} @2a"
    assert placed(find({"hw.tex": document(body)})[0]) == {name: [name] for name in TITLES}
