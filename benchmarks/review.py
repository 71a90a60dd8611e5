"""How long `regretproof review` takes to show the next answer, in Chromium.

python benchmarks/review.py FOLDER SIZE    FOLDER has assignment.toml and class/, whose students are copied up to SIZE
"""

from __future__ import annotations

import itertools
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import Page, sync_playwright

import regretproof

ANSWERS = 60
GLANCE_MS = 400  # that a marker spends on an answer, at the least

# From the key to the frame after the one that draws the next screen.
TIMED_KEY = """key => new Promise(done => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    }).observe(document.body, { childList: true });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def timed_keys(page: Page, address: str, pause_ms: int) -> list[float]:
    """Full marks for each, starting anew at each question so that every kind of answer is met."""
    page.goto(address)
    starts = page.eval_on_selector_all('a[aria-label$="waiting"]', "links => links.map(link => link.href)")
    times = []
    for start in starts:
        page.goto(start)
        for _ in range(ANSWERS // len(starts)):
            page.wait_for_timeout(pause_ms)
            if page.locator("#marking").count():
                times.append(page.evaluate(TIMED_KEY, "f"))
    return sorted(times)


def measure(out: Path) -> None:
    start = time.monotonic()
    command = [sys.executable, "-m", "regretproof", "review", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            print(f"the server starts in {time.monotonic() - start:.1f} s")
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            for pause_ms in (GLANCE_MS, 0):
                times = timed_keys(page, address, pause_ms)
                figures = f"median {statistics.median(times):.0f} ms, 95% within {times[int(0.95 * len(times))]:.0f}"
                print(f"the next of {len(times)} answers, {pause_ms} ms apart: {figures}, most {times[-1]:.0f}")
            start = time.monotonic()
            page.goto(address)
            print(f"the overview: {time.monotonic() - start:.2f} s")
            page.click("text=Finish")
            page.click("text=Write the files")
            start = time.monotonic()
            page.wait_for_selector("#results", timeout=0)
            print(f"writing the files: {time.monotonic() - start:.0f} s")
        finally:
            server.terminate()


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("size", type=int)
def main(folder: Path, size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        students = itertools.cycle(sorted((folder / "class").iterdir()))
        for number, student in enumerate(itertools.islice(students, size)):
            shutil.copytree(student, Path(scratch, "class", f"student-{number:04}"))
        regretproof.grade(folder / "assignment.toml", Path(scratch, "class"), out=Path(scratch, "out"))
        measure(Path(scratch, "out"))


if __name__ == "__main__":
    main()
