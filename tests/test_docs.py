"""The manual's examples run as written, and its links lead somewhere.

A page's `python` and `sh` blocks run in order in an empty folder. A `console` block straight after one is its output:
whole lines may be left out, `...` stands for any text, and the command may then exit 1.
A block after "as `FILE`:" or "to the end of `FILE`:" is saved there. Any other `proof` block is saved under its id.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT

import click
import pytest

from regretproof.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK_PAGES = ("results.md", "student.md")  # the examples of any other page are left to `pytest -m slow`
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
EXAMPLE = re.compile(
    r"(?:\b(?P<how>as|to the end of)\s`(?P<file>[\w/-]+\.\w+)`:\n\n)?"
    r"^```(?P<language>\w*)\n(?P<text>.*?)^```$"
    r"(?:\n\n```console\n(?P<output>.*?)^```$)?",
    re.M | re.S,
)
SHELLS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euo", "pipefail", "-c"]}


def has_commands(page):
    return any(language in SHELLS for language, _ in BLOCK.findall(page.read_text("utf-8")))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def as_case(page):
    return pytest.param(page, id=page.name, marks=[] if page.name in QUICK_PAGES else [pytest.mark.slow])


def words(text):
    return " ".join(text.split())


def assert_shows(shown, output):
    rest = words(output)
    for piece in filter(None, map(words, re.split(r"\n|\.\.\.", shown))):
        _, found, rest = rest.partition(piece)
        assert found, f"{piece!r} is not at its place in:\n{output}"


@pytest.mark.parametrize("page", [as_case(page) for page in PAGES if has_commands(page)])
def test_the_examples_run_as_shown_and_leave_no_hidden_files(page, tmp_path, tmp_path_factory):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache"),
    }
    env.pop("HYPOTHESIS_STORAGE_DIRECTORY", None)
    for block in EXAMPLE.finditer(page.read_text("utf-8")):
        language, text = block["language"], block["text"]
        if block["file"]:
            path = tmp_path / block["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a" if block["how"] == "to the end of" else "w", encoding="utf-8") as file:
                file.write(text)
        elif language == "proof":
            name = re.search(r"^\w+ ([\w-]+):", text, re.M)[1]
            (tmp_path / f"{name}.proof").write_text(text, "utf-8")
        elif language in SHELLS:
            command = [*SHELLS[language], text]
            done = subprocess.run(command, cwd=tmp_path, env=env, stdout=PIPE, stderr=STDOUT, text=True)
            assert done.returncode in ((0, 1) if block["output"] else (0,)), f"{text}\n{done.stdout}"
            assert_shows(block["output"] or "", done.stdout)
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_reference_gives_each_command_with_exactly_its_options():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    synopses = re.findall(r"^regretproof (\w+) (.*(?:\n +.*)*)", reference, re.M)
    documented = {name: set(re.findall(r"--[\w-]+", rest)) for name, rest in synopses}
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    assert documented == {
        name: {max(each.opts, key=len) for each in command.params if isinstance(each, click.Option)}
        for name, command in commands.items()
    }
