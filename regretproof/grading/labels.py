"""The numbers that people give to problems and their parts: `Problem 3`, `2(a)`, `(2.i)`, `b)`, `Solution to 4`."""

from __future__ import annotations

import re
from dataclasses import dataclass

Address = tuple[int, ...]  # (3, 1) is the first part of problem 3, whether it is typed 3a, 3.1 or 3(i)

PROBLEM_WORDS = (
    "problem|question|exercise|task|prob|ques|exer|exo|qn|ex|no|nr|q|p|aufgabe|[üu]bung|frage|exercice|probl[èe]me"
    "|ejercicio|problema|pregunta|exerc[íi]cio|quest[ãa]o|esercizio|domanda|opgave|oefening|vraag|uppgift|oppgave"
    "|teht[äa]v[äa]|zadanie|[úu]loha|feladat|soru|soal|b[àa]i|c[âa]u|задача|задание|упражнение|вопрос|άσκηση"
    "|שאלה|תרגיל|سؤال|سوال|تمرین|问题|习题|题目|练习|题|問題|問|第|문제|ข้อ"
)
SOLUTION_WORDS = (
    "solutions?|soln|sol|l[öo]sung|soluci[óo]n|solu[çc][ãa]o|soluzione|oplossing|rozwiązanie|решение|解答|解|풀이"
)
# These also stand after the working, or after a lemma, so what comes before them need not be the question.
ANSWER_WORDS = "answers?|ans|proof|pf|antwort|beweis|r[ée]ponse|preuve|respuesta|ответ|доказательство|答案|答|证明"
# Headings inside an answer, and numbered things that are not problems.
ARGUMENT_WORDS = re.compile(
    rf"(?:\w+ ){{0,2}}(?:{SOLUTION_WORDS}|{ANSWER_WORDS}|steps?|cases?|base|basis|induct\w+|hypothesis|claim|lemma"
    r"|theorem|thm|fact|proposition|corollary|definitions?|notation|set-?up|idea|intuition|approach|goal|given|remarks?"
    r"|notes?|conclusion|result|check|(?:upper|lower) bound|combin\w+|putting|round|figure|table|algorithm|equation"
    r"|derivation|qed|schritt|fall|[ée]tape|cas|paso|caso)\b",
    re.IGNORECASE,
)
SHEET_WORDS = re.compile(r"\b(?:homework|hw|assignment|sheet|p?set|ps|week|lecture|chapter)(?![a-z])|blatt|作业", re.I)

_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_SPELLED = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_CHINESE = "一二三四五六七八九十"
_CYRILLIC = "абвгд"
_ORDINALS = {name: place for names in (_ROMAN, _SPELLED, _CHINESE, _CYRILLIC) for place, name in enumerate(names, 1)}

_PART_WORDS = "(?:sub-?)?part|teil(?:aufgabe)?|partie|parte|apartado|inciso|item"
_LETTER = rf"(?:{'|'.join(reversed(_ROMAN))}|[a-h{_CYRILLIC}])(?![^\W_])"
POINTS = re.compile(r"[\[(] ?\d[\d.,/+ ]{0,9}(?:p|pts?|points?|marks?|punkte?|分|%)\.? ?[\])]", re.IGNORECASE)
_START = re.compile(
    rf"(?:{POINTS.pattern} ?)?(?:(?:on|ad|re|zu):? (?=\d\W|\d[a-h]\b|\d$|{PROBLEM_WORDS}))?"
    rf"(?P<solution>(?:{SOLUTION_WORDS}|answers?|proof(?= of))\b[ :(]*(?:(?:to|for|of|zu|de|du) )?)?"
    rf"(?:(?P<problem>{PROBLEM_WORDS})(?:[. _-]{{0,3}}(?:[#№]|n[°ºo.]?)? ?(?=[\d({_CHINESE}])| +)"
    rf"|(?P<part>{_PART_WORDS})\b[ _-]*|(?P<sign>#)(?=\d))?"
    rf"(?P<bracket>[(\[（])?"
    rf"(?:(?P<number>\d{{1,3}}(?!\d)|[{_CHINESE}](?=[题題問、.:：]|$)|(?:{'|'.join(_SPELLED)})\b)[题題問]?"
    rf"|(?P<letter>{_LETTER}|[a-h](?=\d)))",
    re.IGNORECASE,
)
_SUBPART = re.compile(
    rf"(?:[._-]|(?<=\b[a-h]))(\d{{1,2}})(?!\d)|\((\d)\)|[ .,:_–-]{{0,3}}\(?(?:{_PART_WORDS})[ _]?\(?(\d|{_LETTER})\)?"
    rf"|[ .]{{0,2}}[(（]({_LETTER})[)）]|[._-]?({_LETTER})| ({_LETTER})(?=[).:]|$)",
    re.IGNORECASE,
)
_CLOSE = re.compile(r"(?:\\?[)\]）])?(?:\\?[.:：、])?(?: ?[-–—]+(?= ))?")
MAX_DEPTH = 3


@dataclass(frozen=True)
class Label:
    address: Address
    shape: str  # a sign for each component: 1 for a number, a for a letter, i for a Roman numeral
    word: str  # "problem" or "part", if it is called so
    solution: bool  # it says "Solution to"
    ending: str  # the punctuation after it
    length: int  # in characters
    bracketed: bool = False
    capital: bool = False  # it starts with a capital letter, as in A.2
    initial: str = ""  # of its word for a problem, which tells "Question" from "Exercise"

    @property
    def is_part(self) -> bool:
        return self.shape[0] != "1" or self.word == "part"

    @property
    def is_explicit(self) -> bool:
        """Whether it numbers a problem wherever it stands, as a bare number does not."""
        return not self.is_part and (self.word == "problem" or len(self.address) > 1)


def read_label(text: str) -> Label | None:
    """The label that the text starts with."""
    start = _START.match(text)
    if not start:
        return None
    word = "part" if start["part"] else "problem" if start["problem"] or start["solution"] or start["sign"] else ""
    first = start["number"] or start["letter"]
    if first.casefold() in _SPELLED and not word:
        return None
    components, end = [first], start.end()
    while len(components) < MAX_DEPTH and (more := _SUBPART.match(text, end)):
        components.append(next(filter(None, more.groups())))
        end = more.end()
    shape = "".join(map(_shape, components))
    if start["problem"] and shape[0] == "i" and first.isupper():  # Problem IV
        shape = "1" + shape[1:]
    close = _CLOSE.match(text, end)
    ending = close[0] if close else ""
    if start["bracket"] and not ending.startswith((")", "]", "）")):
        return None
    address, length = tuple(map(_ordinal, components)), end + len(ending)
    solution, bracketed, initial = bool(start["solution"]), bool(start["bracket"]), (start["problem"] or "")[:1]
    return Label(address, shape, word, solution, ending, length, bracketed, first.isupper(), initial.casefold())


def _shape(component: str) -> str:
    if component.casefold() in _ROMAN:
        return "i"
    return "a" if len(component) == 1 and component.isalpha() and component not in _CHINESE else "1"


def _ordinal(component: str) -> int:
    if component.isdecimal():
        return int(component)
    return _ORDINALS.get(component.casefold()) or ord(component.casefold()[0]) - ord("a") + 1
