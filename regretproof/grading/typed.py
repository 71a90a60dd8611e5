"""An answer that was typed into a platform's editor, turned from HTML into Markdown with LaTeX."""

from __future__ import annotations

import re
import string
from dataclasses import dataclass
from html.parser import HTMLParser

from regretproof.errors import InputError

MAX_LIST_DEPTH = 8  # deeper lists are not indented further

_UNSEEN = ("title", "script", "style", "s", "del", "strike")
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_BLOCKS = ("p", "div", "pre", "blockquote", "table", "hr")
_AROUND = {"sup": ("^{", "}"), "sub": ("_{", "}"), "td": ("", " | "), "th": ("", " | "), "tr": ("", "\n")}
_AROUND |= {"br": ("\n", "")} | {tag: (f"\n{marks} ", "\n") for tag, marks in _HEADINGS.items()}
_AROUND |= dict.fromkeys(_BLOCKS, ("\n", "\n"))
_BOLD = ("b", "strong")
_MARKUP = re.compile(
    r"""(?P<tag></?[a-zA-Z](?:="[^"]*+"|='[^']*+'|[^<>=]++|=){0,100}+>)|(?P<remark><!--.*?(?:-->|\Z)|<![^<>]*>)|<""",
    re.S,
)


def as_markdown(page: str) -> str:
    reader = _TypedReader()
    # The parser takes quadratic time over tags that never close, so a < that starts no tag is escaped first.
    reader.feed(_MARKUP.sub(lambda found: found["tag"] or ("" if found["remark"] else "&lt;"), page))
    reader.close()
    text = "".join(reader.pieces).replace("\xa0", " ")
    # Bold type matters only where it may be a heading. Elsewhere its stars would be read as a power.
    text = re.sub("(?m)^( *)\x02([^\x02\x03\n]*)\x03", r"\1**\2**", text)
    return re.sub("[\x02\x03]", "", text)


@dataclass
class _TypedList:
    numbered: bool
    lettered: bool
    count: int

    def next_label(self) -> str:
        self.count += 1
        if self.lettered and 0 < self.count <= len(string.ascii_lowercase):
            return f"({string.ascii_lowercase[self.count - 1]})"
        return f"{self.count}." if self.numbered else "•"


class _TypedReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._lists: list[_TypedList] = []
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            raise InputError("it is a link to a web address, which the grader does not follow")
        if tag in _UNSEEN:
            self._unseen += 1
        elif tag in ("ol", "ul"):
            lettered = attributes.get("type", "").lower() == "a" or "-alpha" in attributes.get("style", "")
            start = attributes.get("start", "")
            self._lists.append(_TypedList(tag == "ol", lettered, int(start) - 1 if _is_count(start) else 0))
        elif tag == "li" and self._lists:
            indent = "    " * min(len(self._lists) - 1, MAX_LIST_DEPTH)
            self._write(f"\n{indent}{self._lists[-1].next_label()} ")
        elif tag == "img":
            self._write(_picture(attributes))
        elif tag in ("math", "iframe", "video", "object") or (tag == "a" and "href" in attributes):
            self._write("![](elsewhere) ")
        elif tag in _BOLD:
            self._write("\x02")
        elif tag in _AROUND:
            self._write(_AROUND[tag][0])

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        elif tag in ("ol", "ul") and self._lists:
            self._lists.pop()
            self._write("\n")
        elif tag in _BOLD:
            self._write("\x03")
        elif tag in _AROUND:
            self._write(_AROUND[tag][1])

    def handle_data(self, data: str) -> None:
        self._write(data)

    def _write(self, text: str) -> None:
        if not self._unseen:
            self.pieces.append(text)


def _is_count(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,3}", text))


def _picture(attributes: dict[str, str]) -> str:
    """Canvas keeps a formula's source in `data-equation-content`, and its older editor only in `title`."""
    source = attributes.get("data-equation-content", "")
    if not source and "equation_image" in attributes.get("class", ""):
        source = attributes.get("title", "")
    return rf"\({source}\)" if source else "![](picture)"
