"""CPU time of the numerical searches: `python benchmarks/numerics.py CORPUS.jsonl ...`."""

import json
import statistics
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement
from regretproof.properties.searching import search
from regretproof.prover.numeric.refute import example, refute
from regretproof.prover.numeric.samples import Samples


def main():
    times, counts = defaultdict(list), Counter()

    def timed(task, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        times[task].append(1000 * (time.process_time() - start))
        return result

    for entry in (json.loads(line) for path in sys.argv[1:] for line in Path(path).read_text().splitlines()):
        statement = parse_statement(entry["claim"], entry["given"], entry["ints"])
        samples = timed("draw samples", Samples.draw, statement)
        timed("ask the samples", samples.allows, statement.claim)
        counts["claims with an example"] += timed("find an example", example, statement, 5) is not None
        true = entry["truth"] == "true"
        found = timed(f"quick search, {'true' if true else 'faulty'} claim", refute, statement, 5, True)
        counts["faulty claims caught by the quick search"] += bool(found) and not true
        found = found or (None if true else timed("deep search, faulty claim", refute, statement, 5))
        verdict = found.status.replace("refuted", "false") if found else "not refuted"
        counts[f"labelled {entry['truth']}, found {verdict}"] += 1
    for proof in map(library.theorem, library.paths()):
        timed("property of a game" if proof.attack else "property of a lemma", search, proof)
    print(f"{'task':32}{'runs':>6}{'median ms':>12}{'most ms':>10}")
    for task, spent in times.items():
        print(f"{task:32}{len(spent):6}{statistics.median(spent):12.2f}{max(spent):10.1f}")
    for what, count in sorted(counts.items()):
        print(f"{count:5} {what}")


if __name__ == "__main__":
    main()
