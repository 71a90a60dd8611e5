"""`regretproof.certify`: prove theorems and search them for violations."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from regretproof.caching import proof_cache, use_user_cache
from regretproof.certification import running
from regretproof.certification.results import Certificate
from regretproof.certification.running import Progress, Settings, run
from regretproof.certification.subjects import Target, select
from regretproof.errors import InputError
from regretproof.files import write_bytes, write_text
from regretproof.prover.second_opinion import require_cvc5
from regretproof.prover.stored.options import ProofStore
from regretproof.reports.certificate.export import unique_names, write_obligations
from regretproof.reports.certificate.html import write_report
from regretproof.reports.certificate.latex import document

EXPORTED = ("proved", "conditional")  # the statuses that come with a proof


def certify(
    targets: Target | Iterable[Target] = (),
    *,
    seed: int = 0,
    html: Target | None = None,
    smt: Target | None = None,
    export: Target | None = None,
    latex: Target | None = None,
    cvc5: bool = False,
    timeout: float = 30,
    jobs: int | None = None,
    witnesses: Target | None = None,
    fresh: bool = False,
    progress: Progress | None = None,
    earlier: Certificate | None = None,
) -> Certificate:
    """Check the proof of each target and search it for violations; with no target, the whole library.

    A target is a theorem's id, a section of the library, a `.proof` file or a folder of them.
    `html` is the file for the report, `smt` the folder for the solver's obligations, and `witnesses` the folder
    for replayable violations. `timeout` is the seconds for one step, and `jobs` the number of processes.
    `export` is the folder for proofs that `regretproof verify` checks, and `latex` that for the theorems as LaTeX.
    Proofs are stored and replayed, and `fresh` searches for each again. `earlier` is the result of a call with the
    same options: a file that passed then is not run again, unless it or one of its lemmas has changed.

    >>> [(theorem.id, theorem.status) for theorem in certify("cosh").theorems]
    [('cosh', 'proved')]
    >>> certificate = certify("slip-range")  # an erratum, which passes if its claim is refuted
    >>> certificate.ok, certificate.errata[0].status
    (True, 'refuted')
    """
    use_user_cache()
    settings = checked_settings(seed=seed, timeout=timeout, cvc5=cvc5, fresh=fresh, smt=smt, witnesses=witnesses)
    check_outputs(jobs=jobs, html=html, folders=(export, latex))
    subjects = select([targets] if isinstance(targets, str | os.PathLike) else targets)
    passed = earlier.entries if earlier is not None else ()
    certificate = run(subjects, settings, jobs, progress, passed, borrow=html is not None)
    if smt is not None:
        write_obligations(certificate, Path(smt))
    if html is not None:
        write_report(certificate, Path(html), settings)
    for name, entry in zip(unique_names(certificate.entries), certificate.entries, strict=True):
        if latex is not None:
            write_text(Path(latex, f"{name}.tex"), document(entry))
        if export is not None and entry.status in EXPORTED:
            write_bytes(Path(export, f"{name}.proof.json"), running.export(entry.subject, settings))
    return certificate


def check_outputs(*, jobs: int | None, html: Target | None, folders: Iterable[Target | None]) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    if html is not None:
        check_report_path(Path(html))
    for folder in folders:
        if folder is not None:
            _check_folder(Path(folder), Path(folder))


def checked_settings(
    *, seed: int, timeout: float, cvc5: bool, fresh: bool, smt: Target | None = None, witnesses: Target | None = None
) -> Settings:
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
    if not 0 < timeout <= 86400:
        raise InputError(f"the timeout must be more than 0 and at most 86400 seconds, not {timeout}")
    if cvc5:
        require_cvc5()
    if smt is not None:
        _check_folder(Path(smt), Path(smt))
    folder = None if witnesses is None else Path(witnesses)
    return Settings(seed, timeout, smt is not None, cvc5, folder, ProofStore(proof_cache(), bool(fresh)))


def check_report_path(path: Path) -> None:
    """Refuse before the run what would fail after it, or would overwrite a proof."""
    if path.suffix.lower() == ".proof":
        raise InputError(f"the report would be written over {path}; give it a name such as report.html")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; the report needs a file name such as report.html")
    if os.path.isfile(path) or not os.path.exists(path):
        _check_folder(path.parent, path)


def _check_folder(folder: Path, goal: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.exists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write {goal}: {nearest} is not a folder that you may write in")
