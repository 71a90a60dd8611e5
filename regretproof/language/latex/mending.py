"""A formula as it was typed, brought into the shape that its writer meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, dropwhile, groupby

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import CLOSERS, DEPTH, Cursor, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.tidy import (
    BREAKS,
    ELSEWHERE,
    GAP,
    RELATIONS,
    TEXT,
    Remark,
    is_letter,
    is_relation,
    tidy,
)
from regretproof.language.latex.tokens import Token, source

_ROW = r"\\"
_NEAR = 8  # tokens of one term of a written-out sum
_OLD_FONTS = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\sf": r"\mathrm", r"\tt": r"\mathrm", r"\sc": r"\mathrm"}
_TURNED_OUT = {(r"\left", "]"): "(", (r"\in", "]"): "(", (r"\right", "["): ")"}
_TABLE = re.compile(r"\\begin\{(array|matrix|aligned|align\*?)\}")
_A_LABEL = re.compile(r"\(([A-Z][-A-Za-z]+|[a-z]{3,}|\\text|\d+|\*+|[a-e]|i+)\)")
_A_FONT = re.compile(r"[{}$]|\\(rm|bf|it|sf|sc|tt|boldmath|mathrm|mathbf|\w+size|tiny|small)")
_A_BARE_WORD = re.compile(r"(and|where|then|with|since|[lL]et|[dD]efine|[pP]ick|[cC]hoose|[aA]ssume)(?![a-z_^(])")
_A_WORD = re.compile(r"(?!sqrt)([A-Za-z][-a-z]{3,}([:.]| [a-z]{2}| ?\(\d+\))|(by|as) [a-z]{3})")
_AFTER_AN_A = re.compile(r"r g (\\m|m )(i ?n|a ?x)\b")  # argmin without its backslash
_IDEOGRAPH = re.compile("[\u3000-\u9fff]")
_TEXTS = (r"\text", r"\textbf", r"\textit", r"\mbox", r"\textrm")
_TAKES_NO_ARGUMENT = frozenset(
    {*RELATIONS, *BREAKS, *DEPTH, GAP, r"\cdot", r"\|", r"\sum", r"\prod", r"\nabla", r"\min", r"\max", TEXT}
)
_HOLDS_AN_EVENT = re.compile(r"Pr?|p|r|\\(Pr|P|indicator|mathbb\{P\})|[_^}]")


def mended(tokens: Tokens, place: Token) -> tuple[list[Token], list[Remark]]:
    """In place of `tidy`."""
    formula, remarks = tidy(_braced_tables_as_cases(list(_respelled(tokens, place))), place)
    formula = _system_as_rows(_with_bars_paired(_without_idle_braces(_without_row_labels(formula))))
    formula = _with_quantifiers_ended(list(_with_dots_added(list(_with_dotted_rows(formula)))))
    formula = _with_notes_set_apart(list(_with_bare_words(_with_ideographs_as_words(formula))))
    return _balanced(list(_with_names(formula))), remarks


def _respelled(tokens: Tokens, place: Token) -> Iterator[Token]:
    cursor = Cursor(tokens, place)
    while cursor.text:
        token, ahead = cursor.take(), [cursor.peek(i).text for i in range(3)]
        if token.text == "{" and ahead[0] in _OLD_FONTS:  # {\rm KL}
            cursor.position -= 1
            font, *inside = cursor.group()
            yield from [*token.spelled("{", _OLD_FONTS[font.text], "{"), *_respelled(inside, font)]
            yield from token.spelled("}", "}")
        elif token.text in _TEXTS and ahead[0] == "{" and (letter := _only_a_letter(cursor)):
            yield letter._replace(is_bold=letter.is_bold or token.text == r"\textbf", spaced=True)
        elif token.text in _TEXTS and ahead[0] == "{" and ahead[1][:1] == "\\" and _A_FONT.fullmatch(ahead[1]):
            shown = dropwhile(lambda each: each.text[0] == "\\" and _A_FONT.fullmatch(each.text), cursor.group())
            rest = [*shown, *token.spelled("}")]
            yield from [token, *token.spelled("{"), rest[0]._replace(spaced=False), *rest[1:]]
        elif token.text in _TEXTS and ahead[:2] == ["{", "$"] and (term := _only_mathematics(cursor)):
            yield from [*token.spelled("{"), *_respelled(term, token), *token.spelled("}")]
        elif token.text == "a" and (word := _bare_argmin(cursor)):
            cursor.position += len(word[0].split())
            yield token._replace(text=r"\argmin" if word[0].endswith("n") else r"\argmax")
        elif token.text in (r"\bigcap", r"\bigcup") and ahead[0] not in ("_", "^", r"\limits"):
            is_between = cursor.position > 1 and cursor.peek(-2).text in (r"\}", ")")
            yield token._replace(text=token.text.replace("big", "")) if is_between else token
        elif token.text == "I" and ahead[:2] == ["_", "{"] and _has_an_event_below(cursor):
            yield token._replace(text=r"\indicator")
        elif _has_a_sign_as_script(token, ahead, cursor.peek(-2).text):
            yield from [token, *token.spelled("{"), cursor.take(), *token.spelled("}")]
        elif token.text == r"\tiny":
            continue
        elif token.text == r"\_" and (ahead[0] == "{" or not ahead[1].isalpha()):  # escaped for Markdown
            yield token._replace(text="_")
        elif token.text == r"\Sigma" and ahead[0] == "_" and _is_a_sum(cursor):
            yield token._replace(text=r"\sum")
        elif token.text == r"\Pi" and ahead[:2] == ["_", "{"] and cursor.peek(3).text == "=":
            yield token._replace(text=r"\prod")
        elif (token.text, ahead[0]) in _TURNED_OUT:  # ]0, 1[ is (0, 1)
            yield from [token, cursor.take()._replace(text=_TURNED_OUT[token.text, ahead[0]])]
        elif token.text == "1" and ahead[0] in ("_", r"\{") and cursor.peek(-2).text not in ("_", "^"):
            is_an_indicator = ahead[0] != "_" or ahead[1] == "{"
            yield token._replace(text=r"\indicator") if is_an_indicator else token
        else:
            yield token


def _has_a_sign_as_script(mark: Token, ahead: list[str], base: str) -> bool:
    """As `w^+` and `x_-` have. In `e^-x` the braces are missing."""
    is_a_label = ahead[0] == "+" or not (is_letter(ahead[1]) or ahead[1] == r"\frac" or base == "e")
    return ahead[0] in ("+", "-") and not ahead[1].isdigit() and (mark.text == "_" or (mark.text == "^" and is_a_label))


def _bare_argmin(cursor: Cursor) -> re.Match[str] | None:
    """After its first letter. In `\\textup{argmin}` and the like it is read as a word."""
    is_set_as_text = cursor.position > 2 and cursor.peek(-2).text == "{" and "\\text" in cursor.peek(-3).text
    return None if is_set_as_text else _AFTER_AN_A.match(" ".join(cursor.peek(i).text for i in range(5)))


def _has_an_event_below(cursor: Cursor) -> bool:
    start = cursor.position
    cursor.take()
    script, cursor.position = texts(cursor.group()), start
    return any(map(is_relation, script)) and r"\{" in script[:2]


def _only_a_letter(cursor: Cursor) -> Token | None:
    """The letter in `\\mbox{\\bf E}`, which is then passed."""
    start, inside = cursor.position, cursor.group()
    shown = [token for token in inside if not _A_FONT.fullmatch(token.text)]
    if len(shown) == 1 and is_letter(shown[0].text) and (len(inside) > 1 or not cursor.peek(-1).spaced):
        return shown[0]._replace(is_bold=not {r"\bf", r"\boldmath"}.isdisjoint(texts(inside)))
    cursor.position = start
    return None


def _with_bars_paired(tokens: list[Token]) -> list[Token]:
    """Where sided bars do not pair up, as in `\\lVert x \\|`, their sides say nothing."""
    for left, right, plain in ((r"\lVert", r"\rVert", r"\|"), (r"\lvert", r"\rvert", "|")):
        sides = split(tokens, RELATIONS)[0] if left in texts(tokens) or right in texts(tokens) else []
        if any(texts(side).count(left) != texts(side).count(right) for side in sides) or _is_mixed(tokens, left, plain):
            tokens = [token._replace(text=plain) if token.text in (left, right) else token for token in tokens]
    return tokens


def _is_mixed(tokens: Tokens, left: str, plain: str) -> bool:
    bars = " ".join(text for text in texts(tokens) if text in (left, CLOSERS[left], plain))
    return plain != "|" and f"{left} {plain} {left}" in f"{bars} {left}"


def _with_bare_words(tokens: list[Token]) -> Iterator[Token]:
    """An `and` or a `where` is prose, in whatever font it is set."""
    place = 0
    while place < len(tokens):
        token, ahead = tokens[place], tokens[place : place + 9]
        is_apart = not place or token.spaced or not tokens[place - 1].text.isalpha()
        bare = _A_BARE_WORD.match(source(ahead)) if is_apart and token.text.isalpha() else None
        if bare or (token.text == TEXT and token.is_name and _A_BARE_WORD.fullmatch(token.words)):
            yield token._replace(text=TEXT, words=bare[0] if bare else token.words, is_name=False)
        elif not (token.text == "&" and place and tokens[place - 1].text in (r"\Pr", r"\mathbb{P}", r"\mathbb{E}")):
            yield token
        place += len(bare[0]) if bare else 1


def _with_ideographs_as_words(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    for is_prose, group in groupby(tokens, lambda token: bool(_IDEOGRAPH.fullmatch(token.text))):
        run = list(group)
        words = run[0]._replace(text=TEXT, words="".join(texts(run)), is_name=False)
        is_a_label = texts(kept[-2:]) in (["_", "{"], ["^", "{"])
        kept += [*words.spelled(r"\quad"), words] if is_prose and not is_a_label else run
    return kept


def _with_notes_set_apart(tokens: list[Token]) -> list[Token]:
    """A bracket that ends a row, or fills one, is a note in the margin if it holds words or a relation."""
    rows, breaks = split(tokens, (_ROW,))
    kept = _with_its_note_apart(rows[0])
    for mark, row in zip(breaks, rows[1:], strict=True):
        shown = [token for token in row if token.text not in (*BREAKS, GAP)]
        if is_wrapped(shown, ("(", "[")) and _holds_words(shown) and any(outside(kept, RELATIONS)):
            kept += [*mark.spelled(r"\quad"), *shown]
        else:
            kept += [mark, *_with_its_note_apart(row)]
    return kept


def _with_its_note_apart(row: Tokens) -> list[Token]:
    end = max((place + 1 for place, token in enumerate(row) if token.text not in (*BREAKS, GAP, ".", ",")), default=0)
    depths = list(accumulate(DEPTH.get(text, 0) for text in texts(row[:end])))
    if not end or row[end - 1].text not in (")", "]") or depths[-1]:
        return list(row)
    start = max((place + 1 for place in range(end - 1) if not depths[place]), default=0)
    note, before = row[start:end], texts(row[max(start - 1, 0) : start])
    is_apart = before == [GAP] or (note[0].text == "[" and before in ([")"], [r"\|"], [r"\rVert"], [r"\rangle"]))
    is_a_note = _holds_words(note) or any(outside(note[1:-1], RELATIONS - {r"\in"}))
    follows_a_term = start > 1 and not _HOLDS_AN_EVENT.fullmatch(row[start - 2].text.replace("}", "x"))
    if is_apart and is_a_note and follows_a_term and any(outside(row[: start - 2], RELATIONS)):
        return [*row[:start], *note[0].spelled(r"\quad"), *row[start:]]
    return list(row)


def _holds_words(bracket: Tokens) -> bool:
    """At its start."""
    return bracket[1].text == TEXT and not bracket[1].is_name or bool(_A_WORD.match(source(bracket[1:24])))


def _with_quantifiers_ended(tokens: list[Token]) -> list[Token]:
    """The last letter of `\\forall t, i \\; w > 0` is no factor."""
    for start in [place + 1 for place, token in enumerate(tokens) if token.text == r"\forall"]:
        end = start
        while texts(tokens[end + 1 : end + 2]) == [","]:
            end += 2
        after = texts(tokens[end + 1 : end + 3])
        if end < len(tokens) and is_letter(tokens[end].text) and after[:1] == [GAP] and RELATIONS.isdisjoint(after):
            tokens[end + 1] = tokens[end + 1]._replace(text=":")
    return tokens


def _with_dotted_rows(tokens: Tokens) -> Iterator[Token]:
    """A row of `\\vdots` in a chain is `\\le \\dots`, with the sign of the row after it."""
    for place, token in enumerate(tokens):
        if token.text != r"\vdots":
            yield token
            continue
        before = next((each.text for each in reversed(tokens[:place]) if each.text not in ("&", r"\quad", GAP)), "")
        after = next((each for each in tokens[place + 1 :] if each.text not in (*BREAKS, GAP)), token)
        if after.text in RELATIONS and (before == _ROW or before in RELATIONS):
            yield from token.spelled(after.text, r"\dots") if before == _ROW else token.spelled(r"\dots")


def _with_dots_added(tokens: Tokens) -> Iterator[Token]:
    """In `a_1 + a_2 \\dots + a_n` the plus before the dots is understood."""
    spelled = ["", *texts(tokens), ""]
    for place, token in enumerate(tokens):
        before, after = spelled[place], spelled[place + 2]
        is_after_a_term = before == "}" or before.isalnum()
        if (
            token.text == r"\dots"
            and after == "+"
            and is_after_a_term
            and "+" in spelled[max(place - _NEAR, 0) : place]
        ):
            yield from token.spelled("+")
        yield token


def _system_as_rows(tokens: list[Token]) -> list[Token]:
    shown = [place for place, token in enumerate(tokens) if token.text not in (*BREAKS, GAP, ".", ",")]
    if shown and is_wrapped(tokens[shown[0] : shown[-1] + 1], (r"\begin{cases}",)):
        return tokens[shown[0] + 1 : shown[-1]]
    return tokens


def _only_mathematics(cursor: Cursor) -> Tokens | None:
    """The term in `\\mbox{$...$}`, which is then passed."""
    start, inside = cursor.position, cursor.group()
    if texts(inside).count("$") == 2 and inside[-1].text == "$" and not any(map(is_relation, texts(inside))):
        return inside[1:-1]
    cursor.position = start
    return None


def _without_row_labels(tokens: list[Token]) -> list[Token]:
    """A reason in the left margin, as in `(AM) &\\le`, is no factor."""
    for start in reversed([place + 1 for place, token in enumerate(tokens) if token.text == _ROW]):
        row = texts(tokens[start : start + 16])
        end = row.index("&") if "&" in row[:-1] else 0
        if end and row[end + 1] in RELATIONS and _A_LABEL.fullmatch("".join(row[:end])):
            del tokens[start : start + end]
    return tokens


def _is_a_sum(cursor: Cursor) -> bool:
    """Whether the subscript at the cursor gives a range, or is a letter that the next symbol takes too."""
    ahead = "".join(cursor.peek(i).text for i in range(1, 14))
    return bool(re.match(r"\{[^{}]*(=|\\in|\\le)|\{?([a-z])\}?[^-+=<>]*?[_^(]\{?\2", ahead))


def _braced_tables_as_cases(tokens: list[Token]) -> list[Token]:
    """`\\left\\{ \\begin{array}{ll} ... \\end{array} \\right.`"""
    for start in reversed(range(2, len(tokens))):
        if texts(tokens[start - 2 : start]) != [r"\left", r"\{"] or not _TABLE.fullmatch(tokens[start].text):
            continue
        spelled, closer = texts(tokens), tokens[start].text.replace("begin", "end")
        end = spelled.index(closer, start) if closer in spelled[start:] else len(tokens)
        if spelled[end + 1 : end + 3] == [r"\right", "."]:
            cursor = Cursor(tokens[start + 1 : end], tokens[start])
            if "array" in closer:
                cursor.argument()
            rows = cursor.tokens[cursor.position :]
            edges = tokens[start].spelled(r"\begin{cases}") + tokens[end].spelled(r"\end{cases}")
            tokens[start - 2 : end + 3] = [edges[0], *rows, edges[1]]
    return tokens


def _without_idle_braces(tokens: Tokens) -> list[Token]:
    """Macros leave braces that are no argument and do not show."""
    kept: list[Token] = []
    stack: list[tuple[int, int]] = []  # where each open brace is kept, and the arguments that are due after it
    due = 0
    for token, after in zip(tokens, [*texts(tokens[1:]), ""], strict=False):
        if token.text == "{":
            stack.append((len(kept), due - 1))
            due = 0
        elif token.text == "}" and stack:
            start, due = stack.pop()
            if due < 0 and after in ("^", "_") and any(outside(kept[start + 1 :], (after,))):  # {x^t}^2
                kept[start], token = kept[start]._replace(text="("), token._replace(text=")")
            elif due < 0 and not any(outside(kept[start + 1 :], (r"\over", r"\choose"))):
                kept[start : start + 2] = [each._replace(spaced=True) for each in kept[start + 1 : start + 2]]
                due = 0
                continue
            due = max(due, 0)
        else:
            due = _arguments(token.text) or int(due == 2 and kept[-1].text in (r"\frac", r"\binom"))
        kept.append(token)
    return kept


def _arguments(text: str) -> int:
    """How many groups after this token are its own. A macro that is not known may take several."""
    if text in (r"\frac", r"\binom"):
        return 2
    if text in ("_", "^", "]", r"\sqrt", r"\hat", r"\bar", r"\tilde", r"\log", r"\ln", r"\exp"):
        return 1
    return 3 if text[1:].isalpha() and not is_letter(text) and text not in _TAKES_NO_ARGUMENT else 0


def _with_names(tokens: Tokens) -> Iterator[Token]:
    """Words that stand for a number become one name, as in `\\#\\text{ errors of } k`."""
    position, depth = 0, 0
    while position < len(tokens):
        token = tokens[position]
        depth += DEPTH.get(token.text, 0) if "cases" not in token.text else 0
        run = [each for each in tokens[position : position + 8] if each.text not in (GAP, r"\quad")]
        if token.text == r"\#" and texts(run[1:2]) == [TEXT]:
            has_object = run[1].words.endswith((" of", " by")) and len(run) > 2 and is_letter(run[2].text)
            named = run[1 : 2 + has_object]
            words = " ".join(each.words or each.text for each in named)
            token, position = (
                named[0]._replace(words=f"number {words.removeprefix('of ')}", is_name=True),
                tokens.index(named[-1], position),
            )
        elif token.text == TEXT and (count := phrases.A_COUNT.match(token.words)) and _is_a_term(tokens, position):
            token = token._replace(words=f"number {token.words[count.end() :]}", is_name=True)
        is_a_term = token.is_name or (depth > 0 and not phrases.IS_PROSE.search(token.words))
        if token.text == TEXT and is_a_term and token.words != ELSEWHERE:
            token = token._replace(words=_identifier(token.words), is_name=True)
        yield token
        position += 1


def _is_a_term(tokens: Tokens, place: int) -> bool:
    """Whether a relation sign stands next to it."""
    before, after = (
        [each.text for each in part if each.text not in (*BREAKS, GAP)]
        for part in (tokens[:place], tokens[place + 1 :])
    )
    return not RELATIONS.isdisjoint([*before[-1:], *after[:1]])


def _identifier(words: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"\\[a-z]+(?= )|\\", "", words))) or words


def _balanced(tokens: list[Token]) -> list[Token]:
    """Drop each round or square bracket that closes nothing, and close each that is left open."""
    kept: list[Token] = []
    stack: list[int] = []
    for place, token in enumerate(tokens):
        following = next((text for text in texts(tokens[place + 1 : place + 4]) if text not in BREAKS | {GAP}), "")
        if token.text == _ROW and following in RELATIONS and r"\begin{cases}" not in [kept[i].text for i in stack]:
            _close(kept, stack, 0)
        if token.text == "}" and "{" in (opened := [kept[i].text for i in stack]):
            _close(kept, stack, len(opened) - opened[::-1].index("{"))
        if DEPTH.get(token.text) == 1:
            stack.append(len(kept))
        elif token.text in (")", "]") and (not stack or kept[stack[-1]].text not in ("(", "[")):
            if kept and not re.fullmatch(r"\w", source(kept)):  # but for the label in "a)"
                kept[-1] = kept[-1]._replace(is_mended=True)
            continue
        elif DEPTH.get(token.text) == -1 and stack:
            start = stack.pop()
            closer = CLOSERS[kept[start].text]
            if {closer, token.text} == {")", "]"} and not any(outside(kept[start + 1 :], ",")):
                token = token._replace(text=closer, is_mended=True)
        kept.append(token)
    _close(kept, stack, 0)
    return kept


def _starts_a_note(tokens: Tokens) -> bool:
    return tokens[0].text == r"\quad" and any(each.text == TEXT and not each.is_name for each in tokens)


def _close(kept: list[Token], stack: list[int], depth: int) -> None:
    """Each bracket above `depth` ends with its side of the relation. That of an event holds one relation."""
    while len(stack) > depth:
        start = stack.pop()
        if kept[start].text in ("(", "[", r"\{") and start + 1 < len(kept):
            signs = list(outside(kept[start + 1 :], RELATIONS))
            signs = signs[1:] if start and len(signs) > 1 and _HOLDS_AN_EVENT.fullmatch(kept[start - 1].text) else signs
            end = start + 1 + signs[0] if signs else len(kept)
            notes = [at for at in range(start + 1, end - 2) if _starts_a_note(kept[at : at + 3])]
            end = notes[0] - (kept[notes[0] - 1].text == "(") if notes else end
            while kept[end - 1].text in (*BREAKS, GAP, ".", ","):
                end -= 1
            kept.insert(end, kept[end - 1].spelled(CLOSERS[kept[start].text])[0]._replace(is_mended=True))
