"""The manual's examples run as written, and its links lead somewhere.

A page's `python` and `sh` blocks run in order in an empty folder. A `proof` block is saved under its theorem's id.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from regretproof.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
SHELLS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euo", "pipefail", "-c"]}


def examples(page):
    return [block for block in BLOCK.findall(page.read_text("utf-8")) if block[0] in ("proof", *SHELLS)]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run_and_leave_no_hidden_files(page, tmp_path, tmp_path_factory):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache"),
    }
    env.pop("HYPOTHESIS_STORAGE_DIRECTORY", None)
    for language, text in examples(page):
        if language == "proof":
            name = re.search(r"^\w+ ([\w-]+):", text, re.M)[1]
            (tmp_path / f"{name}.proof").write_text(text, "utf-8")
            continue
        done = subprocess.run([*SHELLS[language], text], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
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
