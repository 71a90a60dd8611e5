"""How many claims `prove` decides, and how fast, beside z3, cvc5 and SymPy under the same time limit.

A corpus has one JSON object a line: `id`, `claim`, `given`, `ints`, `truth` and perhaps a `suite` or a `tier`, by
which the table is divided. An entry with `latex` is a derivation, and is scored by its steps: `check` reads the
LaTeX, and the peers get the `plain` steps, each with the true steps before it. They cannot be asked a claim in the wide
language. With no corpus named, those in corpus/ are run.
"""

from __future__ import annotations

import importlib.util
import json
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import click
from corpora import CLAIMS, STATUSES, Entry, load
from peers.deciding import PEERS, Peer

import regretproof
from regretproof.language.plain.parser import parse_statement

OURS = "regretproof"
MAX_SHOWN = 200  # characters of a peer's error


class Claim(NamedTuple):
    id: str
    text: str
    given: list[str]
    wanted: str


class Answer(NamedTuple):
    tool: str
    id: str
    tier: str
    wanted: str
    status: str
    seconds: float

    @property
    def outcome(self) -> str:
        if self.status not in STATUSES.values():
            return "undecided"
        # A claim may be false at one point and undefined at another, and either point is a right answer.
        return "decided" if (self.status == "proved") == (self.wanted == "proved") else "wrong"


def tier_of(entry: Entry, by: str | None = None) -> str:
    return str(entry.get(by, "all") if by else entry.get("suite") or entry.get("tier", "all"))


def claims_of(entry: Entry) -> list[Claim]:
    if "latex" not in entry:
        return [Claim(entry["id"], entry["claim"], entry["given"], STATUSES[entry["truth"]])]
    claims, given = [], entry["given"]
    for number, step in enumerate(entry["plain"], 1):
        wanted = entry["verdict"] if number == entry.get("first_bad_step") else "proved"
        claims.append(Claim(f"{entry['id']}.{number}", step, given, wanted))
        if wanted == "undefined":  # the label says nothing of the later steps
            break
        given = [*given, step] if wanted == "proved" else given
    return claims


def our_answers(entry: Entry, timeout: float) -> list[tuple[str, float]]:
    """A derivation's time is shared evenly among its steps."""
    start, problem = time.monotonic(), (entry["given"], entry["ints"], timeout)
    if "latex" not in entry:
        return [(regretproof.prove(entry["claim"], *problem).status, time.monotonic() - start)]
    statuses = [step.status for step in regretproof.check(entry["latex"], entry["goal"], *problem).steps]
    if len(statuses) != len(entry["plain"]):
        statuses = ["unknown"] * len(entry["plain"])
    return [(status, (time.monotonic() - start) / len(statuses)) for status in statuses]


def warm_up() -> None:
    regretproof.prove("x^2 + 1 >= x")


def run(tool: str, entries: list[Entry], timeout: float, jobs: int, by: str | None = None) -> list[Answer]:
    peers = [Peer(tool) for _ in range(jobs)]
    idle: SimpleQueue[Peer] = SimpleQueue()
    for peer in peers:
        idle.put(peer)

    def answer(entry: Entry) -> list[Answer]:
        claims = claims_of(entry)
        if tool == OURS:
            results = our_answers(entry, timeout)
            if results[-1][0] == "unknown":  # its process may have been killed, and a restart is not counted
                warm_up()
        else:
            peer = idle.get()
            try:
                statements = [parse_statement(each.text, each.given, entry["ints"]) for each in claims]
                results = [("unknown", 0.0) if each.wide else peer.decide(each, timeout) for each in statements]
            finally:
                idle.put(peer)
        pairs = zip(claims, results, strict=False)
        return [Answer(tool, claim.id, tier_of(entry, by), claim.wanted, *result) for claim, result in pairs]

    with ThreadPoolExecutor(jobs) as pool:
        for started in [pool.submit(warm_up) for _ in range(jobs if tool == OURS else 0)]:
            started.result()
        answers = [one for several in pool.map(answer, entries) for one in several]
    for peer in peers:
        peer.close()
    return answers


def union(columns: list[list[Answer]]) -> list[Answer]:
    """For each claim, the quickest right answer of any peer, or failing that a wrong one."""
    rank = ["decided", "wrong", "undecided"].index
    best = [min(row, key=lambda a: (rank(a.outcome), a.seconds)) for row in zip(*columns, strict=True)]
    return [answer._replace(tool="any peer") for answer in best]


def print_table(columns: list[list[Answer]]) -> None:
    print(f"{'tool':<12} {'suite or tier':<16} claims  decided  wrong  undecided  median ms, decided  worst s")
    for answers in columns:
        for tier in [*sorted({answer.tier for answer in answers} - {"all"}), "all"]:
            chosen = [answer for answer in answers if tier in ("all", answer.tier)]
            tally = Counter(answer.outcome for answer in chosen)
            times = [answer.seconds for answer in chosen if answer.outcome == "decided"]
            median = f"{1000 * statistics.median(times):.0f}" if times else "-"
            print(
                f"{answers[0].tool:<12} {tier:<16} {len(chosen):6}  {tally['decided']:7}  {tally['wrong']:5}"
                f"  {tally['undecided']:9}  {median:>18}  {max(answer.seconds for answer in chosen):7.1f}"
            )


def print_misses(columns: list[list[Answer]]) -> None:
    for answer in (answer for answers in columns for answer in answers):
        if answer.outcome == "wrong" or answer.status.startswith("error"):
            print(f"{answer.tool} on {answer.id}: {answer.status[:MAX_SHOWN]}; the label means {answer.wanted}")
    missed = [answer.id for answer in columns[0] if answer.outcome == "undecided"]
    print(f"{columns[0][0].tool} leaves undecided: {' '.join(missed) or 'none'}", flush=True)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--timeout", default=10.0, show_default=True, help="Seconds for each claim, for every tool.")
@click.option("--skip", multiple=True, type=click.Choice([OURS, *PEERS]), help="Leave a tool out. Repeat it for more.")
@click.option("--no-peers", is_flag=True, help="Leave all three peers out.")
@click.option("--only", default="", metavar="REGEX", help="Run the entries whose id matches.")
@click.option("--without", multiple=True, metavar="SUITE", help="Leave a suite or a tier out. Repeat it for more.")
@click.option("--by", metavar="FIELD", help="Divide the table by this field, such as `area`, in place of the tier.")
@click.option("--every", default=1, type=click.IntRange(1), metavar="K", help="Run every K-th entry.")
@click.option("--jobs", "-j", default=1, type=click.IntRange(1), help="Claims to run at once.")
@click.option("--save", type=click.File("w"), help="Write every answer here, one JSON object a line.")
def main(
    paths: tuple[Path, ...],
    timeout: float,
    skip: tuple[str, ...],
    no_peers: bool,
    only: str,
    without: tuple[str, ...],
    by: str | None,
    every: int,
    jobs: int,
    save: Any,
) -> None:
    """Exits 1 if one of our verdicts is wrong."""
    tools = [tool for tool in ([OURS] if no_peers else [OURS, *PEERS]) if tool not in skip]
    if absent := [tool for tool in tools if not importlib.util.find_spec(tool)]:
        print(f"not installed, so left out: {', '.join(absent)}")
    if not (tools := [tool for tool in tools if tool not in absent]):
        raise click.UsageError("no tool is left to run")
    answers: list[Answer] = []
    for path in paths or CLAIMS:
        entries = [entry for entry in load(path) if re.search(only, entry["id"]) and tier_of(entry) not in without]
        if not (entries := entries[::every]):
            continue
        print(f"\n{path.name}, {timeout:g} s a claim, wall time", flush=True)
        columns = [run(tool, entries, timeout, jobs, by) for tool in tools]
        others = [column for column in columns if column[0].tool != OURS]
        print_table([*columns, union(others)] if len(others) > 1 else columns)
        print_misses(columns)
        answers += [answer for column in columns for answer in column]
    if not answers:
        raise click.UsageError("no entry matches")
    if save:
        save.writelines(json.dumps(answer._asdict()) + "\n" for answer in answers)
    raise SystemExit(any(answer.tool == OURS and answer.outcome == "wrong" for answer in answers))


if __name__ == "__main__":
    main()
