"""The marks of a sheet's structure, in their order: headings, list items, typed labels, and the starts of solutions."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto

from regretproof.grading.labels import (
    ANSWER_WORDS,
    ARGUMENT_WORDS,
    POINTS,
    PROBLEM_WORDS,
    SHEET_WORDS,
    SOLUTION_WORDS,
    Label,
    read_label,
)
from regretproof.grading.sheets.markup import MASK, Braces, Definition, MacroArgument, as_words, without_formulas

CONTINUATION = "continuation"  # the style of an item with an empty label
BOLD_LINE = "bold line"  # the style of a bold heading that stands alone
END_OF_STATEMENT = "end of statement"  # the style of the marker that closes a problem's environment
MAX_HEADING = 200  # characters of a heading that are read
MAX_LABELS_IN_A_ROW = 4
MAX_ARGUMENTS = 3  # of a heading macro whose definition was not handed in


class Kind(Enum):
    SECTION = auto()  # a heading with a rank
    HEADING = auto()  # in bold, or made by a macro or an environment
    LINE = auto()  # plain text at the start of a line
    INLINE = auto()  # a part's letter between two sentences
    LIST = auto()
    ITEM = auto()
    LIST_END = auto()
    SOLUTION = auto()  # what comes before it is the question
    ANSWER = auto()  # what comes before it is the question, if it reads like one


@dataclass(frozen=True)
class Marker:
    kind: Kind
    start: int
    end: int
    style: str = ""  # siblings share it
    label: Label | None = None
    title: str = ""  # its words, without the label
    rank: int = 0  # of a section: 1 is the highest
    count: int = 0  # the number that a counter gives it, if one does
    series: str = ""  # shared by all that one run of the counter numbers
    word: str = ""  # "problem" or "part", if it is called so


_RANKS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4, "subparagraph": 5}
_SECTION = re.compile(rf"\\({'|'.join(_RANKS)})(?![a-zA-Z])(\*?)")
_EVENT = re.compile(
    r"\\(?P<side>begin|end) ?\{(?P<environment>[\w*-]{1,40})\}|\\(?P<macro>[a-zA-Z]+)\*?|(?P<row>\\\\|<br ?/?>)|\\."
    rf"|(?P<line>\n)|(?<=[.;{MASK}]) +(?=\(?[b-h]\) )"
)
_LAYOUT = re.compile(
    r"(?:[ \t~>]|[-*+•] |[=*-]{3,80} "
    r"|\\(?:noindent|(?:big|med|small)skip|newpage|clearpage|par|newline|q?quad|indent|hfill"
    r"|centering|[lL]arge)\b|\\[hv]space\*?\{[^{}]{0,30}\}|\\label\{[^{}]{0,60}\}|\\begin\{center\}){0,80}+"
)
_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=[A-Z][a-z]))([^\n]*)|[ \t]*<h([1-6])\b[^<>\n]*>([^\n]*)")
_UNDERLINED = re.compile(r"([^\n=]{1,80})\n(?:(=)={2,}|-{3,})[ \t]*(?=\n|\Z)")
_STARRED = re.compile(r"(\*{1,3}|_{1,3})(?=\S)([^\n*]{1,300}?)\1|<(?:b|strong|u)>([^\n<]{1,300})</\w+>")
_EMPHASIS = re.compile(
    r"\\(?:text(?:bf|it|sc|sl|sf)|underline|emph|centerline|fbox|textcolor\{\w+\})(?= ?\{)"
    r"|(?=\{ ?\\(?:bf|it|em|sc|[lL]arge|LARGE|[hH]uge|color|text(?:bf|it)|underline|noindent))"
)
_ORNAMENT = re.compile(rf"^[^\w(\[（#{MASK}]+")
_TITLE_OPTION = re.compile(r"title *= *(\{[^{}]*\}|[^,]*)")
_SOLUTION = re.compile(
    rf"(?:my |final )?(?:({SOLUTION_WORDS})|{ANSWER_WORDS}|a(?=:)) ?(?:[.:：]|[ \t]*(?=\n|\Z))", re.I
)
_PROBLEM_NAME = re.compile(
    r"(?:hw|homework|new|my|titled|next)?(?:prob(?:lem)?|question|exer(?:cise)?|exo|task|aufgabe)", re.I
)
_PART_NAME = re.compile(r"(?:sub)*p?part|sub(?:prob(?:lem)?|question|exercise|task)|(?:problem|question|q)part", re.I)
_SOLUTION_NAME = re.compile(rf"(?:my|problem)?(?:{SOLUTION_WORDS}|answer|ans)(?:or\w+|box)?", re.I)
_PROBLEM_WORD = re.compile(rf"(?=\w\w\w)(?:{PROBLEM_WORDS})\b[ .:()]*", re.I)
_OTHER_WORD = re.compile(r"[^\W\d_]{3,20} (?=\d{1,2}(?:[.:a-h]| ?[(–—-]|$))")
_STRUCTURE = re.compile(r"section|paragraph|\\textbf|\\bf|\\item|stepcounter|addtocounter|\\[lL]arge|\\begin|\\textsc")
_COUNTER = re.compile(r"counter\{(\w+)\}|\\the([a-zA-Z]+)|\\(?:arabic|[aA]lph|[rR]oman)\{(\w+)\}")
_LIST_NAMES = ("enumerate", "itemize", "description", "questions", "parts", "subparts", "list", "compactenum")
_FIRST_ITEM = re.compile(r"\s{0,200}\\(?:item|setcounter\{enum)")
_LIST_COUNTERS = ["enumi", "enumii", "enumiii", "enumiv"]
# "(a) follows from" and "Problem 1 shows" are references.
_REFERENCE = re.compile(r" *(?:,|(?:is|are|was|follows?|uses?|holds?|comes?|gives?|shows?|implies|and|we have)\b)")
_ROW_OF_NUMBERS = re.compile(r"(?:[-\d./]++[ ,|>-]++)++[-\d./]*+\s*")
_WRAPPED_WIDTHS = range(55, 121)  # of a line that an editor has broken
_MID_SENTENCE = re.compile(r"(?:^| )[a-z]{2,},?[ \t]*\n[ \t]*\Z")


@dataclass
class _OpenList:
    name: str
    counter: str  # empty for bullets


def find_markers(body: str, definitions: list[Definition], *, latex: bool) -> list[Marker]:
    """`body` has its comments, its preamble and its definitions blanked."""
    return _Scanner(body, definitions, latex).run()


def read_heading(kind: Kind, start: int, end: int, style: str, markup: str) -> Marker:
    """A marker from a heading's text. One that says only "Solution" starts a solution."""
    words = _ORNAMENT.sub("", as_words(markup[:MAX_HEADING]))
    if solution := _SOLUTION.fullmatch(words):
        return Marker(Kind.SOLUTION if solution[1] else Kind.ANSWER, start, end)
    label = read_label(words)
    if label and not (label.ending or label.word or "1" in label.shape or label.length == len(words)):
        label = None  # "A bound on the sum"
    other = _OTHER_WORD.match(words)  # "Problem" in a language that is not listed
    if not label and other and not ARGUMENT_WORDS.match(words) and not SHEET_WORDS.search(words):
        label = read_label(words[other.end() :])
        words = words[other.end() :]
    word = label.word if label else ""
    title = words[label.length :] if label else words
    if not label and (unnumbered := _PROBLEM_WORD.match(words)) and not SHEET_WORDS.search(words):
        word, title = "problem", words[unnumbered.end() :]
    return Marker(kind, start, end, style, label, POINTS.sub("", title).strip(" .:-–—()[]"), word=word)


class _Scanner:
    def __init__(self, body: str, definitions: list[Definition], latex: bool) -> None:
        self._typed, self._text, self._latex = body, without_formulas(body), latex
        self._braces = Braces(self._text)
        self._definitions = {definition.name: definition for definition in definitions}
        self._markers: list[Marker] = []
        self._lists: list[_OpenList] = []
        self._counters: Counter[str] = Counter()
        self._runs: Counter[str] = Counter()  # how often each counter was reset
        self._part_counters: set[str] = set()
        self._roles: dict[str, str] = {}
        self._problem_end = -1

    def run(self) -> list[Marker]:
        place = self._line_start(0, whole_line=True)
        while event := _EVENT.search(self._text, place):
            known, place = len(self._markers), event.end()
            if event["side"] == "begin":
                place = self._begin(event)
            elif event["side"]:
                self._end(event)
            elif event["macro"]:
                place = self._macro(event)
            elif event[0].startswith(" "):
                self._inline(place)
            if event["line"] or event["row"] or event["macro"] in ("par", "newline", "noindent"):
                place = self._line_start(place, whole_line=bool(event["line"]))
            elif len(self._markers) > known and not event[0].startswith(" "):
                place = self._line_start(place, whole_line=False)
        return self._markers

    def _add(self, marker: Marker, counter: str = "") -> None:
        if counter and marker.kind not in (Kind.SOLUTION, Kind.ANSWER):
            self._counters[counter] += 1
            marker = replace(marker, count=self._counters[counter], series=f"{counter} {self._runs[counter]}")
        if marker.word == "part":
            self._part_counters.add(counter)
        elif marker.word == "problem" or (marker.kind is Kind.SECTION and marker.rank <= 1):
            for name in self._part_counters - {counter}:
                self._reset(name)
        if marker.kind is Kind.ANSWER and 0 <= self._problem_end <= marker.start:
            if not self._text[self._problem_end : marker.start].strip():
                marker = replace(marker, kind=Kind.SOLUTION)
            self._problem_end = -1
        self._markers.append(marker)

    def _reset(self, counter: str) -> None:
        self._counters[counter] = 0
        self._runs[counter] += 1

    # Lines

    def _line_start(self, place: int, *, whole_line: bool) -> int:
        """Take in the markers that start here, one after the other as in `3. (a) Solution:`. Returns where they end."""
        if whole_line and not self._latex and (section := self._markdown_section(place)):
            self._add(section)
            return section.end
        for _ in range(MAX_LABELS_IN_A_ROW):
            layout = _LAYOUT.match(self._text, place)
            start = layout.end() if layout else place
            marker = self._emphasised(start) or self._plain(start, whole_line)
            if marker is None:
                return place
            if marker.kind is Kind.LINE and not self._latex:  # Markdown nests its lists by indentation
                marker = replace(marker, style=f"{marker.style} {(start - place) // 2 if whole_line else 1}")
            self._add(replace(marker, start=place))
            if marker.end <= start or (marker.label is None and marker.kind is Kind.LINE):
                return place
            place, whole_line = marker.end, False
        return place

    def _markdown_section(self, place: int) -> Marker | None:
        if found := _HASHES.match(self._text, place):
            rank, words = (len(found[1]), found[2]) if found[1] else (int(found[3]), found[4])
        elif (found := _UNDERLINED.match(self._text, place)) and found[1].strip() and MASK not in found[1]:
            rank, words = 1 if found[2] else 2, found[1]
            if not found[2] and (_ROW_OF_NUMBERS.match(words) or words.rstrip().endswith(".")):
                return None  # a rule under an answer
        else:
            return None
        return replace(read_heading(Kind.SECTION, place, found.end(), f"section {rank}", words), rank=rank)

    def _emphasised(self, start: int) -> Marker | None:
        if starred := _STARRED.match(self._text, start):
            markup, end = starred[2] or starred[3], starred.end()
        elif (command := _EMPHASIS.match(self._text, start)) and (group := self._braces.argument(command.end())):
            markup, end = self._braces.inside(group, MAX_HEADING), group.end
        else:
            return None
        marker = read_heading(Kind.HEADING, start, end, "bold", markup)
        after = self._rest_of_line(end)
        if marker.label and not marker.label.ending and not marker.title and _REFERENCE.match(after):
            return None
        end += len(after) - len(after.lstrip(".:"))
        shape = "" if marker.label is None or marker.label.word == "problem" else marker.label.shape[0]
        alone = not as_words(after).strip(".:")
        return replace(marker, end=end, style=f"bold {shape}" if shape else BOLD_LINE if alone else "bold run-in")

    def _plain(self, start: int, whole_line: bool) -> Marker | None:
        line = self._rest_of_line(start)
        before = self._text[max(0, start - MAX_HEADING) : start]
        previous_line = before.rpartition("\n")[0].rpartition("\n")[2]
        runs_on = bool(whole_line and _MID_SENTENCE.search(before) and not re.search("[=#]", previous_line))
        label = read_label(line)
        if label is None:
            if solution := _SOLUTION.match(line):
                kind = Kind.SOLUTION if solution[1] else Kind.ANSWER
                return None if runs_on and line[0].islower() else Marker(kind, start, start + solution.end())
            if whole_line and not previous_line.strip() and line[:1].isupper() and not re.search(rf"[=\\{MASK}]", line):
                return Marker(Kind.LINE, start, start + len(line), "title", title=line.strip(" .:"))
            return None
        rest = line[label.length :]
        if not _is_typed_label(line, label, opens_paragraph=not previous_line.strip() or not whole_line):
            return None
        is_wrapped = len(previous_line) in _WRAPPED_WIDTHS and not read_label(previous_line.lstrip())
        may_end_sentence = label.ending == "." and (is_wrapped or bool(label.word))
        if runs_on and (may_end_sentence or (is_wrapped and rest.strip() and not label.ending)):
            return None  # the sentence goes on: "as in / Problem 1. Hence"
        points = POINTS.match(rest.lstrip())
        end = start + label.length + (len(rest) - len(rest.lstrip()) + points.end() if points else 0)
        style = f"line {label.word or label.shape + label.ending}"
        return Marker(Kind.LINE, start, end, style, label, POINTS.sub("", rest).strip(" .:()"), word=label.word)

    def _inline(self, start: int) -> None:
        line = self._rest_of_line(start)
        if (label := read_label(line)) and not _REFERENCE.match(line, label.length):
            self._add(Marker(Kind.INLINE, start, start + label.length, label=label))

    def _rest_of_line(self, start: int) -> str:
        return self._text[start : start + MAX_HEADING].partition("\n")[0]

    # Macros and environments

    def _macro(self, event: re.Match[str]) -> int:
        name, first = event["macro"], self._braces.argument(event.end())
        if name in _RANKS:
            return self._section(event, first)
        if name in ("setcounter", "addtocounter") and first:
            self._set_counter(first, adds=name == "addtocounter")
        in_exam = name in ("question", "part", "subpart") and self._lists and self._lists[-1].name == f"{name}s"
        if self._lists and (name == "item" or in_exam):
            option = first if first and first.optional else None
            return self._item(event.start(), option.end if option else event.end(), None if in_exam else option)
        return self._own_heading(f"\\{name}", event)

    def _section(self, event: re.Match[str], group: MacroArgument | None) -> int:
        if group and group.optional:
            group = self._braces.argument(group.end)
        if group is None:
            return event.end()
        name, markup = event["macro"], self._braces.inside(group, MAX_HEADING)
        marker = read_heading(Kind.SECTION, event.start(), group.end, f"section {_RANKS[name]}", markup)
        self._add_section(marker, name, starred=event[0].endswith("*"))
        return group.end

    def _add_section(self, marker: Marker, name: str, *, starred: bool) -> None:
        for lower, rank in _RANKS.items():
            if rank > _RANKS[name]:
                self._reset(lower)
        numbered = not starred and _RANKS[name] < _RANKS["paragraph"]
        self._add(replace(marker, rank=_RANKS[name]), name if numbered else f"{name}*" if marker.word else "")

    def _set_counter(self, name: MacroArgument, *, adds: bool) -> None:
        value = self._braces.argument(name.end)
        if value and re.fullmatch(r"-?[0-9]{1,3}", number := self._braces.inside(value, MAX_HEADING).strip()):
            counter = self._braces.inside(name, MAX_HEADING)
            self._counters[counter] = int(number) + (self._counters[counter] if adds else 0)

    def _item(self, start: int, end: int, option: MacroArgument | None) -> int:
        inside = self._lists[-1]
        if option is None:
            self._add(Marker(Kind.ITEM, start, end, "item"), inside.counter)
        else:
            markup = self._typed[option.start + 1 : option.end - 1].replace("$", "")
            self._add(read_heading(Kind.ITEM, start, end, "item" if markup.strip() else CONTINUATION, markup))
        return end

    def _begin(self, event: re.Match[str]) -> int:
        name, option = event["environment"], self._braces.argument(event.end())
        option = option if option and option.optional else None
        end = option.end if option else event.end()
        options = self._braces.inside(option, MAX_HEADING) if option else ""
        title = _TITLE_OPTION.search(options)
        if title or name == "proof":  # a box or a proof may bear the problem's number
            titled = read_heading(Kind.HEADING, event.start(), end, name, title[1] if title else options)
            if titled.label and titled.label.word:
                self._add(titled)
                if title:
                    self._roles[name] = "box"
                return end
        if name == "proof":
            is_solution = _SOLUTION_NAME.match(options)
            self._add(Marker(Kind.SOLUTION if is_solution else Kind.ANSWER, event.start(), event.start()))
            return end
        body = self._definitions[name].body if name in self._definitions else ""
        is_own_list = re.search(r"\\begin\{(?:enumerate|list)\}", body) and r"\item" not in body
        is_heading = _PROBLEM_NAME.fullmatch(name) or _SOLUTION_NAME.fullmatch(name)
        if name in _LIST_NAMES or (not is_heading and (is_own_list or _FIRST_ITEM.match(self._text, end))):
            self._open_list(name, options)
            self._add(Marker(Kind.LIST, event.start(), end))
            return end
        return self._own_heading(name, event)

    def _open_list(self, name: str, options: str) -> None:
        depth = min(sum(bool(each.counter) for each in self._lists[-len(_LIST_COUNTERS) :]), len(_LIST_COUNTERS) - 1)
        counter = {"itemize": "", "description": "", "questions": "question"}.get(name, _LIST_COUNTERS[depth])
        if "resume" not in options:
            self._reset(counter)
        if start := re.search(r"start *= *([0-9]{1,3})", options):
            self._counters[counter] = int(start[1]) - 1
        self._lists.append(_OpenList(name, counter))

    def _end(self, event: re.Match[str]) -> None:
        name = event["environment"]
        if self._lists and self._lists[-1].name == name:
            self._lists.pop()
            self._add(Marker(Kind.LIST_END, *event.span()))
        elif self._roles.get(name) in ("problem", "part", "box"):
            self._problem_end = -1
            self._add(Marker(Kind.ANSWER, *event.span(), style=END_OF_STATEMENT))
            self._problem_end = event.end()

    def _role(self, name: str) -> str:
        """What a macro or an environment makes, going by its name and its body: a problem, a part or a solution."""
        definition, bare = self._definitions.get(name), name.strip("\\*")
        body = f"{definition.default or ''} {definition.body}" if definition else ""
        words = as_words(body)
        if _SOLUTION_NAME.fullmatch(bare) or _SOLUTION.match(words):
            return "solution"
        if _PART_NAME.fullmatch(bare) or (_STRUCTURE.search(body) and re.search(r"\\(?:alph|roman)\{", body)):
            return "part"
        if definition is None:
            return "problem" if _PROBLEM_NAME.fullmatch(bare) and name.casefold() != r"\prob" else ""
        if _PROBLEM_WORD.match(words) and not re.search(r"\\(?:math|operatorname|text\{)", body):
            return "problem"
        if _STRUCTURE.search(body):
            return "problem" if _PROBLEM_NAME.fullmatch(bare) else "heading"
        return ""

    def _own_heading(self, name: str, event: re.Match[str]) -> int:
        """Take in a heading that a macro or an environment of the student's makes, if this is one."""
        if name not in self._roles:
            self._roles[name] = self._role(name)
        role, definition = self._roles[name], self._definitions.get(name)
        if role in ("", "box"):
            return event.end()
        values, end = self._arguments(event.end(), definition)
        if role == "solution":
            numbered = read_label(f"Solution {as_words(values[0])}") if values else None
            if not numbered or numbered.length < len(f"Solution {as_words(values[0])}"):
                is_sure = name[0] != "\\" or "ans" not in name.casefold()
                option = self._braces.argument(event.end())
                end = option.end if option and option.optional else event.end()
                self._add(Marker(Kind.SOLUTION if is_sure else Kind.ANSWER, event.start(), end))
                return end
            self._add(Marker(Kind.HEADING, event.start(), end, name, numbered, word=numbered.word))
            return end
        body = definition.body if definition else " ".join(values)
        section = _SECTION.search(body)
        printed = body[section.start() :] if section else body
        markup = re.sub(r"#([1-9])", lambda use: "".join(values[int(use[1]) - 1 : int(use[1])]), printed)
        marker = read_heading(Kind.HEADING, event.start(), end, name, re.sub(r"\\item\[|\](?=\s*$)", " ", markup))
        counted = _COUNTER.search(body)
        if role != "heading":
            marker = _called(role, marker, values, is_counted=bool(counted))
        if section:
            if counted and not marker.label:
                self._add(replace(marker, kind=Kind.SECTION, rank=_RANKS[section[1]]), _first(counted))
            else:
                self._add_section(replace(marker, kind=Kind.SECTION), section[1], starred=bool(section[2]))
        elif role != "heading":
            self._add(marker, _first(counted) if counted else name.strip("\\*").removeprefix("titled"))
        elif marker.label and not ARGUMENT_WORDS.match(name.lstrip("\\")):
            self._add(marker)
        else:
            return event.end()
        return end

    def _arguments(self, place: int, definition: Definition | None) -> tuple[list[str], int]:
        """The arguments of a heading, up to the first that holds a formula: that one is the question or the answer."""
        values: list[str] = []
        while len(values) < (definition.arguments if definition else MAX_ARGUMENTS):
            argument = self._braces.argument(place)
            if definition and definition.default is not None and not values and not (argument and argument.optional):
                values.append(definition.default)
                continue
            if argument is None or (definition is None and "\n" in self._text[place : argument.start]):
                break
            value = self._braces.inside(argument, MAX_HEADING)
            if not argument.optional and (MASK in value or "=" in value or len(value) == MAX_HEADING):
                break
            values.append(value)
            place = argument.end
        return values, place


def _first(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def _called(role: str, marker: Marker, values: list[str], *, is_counted: bool) -> Marker:
    """The marker of a macro that is known to make a problem or a part. Its label may be any of its arguments."""
    label = marker.label
    if label is None and not is_counted:
        whole = ((read_label(words), words) for words in map(as_words, values))
        label = next((each for each, words in whole if each and each.length == len(words)), None)
    if label and label.shape == "1":
        label = replace(label, word=role)
    return replace(marker, kind=Kind.HEADING, label=label, word=label.word if label else role)


def _is_typed_label(line: str, label: Label, *, opens_paragraph: bool) -> bool:
    """Whether a line of plain text starts with a label, and not with a number, a letter or a reference."""
    rest = line[label.length :]
    if (rest[:1].isascii() and rest[:1].isalnum() and label.ending in ("", ".")) or _REFERENCE.match(rest):
        return False
    if label.word:
        is_formula = line[0] in "pqPQ" and not line[1:2].isalpha() and rest.lstrip().startswith(("=", "<", ">", "+"))
        return not is_formula and bool(label.ending or not re.match(r" *[a-z]+ [a-z]", rest))
    if _ROW_OF_NUMBERS.fullmatch(rest.lstrip()) or rest.lstrip().startswith(("=", "<", ">", "+", "*", "/", "^")):
        return rest.lstrip().startswith("*") and bool(label.ending)
    if label.ending:
        return not (label.shape == "a" and label.ending == ":" and line[0].isupper())
    return len(label.address) > 1 and opens_paragraph
