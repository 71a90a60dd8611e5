"""The corpora of claims and derivations, which the benchmarks measure and tests/gates/ holds the prover to."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

from regretproof.files import read_text

Entry = dict[str, Any]

_FOLDER = Path(__file__).parent
CLAIMS = sorted(_FOLDER.glob("corpus/*.jsonl"))  # a derivation among these gives each of its steps as a claim
DERIVATIONS = sorted(_FOLDER.glob("derivations*.toml"))
UNTIDY = [_FOLDER / "corpus" / "untidy" / "readings.jsonl"]  # texts for `check`, each with one habit of real writing
STATUSES = {"true": "proved", "false": "refuted", "undefined": "undefined"}  # the verdict that each label calls for


def load(path: Path) -> list[Entry]:
    """One JSON object a line; or TOML, in which a `derivation` takes its missing fields from the `problem` it names."""
    text = read_text(path)
    if path.suffix == ".toml":
        corpus = tomllib.loads(text)
        return [corpus.get("problem", {}).get(entry.get("problem"), {}) | entry for entry in corpus["derivation"]]
    return [json.loads(line) for line in text.splitlines() if line.strip()]
